"""What this machine offers to protect the user with."""

import functools
import os
import re
import threading
from dataclasses import dataclass

from . import kernel, landlock, seccomp, syscalls

# The first to let a trapped call go ahead.
_OLDEST_LINUX = (5, 5)


@dataclass(frozen=True)
class Protection:
    landlock: bool
    seccomp: bool

    def describe(self) -> str:
        if self.landlock and self.seccomp:
            return (
                "Tests run in a scratch copy; Landlock and seccomp keep them and their child"
                " processes from your tree, and from files and servers that the unmutated run left"
                " alone."
            )
        if self.seccomp:
            return (
                "Tests run in a scratch copy; seccomp, without Landlock behind it, keeps them from"
                " your tree and from files and servers that the unmutated run left alone."
            )
        if self.landlock:
            return (
                "Tests run in a scratch copy and Landlock keeps every process from your tree, but"
                " only connections made by Python code in the test process are checked."
            )
        return (
            "Tests run in a scratch copy and an audit hook checks the writes and connections of"
            " their Python code, but nothing holds C extensions or child processes."
        )


def protection() -> Protection:
    """`REFUTE_SANDBOX=landlock` leaves out seccomp, and `REFUTE_SANDBOX=audit` Landlock too."""
    filters = os.environ.get("REFUTE_SANDBOX") not in ("audit", "landlock") and _can_supervise()
    # The first version forbids every move between folders, so it is only a last resort.
    needed = landlock.ABI_WITH_REFER if filters else 1
    return Protection(landlock=landlock.abi() >= needed, seccomp=filters)


@functools.cache
def _can_supervise() -> bool:
    release = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if not kernel.LINUX or release < _OLDEST_LINUX or not _can_read_descendants():
        return False
    installed = []

    def attempt() -> None:
        try:
            os.close(seccomp.install(syscalls.IDLE_PROGRAM))
        except OSError:
            return
        installed.append(True)

    # Only trying shows whether a filter above us has taken the one listener. A filter cannot be
    # removed, but it ends with its thread.
    thread = threading.Thread(target=attempt)
    thread.start()
    thread.join()
    return bool(installed)


def _can_read_descendants() -> bool:
    try:
        with open("/proc/sys/kernel/yama/ptrace_scope") as file:
            scope = int(file.read())
    except OSError:
        scope = 0
    return os.path.exists(f"/proc/self/task/{os.getpid()}/mem") and scope <= 1
