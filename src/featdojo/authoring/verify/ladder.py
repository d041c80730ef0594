"""The starter and the worked solutions: whether they run, rise, and keep clear of the limits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from featdojo.authoring.verify.findings import Finding, warning
from featdojo.errors import JudgeError
from featdojo.evaluator.bundled import judge_bundled
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.judged import Judged
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.uncertainty import Interval, Uncertainty, unpacked
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks import Task

STARTER = "the starter"
REFERENCE = "reference.py"
# A slower or busier machine must still get the solutions through.
TIME_SHARE = 0.5
MEMORY_SHARE = 0.75
MAX_LIBRARIES_MIB = 160
# Other versions of scikit-learn break ties between a tree's splits in other ways.
LANDMARK_TOLERANCE = 0.02  # absolute for scores up to 1, and a share of an error


@dataclass(frozen=True)
class Rung:
    name: str
    submission: Submission
    result: Result  # as in a ranking,
    public: Result  # and on the data that contestants hold

    @property
    def failure(self) -> Result | None:
        return next((result for result in (self.public, self.result) if not result.ok), None)

    @property
    def validation(self) -> float:
        assert self.public.validation_score is not None
        return self.public.validation_score

    @property
    def score(self) -> float:
        assert self.result.score is not None
        return self.result.score


def judge_ladder(judge: Judge) -> list[Rung]:
    """The starter and then the solutions, those that fail included."""
    if not judge.task.starter.is_file():
        return []
    ranked = public = _judged(judge)
    if judge.data.published:
        public = _judged(replace(judge, data=judge.data.public))
    return [
        Rung(
            STARTER if one.name == "baseline" else one.submission.filename,
            one.submission,
            one.result,
            at_home.result,
        )
        for one, at_home in zip(ranked, public, strict=True)
    ]


def _judged(judge: Judge) -> list[Judged]:
    solutions, _ = judge_bundled(judge, "score")
    for solution in solutions:
        if solution.result.verdict is Verdict.JUDGE_ERROR:
            raise JudgeError(solution.result.sealed.message or solution.result.message)
    return solutions


def check_solutions(task: Task, rungs: list[Rung]) -> Iterator[Finding]:
    if not task.starter.is_file():
        yield Finding("solutions", "There is no starter.", f"Write one in {task.starter}.")
    for rung in rungs:
        if failure := rung.failure:
            message = failure.sealed.message or failure.message
            at_limit = failure.verdict in (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
            yield Finding(
                "limits" if at_limit else "solutions",
                f"The verdict on {rung.name} is {failure.verdict.value}. {message}",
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
    merit, text = judge.task.metric.merit, judge.task.metric.text
    remedy = "Improve the step, drop it, or number the steps in the order of their scores."
    for old, new in pairwise(rungs):
        if merit(new.validation) <= merit(old.validation):
            yield Finding(
                "ladder",
                f"On validation, {new.name} ({text(new.validation)}) is no better than "
                f"{old.name} ({text(old.validation)}).",
                remedy,
            )
        elif merit(new.score) <= merit(old.score):
            real = gain(judge, new, old).high < 0
            yield Finding(
                "ladder",
                f"On test, {new.name} ({text(new.score)}) is no better than {old.name} "
                f"({text(old.score)}), though on validation it is. "
                + ("The fall is more than noise." if real else "That may be noise."),
                remedy,
                is_fault=real,
            )


def gain(judge: Judge, new: Rung, old: Rung) -> Interval:
    """How much better `new` is on the scored split."""
    ours, theirs = (unpacked(rung.result.predictions) for rung in (new, old))
    scored = judge.data.scored
    difference = Uncertainty(judge.task.spec, scored.y, scored.groups).difference(ours, theirs)
    return Interval(*sorted(map(judge.task.metric.merit, difference)))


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
            ("seconds", "s", rung.public.seconds * with_test, limits.seconds, TIME_SHARE),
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
        exact = f"{judged:.6f}" if judged >= 0.01 else f"{judged:#.6g}"
        slack = task.metric.tolerance(judged, LANDMARK_TOLERANCE)
        if stated is None or not (abs(stated - judged) <= slack or stated == round(judged, 6)):
            yield Finding(
                "landmarks",
                f"On validation {rung.name} scores {exact}, but task.toml gives "
                f"{'no score' if stated is None else stated} for it.",
                f"Write `{key} = {exact}` under [landmarks].",
            )
