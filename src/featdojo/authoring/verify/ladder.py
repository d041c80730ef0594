"""The starter and the worked solutions: whether they run, rise, and keep clear of the limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from featdojo.authoring.verify.findings import Finding, warning
from featdojo.errors import JudgeError
from featdojo.evaluator import noise, predictions
from featdojo.evaluator.bundled import judge_bundled
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks import Task

STARTER = "the starter"
REFERENCE = "reference.py"
# A slower or busier machine must still get the solutions through.
TIME_SHARE = 0.5
MEMORY_SHARE = 0.75
MAX_LIBRARIES_MIB = 160
# Other versions of scikit-learn break ties between a tree's splits in other ways.
LANDMARK_TOLERANCE = 0.02  # absolute for scores up to 1, and a share of an RMSE


@dataclass(frozen=True)
class Rung:
    name: str
    submission: Submission
    result: Result

    @property
    def validation(self) -> float:
        assert self.result.validation_score is not None
        return self.result.validation_score

    @property
    def score(self) -> float:
        assert self.result.score is not None
        return self.result.score


def judge_ladder(judge: Judge) -> list[Rung]:
    """The starter and then the solutions, those that fail included."""
    solutions, _ = judge_bundled(judge, "score") if judge.task.starter.is_file() else ([], [])
    rungs = [
        Rung(STARTER if s.name == "baseline" else s.submission.filename, s.submission, s.result)
        for s in solutions
    ]
    for rung in rungs:
        if rung.result.verdict is Verdict.JUDGE_ERROR:
            raise JudgeError(rung.result.sealed.message or rung.result.message)
    return rungs


def check_solutions(task: Task, rungs: list[Rung]) -> Iterator[Finding]:
    if not task.starter.is_file():
        yield Finding("solutions", "There is no starter.", f"Write one in {task.starter}.")
    for rung in rungs:
        if not rung.result.ok:
            message = rung.result.sealed.message or rung.result.message
            at_limit = rung.result.verdict in (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
            yield Finding(
                "limits" if at_limit else "solutions",
                f"The verdict on {rung.name} is {rung.result.verdict.value}. {message}",
                "Make it leaner, or raise the limit under [limits] in task.toml."
                if at_limit
                else "Mend it. `featdojo check` tries one file on train and validation.",
            )
    if not task.reference:
        yield warning(
            "solutions",
            "There is no reference solution, so nothing shows that the baseline can be beaten.",
            f"Save your best solution as {task.solutions / REFERENCE}, and verify again.",
        )


def check_rise(judge: Judge, rungs: list[Rung]) -> Iterator[Finding]:
    merit = judge.task.metric.merit
    remedy = "Improve the step, drop it, or number the steps in the order of their scores."
    for old, new in pairwise(rungs):
        if merit(new.validation) <= merit(old.validation):
            yield Finding(
                "ladder",
                f"On validation, {new.name} ({new.validation:.4f}) is no better than "
                f"{old.name} ({old.validation:.4f}).",
                remedy,
            )
        elif merit(new.score) <= merit(old.score):
            real = gain(judge, new, old)[1] < 0
            yield Finding(
                "ladder",
                f"On test, {new.name} ({new.score:.4f}) is no better than {old.name} "
                f"({old.score:.4f}), though on validation it is. "
                + ("The fall is more than noise." if real else "That may be noise."),
                remedy,
                is_fault=real,
            )


def gain(judge: Judge, new: Rung, old: Rung) -> tuple[float, float]:
    """The 95% interval of how much better `new` is on the scored split."""
    ours, theirs = (
        {level: predictions.unpack(packed) for level, packed in rung.result.predictions.items()}
        for rung in (new, old)
    )
    difference = noise.difference(judge.task, judge.data.scored.y, ours, theirs)
    low, high = sorted(map(judge.task.metric.merit, (difference.low, difference.high)))
    return low, high


def check_limits(judge: Judge, rungs: list[Rung]) -> Iterator[Finding]:
    """Counts of features and copies are the same on every machine, so they may reach the limit."""
    limits, data = judge.task.limits, judge.data
    # A result's time leaves out the test split, which the limit covers too.
    with_test = sum(map(len, data.splits.values())) / (len(data.train) + len(data.validation))
    # Its memory includes Python and the libraries, which the limit does not.
    libraries = min(MAX_LIBRARIES_MIB, *(rung.result.peak_memory_mib for rung in rungs))
    for rung in rungs:
        memory = rung.result.peak_memory_mib - libraries
        uses = (
            ("seconds", "s", rung.result.seconds * with_test, limits.seconds, TIME_SHARE),
            ("memory_mib", "MiB", memory, limits.memory_mib, MEMORY_SHARE),
        )
        for key, unit, used, limit, share in uses:
            if used > share * limit:
                yield Finding(
                    "limits",
                    f"About {used:,.1f} {unit} of the {limit:,g} {unit} allowed go to {rung.name}. "
                    "On another machine it may fail.",
                    f"Make it leaner, or set `{key}` under [limits] in task.toml to "
                    f"{int(used / share * 1.25) + 1} or more.",
                )


def check_landmarks(task: Task, rungs: list[Rung]) -> Iterator[Finding]:
    if not (published := task.spec.landmarks):
        return
    if published.reference is not None and not task.reference:
        yield Finding(
            "landmarks",
            "task.toml gives the reference's score, but there is no reference.",
            "Remove `reference` under [landmarks].",
        )
    keys = {STARTER: "baseline", REFERENCE: "reference"}
    for rung in (rung for rung in rungs if rung.name in keys):
        key, judged = keys[rung.name], rung.validation
        stated = getattr(published, key)
        scale = judged if task.spec.problem == "regression" else 1
        if stated is None or not abs(stated - judged) <= LANDMARK_TOLERANCE * scale + 1e-6:
            yield Finding(
                "landmarks",
                f"On validation {rung.name} scores {judged:.6f}, but task.toml gives "
                f"{'no score' if stated is None else stated} for it.",
                f"Write `{key} = {judged:.6f}` under [landmarks].",
            )
