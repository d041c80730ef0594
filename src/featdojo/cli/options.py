"""Arguments and options that several commands share."""

import glob
import re
from pathlib import Path
from typing import Any

import click

from featdojo.text import one_line


class _Solution(click.Path):
    """The FILE that follows TASK. If it is not there, the message says what may have been meant."""

    def __init__(self) -> None:
        super().__init__(exists=True, dir_okay=False, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        task = str(ctx.params.get("task_name", "")) if ctx else ""
        if task.lower().endswith((".py", ".ipynb")):
            self.fail(f"the task comes first, then the file: {one_line(f'{value} {task}')}")
        try:
            return super().convert(value, param, ctx)
        except click.BadParameter as error:
            below = glob.glob(f"*/{glob.escape(str(value))}")
            if meant := [path for path in below if path.startswith(Path(task).stem)] or below:
                self.fail(f'{error.message} Did you mean "{one_line(min(meant))}"?')
            raise

    def get_missing_message(self, param: click.Parameter, ctx: click.Context | None) -> str:
        return "Name the task, then your file, as in: diagonal solution.py"


class InWorkspace(click.Command):
    """Its TASK may be left out in a workspace that holds one handout."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if len(handouts := glob.glob("*.featdojo")) == 1 and Path("statement.md").is_file():
            given = self.make_parser(ctx).parse_args(list(args))[0]
            first, *rest = (given.get(name) for name in ("task_name", "file", "number"))
            is_task = isinstance(first, str) and not re.fullmatch(r"(?i)\d+|.*\.(py|ipynb)", first)
            if not is_task and not any(isinstance(word, str) for word in rest):
                args = [f"./{handouts[0]}" if handouts[0][0] == "-" else handouts[0], *args]
        return super().parse_args(ctx, args)


task_argument = click.argument("task_name", metavar="TASK")
file_argument = click.argument("file", type=_Solution())
paths_argument = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
entry_option = click.option(
    "--entry", default="features", metavar="NAME", help="Use this function instead of `features`."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
