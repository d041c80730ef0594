"""Writing to the terminal. Text goes through here, so that nobody's text can steer it."""

import contextlib
import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from featdojo.errors import FeatdojoError
from featdojo.text import one_line, printable

if TYPE_CHECKING:
    from rich.style import Style
    from rich.table import Table

GAP = "   "


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    click.secho(printable(text), err=err, **style)


def say_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2, allow_nan=False))


def fail(error: FeatdojoError) -> int:
    """Show an error, and return its exit status."""
    say(f"Error: {error}", err=True, fg="red")
    say_json_error(str(error))
    return error.exit_status


def say_json_error(message: str) -> None:
    if "--json" in sys.argv:
        say_json({"error": message})


def say_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], styles: Sequence[str] = ()
) -> None:
    """A header that starts with ">" aligns its column to the right. `styles` go by row."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.segment import Segment, Segments

    console = Console(width=None if sys.stdout.isatty() else 200)
    rightwards = [header.startswith(">") for header in headers]
    titles = [header.removeprefix(">") for header in headers]
    lines = [[one_line(cell) for cell in row] for row in (titles, *rows)]
    looks = [console.get_style(s or "none") for s in ("bold", *(styles or [""] * (len(lines) - 1)))]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if (total := sum(widths) + len(GAP) * (len(widths) - 1)) > console.width:
        console.print(_folding_table(lines, rightwards, looks))
        return

    def padded(cell: str, width: int, right: bool) -> str:
        space = " " * (width - cell_len(cell))
        return space + cell if right else cell + space

    texts = [GAP.join(map(padded, line, widths, rightwards)).rstrip() for line in lines]
    head, *body = ([Segment(t, look), Segment.line()] for t, look in zip(texts, looks, strict=True))
    rule = Segment(("-" if console.options.ascii_only else "─") * total + "\n")
    console.print(Segments(itertools.chain(head, [rule], *body)))


def _folding_table(lines: list[list[str]], rightwards: list[bool], looks: list["Style"]) -> "Table":
    """Only for what does not fit: it takes a millisecond a row."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title, right in zip(lines[0], rightwards, strict=True):
        table.add_column(Text(title), justify="right" if right else "left", overflow="fold")
    for line, look in zip(lines[1:], looks[1:], strict=True):
        table.add_row(*map(Text, line), style=look)
    return table


@contextlib.contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar on standard error, if that is a terminal. Call what it yields after each step."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        job = bar.add_task(description, total=total)
        yield lambda: bar.advance(job)
