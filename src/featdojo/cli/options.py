"""Arguments and options that several commands share."""

from pathlib import Path

import click

task_argument = click.argument("task_name", metavar="TASK")
file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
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
