"""The entry that a task is built around. It is chosen so that tasks in a row differ."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from featdojo import home
from featdojo.errors import FeatdojoError
from featdojo.forge.entries import Entry, Rng
from featdojo.forge.recipe import GRADES, pick

REMEMBERED = 200


def possible_leads(entries: Sequence[Entry], difficulty: str, kind: str | None) -> list[Entry]:
    """Each kind's are spread evenly over the list, so that neighbours differ in kind."""
    hides = any(disguises for _, disguises in GRADES[difficulty].mixes)
    if not (leads := [entry for entry in entries if kind in (None, *entry.kinds)]):
        raise FeatdojoError(f"None of your entries is for the kind {kind}.")
    if not (leads := [entry for entry in leads if hides or not entry.is_disguise]):
        raise FeatdojoError(f"Your entries are all disguises, and {difficulty} tasks have none.")

    def place(entry: Entry) -> float:
        alike = [other for other in leads if other.kinds == entry.kinds]
        return (alike.index(entry) + 0.5) / len(alike)

    return sorted(leads, key=place)


def fresh_lead(leads: Sequence[Entry], rng: Rng) -> Entry:
    """Any that this user has not had lately. A fixed order would let one task betray the next."""
    names = {lead.name for lead in leads}
    lately = [name for name in _used() if name in names][: len(leads) * 2 // 3]
    return pick([lead for lead in leads if lead.name not in lately], rng)


def remember_used(names: Iterable[str]) -> None:
    latest_first = list(dict.fromkeys([*names, *_used()]))
    home.write_to_cache(_file(), "\n".join(latest_first[:REMEMBERED]).encode())


def _used() -> list[str]:
    try:
        return _file().read_text("utf-8", errors="replace").split()
    except OSError:
        return []


def _file() -> Path:
    return home.cache_dir() / "forged.txt"
