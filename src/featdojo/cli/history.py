"""`featdojo history`: a contestant's own runs, and their code back."""

import itertools
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from featdojo.cli.options import InWorkspace, json_option, task_argument
from featdojo.cli.output import say, say_json, say_table
from featdojo.errors import FeatdojoError
from featdojo.practice import history as kept
from featdojo.practice.files import quoted, write_new
from featdojo.practice.progress import points
from featdojo.tasks import Task, load_task
from featdojo.text import printable

SHOWN_RUNS = 20


@click.command(cls=InWorkspace)
@task_argument
@click.option("--recover", metavar="RUN", help="Write a run's code to a new file: best, last or N.")
@click.option("--to", "target", type=click.Path(dir_okay=False, path_type=Path), help="That file.")
@click.option("--show", metavar="RUN", help="Print a run's code: best, last or N.")
@click.option("--all", "everything", is_flag=True, help=f"List more than {SHOWN_RUNS} runs.")
@json_option
def history(
    task_name: str,
    recover: str | None,
    target: Path | None,
    show: str | None,
    everything: bool,
    as_json: bool,
) -> None:
    """List your runs on TASK, or get back the code of one."""
    if (target and not recover) or (show and recover):
        raise click.UsageError("Use either --show RUN, or --recover RUN with an optional --to.")
    listing = _Listing(load_task(task_name), quoted(task_name))
    runs = listing.runs
    if recover:
        listing.recover(listing.find(recover), target, as_json)
    elif show:
        listing.show(listing.find(show), as_json)
    elif as_json:
        best = listing.best.number if listing.best else None
        say_json({"runs": [listing.to_json(run) for run in runs], "best": best})
    else:
        listing.say(runs if everything else runs[-SHOWN_RUNS:])


class _Listing:
    def __init__(self, task: Task, argument: str) -> None:
        self.task, self.argument, self.runs = task, argument, kept.attempts(task)

    @cached_property
    def scored(self) -> set[kept.Attempt]:
        """Those on today's data. Code comes back by its number without that being loaded."""
        if not self.runs:
            return set()
        return set(kept.on_current_data(self.task, self.runs))

    @cached_property
    def best(self) -> kept.Attempt | None:
        return kept.best(self.task, (run for run in self.runs if run in self.scored))

    def find(self, wanted: str) -> kept.Attempt:
        if not self.runs:
            raise FeatdojoError(self._no_runs())
        names = {str(run.number): run for run in self.runs} | {"last": self.runs[-1]}
        if run := self.best if wanted.casefold() == "best" else names.get(wanted.casefold()):
            return run
        if wanted.casefold() == "best":
            raise FeatdojoError("No run has a score on the task as it is now, so none is the best.")
        last = self.runs[-1].number
        raise FeatdojoError(f'There is no run "{wanted}". Give best, last, or 1 to {last}.')

    def to_json(self, run: kept.Attempt) -> dict[str, Any]:
        return {
            "run": run.number,
            "time": run.time,
            "file": run.filename,
            "entry": run.entry,
            "verdict": run.verdict,
            "score": run.score,
            "points": self._points(run),
            "features": run.features,
        }

    def show(self, run: kept.Attempt, as_json: bool) -> None:
        code = kept.code_of(self.task, run)
        if as_json:
            say_json(self.to_json(run) | {"code": code})
        else:
            click.echo(printable(code), nl=not code.endswith("\n"))

    def recover(self, run: kept.Attempt, target: Path | None, as_json: bool) -> None:
        if target and target.suffix.lower() == ".ipynb":
            raise FeatdojoError("The history keeps plain Python. Give a name that ends in .py.")
        content = kept.as_file(kept.code_of(self.task, run))
        suffixes = itertools.chain([""], (f"_{copy}" for copy in itertools.count(2)))
        paths = [target] if target else (Path(f"run_{run.number}{s}.py") for s in suffixes)
        if not (path := next((path for path in paths if write_new(path, content)), None)):
            raise FeatdojoError(f"{target} exists, and is kept. Give another name to --to.")
        if as_json:
            say_json(self.to_json(run) | {"path": str(path)})
            return
        entry = "" if run.entry == "features" else f" --entry {quoted(run.entry)}"
        say(f"Wrote {path}: the code of run {run.number}, from {run.filename}.")
        say(f"Next: featdojo score {self.argument} {quoted(path)}{entry}")

    def say(self, shown: list[kept.Attempt]) -> None:
        if not shown:
            say(self._no_runs())
            return
        if self.best and self.best not in shown:
            shown = [self.best, *shown]
        say_table(
            [">Run", "When", "File", ">Features", ">Score", ">Points", ""],
            [self._row(run) for run in shown],
            ["bold green" if run == self.best else "" for run in shown],
        )
        say()
        if hidden := len(self.runs) - len(shown):
            say(f"--all lists {hidden:,} more.", dim=True)
        wanted = "best" if self.best else "last"
        say(f"To get code back: featdojo history {self.argument} --recover {wanted}")

    def _row(self, run: kept.Attempt) -> list[str]:
        earned = self._points(run)
        return [
            str(run.number),
            f"{datetime.fromisoformat(run.time).astimezone():%Y-%m-%d %H:%M}",
            run.filename if run.entry == "features" else f"{run.filename} ({run.entry})",
            f"{run.features:,}" if run.features else "",
            "" if run.score is None else self.task.metric.text(run.score),
            "" if earned is None else f"{earned:.1f}",
            self._remark(run),
        ]

    def _remark(self, run: kept.Attempt) -> str:
        if run.score is None:
            return run.verdict.replace("_", " ")
        if run not in self.scored:
            return "on other data or levels"
        return "best" if run == self.best else ""

    def _points(self, run: kept.Attempt) -> float | None:
        score = run.score if run in self.scored else None
        return points(self.task, score, self.task.spec.landmarks)

    def _no_runs(self) -> str:
        return f"You have no runs yet. `featdojo score {self.argument} FILE` keeps each one."
