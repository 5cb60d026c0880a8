"""What a watcher says about a folder, and the watcher that works everywhere."""

from __future__ import annotations

import contextlib
import enum
import os
import stat
import time
import zlib
from collections.abc import Iterator
from typing import Protocol

from .mirror import status

# Linux stamps files from a clock that ticks every few milliseconds.
_TICK_NS = 20_000_000


class Change(enum.IntEnum):
    """How much of a path is in doubt. A greater value includes the lesser."""

    TOUCHED = 1
    """Perhaps nothing: a file was open for writing, or a folder's time moved."""
    ITSELF = 2
    TREE = 3
    """A folder came or went, with all that it holds."""


class Watcher(Protocol):
    def poll(self) -> dict[str, Change] | None:
        """What changed since the last call, or None if track was lost."""

    def forget(self) -> None:
        """Take the present state as the one to compare with."""

    def fds(self) -> set[int]: ...

    def close(self) -> None: ...


def walk(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """`top` and all below it. A folder is listed only after it has been yielded."""
    pending = [top]
    while pending:
        path = pending.pop()
        with contextlib.suppress(OSError):
            found = status(path)
            if found is not None:
                yield path, found
                if stat.S_ISDIR(found.st_mode):
                    pending.extend(f"{path}/{name}" for name in os.listdir(path))


class Scanner:
    """Finds changes by comparing the status of every path with the last one seen."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._seen: dict[str, os.stat_result] = {}
        self._young: dict[str, int] = {}
        self.forget()

    def poll(self) -> dict[str, Change]:
        before, young = self._seen, self._young
        self.forget()
        changes = dict.fromkeys(before.keys() ^ self._seen.keys(), Change.ITSELF)
        for path, now in self._seen.items():
            then = before.get(path, now)
            if now.st_mode != then.st_mode:
                changes[path] = Change.ITSELF
            elif _version(now) != _version(then):
                changes[path] = Change.TOUCHED if stat.S_ISDIR(now.st_mode) else Change.ITSELF
            elif path in young and young[path] != _checksum(path):
                changes[path] = Change.ITSELF
        return changes

    def forget(self) -> None:
        recent = time.time_ns() - _TICK_NS
        self._seen = dict(walk(self._root))
        # A second write within one tick leaves the status as it was.
        self._young = {
            path: _checksum(path)
            for path, found in self._seen.items()
            if found.st_ctime_ns > recent and not stat.S_ISDIR(found.st_mode)
        }

    def fds(self) -> set[int]:
        return set()

    def close(self) -> None:
        pass


def _version(found: os.stat_result) -> tuple[int, int, int, int]:
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _checksum(path: str) -> int:
    total = 0
    with contextlib.suppress(OSError):
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return zlib.crc32(os.fsencode(os.readlink(path)))
        if stat.S_ISREG(mode):
            with open(path, "rb") as file:
                while block := file.read(1 << 16):
                    total = zlib.crc32(block, total)
    return total
