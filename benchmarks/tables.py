"""Figures, and the tables that show them as Markdown. In JSON a figure is its value and unit."""

from dataclasses import dataclass

from benchmarks.lab import Timing

FORMATS = {"x": "{:,.2f}x", "MiB": "{:,.0f} MiB", "share": "{:.1%}", "count": "{:,}"}
GROWTH_TARGET = 1.2


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str

    def __str__(self) -> str:
        if self.unit != "s":
            return FORMATS[self.unit].format(self.value)
        return f"{self.value:.2f} s" if self.value >= 0.9995 else f"{1000 * self.value:.3g} ms"


def seconds(value: float) -> Figure:
    return Figure(value, "s")


def mib(size: float) -> Figure:
    return Figure(size / 2**20, "MiB")


def count(number: int) -> Figure:
    return Figure(number, "count")


def ratio(timing: Timing, other: Timing) -> Figure:
    return Figure(timing.seconds / other.seconds, "x")


def mark(met: bool) -> str:
    return "met" if met else "**missed**"


def at_most(figure: Figure, limit: float) -> list[Figure | str]:
    """Two cells: the figure, and whether it meets its target."""
    return [figure, f"at most {Figure(limit, figure.unit)}: {mark(figure.value <= limit)}"]


def at_least(figure: Figure, limit: float) -> list[Figure | str]:
    return [figure, f"at least {Figure(limit, figure.unit)}: {mark(figure.value >= limit)}"]


def beside(ours: Timing, floor: Timing) -> list[Figure]:
    return [seconds(ours.seconds), seconds(floor.seconds), ratio(ours, floor)]


@dataclass(frozen=True)
class Table:
    title: str
    method: str
    headings: list[str]
    rows: list[list[Figure | str]]

    def markdown(self) -> str:
        head, *body = (f"| {' | '.join(map(str, row))} |" for row in [self.headings, *self.rows])
        return "\n".join([self.method, "", head, "|---" * len(self.headings) + "|", *body])


SCALING = ["Case", "Floor", "Usual", "Its floor", "Ratio", "Ten times", "Its floor", "Ratio"]
SCALING += ["Growth / the floor's", "Target"]


def scaling_rows(
    floors: dict[str, str], usual: dict[str, Timing], large: dict[str, Timing], label: str = ""
) -> list[list[Figure | str]]:
    """The rows under `SCALING`. `floors` names each case's floor, and both are among the sides."""
    rows = []
    for case, floor in floors.items():
        small, big = (beside(timings[case], timings[floor]) for timings in (usual, large))
        growth = at_most(Figure(big[-1].value / small[-1].value, "x"), GROWTH_TARGET)
        rows.append([f"{case}, {label}" if label else case, floor, *small, *big, *growth])
    return rows
