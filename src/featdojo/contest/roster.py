"""Who takes part: names, access codes, extra time and disqualification."""

import hmac
import re
import secrets
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from msgspec.structs import replace

from featdojo.contest.clock import shown_duration
from featdojo.contest.errors import NotFound, Refused
from featdojo.contest.folder import Contest
from featdojo.contest.notices import announce, audit, because, note_correction
from featdojo.contest.settings import read_settings, write_settings
from featdojo.leaderboard.lookalikes import did_you_mean_name
from featdojo.text import name_key, one_line

ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that looks like something else on paper
CODE_LENGTH = 12  # 59 bits
MAX_NAME = 80
MAX_CONTESTANTS = 5000
COACH: Literal["coach"] = "coach"


@dataclass(frozen=True)
class Contestant:
    id: int
    name: str
    code_hash: str
    extra_seconds: float
    disqualified: bool


def everyone(contest: Contest) -> list[Contestant]:
    return [Contestant(*row) for row in contest.db.rows("SELECT * FROM contestants ORDER BY id")]


def by_id(contest: Contest, number: int) -> Contestant:
    if not (rows := contest.db.rows("SELECT * FROM contestants WHERE id = ?", number)):
        raise NotFound("There is no such contestant.")
    return Contestant(*rows[0])


def by_name(contest: Contest, name: str) -> Contestant:
    known = {name_key(contestant.name): contestant for contestant in everyone(contest)}
    if found := known.get(name_key(tidy_name(name))):
        return found
    close = did_you_mean_name(name, [contestant.name for contestant in known.values()])
    raise NotFound(f'Nobody is named "{name}".{close}')


def deadline(contest: Contest, contestant: Contestant) -> float:
    return contest.settings.end.timestamp() + contestant.extra_seconds


def join(contest: Contest, names: Iterable[str]) -> dict[str, str]:
    """Add all of these, or none. Only a hash of each code is kept, so this is the time to print."""
    codes = {}
    with contest.db.writing():
        taken = {name_key(contestant.name) for contestant in everyone(contest)}
        for typed in names:
            name = _free_name(typed, taken)
            taken.add(name_key(name))
            if len(taken) > MAX_CONTESTANTS:
                raise Refused(f"A contest has at most {MAX_CONTESTANTS:,} contestants.")
            codes[name] = _new_code()
            query = "INSERT INTO contestants (name, code_hash) VALUES (?, ?)"
            contest.db.rows(query, name, code_hash(contest, codes[name]))
        if not codes:
            raise Refused("Give at least one name.")
        audit(contest, f"Added {', '.join(codes)}.")
    return codes


def rename(contest: Contest, contestant: Contestant, typed: str) -> str:
    with contest.db.writing():
        taken = {name_key(other.name) for other in everyone(contest) if other.id != contestant.id}
        name = _free_name(typed, taken)
        done = _change(contest, contestant, "name", name, f"is now called {name}.")
        return done + (note_correction(contest) if name != contestant.name else "")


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


def new_code(contest: Contest, contestant: Contestant) -> str:
    """The old code stops working, and whoever used it is signed out."""
    code = _new_code()
    _change(contest, contestant, "code_hash", code_hash(contest, code), "got a new code.")
    return code


def new_coach_code(contest: Contest) -> str:
    code = _new_code()
    with contest.db.writing():
        contest.db.rows("UPDATE contest SET coach_code_hash = ?", code_hash(contest, code))
        audit(contest, "The coach got a new code.")
    return code


def _new_code() -> str:
    letters = "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))
    return "-".join(re.findall("....", letters))


def code_hash(contest: Contest, code: str) -> str:
    """Codes are random and long, so a quick hash is enough. Case and dashes do not count."""
    return contest.keyed_hash("code", re.sub(r"[\W_]", "", code.casefold()))


def identify(contest: Contest, hashed: str) -> Contestant | Literal["coach"] | None:
    if rows := contest.db.rows("SELECT * FROM contestants WHERE code_hash = ?", hashed):
        return Contestant(*rows[0])
    coach = contest.db.value("SELECT coach_code_hash FROM contest")
    return COACH if hmac.compare_digest(hashed, coach) else None


def give_extra_time(contest: Contest, contestant: Contestant, extra: timedelta) -> str:
    """`extra` is the whole allowance past the common end, and replaces any earlier one."""
    _require_unpublished(contest)
    seconds = extra.total_seconds()
    until = contest.settings.shown(contest.settings.end.timestamp() + seconds)
    deed = f"has {shown_duration(seconds)} of extra time, until {until}."
    return _change(contest, contestant, "extra_seconds", seconds, deed)


def extend_for_all(contest: Contest, extra: timedelta) -> str:
    """Move the common end. Personal extra time comes on top of it, and the freeze stays."""
    with contest.db.writing():
        _require_unpublished(contest)
        if not extra:
            raise Refused("That adds no time. To end earlier, edit `end` in contest.toml.")
        settings = read_settings(contest.folder)  # with any edits since the contest was opened
        end = settings.end + extra
        until = settings.shown(end.timestamp())
        news = f"Everyone has {shown_duration(extra.total_seconds())} more: the end is now {until}."
        announce(contest, news)
        write_settings(contest.folder, replace(settings, end=end))
    contest.reread_end()
    return news


def _require_unpublished(contest: Contest) -> None:
    if contest.published:
        raise Refused("The final board is published, so nobody can submit any more.")


def disqualify(contest: Contest, contestant: Contestant, out: bool, reason: str = "") -> str:
    deed = ("is disqualified." if out else "is reinstated.") + because(reason)
    with contest.db.writing():
        done = _change(contest, contestant, "disqualified", out, deed)
        return done + (note_correction(contest) if out != contestant.disqualified else "")


def _change(contest: Contest, contestant: Contestant, column: str, value: object, deed: str) -> str:
    with contest.db.writing():
        contest.db.rows(f"UPDATE contestants SET {column} = ? WHERE id = ?", value, contestant.id)
        return audit(contest, f"{contestant.name} {deed}")
