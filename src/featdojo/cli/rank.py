"""`featdojo rank`: judge many entries on the test split."""

from pathlib import Path

import click

from featdojo.cli.options import json_option, task_argument
from featdojo.cli.output import progress, say, say_json, say_table


@click.command()
@task_argument
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@json_option
@click.option("--jobs", type=click.IntRange(1, 256), help="Entries at a time. Default: all cores.")
@click.option("--trust", is_flag=True, help="Rank even where the sandbox does not work.")
def rank(
    task_name: str, paths: tuple[Path, ...], as_json: bool, jobs: int | None, trust: bool
) -> None:
    """Judge files or folders of them on the test split, and rank them."""
    from featdojo.evaluator.sandbox.launcher import Sandbox
    from featdojo.tasks import load_task

    task = load_task(task_name)
    files = [f for p in paths for f in (sorted(p.glob("*.py")) if p.is_dir() else [p])]
    with Sandbox() as sandbox:
        from featdojo import home
        from featdojo.evaluator.judge import Judge
        from featdojo.evaluator.submission import read_submission
        from featdojo.leaderboard.standings import ranked
        from featdojo.tasks.splits import load_data

        if not trust:
            sandbox.isolation.require()
        judge = Judge(task, load_data(task, home.installation_secret()), sandbox)
        results = {}
        with progress("Judging", len(files)) as advance:
            submissions = (read_submission(file, task.limits) for file in files)
            for position, result in judge.evaluate_all(submissions, jobs):
                results[position] = result
                advance()
    board = ranked(task.metric, [(file.stem, results[i]) for i, file in enumerate(files)])
    if as_json:
        entries = [
            {"rank": r, "name": name, **res.to_json(for_coach=True)} for r, name, res in board
        ]
        say_json({"entries": entries, "isolated": sandbox.isolation.works})
        return
    rows = [
        [str(place or ""), name, f"{res.score:.4f}" if res.ok else "", res.message.split("\n")[0]]
        for place, name, res in board
    ]
    say_table([">Rank", "Entry", ">Score", ""], rows)
    if not sandbox.isolation.works:
        say("Judged without a sandbox.", fg="yellow")
