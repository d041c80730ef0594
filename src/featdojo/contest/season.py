"""The table over all rounds."""

from dataclasses import replace

from featdojo.contest import boards, participations, publishing, roster
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.leaderboard.standings import Board, Season, standings
from featdojo.text import listed, one_line


def counted_rounds(classroom: Classroom) -> list[Round]:
    rounds = classroom.rounds.values()
    return [r for r in rounds if r.started and r.settings.weight and not r.settings.is_practice]


def best_rounds(classroom: Classroom) -> int | None:
    count: int | None = classroom.db.value("SELECT best_rounds FROM class")
    return count


def set_rules(classroom: Classroom, best: int | None, title: str) -> str:
    """`best` is how many of each pupil's rounds count; without it, all do."""
    if best is not None and not 0 < best < 1000:
        raise Refused("Between 1 and 999 rounds can count.")
    with classroom.db.writing():
        title = one_line(title.strip())[:200]
        classroom.db.change("UPDATE class SET best_rounds = ?, title = ?", best, title)
        return classroom.audit(
            f"In {classroom.title}, {f'the best {best}' if best else 'all'} rounds count."
        )


def version(classroom: Classroom) -> object:
    """While this stays the same, so does the table."""
    rounds = [(round_.id, boards.version(round_)) for round_ in counted_rounds(classroom)]
    return (
        classroom.title,
        best_rounds(classroom),
        classroom.db.value("SELECT max(id) FROM people"),
        rounds,
    )


def season_board(classroom: Classroom, best: int | None = None) -> Board:
    """Each round gives the points of its final board."""
    with classroom.db.reading():
        if not (rounds := counted_rounds(classroom)):
            raise Refused("No round that counts has started yet.")
        names = [person.name for person in roster.everyone(classroom) if not person.has_left]
        tasks = [(r.name, part) for r in rounds for part in boards.private_board(r).tasks]
    weights = {round_.name: round_.settings.weight for round_ in rounds}
    season = Season(tuple(name for name, _ in tasks), weights, best or best_rounds(classroom))
    parts = [replace(part, name=f"{name}/{part.name}") for name, part in tasks]
    board = standings(parts, names, season=season)
    return replace(board, title=f"{classroom.title}: season table")


def notes(classroom: Classroom) -> list[str]:
    """What the coach should know before trusting the table."""
    said, rounds = [], counted_rounds(classroom)
    for round_ in (round_ for round_ in rounds if not round_.published):
        state = "is still running" if publishing.is_running(round_) else "is not published"
        doubt = f"{round_.settings.title} {state}, so its points may change."
        said.append(" ".join([doubt, *publishing.cautions(round_)]))
    query = (
        "SELECT name FROM participations JOIN people ON id = person WHERE round = ? AND ({}) "
        "ORDER BY id"
    )
    for round_ in rounds:
        for words, condition in (
            ("Disqualified in {}, so 0 points there", "disqualified"),
            ("Made up {}, which does not count unless you say so", "started AND NOT counts"),
        ):
            if names := [name for (name,) in classroom.db.rows(query.format(condition), round_.id)]:
                said.append(f"{words.format(round_.settings.title)}: {listed(names)}.")
        if participations.making_up(round_):
            said.append(f"A make-up of {round_.settings.title} is running.")

    return said + publishing.public_solutions(f.task for r in rounds for f in r.tasks.values())
