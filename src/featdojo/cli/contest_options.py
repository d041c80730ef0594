"""What the `featdojo contest` commands share: the class folder, and the choice of a round."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from featdojo.cli.output import say

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
reason_option = click.option("--reason", default="", help="For the audit log.")
round_option = click.option(
    "--round", "round_name", metavar="NAME", help="Which round, where that is not plain."
)


def with_class(command: Callable[..., Any]) -> Callable[..., Any]:
    """Takes the argument DIR, and passes the open class instead."""

    @functools.wraps(command)
    def opened(folder: Path, **options: Any) -> Any:
        from featdojo.contest.folder import Classroom

        with Classroom(folder) as classroom:
            for warning in classroom.warnings:
                say(f"Warning: {warning}", err=True, fg="yellow")
            return command(classroom, **options)

    return folder_argument(opened)
