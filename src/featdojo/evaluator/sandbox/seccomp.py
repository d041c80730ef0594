"""The system calls that a submission may make. Every other one fails with EPERM."""

import ctypes
import errno
import fcntl
import os
import struct
import tempfile
import termios
from typing import Any

from featdojo.evaluator.sandbox.landlock import checked, libc

# Names that an architecture lacks are skipped by libseccomp.
ALLOWED = {
    "memory": "brk mmap mremap munmap mprotect madvise msync membarrier",
    "open files": "read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 "
    "fstat fstatfs ftruncate fsync fdatasync getdents getdents64 pipe pipe2",
    "paths, within Landlock's rules": "stat lstat newfstatat statx access faccessat faccessat2 "
    "readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat "
    "renameat2",
    "waiting": "futex poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    "nanosleep clock_nanosleep pause sched_yield restart_syscall",
    "its own threads and signals": "set_robust_list set_tid_address rseq exit exit_group "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer",
    "facts": "getpid gettid getppid getuid geteuid getgid getegid getrlimit getrusage getcpu times "
    "uname sysinfo sched_getaffinity getrandom time gettimeofday clock_gettime clock_getres",
}
_CLONE_THREAD, _CLONE_NAMESPACES = 0x0001_0000, 0x7E02_0000
_PR_SET_NAME, _PR_GET_NAME, _PR_SET_SECCOMP, _MODE_FILTER = 15, 16, 22, 2


def build_filter() -> bytes:
    """Compile the filter once, so that each child only has to load it."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)

    def add(action: int, name: str, *conditions: Any) -> None:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(action, name, *conditions)

    def allow(name: str, argument: int, *values: int, mask: int = 0xFFFF_FFFF) -> None:
        for value in values:
            add(pyseccomp.ALLOW, name, pyseccomp.Arg(argument, pyseccomp.MASKED_EQ, mask, value))

    for name in " ".join(ALLOWED.values()).split():
        add(pyseccomp.ALLOW, name)
    # Their flags lie behind a pointer, out of a filter's sight. ENOSYS makes libc use the old call.
    for name in ("clone3", "openat2"):
        add(pyseccomp.ERRNO(errno.ENOSYS), name)
    allow("clone", 0, _CLONE_THREAD, mask=_CLONE_THREAD | _CLONE_NAMESPACES)
    # Before Landlock 3, O_TRUNC without write access empties a file that may not be written.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, flags, 0, mask=os.O_TRUNC)
        allow(name, flags, os.O_WRONLY, os.O_RDWR, mask=os.O_ACCMODE)
    # No F_SETOWN, which signals other processes, and no locks or leases, which stall them.
    allow("fcntl", 1, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD)
    allow("fcntl", 1, fcntl.F_GETFL, fcntl.F_SETFL)
    allow("ioctl", 1, termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX)
    allow("ioctl", 1, termios.FIONBIO)
    allow("prctl", 0, _PR_SET_NAME, _PR_GET_NAME)
    own_process, only_reads = pyseccomp.Arg(0, pyseccomp.EQ, 0), pyseccomp.Arg(2, pyseccomp.EQ, 0)
    add(pyseccomp.ALLOW, "prlimit64", own_process, only_reads)

    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    description = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    checked(libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_MODE_FILTER), description))
