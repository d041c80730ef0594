"""A board as HTML: a page of its own, or a part of another page."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from markupsafe import Markup

from featdojo import pages
from featdojo.leaderboard import columns
from featdojo.leaderboard.standings import BASELINE, Board, Standing


def board_page(board: Board) -> str:
    """One self-contained page, fit to publish."""
    return render("board_page.html", title=columns.title(board), board=board_html(board))


def board_html(board: Board) -> Markup:
    """The board without a heading.

    It has no inline style or script. Its page needs `board_asset("board.css")` on top of the kit's
    page.css and, to sort, `board_asset("board.js")`, which also serves boards swapped in later.
    """
    shown = columns.columns(board)
    axis = Axis.of(board) if board.has_noise else None
    text = render(
        "board.html",
        board=board,
        columns=[column for column in shown if column.key != "interval"],
        interval=next((column.cell for column in shown if column.key == "interval"), None),
        axis=axis,
        marks=[axis.place(line.merit or 0) for line in board.landmarks.values()] if axis else [],
        words=columns,
    )
    return Markup(text)


def board_asset(name: str) -> Markup:
    """The text of "board.css" or "board.js"."""
    return Markup(render(name))


def render(template: str, **values: Any) -> str:
    return pages.templates("featdojo.leaderboard").get_template(template).render(values)


@dataclass(frozen=True)
class Axis:
    """The scale of the interval plot, in merits, so that better is always to the right."""

    start: float
    end: float
    sign: int  # turns a score into a merit

    @classmethod
    def of(cls, board: Board) -> "Axis":
        sign = -1 if board.single and not board.single.metric.higher_is_better else 1
        ends = partial(_ends, sign)
        everything = [end for line in board.lines for end in ends(line)]
        end = max(everything)
        # One disastrous score must not squeeze all the others into a dot.
        anchor = min(ends(board.landmarks[BASELINE]) + ends((board.ranked or board.lines)[0]))
        start = max(min(everything), anchor - (end - anchor))
        margin = (end - start) * 0.04 or abs(end) * 0.01 or 1
        return cls(start - margin, end + margin, sign)

    def place(self, merit: float) -> float:
        """How far along the plot, in percent."""
        return round(min(max((merit - self.start) / (self.end - self.start), 0), 1) * 100, 2)

    def bar(self, line: Standing) -> list[float]:
        return sorted(self.place(end) for end in _ends(self.sign, line))

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Three to six round values: their places and labels."""
        rough = (self.end - self.start) / 6
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        counts = range(math.ceil(self.start / step), math.floor(self.end / step) + 1)
        ticks = [(self.place(n * step), f"{self.sign * n * step:.8g}") for n in counts]
        return [(place, label) for place, label in ticks if 3 <= place <= 97]


def _ends(sign: int, line: Standing) -> list[float]:
    if not line.noise or line.merit is None:
        return []
    return [sign * line.noise.low, line.merit, sign * line.noise.high]
