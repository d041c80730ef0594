"""Pupils' questions. An answer reaches them as an announcement, to one or to all."""

import time
from dataclasses import dataclass

from featdojo.contest import notices
from featdojo.contest.errors import NotFound, Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.roster import Person

MAX_LENGTH = 2000
MAX_OPEN = 5  # of one pupil


@dataclass(frozen=True)
class Question:
    id: int
    person: int
    round: int | None
    time: float
    text: str
    answer: str | None
    to_all: bool
    name: str


def listing(classroom: Classroom, where: str = "1", *values: object) -> list[Question]:
    """The open ones first and in order, then the answered, the newest first."""
    query = (
        f"SELECT q.*, p.name FROM questions q JOIN people p ON p.id = q.person WHERE {where} "
        "ORDER BY answer IS NOT NULL, CASE WHEN answer IS NULL THEN q.id ELSE -q.id END LIMIT 500"
    )
    return [Question(*row) for row in classroom.db.rows(query, *values)]


def open_count(classroom: Classroom) -> int:
    return int(classroom.db.value("SELECT count(*) FROM questions WHERE answer IS NULL"))


def ask(classroom: Classroom, person: Person, text: str, round_: Round | None) -> str:
    text = notices.tidy(text, "A question", MAX_LENGTH)
    with classroom.db.writing():
        waiting = [q.text for q in listing(classroom, "person = ? AND answer IS NULL", person.id)]
        if text not in waiting:  # else it is a retry
            if len(waiting) >= MAX_OPEN:
                raise Refused(f"You have {MAX_OPEN} open questions. Wait for an answer first.")
            query = "INSERT INTO questions (person, round, time, text) VALUES (?, ?, ?, ?)"
            classroom.db.change(query, person.id, round_ and round_.id, time.time(), text)
    return "Your coach has your question. The answer will show among the announcements."


def answer(classroom: Classroom, number: int, text: str, *, to_all: bool) -> str:
    """To all, it is announced with the question but without the asker's name."""
    text = notices.tidy(text, "An answer", MAX_LENGTH)
    with classroom.db.writing():
        if not (found := listing(classroom, "q.id = ?", number) if abs(number) < 1e18 else []):
            raise NotFound(f"There is no question {number}.")
        question = found[0]
        query = "UPDATE questions SET answer = ?, to_all = ? WHERE id = ?"
        classroom.db.change(query, text, to_all, number)
        round_ = classroom.round_by_id(question.round) if question.round else None
        news = f"{'Question' if to_all else 'Your question'}: {question.text}\nAnswer: {text}"
        notices.post(classroom, news, round_, person=None if to_all else question.person)
        whom = "all" if to_all else f"{question.name} alone"
        return (round_ or classroom).audit(f"Answered question {number}, to {whom}.")
