"""The statement's picture, and the editorial's."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from featdojo.forge.code import functions_of
from featdojo.forge.entries import Array
from featdojo.forge.trial import Draw

COLOURS = ("#0072b2", "#d55e00")  # of the classes; told apart with any colour vision
SHOWN = 5  # samples of each class


def statement_picture(draw: Draw) -> bytes:
    """The first training samples of each class, or for a table every column's histogram."""
    X, y, classes = draw.train.X, draw.train.y, draw.recipe.story.classes
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    if isinstance(X, np.ndarray):
        grid = figure.subplots(2, SHOWN)
        for label, row in enumerate(grid):
            row[0].set_ylabel(classes[label], color=COLOURS[label], fontsize="large")
            for axes, sample in zip(row, X[y == label], strict=False):
                _draw_sample(axes, draw.recipe.kind.name, sample, COLOURS[label])
    else:
        grid = figure.subplots(3, 7).ravel()
        for axes, column in zip(grid, X, strict=False):
            _histograms(axes, np.asarray(X[column]), y, classes)
            axes.set_title(column, fontsize="medium")
        for axes in grid[X.shape[1] :]:
            axes.set_axis_off()
        grid[-1].legend(*grid[0].get_legend_handles_labels(), loc="center")
    return _png(figure)


def editorial_picture(draw: Draw) -> bytes:
    """How each disguise shows when its turn comes, and then the quantities on repaired samples."""
    recipe, X, y = draw.recipe, draw.train.X, draw.train.y
    functions, panels = functions_of(recipe.ideas), len(recipe.disguises) + 1
    figure = Figure(figsize=(max(5, 3.6 * panels), 3.2), layout="constrained")
    *firsts, last = figure.subplots(1, panels, squeeze=False)[0]
    for axes, idea in zip(firsts, recipe.disguises, strict=True):
        axes.hist(idea.told(X).ravel(), bins=50, color="grey")
        axes.set_title(f"before {idea.name}")
        axes.set_xlabel(idea.tell, fontsize="small", parse_math=False)
        X = functions[idea.name](X)
    a, *b = (np.asarray(functions[idea.name](X), float) for idea in recipe.quantities)
    if b:
        for label, name in enumerate(recipe.story.classes):
            last.scatter(a[y == label], b[0][y == label], s=3, color=COLOURS[label], label=name)
        last.set(xlim=_bulk(a), ylim=_bulk(b[0]), ylabel=recipe.quantities[1].name)
    else:
        _histograms(last, a, y, recipe.story.classes, _bulk(a))
    last.set_xlabel(recipe.quantities[0].name)
    last.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), markerscale=3, frameon=False)
    return _png(figure)


def _draw_sample(axes: Axes, kind: str, sample: Array, colour: str) -> None:
    if kind == "image":
        axes.imshow(sample, cmap="gray")
        axes.set(xticks=[], yticks=[])
    elif kind == "points":
        axes.scatter(sample[2:, 0], sample[2:, 1], s=9, color=colour)
        axes.scatter(sample[:2, 0], sample[:2, 1], marker="+", color="black")
        axes.set_aspect("equal", adjustable="datalim")
    elif kind == "channels":
        spacing = np.ptp(sample, axis=1).max()
        places = -spacing * np.arange(len(sample))
        axes.plot(sample.T + places, color=colour, linewidth=0.9)
        axes.set_yticks(places, list(map(str, range(len(sample)))))
    else:
        axes.plot(sample, color=colour, linewidth=0.9)


def _histograms(
    axes: Axes, values: Array, y: Array, classes: tuple[str, str], span: Any = None
) -> None:
    bins = np.histogram_bin_edges(values[np.isfinite(values)], 30, span).tolist()
    for label, name in enumerate(classes):
        axes.hist(values[y == label], bins, histtype="step", color=COLOURS[label], label=name)
    axes.set_yticks([])


def _bulk(values: Array) -> tuple[float, float]:
    """A range that a long tail does not stretch."""
    low, high = np.quantile(values, [0.02, 0.95])
    spare = (high - low) / 8
    return max(low - spare, values.min() - spare / 4), min(high + spare, values.max() + spare / 4)


def _png(figure: Figure) -> bytes:
    for axes in figure.axes:
        axes.tick_params(labelsize="x-small")
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=90, metadata={"Software": None})
    return file.getvalue()
