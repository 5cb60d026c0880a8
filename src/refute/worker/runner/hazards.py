"""What makes a process unsafe to fork: things that a child would lack, or could spoil."""

from __future__ import annotations

import contextlib
import fcntl
import os
import signal
import stat
import sys
from collections.abc import Callable, Collection, Iterable
from typing import Any

from ..channel import Channel
from ..sandbox import processes
from .loops import Loops

_FOLDER = "/proc/self/fd" if os.path.isdir("/proc/self/fd") else "/dev/fd"


def descriptors() -> dict[int, os.stat_result]:
    found = {}
    for name in os.listdir(_FOLDER):
        try:
            found[int(name)] = os.fstat(int(name))
        except OSError:  # The listing's own descriptor.
            continue
    return found


class Hazards:
    def __init__(self, harmless: Callable[[], Iterable[os.stat_result]]) -> None:
        """Whatever is open now is the runner's. `harmless` gives what is seen to before a fork."""
        self._harmless = harmless
        self.loops = Loops()
        self.fds = frozenset(descriptors()) - {0, 1, 2}
        self._ours = {(about.st_dev, about.st_ino) for about in descriptors().values()}
        self._shared = _shared_memory()

    def own_captured_output(self, config: Any) -> None:
        manager = config.pluginmanager.getplugin("capturemanager")
        capturing = getattr(manager, "_global_capturing", None)
        for name in ("in_", "out", "err"):
            with contextlib.suppress(AttributeError, OSError, ValueError):
                about = os.fstat(getattr(capturing, name).tmpfile.fileno())
                self._ours.add((about.st_dev, about.st_ino))

    def own(self, channel: Channel) -> None:
        for fd in (channel.incoming, channel.outgoing):
            about = os.fstat(fd)
            self._ours.add((about.st_dev, about.st_ino))

    def find(self, spare: Collection[int] = ()) -> str:
        """The reason not to fork now, or nothing."""
        if len(sys._current_frames()) > 1:
            return "a thread is running"
        if set(processes.children()).difference(spare):
            return "a child process is running"
        if any(signal.getitimer(timer)[0] for timer in (signal.ITIMER_REAL, signal.ITIMER_PROF)):
            return "a timer is set"
        ours = self._ours | {(about.st_dev, about.st_ino) for about in self._harmless()}
        spared = self.fds.union(self.loops.descriptors())
        for fd, about in descriptors().items():
            # Event queues and the like all share one inode, so they are told apart by number.
            anonymous = not stat.S_IFMT(about.st_mode)
            if fd in spared or (not anonymous and (about.st_dev, about.st_ino) in ours):
                continue
            if stat.S_ISREG(about.st_mode):
                flags = fcntl.fcntl(fd, fcntl.F_GETFL)
                if flags & os.O_ACCMODE != os.O_RDONLY and not flags & os.O_APPEND:
                    return "a file is open for writing"
            elif not (stat.S_ISCHR(about.st_mode) or stat.S_ISDIR(about.st_mode)):
                return "a socket, pipe or event loop is open"
        if "multiprocessing.context" in sys.modules and _shared_memory() - self._shared:
            return "memory is shared between processes"
        return ""


def _shared_memory() -> set[str]:
    try:
        with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
            return {line for line in maps if " rw-s " in line}
    except OSError:
        return set()


class Offsets:
    """A child shares its parent's position in each open file."""

    def __init__(self, spare: frozenset[int]) -> None:
        self._saved = [
            (fd, os.lseek(fd, 0, os.SEEK_CUR), about.st_size if about.st_nlink == 0 else None)
            for fd, about in descriptors().items()
            if stat.S_ISREG(about.st_mode) and fd not in spare
        ]

    def put_back(self) -> None:
        for fd, offset, size in self._saved:
            os.lseek(fd, offset, os.SEEK_SET)
            # Pytest captures output in nameless files, which a killed child leaves filled.
            if size is not None and os.fstat(fd).st_size > size:
                os.ftruncate(fd, size)
