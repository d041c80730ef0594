"""Which of a pupil's submissions counts, and their choice of it.

A pick that still waits for its verdict is only a wish. If it fails, the earlier pick stands.
"""

from collections.abc import Iterable

from featdojo.contest import participations, submissions
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom
from featdojo.contest.notices import because, note_correction
from featdojo.contest.roster import Person
from featdojo.contest.submissions import Record
from featdojo.tasks import Metric

PICKED, WISHED = 1, 2


def counted(records: Iterable[Record], metric: Metric, *, final: bool) -> Record | None:
    """Of one pupil's submissions to one task, in order: the one that stands for them."""
    judged = [record for record in records if record.verdict and not record.practice]
    scored = [record for record in judged if record.public_score is not None]
    if final and (picked := [record for record in scored if record.pick]):
        return max(picked, key=lambda record: record.pick)
    if scored:
        return max(scored, key=lambda record: metric.merit(record.public_score or 0.0))
    return judged[-1] if judged else None


def pick(classroom: Classroom, person: Person, number: int, chosen: bool, at: float) -> None:
    """Choose the submission that counts on the final board, or take the choice back."""
    with classroom.db.writing():
        record = submissions.find(classroom, number, person)
        round_ = classroom.round_by_id(record.round)
        if not (found := participations.status(round_, person, at)).can_pick:
            over = "The round is over, so your final entry is fixed."
            raise Refused(participations.why_not(round_, found) or over)
        set_pick(classroom, record, chosen)


def pick_for(classroom: Classroom, number: int, chosen: bool, reason: str = "") -> str:
    """The coach picks in the owner's place, whatever the clock says."""
    with classroom.db.writing():
        record = submissions.find(classroom, number)
        if record.person is None:
            raise Refused(f"Submission {number} is one of the task's own solutions.")
        if record.picked == chosen:
            raise Refused(f"Submission {number} is {'already' if chosen else 'not'} the pick.")
        set_pick(classroom, record, chosen)
        round_ = classroom.round_by_id(record.round)
        deed = f"submission {number} of {record.name} for {record.task}.{because(reason)}"
        done = round_.audit(f"{'Picked' if chosen else 'Unpicked'} {deed}")
        return done + note_correction(round_)


def set_pick(classroom: Classroom, record: Record, chosen: bool) -> None:
    if chosen and record.practice:
        raise Refused(f"Submission {record.id} was practice, so it cannot be a final entry.")
    if chosen and record.verdict not in (None, "ok"):
        raise Refused(f"Submission {record.id} has no score, so it cannot be a final entry.")
    kind = PICKED if record.verdict else WISHED
    if chosen:
        classroom.db.change(
            "UPDATE submissions SET picked = 0 WHERE person = ? AND round = ? AND task = ? "
            "AND picked >= ?",
            *(record.person, record.round, record.task, kind),
        )
    classroom.db.change("UPDATE submissions SET picked = ? WHERE id = ?", kind * chosen, record.id)
    classroom.round_by_id(record.round).touch()
