"""HTML from the templates: the whole report, or one tree for a notebook."""

import functools
import re
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from numpy.typing import ArrayLike

from featdojo import pages
from featdojo.explain import charts, importance, sketches, whatifs, wording
from featdojo.explain.trees import Tree
from featdojo.text import listed

DRAWN_DEPTH = 4  # what fits across a laptop's screen


@dataclass(frozen=True, repr=False)
class Drawing:
    html: str

    def _repr_html_(self) -> str:
        return self.html


def draw_tree(tree: Tree, sample: ArrayLike | None = None, depth: int = DRAWN_DEPTH) -> Drawing:
    """The tree as a notebook shows it, with the path of `sample` marked."""
    steps = [] if sample is None else tree.path(sample)
    template = _templates().get_template("drawing.html")
    return Drawing(template.render(tree=tree, steps=steps, depth=depth))


def report_page(**context: Any) -> str:
    return _templates().get_template("report.html").render(depth=DRAWN_DEPTH, **context)


@pass_context
def _score(context: Context, value: float, sign: str = "") -> str:
    return str(context["task"].metric.text(value, sign))


def _with_code(text: str) -> Markup:
    """Advice marks code with backticks. Those in a quoted name are part of the name."""
    code = Markup("<code>{}</code>")
    pieces = re.findall(r'`([^`]+)`|("[^"]*"|.)', text, flags=re.DOTALL)
    return Markup().join(code.format(marked) if marked else plain for marked, plain in pieces)


@functools.cache
def _templates() -> Environment:
    templates = pages.templates("featdojo.explain")
    templates.filters.update(
        number=wording.number,
        score=_score,
        counted=wording.counted,
        short=wording.short,
        listed=listed,
        with_code=_with_code,
        percent="{:.0%}".format,
        thousands="{:,}".format,
    )
    templates.globals.update(
        charts=charts,
        sketches=sketches,
        usual_range=whatifs.usual_range,
        most_importances=importance.SHOWN,
    )
    return templates
