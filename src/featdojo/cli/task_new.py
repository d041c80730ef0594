"""`featdojo task new`: a task from a coach's own data, or the scaffold of a generated one."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from featdojo.authoring.request import DateOrder, Request, counted, quoted, some
from featdojo.cli.output import say
from featdojo.tasks.metrics import METRICS, Problem

if TYPE_CHECKING:
    from featdojo.authoring.importing import Imported

MAX_CLASSES_SHOWN = 20
SCAFFOLD_OPTIONS = ("title", "credit", "practice_only", "seed")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--data",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A .csv, .tsv, .xlsx, .parquet or .npz file. Give it twice for two pickles.",
)
@click.option("--target", metavar="COLUMN", help="The column of a table to predict.")
@click.option("--problem", type=click.Choice(get_args(Problem)), help="If the guess is wrong.")
@click.option(
    "--drop", metavar="COLUMN", help="Leave this column out. Can be repeated.", multiple=True
)
@click.option(
    "--group", metavar="COLUMN", help="Keep rows with the same value here in the same split."
)
@click.option(
    "--time", metavar="COLUMN", help="Train on the earliest rows, and test on the latest."
)
@click.option(
    "--split-column", metavar="COLUMN", help="This column says train, validation or test."
)
@click.option(
    "--shares",
    nargs=3,
    type=click.IntRange(1, 10**9),
    default=Request.shares,
    metavar="A B C",
    help="The sizes of train, validation and test, in proportion.  [default: 60 20 20]",
)
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), metavar="N", help="Repeat a split.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read.")
@click.option("--encoding", metavar="NAME", help="The encoding of a text file, such as cp1250.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Settles 1.234 and 1,234.")
@click.option("--dates", type=click.Choice(get_args(DateOrder)), help="Settles 01/02/2024.")
@click.option("--missing", multiple=True, metavar="VALUE", help="Read this value as missing.")
@click.option(
    "--text", metavar="COLUMN", help="Keep this column as text, whatever it holds.", multiple=True
)
@click.option("--title", help="The task's title.  [default: the name of DIR]")
@click.option("--credit", default="", help="The source and licence of the data.")
@click.option("--practice-only", is_flag=True, help="The data is public: boards will say so.")
def new(folder: Path, data: tuple[Path, ...], **options: Any) -> None:
    """Make a task from your own data.

    Without --data, write a small generated task for you to turn into your own.
    """
    request, folder = Request(**options), Path(os.path.expanduser(folder))
    if data:
        from featdojo.authoring.importing import import_task

        _say_understood(import_task(folder, data, request))
        advice = (
            "Tell its story in statement.md, and put your best answer in solutions/reference.py"
        )
    else:
        from featdojo.authoring.scaffold import scaffold_task

        if request != Request(**{name: options[name] for name in SCAFFOLD_OPTIONS}):
            raise click.UsageError("These options need a file to read: add --data FILE.")
        scaffold_task(folder, request)
        advice = "It is a generated example. Make it your own, starting with generator.py"
    task = _for_shell(os.path.join(os.curdir, folder))  # a bare name could be a built-in task's
    starter = _for_shell(os.path.join(os.curdir, folder, "starter", "solution.py"))
    say(f"Wrote {folder}. {advice}. Next:")
    say(f"  featdojo score {task} {starter}")
    say(f"  featdojo task verify {task}")


def _for_shell(path: str) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)


def _say_understood(imported: "Imported") -> None:
    splits, target = imported.splits, imported.target
    X = splits["train"].X
    sizes = ", ".join(f"{len(split):,} {name}" for name, split in splits.items())
    say(f"Rows     {sum(map(len, splits.values())):,}: {sizes}")
    say(f"Split    {imported.how}")
    if not imported.kinds:
        say(f"Inputs   {X.dtype.name} arrays of shape {X.shape[1:]}")
    for position, kind in enumerate(dict.fromkeys(imported.kinds.values())):
        names = [name for name, own in imported.kinds.items() if own == kind]
        say(f"{'' if position else 'Columns':8} {kind} ({len(names):,}): {some(names, 20)}")
    if imported.kinds and (gaps := sum(int(s.X.isna().to_numpy().sum()) for s in splits.values())):
        say(f"Missing  {counted(gaps, 'value')}")
    metric = METRICS[imported.spec.metric].label
    say(f"Target   {quoted(target.name)}: {target.problem}, scored by {metric}")
    if target.classes:
        say(f"Classes  {_classes(imported)}")
    for note in imported.remarks.notes:
        say(f"Note: {note}")
    for warning in imported.remarks.warnings:
        say(f"Warning: {warning}", fg="yellow")


def _classes(imported: "Imported") -> str:
    classes, splits = imported.target.classes, imported.splits.values()
    shown = [
        f"{quoted(name)} ({sum(int((split.y == code).sum()) for split in splits):,})"
        for code, name in enumerate(classes[:MAX_CLASSES_SHOWN])
    ]
    rest = len(classes) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
