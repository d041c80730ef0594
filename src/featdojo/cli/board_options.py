"""The options that `rank` and `board` share, and the check of where their output goes."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.files import check_output
from featdojo.cli.options import json_option
from featdojo.cli.output import say
from featdojo.errors import FeatdojoError

if TYPE_CHECKING:
    from featdojo.evaluator.runner import Runner
    from featdojo.tasks import Level

Command = Callable[..., Any]
ENTRY_SUFFIXES = (".py", ".ipynb", ".zip")
PATIENCE_SECONDS = 60  # for a cluster that has lost all its workers

output_path = click.Path(dir_okay=False, path_type=Path)


def output_options(command: Command) -> Command:
    def file(name: str, description: str) -> Callable[[Command], Command]:
        return click.option(name, type=output_path, metavar="OUT", help=description)

    options = [
        click.option(
            "--select",
            type=click.IntRange(1),
            metavar="N",
            help="Show each entry's chance of being in the top N.",
        ),
        json_option,
        file("--html", "Write the public page: sortable, with no flags and no code."),
        file("--csv", "Write the board for a spreadsheet."),
        click.option(
            "--decimal-comma", is_flag=True, help="Use `;` and decimal commas in the CSV."
        ),
        file("--markdown", "Write the board as Markdown."),
        file("--debrief", "Write a page on who overfitted and which features won."),
        click.option(
            "--feedback",
            type=click.Path(file_okay=False, path_type=Path),
            metavar="DIR",
            help="Write one page per student into this folder.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def judging_options(command: Command) -> Command:
    trust = click.option(
        "--trust", is_flag=True, help="Judge even where the sandbox does not work."
    )
    jobs = click.option(
        "--jobs", type=click.IntRange(1, 256), help="Entries at a time. Default: all cores."
    )
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Judge on the Dask cluster at tls://HOST:PORT."
    )
    return jobs(scheduler(trust(command)))


def runner_for_one_run(
    scheduler: str | None, trust: bool, levels: Sequence["Level"]
) -> AbstractContextManager["Runner"]:
    from featdojo.evaluator.runner import open_runner

    def notify(news: str) -> None:
        say(news, err=True, fg="yellow")

    return open_runner(
        scheduler, levels=levels, trust=trust, patience=PATIENCE_SECONDS, notify=notify
    )


@dataclass(frozen=True)
class Outputs:
    select: int | None = None
    as_json: bool = False
    html: Path | None = None
    csv: Path | None = None
    decimal_comma: bool = False
    markdown: Path | None = None
    debrief: Path | None = None
    feedback: Path | None = None
    save: Path | None = None

    @property
    def paths(self) -> dict[str, Path]:
        return {f"--{name}": path for name, path in vars(self).items() if isinstance(path, Path)}

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuse now what would fail, or destroy something, after all the judging."""
        if self.save and os.path.exists(self.save) and not os.path.isfile(self.save):
            raise FeatdojoError(f"--save {self.save}: that is not an ordinary file.")
        inputs = list(inputs)
        places = {o: Path(os.path.realpath(path)) for o, path in self.paths.items()}
        for option, path in self.paths.items():
            if path.suffix.lower() in ENTRY_SUFFIXES:
                raise FeatdojoError(
                    f"{option} {path}: that is the name of an entry. {option} needs the name of "
                    "what to write."
                )
            for other, place in places.items():
                if other not in (option, "--feedback") and places[option].is_relative_to(place):
                    raise FeatdojoError(
                        f"{option} {path}: that, or its folder, is where {other} goes. Choose "
                        "another name."
                    )
            check_output(option, path, inputs)
