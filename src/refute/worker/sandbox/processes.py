"""Finds and ends the descendants of this process."""

from __future__ import annotations

import ctypes
import os
import sys

# Bound now, because these run between a project's tests, which may have patched `os`.
from os import close, getpid, kill, listdir, read, waitpid
from os import open as open_fd

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

SIGKILL = 9
_PEEK = os.WEXITED | os.WNOHANG | os.WNOWAIT
_KERNEL_LISTS_CHILDREN = os.path.exists(f"/proc/self/task/{getpid()}/children")

if sys.platform == "linux":
    from os import waitid

    def _has_ended(kind: int, pid: int) -> bool:
        return waitid(kind, pid, _PEEK) is not None

else:

    def _has_ended(kind: int, pid: int) -> bool:
        # macOS has the call, but Python wraps it there only from 3.13.
        info = ctypes.create_string_buffer(256)
        if kernel.libc.waitid(kind, pid, info, _PEEK) < 0:
            raise ChildProcessError
        return any(info.raw)


def become_subreaper() -> bool:
    """Has orphaned descendants handed to this process, if the system can. A fork must ask again."""
    try:
        kernel.prctl(kernel.PR_SET_CHILD_SUBREAPER, 1)
    except OSError:
        return False
    return True


def children() -> list[int]:
    """The direct children that still run. Ended ones are left for their owner to reap."""
    if not _has_children():
        return []
    return [pid for pid in _family()(getpid()) if _is_running(pid)]


def descendants(root: int) -> list[int]:
    """Every process below `root`, parents first."""
    return _with_descendants([root], _family())[1:]


def end_descendants(spare: Collection[int] = ()) -> None:
    """Kills and reaps all descendants but the direct children in `spare`, and theirs.

    Only a subreaper can find a descendant whose parent has already gone.
    """
    spared = set(spare)
    while _has_children():
        family = _family()
        doomed = [pid for pid in family(getpid()) if pid not in spared]
        if not doomed:
            return
        # Waiting for a process that changed its user, and so cannot be killed, could last for ever.
        spared.update(pid for pid in _with_descendants(doomed, family) if not _kill(pid))
        for pid in doomed:
            if pid not in spared:
                try:
                    waitpid(pid, 0)
                except ChildProcessError:
                    continue


def end_session(session: int) -> None:
    """Kills the other members of a session: the best trace of orphans without a subreaper."""
    for pid in _parents():
        try:
            if pid != getpid() and os.getsid(pid) == session:
                _kill(pid)
        except OSError:
            continue


def _kill(pid: int) -> bool:
    try:
        kill(pid, SIGKILL)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return True


def _has_children() -> bool:
    try:
        _has_ended(os.P_ALL, 0)
    except ChildProcessError:
        return False
    return True


def _is_running(child: int) -> bool:
    try:
        return not _has_ended(os.P_PID, child)
    except ChildProcessError:
        return False


def _with_descendants(roots: list[int], family: Callable[[int], list[int]]) -> list[int]:
    found = list(roots)
    for pid in found:
        found.extend(family(pid))
    return found


def _family() -> Callable[[int], list[int]]:
    """A function from a process to its direct children, ended or not."""
    if _KERNEL_LISTS_CHILDREN:
        return _listed_children
    family: dict[int, list[int]] = {}
    for pid, parent in _parents().items():
        family.setdefault(parent, []).append(pid)
    return lambda pid: family.get(pid, [])


def _listed_children(pid: int) -> list[int]:
    try:
        threads = listdir(f"/proc/{pid}/task")
    except OSError:
        return []
    lists = [_contents(f"/proc/{pid}/task/{thread}/children") for thread in threads]
    return [int(child) for listed in lists for child in listed.split()]


def _parents() -> dict[int, int]:
    if not kernel.LINUX:
        return _parents_from_ps()
    statuses = {
        int(pid): _contents(f"/proc/{pid}/stat") for pid in listdir("/proc") if pid.isdigit()
    }
    return {pid: int(stat.rpartition(b")")[2].split()[1]) for pid, stat in statuses.items() if stat}


def _parents_from_ps() -> dict[int, int]:
    import subprocess

    argv = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid="]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as ps:
        rows = [line.split() for line in ps.communicate()[0].splitlines()]
    return {int(pid): int(parent) for pid, parent in rows if int(pid) != ps.pid}


def _contents(path: str) -> bytes:
    """Empty if the process has gone."""
    try:
        fd = open_fd(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return b"".join(iter(lambda: read(fd, 65536), b""))
    except OSError:
        return b""
    finally:
        close(fd)
