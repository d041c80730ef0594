"""The commands. Each imports what is heavy only when it runs, so `--help` stays quick."""

import importlib
import io
import os
import sys
import warnings
from collections.abc import Callable

import click

from featdojo import __version__
from featdojo.cli.output import fail, say_json_error
from featdojo.errors import FeatdojoError, JudgeError, did_you_mean

# Each command, in the order of the help page, and the module of this package that defines it.
COMMANDS = {
    "tasks": "practice",
    "start": "practice",
    "check": "score",
    "score": "score",
    "explain": "explain",
    "hint": "practice",
    "history": "history",
    "submit": "submit",
    "status": "submit",
    "rank": "rank",
    "board": "board",
    "task": "task",
    "contest": "contest",
    "doctor": "doctor",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(f"No such command {cmd_name!r}.{did_you_mean(cmd_name, COMMANDS)}")
        module = importlib.import_module(f"featdojo.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="featdojo")
def featdojo() -> None:
    """The model is fixed. Only your features can change.

    New here? Run `featdojo tasks`, then `featdojo start diagonal`.
    """


def run(interrupted: Callable[[], bool]) -> int | None:
    """Run the command line, and return its exit status. Errors are shown without a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    if not (debug := os.environ.get("FEATDOJO_DEBUG")):
        warnings.simplefilter("ignore")
    try:
        status: int | None = featdojo.main(prog_name="featdojo", standalone_mode=False)
    except Exception as error:
        # A library that is interrupted while it loads may call that an ImportError, or worse.
        if interrupted() or isinstance(error, click.Abort):
            raise KeyboardInterrupt from error
        if debug and not isinstance(error, click.ClickException | FeatdojoError):
            raise
        return _show(error)
    return status


def _show(error: Exception) -> int:
    if isinstance(error, click.ClickException):
        error.show()
        say_json_error(error.format_message())
        return 2
    if isinstance(error, FeatdojoError):
        return fail(error)
    if isinstance(error, OSError):
        cause = error.strerror or error
        return fail(FeatdojoError(f"{error.filename or 'The system says'}: {cause}."))
    if isinstance(error, MemoryError):
        return fail(JudgeError("This machine ran out of memory. Close other programs."))
    advice = "This is a bug. Run again with FEATDOJO_DEBUG=1 for details to report."
    return fail(JudgeError(f"featdojo failed: {type(error).__name__}: {error}\n{advice}"))
