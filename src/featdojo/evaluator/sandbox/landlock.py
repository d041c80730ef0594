"""Landlock, the kernel's unprivileged limit on which files a process may open."""

import ctypes
import errno
import os
import stat
import struct
from collections.abc import Iterable
from typing import NamedTuple

# These three system calls have the same numbers on every architecture that we run on.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _RULE_PATH_BENEATH = 1

WRITE_FILE, READ_FILE, READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14

READ = READ_FILE | READ_DIR
WRITE = WRITE_FILE | _TRUNCATE
# No links, pipes, sockets or devices: the judge walks this folder, and must not be led astray.
SCRATCH = READ | WRITE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER

Rule = tuple[str, int]  # a path, and what is allowed at and beneath it

libc = ctypes.CDLL(None, use_errno=True)


class OpenRule(NamedTuple):
    descriptor: int
    attributes: bytes


def checked(result: int) -> int:
    """The result of a C call, or its `errno` as an exception."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _syscall(*arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    return checked(libc.syscall(*words))


def abi() -> int:
    """The version of Landlock in this kernel. Raises OSError where there is none."""
    return _syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)


def open_rules(rules: Iterable[Rule]) -> list[OpenRule]:
    """The rules in the kernel's form. What is missing or out of reach needs none.

    Keep them open for as long as they apply. A rule is tied to an inode, and /proc and 9p (which is
    how WSL2 shows Windows drives) make a new inode for any path that nobody holds open.
    """
    handled, opened = _handled(), []
    for path, access in rules:
        try:
            target = os.open(path, os.O_PATH)
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE):
                raise
            continue
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            access &= READ_FILE | WRITE
        opened.append(OpenRule(target, struct.pack("=Qi", access & handled, target)))
    return opened


def restrict(rules: Iterable[OpenRule]) -> None:
    """Deny the calling thread, and threads that it starts, every file access but these."""
    ruleset = _syscall(_CREATE_RULESET, struct.pack("=Q", _handled()), 8, 0)
    try:
        for rule in rules:
            _syscall(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule.attributes, 0)
        _syscall(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _handled() -> int:
    """The file rights that this kernel knows. Later versions add rights over sockets and signals
    only, which seccomp denies outright."""
    rights = {1: 13, 2: 14, 3: 15, 4: 15}.get(abi(), 16)  # versions 2, 3 and 5 each added one
    return (1 << rights) - 1
