"""Who is in the class: names and access codes. Their part in a round is in `participations.py`."""

import hmac
import re
import secrets
import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from featdojo.contest import queue
from featdojo.contest.errors import NotFound, Refused
from featdojo.contest.folder import Classroom
from featdojo.contest.notices import note_correction
from featdojo.leaderboard.lookalikes import did_you_mean_name
from featdojo.text import name_key, one_line

ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that looks like something else on paper
CODE_LENGTH = 12  # 59 bits
MAX_NAME = 80
MAX_PEOPLE = 5000
COACH: Literal["coach"] = "coach"


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    code_hash: str | None
    joined: float

    @property
    def has_left(self) -> bool:
        return self.code_hash is None


def everyone(classroom: Classroom) -> list[Person]:
    """With those who have left but whose results stay."""
    return [Person(*row) for row in classroom.db.rows("SELECT * FROM people ORDER BY id")]


def by_id(classroom: Classroom, number: int) -> Person:
    if not (rows := classroom.db.rows("SELECT * FROM people WHERE id = ?", number)):
        raise NotFound("There is no such pupil.")
    return Person(*rows[0])


def by_name(classroom: Classroom, name: str) -> Person:
    known = {name_key(person.name): person for person in everyone(classroom)}
    if found := known.get(name_key(tidy_name(name))):
        return found
    close = did_you_mean_name(name, [person.name for person in known.values()])
    raise NotFound(f'Nobody is named "{name}".{close}')


def join(classroom: Classroom, names: Iterable[str]) -> dict[str, str]:
    """Add all of these, or none. Only a hash of each code is kept, so this is the time to print."""
    codes = {}
    with classroom.db.writing():
        taken = {name_key(person.name) for person in everyone(classroom)}
        for typed in names:
            name = _free_name(typed, taken)
            taken.add(name_key(name))
            if len(taken) > MAX_PEOPLE:
                raise Refused(f"A class has at most {MAX_PEOPLE:,} pupils.")
            codes[name] = _new_code()
            values = name, code_hash(classroom, codes[name]), time.time()
            classroom.db.change("INSERT INTO people VALUES (NULL, ?, ?, ?)", *values)
        if not codes:
            raise Refused("Give at least one name.")
        _changed(classroom, f"Added {', '.join(codes)}.", "published IS NULL")
    return codes


def rename(classroom: Classroom, person: Person, typed: str) -> str:
    with classroom.db.writing():
        taken = {name_key(other.name) for other in everyone(classroom) if other.id != person.id}
        name = _free_name(typed, taken)
        classroom.db.change("UPDATE people SET name = ? WHERE id = ?", name, person.id)
        done = _changed(classroom, f"{person.name} is now called {name}.")
        listed = (r for r in classroom.rounds.values() if (r.published or 0) > person.joined)
        return done + max((note_correction(r) for r in listed if name != person.name), default="")


def remove(classroom: Classroom, person: Person) -> str:
    """Whoever has handed something in stays on those rounds' boards, and a new code readmits."""
    with classroom.db.writing():
        jobs = queue.of_person(classroom, person.id)
        for job in jobs:
            queue.cancel(classroom, job, "Its owner has left the class.")
        if classroom.db.value("SELECT 1 FROM submissions WHERE person = ?", person.id):
            classroom.db.change("UPDATE people SET code_hash = NULL WHERE id = ?", person.id)
            numbers = ", ".join(str(job.submission) for job in jobs)
            cancelled = numbers and f" Not yet judged, so cancelled until a rejudge: {numbers}."
            return _changed(
                classroom, f"{person.name} has left the class. Their results stay.{cancelled}"
            )
        classroom.db.change("DELETE FROM people WHERE id = ?", person.id)
        return _changed(classroom, f"Removed {person.name}.")


def _changed(classroom: Classroom, deed: str, rounds: str = "1") -> str:
    """`rounds` selects those whose boards may show it."""
    classroom.db.change(f"UPDATE rounds SET revision = revision + 1 WHERE {rounds}")
    return classroom.audit(deed)


def tidy_name(typed: str) -> str:
    """As the roster would spell it."""
    return one_line(" ".join(unicodedata.normalize("NFC", typed).split()))


def _free_name(typed: str, taken: set[str]) -> str:
    name = tidy_name(typed)
    if not name_key(name) or len(name) > MAX_NAME:
        raise Refused(f'"{name[:MAX_NAME]}": a name has 1 to {MAX_NAME} characters.')
    if name_key(name) in taken:
        raise Refused(
            f'The name "{name}" is taken, so nothing was changed. Tell two people apart by an '
            "initial; for a lost code, issue a new one."
        )
    return name


def new_codes(classroom: Classroom, people: Sequence[Person] = ()) -> dict[str, str]:
    """By default for the whole class. The old codes stop working, which signs their users out."""
    codes = {}
    with classroom.db.writing():
        for person in people or [p for p in everyone(classroom) if not p.has_left]:
            codes[person.name] = _new_code()
            hashed = code_hash(classroom, codes[person.name])
            classroom.db.change("UPDATE people SET code_hash = ? WHERE id = ?", hashed, person.id)
        if not codes:
            raise Refused("Nobody is on the roster.")
        readmits = any(person.has_left for person in people)
        _changed(classroom, f"{', '.join(codes)} got a new code.", str(int(readmits)))
    return codes


def new_coach_code(classroom: Classroom) -> str:
    code = _new_code()
    with classroom.db.writing():
        classroom.db.change("UPDATE class SET coach_code_hash = ?", code_hash(classroom, code))
        classroom.audit("The coach got a new code.")
    return code


def _new_code() -> str:
    letters = "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))
    return "-".join(re.findall("....", letters))


def code_hash(classroom: Classroom, code: str) -> str:
    """Codes are random and long, so a quick hash is enough. Case and dashes do not count."""
    return classroom.keyed_hash("code", re.sub(r"[\W_]", "", code.casefold()))


def coach_code_hash(classroom: Classroom) -> str:
    return str(classroom.db.value("SELECT coach_code_hash FROM class"))


def identify(classroom: Classroom, hashed: str) -> Person | Literal["coach"] | None:
    if rows := classroom.db.rows("SELECT * FROM people WHERE code_hash = ?", hashed):
        return Person(*rows[0])
    return COACH if hmac.compare_digest(hashed, coach_code_hash(classroom)) else None
