"""Things for the coach to look at. A flag is evidence, never a penalty."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from featdojo.evaluator.judged import Judged
from featdojo.evaluator.parse_cost import too_costly
from featdojo.evaluator.signature import ROWS
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.flags.literals import Piece, pieces_of
from featdojo.leaderboard.flags.matches import Work, code_groups, layout_groups, value_groups
from featdojo.leaderboard.flags.operations import Operations, operations
from featdojo.leaderboard.flags.pasted import ENOUGH, beyond, values_by_line
from featdojo.leaderboard.flags.supervised import supervised_models
from featdojo.leaderboard.flags.syntax import read_program
from featdojo.leaderboard.standings import BASELINE
from featdojo.tasks import Task
from featdojo.text import MAX_LISTED, listed

Kind = Literal["supervised_model", "pasted_data", "same_code", "same_values", "unread"]

_TITLES = {
    "supervised_model": "A supervised model",
    "pasted_data": "Pasted data",
    "same_code": "A possible copy: the same code",
    "same_values": "A possible copy: the same features",
    "unread": "Not searched",
}
_SHORT = "That is little code, but it is written in the same steps and order."


class Flag(Struct, frozen=True):
    kind: Kind
    names: tuple[str, ...]  # of entries
    evidence: str  # holds users' text, such as file names
    solutions: tuple[str, ...] = ()  # the bundled ones that the entries match

    @property
    def title(self) -> str:
        return _TITLES[self.kind]


@dataclass(frozen=True)
class _Reading:
    models: dict[str, int]
    pieces: list[Piece]
    operations: Operations


def find_flags(task: Task, entries: Sequence[Judged], bundled: Sequence[Judged]) -> list[Flag]:
    """All flags of a board. Of the `bundled` solutions, the starter is the one named "baseline"."""
    solutions = {judged.name: judged for judged in bundled}
    baseline = solutions.pop(BASELINE, None)
    starter = _read(baseline.submission if baseline else Submission(""))
    # Ranking a task's own solutions is no copying.
    originals = {(PurePath(j.submission.filename).stem, j.submission.code) for j in bundled}

    @functools.cache
    def read(code: str, entry: str) -> _Reading:
        return _beyond(starter, _read(Submission("", code, entry)))

    def work_of(judged: Judged, *, is_bundled: bool) -> Work:
        found = read(judged.submission.code, judged.submission.entry).operations
        return Work(judged.name, judged.submission, found, judged.result.signatures, is_bundled)

    works = [work_of(solutions[name], is_bundled=True) for name in sorted(solutions)]
    flags: list[Flag] = []
    for judged in entries:
        name, submission = judged.name, judged.submission
        reading = read(submission.code, submission.entry)
        flags += _own_flags(name, submission, reading, _labelled_hook(task))
        if (name, submission.code) not in originals:
            works.append(work_of(judged, is_bundled=False))
    return [*flags, *_match_flags(works, baseline.result.signatures if baseline else {})]


def _labelled_hook(task: Task) -> str:
    return "fit" if task.spec.fit_sees_labels else "resample" * task.spec.allow_resample


def submission_flags(
    submission: Submission, name: str = "", starter: Submission | None = None
) -> list[Flag]:
    """The flags that one submission raises by itself, before it is judged or compared."""
    reading = _beyond(_read(starter or Submission("")), _read(submission))
    return list(_own_flags(name or submission.filename, submission, reading))


def _read(submission: Submission) -> _Reading:
    program = read_program(submission.code, submission.entry)
    return _Reading(
        supervised_models(program), pieces_of(program, submission.code), operations(program)
    )


def _beyond(starter: _Reading, reading: _Reading) -> _Reading:
    found = reading.operations
    weights = {m: w for m, w in found.weights.items() if m not in starter.operations.weights}
    return _Reading(
        {model: line for model, line in reading.models.items() if model not in starter.models},
        beyond(starter.pieces, reading.pieces),
        Operations(weights, found.lines, found.layout),
    )


def _own_flags(
    name: str, submission: Submission, reading: _Reading, labelled: str = ""
) -> Iterator[Flag]:
    if cause := too_costly(submission.code):
        evidence = f"The code was not searched for models, data or copies, since {cause}."
        yield Flag("unread", (name,), f"{evidence} Read it yourself.")
    if reading.models:
        uses = [f"{model} ({submission.locate(line)})" for model, line in reading.models.items()]
        advice = (
            f"This task gives `{labelled}` the labels, so see whether the rules allow that use."
            if labelled
            else "See what it is trained on: a curve fitted to one sample needs no labels."
        )
        yield Flag("supervised_model", (name,), f"The code uses {listed(uses)}. {advice}")
    sizes = values_by_line(reading.pieces)
    if (total := round(sum(sizes.values()))) >= ENOUGH:
        line = max(sizes, key=sizes.__getitem__)
        where = f"at {submission.locate(line)}"
        if round(sizes[line]) < total:
            where = f"of which the most on one line ({sizes[line]:,.0f}) are {where}"
        evidence = f"The code holds about {total:,} values of data, {where}."
        yield Flag("pasted_data", (name,), f"{evidence} Ask where they are from.")


def _match_flags(works: list[Work], starter: dict[str, bytes]) -> Iterator[Flag]:
    """One flag for each group, even if it matches in both ways."""
    groups, short = code_groups(works), layout_groups(works)
    evidence = [_code_evidence(group) for group in groups]
    evidence += [f"{_code_evidence(group)} {_SHORT}" for group in short]
    groups += short
    group_of = {work: number for number, group in enumerate(groups) for work in group}
    by_values = []
    for group, columns in value_groups(works, starter):
        sentence = (
            f"Beyond the starter, {listed([_title(work) for work in group])} return the same "
            f"{f'{columns:,} columns' if columns > 1 else 'column'}, order and scale aside, "
            f"on the first {ROWS} validation samples."
        )
        number = group_of.get(group[0])
        if number is None or any(group_of.get(work) != number for work in group):
            by_values.append(_match("same_values", group, sentence))
        elif len(group) == len(groups[number]):
            evidence[number] += f" {sentence}"
    for group, text in zip(groups, evidence, strict=True):
        yield _match("same_code", group, text)
    yield from by_values


def _code_evidence(group: list[Work]) -> str:
    first, *others = group
    marks = first.operations.weights.keys()
    found = []
    for work in others[:MAX_LISTED]:
        own = work.operations.weights.keys()
        found.append(f"{work.name} has {len(marks & own)} of them ({_span(work, marks & own)})")
    if len(others) > MAX_LISTED:
        found.append(f"{len(others) - MAX_LISTED:,} more have most of them too")
    return (
        f"Beyond the starter, {_title(first)} has {len(marks)} operations "
        f"({_span(first, set(marks))}). Names and comments aside, {'; '.join(found)}."
    )


def _span(work: Work, marks: set[int]) -> str:
    lines = [work.operations.lines[mark] for mark in marks or work.operations.weights]
    start, end = (work.submission.locate(line) for line in (min(lines), max(lines)))
    return (
        start if start == end else f"{start} to {end.removeprefix(f'{work.submission.filename}, ')}"
    )


def _title(work: Work) -> str:
    return f"the bundled {work.submission.filename}" if work.is_bundled else work.name


def _match(kind: Kind, group: list[Work], evidence: str) -> Flag:
    names = tuple(sorted(work.name for work in group if not work.is_bundled))
    return Flag(kind, names, evidence, tuple(work.name for work in group if work.is_bundled))
