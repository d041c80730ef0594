"""`featdojo task`: a coach's own tasks."""

import click


@click.group()
def task() -> None:
    """Make and verify tasks of your own."""
