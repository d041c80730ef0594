"""`featdojo rank`: judge many entries on the test split."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.board_options import (
    Outputs,
    bench_for_one_run,
    judging_options,
    output_options,
    output_path,
)
from featdojo.cli.options import paths_argument, task_argument
from featdojo.cli.output import progress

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
    outputs.check(inputs=paths)
    with bench_for_one_run(scheduler, trust) as bench:
        from featdojo.cli.board_report import report
        from featdojo.leaderboard.entries import collect
        from featdojo.leaderboard.judging import judge_entries

        collection = _without_outputs(collect(paths, task), outputs)
        with progress("Judging", len(collection.entries)) as advance:
            ranking = judge_entries(task, collection, bench, jobs, advance)
    report([ranking], outputs)


def _without_outputs(collection: "Collection", outputs: Outputs) -> "Collection":
    """What an earlier run wrote into the class's folder is no student who forgot their code."""
    written = [path.absolute() for path in outputs.paths.values()]
    ours = [
        entry
        for entry in collection.entries
        if entry.submission.problem
        and any(path.is_relative_to(Path(entry.source).absolute()) for path in written)
    ]
    entries = [entry for entry in collection.entries if entry not in ours]
    return replace(collection, entries=entries, skipped=collection.skipped + [e.name for e in ours])
