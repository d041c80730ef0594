"""Pages for after the round: the class's debrief, and one page for each student."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from markupsafe import Markup

from featdojo.leaderboard import columns
from featdojo.leaderboard.debrief import debriefs, top_features
from featdojo.leaderboard.page import board_html, render
from featdojo.leaderboard.standings import Board, Standing
from featdojo.text import WINDOWS_DEVICE

MAX_STEM_BYTES = 120


def debrief_page(board: Board) -> str:
    """The board and its debrief. It names columns of the best entries, but has no flags or code."""
    return render(
        "debrief.html",
        title=columns.title(board),
        board=board_html(board),
        debriefs=list(zip(board.tasks, debriefs(board), strict=True)),
        words=columns,
    )


def feedback_pages(board: Board) -> Iterator[tuple[str, str]]:
    """Each contestant's file name and page."""
    names, ranked = file_names(line.name for line in board.entries), len(board.ranked)
    for line in board.entries:
        feedback = feedback_html(board, line, ranked)
        yield names[line.name], render("feedback_page.html", name=line.name, feedback=feedback)


def feedback_html(board: Board, line: Standing, ranked: int) -> Markup:
    """Of the test data it holds the scores alone, and of other contestants nothing."""
    tasks = list(zip(board.tasks, line.results, line.task_points, strict=True))
    values = {"line": line, "ranked": ranked, "tasks": tasks, "top_features": top_features}
    return Markup(render("feedback.html", words=columns, **values))


def file_names(names: Iterable[str]) -> dict[str, str]:
    """File names that are safe and distinct on every system, whatever the order of `names`."""
    taken: set[str] = set()
    files = {}
    for name in sorted(names, key=lambda name: (_stem(name) != name, name)):
        stem = candidate = _stem(name)
        number = 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{stem}-{number}"
        taken.add(candidate.casefold())
        files[name] = f"{candidate}.html"
    return files


def _stem(name: str) -> str:
    letters = (
        c if unicodedata.category(c)[0] in "LMN" or c == "-" else " "
        for c in unicodedata.normalize("NFKC", name)
    )
    stem = "_".join("".join(letters).split()).lstrip("-")
    stem = stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore") or "entry"
    return f"{stem}_" if re.fullmatch(WINDOWS_DEVICE, stem, re.IGNORECASE) else stem
