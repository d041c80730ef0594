"""Errors that are meant for people. The command line shows them without a traceback."""

import difflib
from collections.abc import Iterable


class FeatdojoError(Exception):
    """A wrong call, or a bad task or data file. The message names the cause."""

    exit_status = 2


class JudgeError(FeatdojoError):
    """The judge itself failed. Never the contestant's fault."""

    exit_status = 3


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice is close."""
    spellings = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[close[0]]}"?' if close else ""
