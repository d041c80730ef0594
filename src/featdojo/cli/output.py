"""Writing to the terminal. Text goes through here, so that nobody's text can steer it."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click

from featdojo.errors import FeatdojoError
from featdojo.text import one_line, printable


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
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        number = header.startswith(">")
        title = Text(one_line(header.removeprefix(">")))
        table.add_column(title, justify="right" if number else "left", overflow="fold")
    for position, row in enumerate(rows):
        cells = [Text(one_line(cell)) for cell in row]
        table.add_row(*cells, style=styles[position] if styles else None)
    Console(width=None if sys.stdout.isatty() else 200).print(table)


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
