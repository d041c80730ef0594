"""From collected entries to a ranking, and the same again for an appeal."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass, replace

from featdojo import home
from featdojo.errors import FeatdojoError
from featdojo.evaluator.bundled import LANDMARKS, judge_bundled
from featdojo.evaluator.cache import versions
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.judged import Judged
from featdojo.evaluator.predictions import pack
from featdojo.evaluator.result import Result
from featdojo.evaluator.runner import Runner
from featdojo.leaderboard.entries import Collection
from featdojo.leaderboard.flags import find_flags
from featdojo.leaderboard.ranking import Ranking
from featdojo.leaderboard.standings import fingerprint
from featdojo.tasks import Task
from featdojo.tasks.splits import load_data, load_test, with_own_sample

Advance = Callable[[], None]


def ranking_secret(task: Task) -> bytes:
    """What draws the task's splits for `rank`. It tells nothing about any other task's."""
    purpose = f"ranking {task.spec.seed} {task.spec.title}"
    return hmac.digest(home.installation_secret(), purpose.encode(), "sha256")


def judge_entries(
    task: Task,
    collection: Collection,
    runner: Runner,
    jobs: int | None = None,
    advance: Advance = lambda: None,
) -> Ranking:
    """Judge the landmarks and the entries in one pass. `advance` is called after each entry."""
    secret = ranking_secret(task)
    judge = Judge(task, load_data(task, secret), runner)
    submissions = [entry.submission for entry in collection.entries]
    bundled, results = judge_bundled(judge, "check", submissions, jobs, advance)
    landmarks = [judged for judged in bundled if judged.name in LANDMARKS]
    entries = [
        Judged(entry.name, entry.submission, result, entry.note)
        for entry, result in zip(collection.entries, results, strict=True)
    ]
    y, groups = judge.data.scored.y, judge.data.scored.groups
    return Ranking(
        task_name=task.name,
        task_source=task.name if task.is_builtin else str(task.folder),
        spec=task.spec,
        secret=secret,
        fingerprint=fingerprint(judge.data.scored),
        labels=pack(y.astype(float) if task.spec.problem == "regression" else y),
        validation_rows=len(judge.data.validation),
        landmarks=landmarks,
        entries=entries,
        skipped=collection.skipped,
        flags=find_flags(task, entries, bundled),
        groups=None if groups is None else pack(groups),
        own_sample=judge.data.published is not None,
        percentile_intervals=False,
    )


@dataclass(frozen=True)
class Replayed:
    saved: Judged
    result: Result
    is_landmark: bool

    @property
    def same(self) -> bool:
        """The same verdict, score and prediction for every test sample. Time may differ."""
        old, new = self.saved.result, self.result
        return (old.verdict, old.score, old.predictions) == (
            new.verdict,
            new.score,
            new.predictions,
        )


def replay(
    ranking: Ranking,
    task: Task,
    runner: Runner,
    jobs: int | None = None,
    advance: Advance = lambda: None,
) -> list[Replayed]:
    """Judge the saved code again, past the cache. `task` gives the data; its settings are saved."""
    task = replace(task, spec=ranking.spec)
    test = load_test(task, ranking.secret)
    data = replace(load_data(task), test=test)
    if ranking.own_sample:
        data = with_own_sample(task, data, ranking.secret)
    judge, then = Judge(task, data, runner), ranking.landmarks[0].result.provenance
    if then.data not in data.known_digests():
        raise FeatdojoError(
            f"The data of {task.name} is no longer what was ranked, so nothing can be replayed. "
            "Use the task's folder as it was (--task), and the same versions. "
            + " ".join(version_changes(then.versions, versions()))
        )
    saved = [*ranking.landmarks, *ranking.entries]
    results = {}
    for position, result in judge.evaluate_all([j.submission for j in saved], jobs, afresh=True):
        results[position] = result
        advance()
    return [Replayed(j, results[at], at < len(ranking.landmarks)) for at, j in enumerate(saved)]


def version_changes(then: dict[str, str], now: dict[str, str]) -> list[str]:
    return [f"{n} was {v} and is {now.get(n)}." for n, v in then.items() if now.get(n) != v]
