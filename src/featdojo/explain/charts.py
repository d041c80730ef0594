"""The report's charts, as SVG pictures that a page or a notebook can show."""

import base64
import functools
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from featdojo.explain.curves import Curve
from featdojo.explain.impurity import CRITERIA, ThresholdCurve
from featdojo.explain.rows import Rows
from featdojo.explain.whatifs import Regions, usual_range
from featdojo.explain.wording import number, short
from featdojo.tasks.storage import Array

MOST_POINTS = 1500
BINS = 32
INK, SOFT, ACCENT = "#1c2430", "#8b96a5", "#1f5fbf"
STYLE = {
    "text.parse_math": False,  # a "$" in a name is a dollar sign
    "svg.fonttype": "none",  # the browser sets the text, in whatever script
    "svg.hashsalt": "featdojo",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": SOFT,
    "axes.formatter.limits": (-3, 5),
    "legend.frameon": False,
}

P = ParamSpec("P")


@dataclass(frozen=True, repr=False)
class Picture:
    svg: bytes
    description: str

    def __html__(self) -> Markup:
        image = Markup('<img src="data:image/svg+xml;base64,{}" alt="{}">')
        return image.format(base64.b64encode(self.svg).decode(), self.description)

    _repr_html_ = __html__


def colour(label: int) -> str:
    """The ten strong colours first, then their pale versions."""
    return to_hex(matplotlib.colormaps["tab20"]((2 * label + label // 10 % 2) % 20))


def chart(
    width: float, height: float
) -> Callable[[Callable[Concatenate[Axes, P], str]], Callable[P, Picture]]:
    """Turns a function that draws on axes, and describes what it drew, into one for a picture."""

    def decorate(draw: Callable[Concatenate[Axes, P], str]) -> Callable[P, Picture]:
        @functools.wraps(draw)
        def picture(*args: P.args, **kwargs: P.kwargs) -> Picture:
            # Warnings here are about glyphs that the browser has, even if matplotlib does not.
            quiet = warnings.catch_warnings(action="ignore")
            with quiet, matplotlib.style.context(["default", STYLE]):
                figure, file = Figure(figsize=(width, height)), io.BytesIO()
                # Fixed margins, in inches: working them out would double the time.
                figure.subplots_adjust(0.68 / width, 0.48 / height, 0.96, 1 - 0.2 / height)
                axes = figure.add_subplot()
                axes.locator_params(nbins=5)
                description = draw(axes, *args, **kwargs)
                figure.savefig(file, format="svg", dpi=130, metadata={"Date": None})
            return Picture(file.getvalue(), description)

        return picture

    return decorate


@chart(3.6, 2.3)
def class_histograms(axes: Axes, column: Array, y: Array, name: str, cut: float | None) -> str:
    low, high = usual_range(column)
    edges = np.linspace(low, high, BINS + 1)
    for label in np.unique(y):
        values = column[y == label]
        counts, _ = np.histogram(np.clip(values[~np.isnan(values)], low, high), edges)
        shade = colour(int(label))
        axes.stairs(100 * counts / len(values), edges, fill=True, fc=f"{shade}30", ec=shade, lw=1.2)
    _mark(axes, cut)
    axes.set(xlim=(low, high), xlabel=name, ylabel="% of the class")
    return f"Histograms of {name}, one for each class"


@chart(3.6, 2.3)
def target_scatter(axes: Axes, column: Array, y: Array, name: str, cut: float | None) -> str:
    rows = Rows(column, y).sample(MOST_POINTS, by_class=False)
    axes.scatter(rows.X, rows.y, s=7, c=ACCENT, alpha=0.45, linewidths=0, rasterized=True)
    _mark(axes, cut)
    axes.set(xlim=usual_range(column), xlabel=name, ylabel="true value")
    return f"The true value against {name}"


@chart(3.6, 2.3)
def plot_thresholds(
    axes: Axes, curve: ThresholdCurve, name: str = "", span: tuple[float, float] | None = None
) -> str:
    """The impurity that each cut leaves. The grey line is the impurity before any cut."""
    shown = np.arange(0, len(curve.after), 1 + len(curve.after) // MOST_POINTS)
    axes.axhline(curve.before, color=SOFT, linewidth=1)
    if (best := curve.best_threshold) is not None:
        shown = np.union1d(shown, [curve.after.argmin()])
        axes.plot(curve.thresholds[shown], curve.after[shown], color=ACCENT)
        axes.plot(best, curve.lowest, "o", color=INK, markersize=4, clip_on=span is not None)
    _mark(axes, best)
    dip = max(curve.before - curve.lowest, curve.before / 10) or 1
    axes.set_ylim(max(0, curve.before - 1.5 * dip), curve.before + dip / 10)
    axes.set(xlim=span, xlabel=short(name) or "threshold")
    axes.set_ylabel(f"{CRITERIA[curve.criterion]} after the cut")
    return f"Impurity against threshold. Its lowest value is {number(curve.lowest)}."


@chart(5.2, 3.8)
def decision_regions(
    axes: Axes, regions: Regions, points: Rows, names: Sequence[str], classes: int
) -> str:
    colours = ListedColormap([colour(c) for c in range(classes)]) if classes else "viridis"
    low, high = (-0.5, classes - 0.5) if classes else usual_range(points.y)
    scale: dict[str, Any] = {"cmap": colours, "vmin": low, "vmax": high}
    extent = (regions.across[0], regions.across[-1], regions.up[0], regions.up[-1])
    axes.imshow(
        regions.answers,
        extent=extent,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        alpha=0.25 if classes else 0.55,
        **scale,
    )
    rows = points.sample(MOST_POINTS, by_class=bool(classes))
    size = 9 if len(rows) > 500 else 20
    across, up = (rows.column(index) for index in regions.pair)
    dots = axes.scatter(across, up, size, rows.y, ec="white", lw=0.3, rasterized=True, **scale)
    if not classes:
        axes.figure.colorbar(dots, ax=axes, pad=0.02)
    first, second = (names[index] for index in regions.pair)
    axes.set(xlim=extent[:2], ylim=extent[2:], xlabel=first, ylabel=second)
    return f"The model's answers over {first} and {second}, with the validation samples"


@chart(5.2, 2.9)
def plot_curve(axes: Axes, curve: Curve, metric: str = "score", marks: Sequence[int] = ()) -> str:
    """Training and validation score as the model grows. Dashed lines stand at `marks`."""
    axes.plot(curve.sizes, curve.train, ".-", color=SOFT, label="training")
    axes.plot(curve.sizes, curve.validation, ".-", color=ACCENT, label="validation", linewidth=2)
    for size in marks:
        _mark(axes, size)
    if curve.varied == "leaves" and curve.sizes[-1] > 20:
        axes.set_xscale("log")
        ticks = [t * 10**p for p in range(7) for t in (1, 3) if t * 10**p <= curve.sizes[-1]]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set(xlabel=curve.varied, ylabel=metric)
    axes.legend()
    return f"Training and validation {metric} by {curve.varied}"


@chart(5.2, 3.4)
def answers_against_truth(axes: Axes, truth: Array, predicted: Array) -> str:
    rows = Rows(predicted, truth).sample(MOST_POINTS, by_class=False)
    axes.plot(*[[truth.min(), truth.max()]] * 2, color=SOFT, linewidth=1)
    axes.scatter(rows.y, rows.X, s=10, c=ACCENT, alpha=0.5, linewidths=0, rasterized=True)
    axes.set(xlabel="true value", ylabel="the model's answer")
    return "The model's answers against the true values"


@chart(3.4, 3.0)
def roc_corner(axes: Axes, first_rate: float, second_rate: float, classes: Sequence[str]) -> str:
    first, second = (short(name, 14) for name in classes)
    corners = [0, 1 - first_rate, 1], [0, second_rate, 1]
    axes.fill_between(*corners, color=ACCENT, alpha=0.15, linewidth=0)
    axes.plot(*corners, "o-", color=ACCENT, markersize=4, clip_on=False)
    axes.plot([1 - first_rate, 1], [second_rate, 0], ":", color=ACCENT)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set(xlabel=f'share of "{first}" missed', ylabel=f'share of "{second}" found')
    return "The ROC curve of hard answers has one corner"


def _mark(axes: Axes, position: float | None) -> None:
    if position is not None:
        axes.axvline(position, color=INK, linestyle="--", linewidth=0.8)
