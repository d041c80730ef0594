"""The command line. Commands import what is heavy only when they run, so `--help` stays quick."""

import gc
import importlib
import io
import os
import sys
import warnings
from typing import NoReturn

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


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    if not (debug := os.environ.get("FEATDOJO_DEBUG")):
        warnings.simplefilter("ignore")
    try:
        status = featdojo.main(prog_name="featdojo", standalone_mode=False)
    except click.Abort:
        click.echo("Stopped.", err=True)
        os._exit(130)  # a model that is still being fitted in another thread is not waited for
    except click.ClickException as error:
        error.show()
        say_json_error(error.format_message())
        status = 2
    except FeatdojoError as error:
        status = fail(error)
    except OSError as error:
        status = fail(FeatdojoError(f"{error.filename or 'The system says'}: {error.strerror}."))
    except Exception as error:
        if debug:
            raise
        advice = "This is a bug. Run again with FEATDOJO_DEBUG=1 for details to report."
        status = fail(JudgeError(f"featdojo failed: {type(error).__name__}: {error}\n{advice}"))
    gc.freeze()  # spares Python a slow last collection through all of scikit-learn
    sys.exit(status)
