"""Things for the coach to look at. A flag is evidence, never a penalty."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from featdojo.evaluator.parse_cost import too_costly
from featdojo.evaluator.result import Result
from featdojo.evaluator.signature import ROWS
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.flags.matches import Work, code_groups, layout_groups, value_groups
from featdojo.leaderboard.flags.operations import Operations, operations
from featdojo.leaderboard.flags.pasted import ENOUGH, Paste, pastes
from featdojo.leaderboard.flags.supervised import supervised_models
from featdojo.leaderboard.flags.syntax import read_program
from featdojo.tasks import Task
from featdojo.text import MAX_LISTED, listed

Kind = Literal["supervised_model", "pasted_data", "same_code", "same_values", "unread"]
Judged = tuple[str, Submission, Result]

_SHORT = "That is little code, but it is written in the same steps and order."


class Flag(Struct, frozen=True):
    kind: Kind
    names: tuple[str, ...]  # of entries; a bundled solution is named in the evidence only
    evidence: str  # holds users' text, such as file names


@dataclass(frozen=True)
class _Reading:
    models: dict[str, int]
    pastes: list[Paste]
    operations: Operations


def find_flags(task: Task, entries: Sequence[Judged], bundled: Sequence[Judged]) -> list[Flag]:
    """All flags of a board. `bundled` is the judged starter, followed by the ladder."""
    starter = _read(bundled[0][1] if bundled else Submission(""))
    # Ranking a task's own solutions is no copying.
    originals = {(PurePath(s.filename).stem, s.code) for _, s, _ in bundled}
    readings: dict[tuple[str, str], _Reading] = {}

    def work_of(name: str, submission: Submission, result: Result, is_bundled: bool) -> Work:
        key = submission.code, submission.entry
        if key not in readings:
            readings[key] = _beyond(starter, _read(submission))
        return Work(name, submission, readings[key].operations, result.signatures, is_bundled)

    works = [work_of(*judged, is_bundled=True) for judged in bundled[1:]]
    flags: list[Flag] = []
    for name, submission, result in entries:
        work = work_of(name, submission, result, is_bundled=False)
        reading = readings[submission.code, submission.entry]
        flags += _own_flags(name, submission, reading, task.spec.fit_sees_labels)
        if (name, submission.code) not in originals:
            works.append(work)
    return [*flags, *_match_flags(works, bundled[0][2].signatures if bundled else {})]


def submission_flags(
    submission: Submission, name: str = "", starter: Submission | None = None
) -> list[Flag]:
    """The flags that one submission raises by itself, before it is judged or compared."""
    reading = _beyond(_read(starter or Submission("")), _read(submission))
    return list(_own_flags(name or submission.filename, submission, reading))


def _read(submission: Submission) -> _Reading:
    program = read_program(submission.code, submission.entry)
    return _Reading(
        supervised_models(program), pastes(program, submission.code), operations(program)
    )


def _beyond(starter: _Reading, reading: _Reading) -> _Reading:
    given, found = {paste.content for paste in starter.pastes}, reading.operations
    weights = {m: w for m, w in found.weights.items() if m not in starter.operations.weights}
    return _Reading(
        {model: line for model, line in reading.models.items() if model not in starter.models},
        [paste for paste in reading.pastes if paste.content not in given],
        Operations(weights, found.lines, found.layout),
    )


def _own_flags(
    name: str, submission: Submission, reading: _Reading, sees_labels: bool = False
) -> Iterator[Flag]:
    if cause := too_costly(submission.code):
        evidence = f"The code was not searched for models, data or copies, since {cause}."
        yield Flag("unread", (name,), f"{evidence} Read it yourself.")
    if reading.models:
        uses = [f"{model} ({submission.locate(line)})" for model, line in reading.models.items()]
        advice = (
            "This task gives `fit` the labels, so see whether the model is trained on them."
            if sees_labels
            else "See what it is trained on: a curve fitted to one sample needs no labels."
        )
        yield Flag("supervised_model", (name,), f"The code uses {listed(uses)}. {advice}")
    for unit, enough in ENOUGH.items():
        pieces = [paste for paste in reading.pastes if paste.unit == unit]
        if (total := sum(paste.size for paste in pieces)) >= enough:
            largest = max(pieces, key=lambda paste: paste.size)
            where = f"at {submission.locate(largest.line)}"
            if len(pieces) > 1:
                where = f"in {len(pieces):,} pieces, the largest ({largest.size:,}) {where}"
            evidence = f"The code holds {total:,} {unit} of data, {where}. Ask where they are from."
            yield Flag("pasted_data", (name,), evidence)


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
            by_values.append(Flag("same_values", _names(group), sentence))
        elif len(group) == len(groups[number]):
            evidence[number] += f" {sentence}"
    for group, text in zip(groups, evidence, strict=True):
        yield Flag("same_code", _names(group), text)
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


def _names(group: list[Work]) -> tuple[str, ...]:
    return tuple(sorted(work.name for work in group if not work.is_bundled))
