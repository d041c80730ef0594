"""`featdojo task forge`: a task that nobody has seen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from featdojo.cli.options import json_option
from featdojo.cli.output import say, say_json
from featdojo.practice.files import quoted
from featdojo.tasks import Task
from featdojo.tasks.spec import default_levels

if TYPE_CHECKING:
    from featdojo.forge.trial import Draw

DIFFICULTIES = ("easy", "medium", "olympiad")
KINDS = ("table", "signal", "channels", "image", "points")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--difficulty",
    type=click.Choice(DIFFICULTIES),
    default="medium",
    show_default=True,
    help="One idea, two or four.",
)
@click.option("--kind", type=click.Choice(KINDS), help="What a sample is. By default, any.")
@click.option(
    "--seed",
    type=click.IntRange(0),
    metavar="N",
    help="Whoever knows or guesses it can make the same task. By default it is secret.",
)
@click.option(
    "--catalogue",
    "catalogues",
    metavar="FILE",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file of your own entries. The task uses at least one.",
)
@json_option
def forge(
    folder: Path,
    difficulty: str,
    kind: str | None,
    seed: int | None,
    catalogues: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Make a new, verified task in DIR, with hints, a ladder and an editorial."""
    from featdojo.authoring.writing import refuse_unusable

    refuse_unusable(folder)
    task, draw = forge_aloud(lambda _: folder, difficulty, kind, seed, catalogues, err=as_json)
    about = {"task": task.name, "title": task.spec.title, "kind": draw.recipe.kind.name}
    scores = {"baseline": draw.scores[0], "reference": draw.scores[-1]}
    if as_json:
        say_json({**about, "difficulty": difficulty, "folder": str(task.folder), **scores})
        return
    baseline, reference = map(task.metric.text, scores.values())
    say(
        f'Wrote {folder}: "{task.spec.title}", of kind {about["kind"]}. It is fit to set.',
        bold=True,
    )
    say(f"The starter scores {baseline} and the reference {reference}.")
    say(f"Read its statement.md. To hand it out: featdojo task export {quoted(folder)}")


def forge_aloud(
    place: Callable[[str], Path],
    difficulty: str,
    kind: str | None,
    seed: int | None = None,
    catalogues: tuple[Path, ...] = (),
    err: bool = False,
) -> tuple[Task, "Draw"]:
    """With a line of progress for each draw."""
    from featdojo.evaluator.runner import LocalRunner

    say(f"Forging {'a' if difficulty == 'medium' else 'an'} {difficulty} task.", err=err)
    with LocalRunner(default_levels("classification")) as runner:
        from featdojo.forge.forging import Order, forge_task

        order = Order(difficulty, kind, seed, catalogues)
        return forge_task(place, order, runner, partial(say, err=err))
