"""Proving that a task is fit to set. Every check that can run does, so one run shows all faults."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from featdojo.authoring.verify import (
    blind,
    data,
    giveaways,
    ladder,
    leaks,
    levels,
    margin,
    overlap,
    sums,
)
from featdojo.authoring.verify.findings import CLAIMS, Check, Finding, warning
from featdojo.authoring.verify.leftovers import check_leftovers
from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.runner import Runner
from featdojo.tasks import Task
from featdojo.tasks.handout import public_documents
from featdojo.tasks.spec import Landmarks, Scale
from featdojo.tasks.splits import Splits, TaskData, load_data

Workspace = Callable[[Task, Landmarks], Mapping[str, bytes]]


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    ran: set[Check] = field(default_factory=set)
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # by solution, then split
    blind: dict[str, float] = field(default_factory=dict)  # points, by recipe
    blind_scores: dict[str, float] = field(default_factory=dict)  # on validation
    scale: Scale | None = None  # of those points

    def add(self, check: Check, findings: Iterable[Finding]) -> None:
        self.findings += findings
        self.ran.add(check)

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_fault]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_fault]

    def status(self, check: Check) -> str:
        if any(fault.check == check for fault in self.faults):
            return "fault"
        return "ok" if check in self.ran else "skipped"

    def to_json(self) -> dict[str, Any]:
        def described(findings: list[Finding]) -> list[dict[str, Any]]:
            keys = ("check", "evidence", "remedy", "columns")
            return [{key: getattr(finding, key) for key in keys} for finding in findings]

        return {
            "ok": not self.faults,
            "faults": described(self.faults),
            "warnings": described(self.warnings),
            "checks": {check: self.status(check) for check in CLAIMS},
            "scores": self.scores,
            "blind": self.blind,
        }


def verify_task(task: Task, secret: bytes, runner: Runner, workspace: Workspace) -> Report:
    """`secret` draws the test split, and `workspace` gives the files that `start` writes."""
    report = Report()
    splits, faults = data.load_splits(task, secret)
    report.add("data", faults)
    with warnings.catch_warnings(action="ignore"):  # NumPy's and scikit-learn's, on odd data
        _check_data(report, task, splits, secret)
    if wrong := list(levels.check_parameters(task)):
        report.add("solutions", [*wrong, *levels.check_fits(task, splits)])
    elif "train" in splits and "validation" in splits:
        _check_solutions(report, task, splits, secret, runner)
        _check_difficulty(report, task, splits)
    if task.starter.is_file():
        _check_handout(report, task, splits, workspace)
    report.findings += [*margin.check_size(splits), *check_leftovers(task)]
    report.findings.sort(key=lambda finding: list(CLAIMS).index(finding.check))
    return report


def _check_data(report: Report, task: Task, splits: Splits, secret: bytes) -> None:
    if splits:
        report.add("reproducible", data.check_reproducible(task, splits, secret))
        if task.spec.classes:
            report.add("classes", data.check_classes(task, splits))
    if len(splits) > 1:
        report.add("overlap", overlap.check_overlap(splits))
        report.add("giveaway", giveaways.check_giveaways(task, splits))
        reported = {column for finding in report.faults for column in finding.columns}
        report.add("sum", sums.check_sums(task, splits, reported))


def _check_solutions(
    report: Report, task: Task, splits: Splits, secret: bytes, runner: Runner
) -> None:
    try:
        public = TaskData(splits["train"], splits["validation"])
        judge = Judge(task, load_data(task, secret) if "test" in splits else public, runner)
        rungs = ladder.judge_ladder(judge)
    except JudgeError:
        raise
    except FeatdojoError as error:  # such as a level that scikit-learn refuses
        fault = Finding("solutions", str(error), "Correct it, and verify again.")
        report.add("solutions", list(levels.check_fits(task, splits)) or [fault])
        return
    report.add("solutions", levels.check_rows(task, splits))
    report.add("solutions", ladder.check_solutions(judge.task, rungs))
    rungs = [rung for rung in rungs if not rung.failure]
    for rung in rungs:
        on_test = {} if judge.data.test is None else {"test": rung.score}
        report.scores[rung.name] = {"validation": rung.validation, **on_test}
    if rungs:
        report.add("limits", ladder.check_limits(judge, rungs))
    if rungs and judge.task.spec.landmarks:
        report.add("landmarks", ladder.check_landmarks(judge.task, rungs))
    if len(rungs) > 1:
        report.add("ladder", ladder.check_rise(judge, rungs))
        if (rungs[0].name, rungs[-1].name) == (ladder.STARTER, ladder.REFERENCE):
            report.add("noise", margin.check_margin(judge, rungs[0], rungs[-1]))


def _check_difficulty(report: Report, task: Task, splits: Splits) -> None:
    scores = {name: by_split["validation"] for name, by_split in report.scores.items()}
    if ladder.STARTER not in scores:
        return
    # No reference can beat a perfect score, so without one the points are a lower bound.
    full = scores.get(ladder.REFERENCE, task.metric.perfect)
    scale = report.scale = task.spec.points or Scale(scores[ladder.STARTER], full)
    try:
        report.blind_scores = blind.blind_scores(task.spec, splits)
    except FeatdojoError as error:  # a level that needs more rows than the recipes sample
        evidence = f"The blind recipes cannot run on a sample of the rows. {error}"
        report.findings.append(warning("difficulty", evidence, "Rate the task by hand."))
        return
    for name, score in report.blind_scores.items():
        report.blind[name] = task.metric.points(score, scale.zero, scale.full)
    report.add("difficulty", blind.check_difficulty(task, report.blind))


def _check_handout(report: Report, task: Task, splits: Splits, workspace: Workspace) -> None:
    files = public_documents(task)
    if "train" in splits and "validation" in splits:
        try:
            written = workspace(task, task.spec.landmarks or Landmarks(baseline=0.0))
            files = {**written, **files}  # `start` only adds the kit's own words to a statement
        except FeatdojoError as error:
            report.add("handout", [Finding("handout", str(error), "Correct it, and verify again.")])
    report.add("handout", leaks.check_leaks(task, splits, files))
