"""Redraw the pictures in the tasks' statements: `python tasks/draw_pictures.py [NAME...]`.

A task's picture.py has `draw(X, y, figure)`, which is given the training split and may resize
the figure. Without a name, every task that has a picture.py is redrawn.
"""

import io
import runpy
from pathlib import Path

import click
from matplotlib.figure import Figure
from PIL import Image

from featdojo.tasks import load_task
from featdojo.tasks.splits import load_split

TASKS = Path(__file__).parent
NAMES = sorted(script.parent.name for script in TASKS.glob("*/picture.py"))


def draw_picture(name: str) -> Path:
    train = load_split(load_task(name), "train")
    figure = Figure(figsize=(7, 3.6), dpi=100, layout="compressed")
    runpy.run_path(str(TASKS / name / "picture.py"))["draw"](train.X, train.y, figure)
    picture = TASKS / name / "picture.png"
    save_small(figure, picture)
    return picture


def save_small(figure: Figure, path: Path) -> None:
    """Pictures ship in the wheel, and a palette makes them about a third of the size."""
    full_colour = io.BytesIO()
    figure.savefig(full_colour, format="png")
    with Image.open(full_colour) as image:
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    for name in names or NAMES:
        picture = draw_picture(name)
        click.echo(f"{picture}: {picture.stat().st_size / 1000:.0f} KB")


if __name__ == "__main__":
    main()
