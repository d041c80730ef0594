"""`featdojo explain`: why the score is what it is, and what to try next."""

import os
import tempfile
from pathlib import Path

import click

from featdojo.cli.files import check_output, write_output
from featdojo.cli.options import InWorkspace, entry_option, file_argument, task_argument
from featdojo.cli.output import progress, say
from featdojo.errors import FeatdojoError


@click.command(cls=InWorkspace)
@task_argument
@file_argument
@click.option(
    "--html",
    "out",
    metavar="OUT",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report to this file instead of featdojo's own folder.",
)
@click.option(
    "--against",
    metavar="OLD",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Compare with an older version, sample by sample.",
)
@entry_option
def explain(task_name: str, file: Path, out: Path | None, against: Path | None, entry: str) -> int:
    """Show why FILE scores what it does, and what to try next."""
    from featdojo.cli.feedback import say_result
    from featdojo.evaluator.runner import LocalRunner
    from featdojo.tasks import load_task

    task = load_task(task_name)
    if out:
        _check(out, inputs=[file, against or file])
    with LocalRunner(task.levels) as runner:
        from featdojo.evaluator.judge import Judge
        from featdojo.evaluator.submission import read_submission
        from featdojo.explain import report
        from featdojo.tasks.splits import load_data

        submission = read_submission(file, task.limits, entry)
        old = read_submission(against, task.limits, entry) if against else None
        with progress("Explaining", report.STEPS + 1) as advance:
            judge = Judge(task, load_data(task), runner)
            explanation = report.explain(judge, submission, against=old, advance=advance)
            page = explanation.html() if explanation.result.ok else None
    if page is None:
        say_result(task, explanation.result)
        return explanation.result.verdict.exit_status
    out = out or _usual_place(task.name)
    write_output(out, page.encode())  # first, so that a closed pipe does not lose it
    say(explanation.summary())
    say(f"\nOpen the full report in a browser: {out.resolve().as_uri()}", bold=True)
    return (explanation.against or explanation.result).verdict.exit_status


def _check(out: Path, inputs: list[Path]) -> None:
    """Fail before the work, and never write a page over somebody's code or data."""
    if out.suffix.lower() not in (".html", ".htm") and os.path.isfile(out) and out.stat().st_size:
        raise FeatdojoError(
            f"The report would overwrite {out}. Give --html a name that ends in .html."
        )
    check_output("--html", out, inputs)


def _usual_place(task_name: str) -> Path:
    """In the kit's cache or, if that cannot be written, in a new temporary folder."""
    from featdojo import home

    out = home.cache_dir() / "reports" / f"{task_name}.html"
    try:
        check_output("--html", out)
    except FeatdojoError:
        return Path(tempfile.mkdtemp(prefix="featdojo-report-"), out.name)
    return out
