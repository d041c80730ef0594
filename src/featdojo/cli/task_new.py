"""`featdojo task new`: a task from a coach's own data."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--data", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def new(folder: Path, data: Path) -> None:
    """Make a task from your own data."""
    from featdojo.authoring.first import import_npz

    import_npz(folder, data)
