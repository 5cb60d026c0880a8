"""The watcher that asks Linux, and so costs nothing while nothing changes.

Forked processes share one queue, and whoever reads an event takes it from the others. So each
reader copies what it takes to a log in shared memory, and all of them learn from the log.
"""

from __future__ import annotations

import ctypes
import errno
import mmap
import os
import stat
import struct

from .changes import Change, walk

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO = 0x2, 0x4, 0x8, 0x40, 0x80
_CREATE, _DELETE, _DELETE_SELF, _MOVE_SELF = 0x100, 0x200, 0x400, 0x800
_OVERFLOW, _IGNORED, _ISDIR = 0x4000, 0x8000, 0x4000_0000
_ONLYDIR, _DONT_FOLLOW, _EXCL_UNLINK = 0x100_0000, 0x200_0000, 0x400_0000
_CAME_OR_WENT = _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_SELF_WENT = _DELETE_SELF | _MOVE_SELF
_EVENTS = _MODIFY | _ATTRIB | _CLOSE_WRITE | _CAME_OR_WENT | _SELF_WENT
_EVENT = struct.Struct("iIII")
_LOG_BYTES = 1 << 20

# The log starts with three numbers: whether a reader is between taking events and logging them,
# how many times the log has been emptied, and where it ends.
_BUSY, _EPOCH, _END = range(3)
_START = 24


class Inotify:
    """Raises OSError, from any method, when the kernel will not watch all of the folder."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._log = mmap.mmap(-1, _LOG_BYTES)
        self._head = memoryview(self._log)[:_START].cast("q")
        self._head[_END] = self._cursor = _START
        self._epoch = 0
        self._folders: dict[int, str] = {}
        self._blind = False
        self._fd: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._fd < 0:
            raise OSError(ctypes.get_errno(), "inotify_init1")
        try:
            self._watch(root)
        except OSError:
            self.close()
            raise

    def poll(self) -> dict[str, Change] | None:
        head = self._head
        if head[_BUSY]:
            self._empty_log()
        if head[_EPOCH] != self._epoch or self._blind:
            return self._start_again()
        # The log comes first, since it tells of folders that another process began to watch.
        changes: dict[str, Change] = {}
        self._read_log(changes)
        head[_BUSY] = 1
        self._drain()
        head[_BUSY] = 0
        if head[_EPOCH] != self._epoch:
            return self._start_again()
        self._read_log(changes)
        return changes

    def forget(self) -> None:
        self.poll()
        # Any other reader that is still alive has to scan the folder once the log is emptied.
        if self._head[_END] > _LOG_BYTES // 2:
            self._empty_log()
            self._epoch, self._cursor = self._head[_EPOCH], _START

    def fds(self) -> set[int]:
        return {self._fd}

    def close(self) -> None:
        os.close(self._fd)

    def _empty_log(self) -> None:
        """Every process that has not noted the new epoch will find that it lost track."""
        self._head[_EPOCH] += 1
        self._head[_END] = _START
        self._head[_BUSY] = 0

    def _start_again(self) -> dict[str, Change] | None:
        self._epoch, self._cursor = self._head[_EPOCH], self._head[_END]
        self._blind = False
        self._watch(self._root)
        return None

    def _watch(self, top: str) -> list[str]:
        """Watch every folder from `top` down, and list what is already there."""
        paths = []
        mask = _EVENTS | _ONLYDIR | _DONT_FOLLOW | _EXCL_UNLINK
        for path, found in walk(top):
            paths.append(path)
            if stat.S_ISDIR(found.st_mode):
                watch = self._libc.inotify_add_watch(self._fd, os.fsencode(path), mask)
                if watch >= 0:
                    self._folders[watch] = path
                elif (code := ctypes.get_errno()) == errno.EACCES:
                    self._blind = True
                elif code not in (errno.ENOENT, errno.ENOTDIR):
                    raise OSError(code, os.strerror(code), path)
        if not paths and top == self._root:
            self._blind = True
        return paths

    def _read_log(self, changes: dict[str, Change]) -> None:
        end = self._head[_END]
        if end == self._cursor:
            return
        records = dict.fromkeys(self._log[self._cursor : end - 1].split(b"\0"))
        self._cursor = end
        for record in records:
            path, change = os.fsdecode(record[1:]), Change(record[0])
            changes[path] = max(change, changes.get(path, change))
            if change is Change.TREE:
                for inner in self._watch(path):
                    changes[inner] = max(Change.ITSELF, changes.get(inner, Change.ITSELF))

    def _drain(self) -> None:
        records: dict[bytes, None] = {}
        overflowed = False
        # A process that writes without pause must not keep us here for ever.
        for _ in range(256):
            try:
                events = os.read(self._fd, 1 << 16)
            except BlockingIOError:
                break
            offset = 0
            while offset < len(events):
                watch, mask, _cookie, length = _EVENT.unpack_from(events, offset)
                offset += _EVENT.size + length
                overflowed = overflowed or bool(mask & _OVERFLOW)
                if record := self._record(watch, mask, events[offset - length : offset]):
                    records[record] = None
        else:
            overflowed = True
        data = b"".join(records)
        start = self._head[_END]
        if overflowed or start + len(data) > _LOG_BYTES:
            self._empty_log()
        elif data:
            self._log[start : start + len(data)] = data
            self._head[_END] = start + len(data)

    def _record(self, watch: int, mask: int, name: bytes) -> bytes | None:
        folder = self._folders.get(watch)
        if mask & _IGNORED:
            self._folders.pop(watch, None)
            return None
        # The watch on a folder's parent tells of the folder too. Only the root has no such watch.
        if folder is None or (not name and folder != self._root):
            return None
        if mask & _SELF_WENT or (mask & _ISDIR and mask & _CAME_OR_WENT):
            change = Change.TREE
        else:
            change = Change.TOUCHED if mask & _CLOSE_WRITE else Change.ITSELF
        path = os.fsencode(folder) + (b"/" + name.rstrip(b"\0") if name else b"")
        return bytes([change]) + path + b"\0"
