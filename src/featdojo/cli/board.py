"""`featdojo board`: show saved rankings again, add them up, or replay one for an appeal."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.board_options import Outputs, judging_options, output_options, runner_for_one_run
from featdojo.cli.output import progress, say, say_json, say_table
from featdojo.errors import FeatdojoError

if TYPE_CHECKING:
    from featdojo.evaluator.result import Result
    from featdojo.evaluator.runner import Runner
    from featdojo.leaderboard.judging import Replayed
    from featdojo.leaderboard.ranking import Ranking
    from featdojo.tasks import Task


@click.command()
@click.argument(
    "files",
    metavar="FILE_OR_CONTEST...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@output_options
@click.option("--replay", is_flag=True, help="Judge the saved code again, and compare.")
@click.option("--only", multiple=True, metavar="NAME", help="Replay this entry alone.")
@click.option("--task", "task_name", metavar="DIR", help="Where the task is now, for a replay.")
@judging_options
def board(
    files: tuple[Path, ...],
    replay: bool,
    only: tuple[str, ...],
    task_name: str | None,
    jobs: int | None,
    scheduler: str | None,
    trust: bool,
    **options: Any,
) -> int:
    """Show a ranking saved by `rank --save`, or add up rankings and contests by points."""
    from featdojo.cli.board_report import report
    from featdojo.leaderboard.ranking import read_ranking

    outputs = Outputs(**options)
    contests = [file for file in files if file.is_dir()]
    if replay:
        if contests:
            raise FeatdojoError(
                "--replay takes a saved ranking, not a folder. For an appeal in a contest, use "
                "`featdojo contest rejudge`."
            )
        if len(files) > 1 or outputs.paths:
            raise FeatdojoError("--replay takes one saved ranking, and writes no files.")
        ranking = _narrowed(read_ranking(files[0]), only)
        task = _task_of(ranking, task_name)
        with runner_for_one_run(scheduler, trust, ()) as runner:
            return _replay(ranking, task, runner, jobs, outputs.as_json)
    if only or task_name or scheduler:
        raise FeatdojoError("--only, --task and --scheduler go with --replay.")
    outputs.check(inputs=[*files, *(file for folder in contests for file in folder.iterdir())])
    rankings, notes = [], []
    for file in files:
        found, cautions = _read_contest(file) if file in contests else ([read_ranking(file)], [])
        rankings += found
        notes += cautions
    report(rankings, outputs)
    for note in notes:
        say(note, err=outputs.as_json, fg="yellow")
    return 0


def _read_contest(folder: Path) -> tuple[list["Ranking"], list[str]]:
    """Its rounds' final boards' tasks, and what the coach should know before trusting them."""
    from msgspec.structs import replace

    from featdojo.contest import boards, season
    from featdojo.contest.folder import Classroom

    with Classroom(folder) as classroom, classroom.db.reading():
        rounds = season.counted_rounds(classroom) or [classroom.round()]
        found = [
            replace(each, task_name=f"{round_.name}/{each.task_name}") if rounds[1:] else each
            for round_ in rounds
            for each in boards.rankings(round_)
        ]
        notes = [*classroom.warnings, *season.notes(classroom)]
        if any(round_.settings.weight != 1 for round_ in rounds) or season.best_rounds(classroom):
            notes.append(
                f"Every task of {folder} counts once here. `contest season` has its rules."
            )
        return found, notes


def _narrowed(ranking: "Ranking", only: tuple[str, ...]) -> "Ranking":
    from msgspec.structs import replace

    from featdojo.leaderboard.lookalikes import entry_named

    names = [entry.name for entry in ranking.entries]
    wanted = {entry_named(name, names) for name in only}
    return replace(ranking, entries=[e for e in ranking.entries if not only or e.name in wanted])


def _task_of(ranking: "Ranking", task_name: str | None) -> "Task":
    from featdojo.tasks import load_task

    try:
        return load_task(task_name or ranking.task_source)
    except FeatdojoError as error:
        raise FeatdojoError(
            f"{error}\nA replay needs the task: give its folder as --task."
        ) from error


def _replay(
    ranking: "Ranking", task: "Task", runner: "Runner", jobs: int | None, as_json: bool
) -> int:
    from featdojo.leaderboard.judging import replay, version_changes

    with progress("Replaying", len(ranking.landmarks) + len(ranking.entries)) as advance:
        replayed = replay(ranking, task, runner, jobs, advance)
    then, now = replayed[0].saved.result.provenance, replayed[0].result.provenance
    changes = version_changes(then.versions, now.versions)
    same = all(line.same for line in replayed)
    if as_json:
        say_json(
            {
                "same": same,
                "fingerprint": ranking.fingerprint,
                "entries": [_replayed_json(line) for line in replayed if not line.is_landmark],
                **{line.saved.name: _replayed_json(line) for line in replayed if line.is_landmark},
                "version_changes": changes,
            }
        )
    else:
        _say_replayed(ranking, replayed, changes)
    return 0 if same else 1


def _replayed_json(line: "Replayed") -> dict[str, Any]:
    return {
        "name": line.saved.name,
        "same": line.same,
        "saved": {"verdict": line.saved.result.verdict, "score": line.saved.result.score},
        **line.result.to_json(for_coach=True),
    }


def _say_replayed(ranking: "Ranking", replayed: list["Replayed"], changes: list[str]) -> None:
    def outcome(result: "Result") -> str:
        return result.verdict.label if result.score is None else f"{result.score:.12g}"

    rows = [
        [
            f"· {line.saved.name} ·" if line.is_landmark else line.saved.name,
            outcome(line.saved.result),
            outcome(line.result),
            "same" if line.same else "DIFFERENT",
        ]
        for line in replayed
    ]
    say_table(["Name", "Saved", "Now", ""], rows, ["" if r.same else "red" for r in replayed])
    where = f"on test split {ranking.fingerprint}"
    if different := sum(not line.same for line in replayed):
        say(f"\n{different:,} of {len(replayed):,} results differ {where}.", fg="red", bold=True)
    else:
        say(f"\nAll {len(replayed):,} results are the same {where}.", fg="green", bold=True)
    for change in changes:
        say(change, fg="yellow")
    if not replayed[0].result.isolated:
        say("Judged without a sandbox.", fg="yellow")
