"""What a board costs once its entries are judged."""

from collections.abc import Iterator
from functools import partial

from benchmarks import rankings, sides
from benchmarks.lab import SCALES, Lab, Timing, floor, kit, kit_json, unused
from benchmarks.tables import SCALING, Figure, Table, count, scaling_rows, seconds

EVERYTHING = "`rank` again, with page and debrief"
OUTPUTS = ("--select", 4, "--html", "board.html", "--debrief", "debrief.html")


def time_boards(lab: Lab, board: rankings.Ranked) -> dict[str, Timing]:
    commands = {
        "pandas": partial(floor, rankings.pandas_page(board, "plain.html")),
        "`board`": partial(kit, "board", board.saved),
        "`board --json`": lambda: sides.board_scores(kit_json("board", board.saved)),
        "`board --html`": partial(kit, "board", board.saved, "--html", "board.html"),
        "`board --feedback`": lambda: kit("board", board.saved, "--feedback", unused("feedback")),
        EVERYTHING: lambda: sides.board_scores(
            sides.rank_again(board.task, board.entries, *OUTPUTS)
        ),
    }
    return lab.in_turns(commands, 1)


def measure(lab: Lab) -> Iterator[Table]:
    boards = [rankings.school(lab, scale) for scale in SCALES]
    usual, large = (time_boards(lab, board) for board in boards)
    few, many = (len(board.judging.value) for board in boards)
    yield Table(
        "Boards",
        f"{few:,} and {many:,} judged `diagonal` entries. The floor reads the finished board as "
        "CSV, sorts it and writes it as HTML; it has no intervals to work out.",
        SCALING,
        scaling_rows({case: "pandas" for case in usual if case != "pandas"}, usual, large),
    )
    judging, again = boards[-1].judging.seconds, large[EVERYTHING].seconds
    times = [count(many), seconds(judging), seconds(again)]
    yield Table(
        "The board beside the judging",
        "The second `rank` finds every result in the cache, and makes the standings, intervals, "
        "flags, debrief and page. A task that takes longer to judge has a smaller share.",
        ["Entries", "First `rank`", "Second", "Share"],
        [[*times, Figure(again / judging, "share")]],
    )
