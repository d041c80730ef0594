"""`featdojo rank`: judge many entries on the test split."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.board_options import (
    Outputs,
    judging_options,
    output_options,
    output_path,
    runner_for_one_run,
)
from featdojo.cli.options import paths_argument, task_argument
from featdojo.cli.output import progress
from featdojo.errors import FeatdojoError

if TYPE_CHECKING:
    from featdojo.leaderboard.entries import Collection


@click.command()
@task_argument
@paths_argument
@output_options
@click.option(
    "--save",
    type=output_path,
    metavar="OUT",
    help="Keep the ranking, code included, for `featdojo board`. For the coach only.",
)
@judging_options
def rank(
    task_name: str,
    paths: tuple[Path, ...],
    jobs: int | None,
    scheduler: str | None,
    trust: bool,
    **options: Any,
) -> None:
    """Judge files, folders or zips on the test split, and rank them.

    Each file, subfolder or zip in a folder is one entry, and gives it its name.
    """
    from featdojo.tasks import load_task

    task, outputs = load_task(task_name), Outputs(**options)
    task_files = [task.statement, *task.folder.glob("*.toml"), *task.folder.glob("data/*.npz")]
    outputs.check(inputs=[*paths, *task_files, task.folder / "hints.md"])
    with runner_for_one_run(scheduler, trust, task.levels) as runner:
        from featdojo.cli.board_report import report
        from featdojo.leaderboard.entries import collect
        from featdojo.leaderboard.judging import judge_entries
        from featdojo.leaderboard.ranking import other_task_saved_in

        if outputs.save and (other := other_task_saved_in(outputs.save, task)):
            raise FeatdojoError(
                f"--save {outputs.save}: that holds the ranking of another task, {other}, which "
                f"an appeal would need. Choose another name for {task.name}, or delete the file."
            )
        collection = _without_outputs(collect(paths, task), outputs)
        outputs.check(inputs=_files_of(collection))
        with progress("Judging", len(collection.entries)) as advance:
            ranking = judge_entries(task, collection, runner, jobs, advance)
    report([ranking], outputs)


def _files_of(collection: "Collection") -> Iterator[Path]:
    """Code can lie in a file of any name, such as ana.txt, inside a folder that was given."""
    for entry in collection.entries:
        source = Path(entry.source)
        yield source / entry.submission.filename if os.path.isdir(source) else source


def _without_outputs(collection: "Collection", outputs: Outputs) -> "Collection":
    """What an earlier run wrote into the class's folder is no student who forgot their code."""
    written = [path.absolute() for path in outputs.paths.values()]
    ours = [
        entry
        for entry in collection.entries
        if entry.submission.problem
        and os.path.isdir(entry.source)
        and any(path.is_relative_to(Path(entry.source).absolute()) for path in written)
    ]
    entries = [entry for entry in collection.entries if entry not in ours]
    return replace(collection, entries=entries, skipped=collection.skipped + [e.name for e in ours])
