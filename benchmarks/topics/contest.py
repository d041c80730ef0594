"""The coach's `contest` commands, each on a fresh copy of a contest that has been played."""

import shutil
from collections.abc import Iterator
from functools import partial

from benchmarks import contests, entries, sides, tasks
from benchmarks.lab import CORES, SCALES, Lab, Timing, floor, kit, kit_json, run, unused
from benchmarks.tables import SCALING, Table, scaling_rows

POOL, PANDAS, SQLITE, FLASK = "process pool", "pandas", "sqlite3", "bare Flask"
DATABASE = "import sqlite3; database = sqlite3.connect('{}/contest.sqlite'); "
READ = DATABASE + "database.execute('SELECT * FROM submissions').fetchall()"
BEST = DATABASE + (
    "import pandas; pandas.read_sql('SELECT person, public_score FROM submissions s JOIN "
    "judgements ON s.id = submission', database).groupby('person').max().rank().to_string()"
)
PLAIN_COMMANDS = {  # what follows the folder, and the floor
    "standings": ([], PANDAS),
    "standings --final": ([], PANDAS),
    "flags": ([], PANDAS),
    "publish": (["--anyway"], PANDAS),
    "submissions": ([], SQLITE),
    "queue": ([], SQLITE),
    "log": ([], SQLITE),
    "show": (["{number}"], SQLITE),
    "refund": (["{number}"], SQLITE),
    "announce": (["Ten minutes left."], SQLITE),
    "extend": (["student0", "15m"], SQLITE),
    "disqualify": (["student0"], SQLITE),
    "rename": (["student0", "ana"], SQLITE),
    "code": (["student0"], SQLITE),
}
FLOORS = {
    **{"`init`": "plain script", "`join`": SQLITE, "`serve`, to a first page and stop": FLASK},
    **{"`add`": POOL, "`rejudge`, then `--apply`": POOL},
    **{f"`{command}`": its_floor for command, (_, its_floor) in PLAIN_COMMANDS.items()},
}


def first_page(contest: contests.Contest | None) -> None:
    with contests.serving(contest) as server:
        contests.Browser(server).ask("/sign-in" if contest else "/1000")


def time_commands(lab: Lab, scale: int) -> dict[str, Timing]:
    original, task = contests.played(lab, scale), tasks.redrawn(lab, "diagonal", scale)
    contest, size = original.copy(), len(original.codes)
    late = entries.write(entries.light(lab, "diagonal", max(1, size // 10)))
    listed = kit_json("contest", "submissions", contest.folder)["submissions"]
    numbers = [each["id"] for each in listed[-max(1, size // 10) :]]

    def restore() -> None:
        shutil.rmtree(contest.folder)
        shutil.copytree(original.folder, contest.folder)
        entries.edit(late)

    def command(name: str, *arguments: object) -> str:
        return kit("contest", *name.split(), contest.folder, *arguments)

    def rejudge() -> None:
        command("rejudge", *numbers)
        command("rejudge --apply")

    three = entries.write(entries.light(lab, "diagonal", 3))
    init = ("--task", task, "--duration", "3h")
    commands = {
        "plain script": partial(run, *sides.pool_command(task, three, 1)),
        "`init`": lambda: kit("contest", "init", unused("contest"), *init),
        SQLITE: partial(floor, READ.format(contest.folder)),
        "`join`": partial(command, "join", *(f"newcomer{number}" for number in range(size))),
        FLASK: partial(first_page, None),
        "`serve`, to a first page and stop": partial(first_page, contest),
        POOL: partial(run, *sides.pool_command(tasks.redrawn(lab, "diagonal", 1), late, CORES)),
        "`add`": partial(command, "add", "diagonal", late),
        "`rejudge`, then `--apply`": rejudge,
        PANDAS: partial(floor, BEST.format(contest.folder)),
    }
    for name, (arguments, _) in PLAIN_COMMANDS.items():
        filled = [argument.format(number=numbers[0]) for argument in arguments]
        commands[f"`{name}`"] = partial(command, name, *filled)
    return lab.in_turns(commands, 1, before=restore)


def measure(lab: Lab) -> Iterator[Table]:
    yield Table(
        "The `contest` commands",
        f"{contests.describe(lab)} `init` grows with the task's rows instead, and its floor scores "
        "three entries, as many as the task has solutions. `join` doubles the roster; `add` and "
        "`rejudge` judge one entry per ten contestants. "
        "A contest draws its own test split, so no scores are compared here. "
        "The sqlite3 script reads all submissions, and the pandas script ranks the best scores.",
        SCALING,
        scaling_rows(FLOORS, *(time_commands(lab, scale) for scale in SCALES)),
    )
