"""`explain`: judge a submission on validation, and say why it scores what it does."""

import importlib
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission
from featdojo.explain import study as studies
from featdojo.explain.comparison import compare
from featdojo.explain.findings import findings
from featdojo.explain.findings.finding import Finding
from featdojo.explain.wording import counted
from featdojo.tasks import Task
from featdojo.text import printable

STEPS = 1 + studies.STEPS  # how often `advance` is called for a submission that works
LEADING = 3
WIDTH = 79


@dataclass(frozen=True, repr=False)
class Explanation:
    task: Task
    filename: str
    result: Result
    against: Result | None = None  # of the old version; if that failed, nothing is compared
    study: studies.Study | None = None  # None if the submission failed

    @property
    def findings(self) -> list[Finding]:
        """The most useful first."""
        return findings(self.study) if self.study else []

    def summary(self) -> str:
        """Plain text for a terminal: the scores and the leading findings."""
        if not self.study:
            return printable(f"{self.result.verdict.label}\n{self.result.message}")
        blocks = [_wrapped(f"Warning: {warning}") for warning in self.result.warnings]
        blocks.append(_scores(self.study))
        for place, finding in enumerate(self.findings[:LEADING], 1):
            lines = [_wrapped(finding.title, f"{place}. "), _wrapped(finding.evidence, "   ")]
            blocks.append("\n".join([*lines, _wrapped(f"Try: {finding.advice}", "   ")]))
        if self.against and not self.against.ok:
            blocks.append(
                f"The old version fails, so nothing was compared.\n{self.against.message}"
            )
        return printable("\n\n".join(blocks))

    def html(self) -> str:
        """One page that needs no network and no other file."""
        from featdojo.explain.page import report_page  # matplotlib is slow to import

        found = self.findings
        return report_page(
            task=self.task,
            filename=self.filename,
            result=self.result,
            against=self.against,
            study=self.study,
            leading=found[:LEADING],
            further=found[LEADING:],
        )


def explain(
    judge: Judge,
    submission: Submission,
    *,
    against: Submission | None = None,
    advance: Callable[[], None] = lambda: None,
) -> Explanation:
    """A test split that the judge may hold is never touched."""
    for level in judge.task.levels:  # the models come back here, so load while the fitter does
        importlib.import_module(level.traits.module)
    with warnings.catch_warnings(action="ignore"):  # what-ifs' warnings are not the student's
        new = judge.explain(submission)
        if not new.result.ok:
            return Explanation(judge.task, submission.filename, new.result)
        old = judge.explain(against) if against else None
        advance()
        study = studies.study(judge, new, advance)
        if against and old and old.result.ok:
            study.comparison = compare(judge, against.filename, new, old)
    before = old.result if old else None
    return Explanation(judge.task, submission.filename, new.result, before, study)


def _scores(study: studies.Study) -> str:
    metric, (low, high) = study.task.metric, study.interval
    score = metric.text
    width = max(len(level.name) for level in study.task.levels)
    lines = [
        f"{one.level.name:{width}}  train {score(one.train_score)}  validation {score(one.score)}"
        f"  {counted(part.dataset.width, 'feature')}"
        for part in study.features
        for one in part.levels
    ]
    direction = "" if metric.higher_is_better else ", lower is better"
    lines.append(f"Score {score(study.score)} ({metric.label} on validation{direction})")
    if score(low) != score(high):
        lines.append(f"On other samples like these: probably {score(low)} to {score(high)}.")
    return "\n".join(lines)


def _wrapped(text: str, start: str = "") -> str:
    indent = " " * len(start)
    return textwrap.fill(
        text, WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )
