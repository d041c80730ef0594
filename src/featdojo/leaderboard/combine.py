"""Several tasks' rankings on one board: which names are the same contestant."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from featdojo.errors import FeatdojoError
from featdojo.leaderboard.standings import TaskResults
from featdojo.text import name_key


def combine(tasks: Sequence[TaskResults]) -> tuple[list[TaskResults], list[str]]:
    """The tasks with each contestant under one name, and notes on what was or was not matched."""
    # Spellings that one task tells apart are different people, and match only exactly.
    counts = [Counter(map(name_key, part.results)) for part in tasks]
    ambiguous = {key for count in counts for key, times in count.items() if times > 1}
    first: dict[str, str] = {}
    known_as = {
        name: name if name_key(name) in ambiguous else first.setdefault(name_key(name), name)
        for part in tasks
        for name in part.results
    }
    combined = [
        replace(part, results={known_as[name]: result for name, result in part.results.items()})
        for part in _named_apart(tasks)
    ]
    notes = [f'"{name}" counts as "{other}".' for name, other in known_as.items() if name != other]
    everyone = dict.fromkeys(known_as.values())
    for part in combined:
        if missing := [name for name in everyone if name not in part.results]:
            notes.append(f"No entry in {part.name}, so 0 points there: {', '.join(missing)}.")
    return combined, notes


def _named_apart(tasks: Sequence[TaskResults]) -> list[TaskResults]:
    seen = Counter((part.name, part.spec.title) for part in tasks)
    if twice := [name for (name, _), times in seen.items() if times > 1]:
        raise FeatdojoError(
            f"Two of the rankings are of {twice[0]}, which would count twice. To put two groups "
            "on one board, give both of their folders to one `featdojo rank`."
        )
    names = Counter(part.name for part in tasks)
    return [
        replace(part, name=f"{part.name} #{number}") if names[part.name] > 1 else part
        for number, part in enumerate(tasks, start=1)
    ]
