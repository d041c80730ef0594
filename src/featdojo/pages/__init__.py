"""What all HTML shares: escaping, Markdown, and one look with no outside assets."""

import base64
import functools
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from featdojo.text import printable, score_text

MAX_PICTURE_BYTES = 2 << 20
_PICTURE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif"}


@functools.cache
def templates(package: str) -> Environment:
    """The templates in a package's `templates` folder. They may extend "page.html"."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__name__)]),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # folding constants takes longer than it saves
    )
    environment.filters["score"] = score_text
    return environment


def _as_text(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def markdown(text: str, folder: Path | None = None) -> Markup:
    """Markdown as HTML. Raw HTML stays text; pictures in `folder` are embedded, others left out."""
    from markdown_it import MarkdownIt  # boards and reports need none

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(printable(text))
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "image":
            token.attrSet("src", _embedded(folder, str(token.attrGet("src"))))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _embedded(folder: Path | None, name: str) -> str:
    kind = _PICTURE_TYPES.get(Path(name).suffix.lower())
    if not (folder and kind and Path(name).name == name and (folder / name).is_file()):
        return "data:,"
    if (folder / name).stat().st_size > MAX_PICTURE_BYTES:
        return "data:,"
    return f"data:image/{kind};base64,{base64.b64encode((folder / name).read_bytes()).decode()}"
