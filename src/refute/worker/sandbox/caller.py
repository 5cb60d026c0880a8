"""Reads the arguments of a trapped system call out of the process that made it."""

import os
import socket
import struct
import sys
from collections.abc import Sequence

from . import kernel
from .listeners import Endpoint

_AT_FDCWD = -100
_PATH_MAX = 4096
_USUAL_PATH = 256
_SOCKADDR_MAX = 128
_PIDFD_OPEN, _PIDFD_GETFD = 434, 438

# What these lead to depends on who asks.
_OWN_NAMES = {
    "/proc/self/": "",
    "/proc/thread-self/": "",
    "/dev/fd/": "fd/",
    "/dev/stdin": "fd/0",
    "/dev/stdout": "fd/1",
    "/dev/stderr": "fd/2",
}


class Unreadable(Exception):
    """The argument is bad, or the caller has gone or hides its memory."""


class Call:
    """Methods take the position of an argument, and may raise `Unreadable`."""

    __slots__ = ("arguments", "thread")

    def __init__(self, thread: int, arguments: Sequence[int]) -> None:
        self.thread = thread
        self.arguments = arguments

    def integer(self, at: int) -> int:
        return ((self.arguments[at] & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000

    def memory(self, at: int, size: int) -> bytes:
        """Comes up short, rather than fail, at the end of a mapping."""
        return self._read("mem", size, self.arguments[at])

    def path(self, at: int, folder_at: int | None = None) -> str:
        """A path by which this process reaches what the caller named."""
        name, terminated, _ = self.memory(at, _USUAL_PATH).partition(b"\0")
        if not terminated:
            name = self.memory(at, _PATH_MAX).partition(b"\0")[0]
        folder = _AT_FDCWD if folder_at is None else self.integer(folder_at)
        return self._anchored(os.fsdecode(name), folder)

    def sockaddr(self, at: int) -> bytes:
        return self.memory(at, min(max(self.integer(at + 1), 0), _SOCKADDR_MAX))

    def address(self, at: int) -> Endpoint | str | None:
        """An internet address, a unix socket's name, or None for kinds that reach no server."""
        raw = self.sockaddr(at)
        family = int.from_bytes(raw[:2], sys.byteorder)
        if family == socket.AF_UNIX and raw[2:]:
            if raw[2] == 0:
                return os.fsdecode(raw[2:])
            return self._anchored(os.fsdecode(raw[2:].partition(b"\0")[0]), _AT_FDCWD)
        if family == socket.AF_INET and len(raw) >= 8:
            host = raw[4:8]
        elif family == socket.AF_INET6 and len(raw) >= 24:
            host = raw[8:24]
        else:
            return None
        return Endpoint.from_packed(host, struct.unpack_from("!H", raw, 2)[0], self._is_datagram())

    def process(self) -> int:
        return int(self._read("status", 512, 0).partition(b"\nTgid:")[2].split(None, 1)[0])

    def _read(self, name: str, size: int, offset: int) -> bytes:
        try:
            fd = os.open(f"/proc/{self.thread}/{name}", os.O_RDONLY)
            try:
                return os.pread(fd, size, offset)
            finally:
                os.close(fd)
        except (OSError, OverflowError) as error:
            raise Unreadable from error

    def _is_datagram(self) -> bool:
        if sys.platform != "linux":
            raise Unreadable
        link = f"/proc/{self.thread}/fd/{self.integer(0)}"
        try:
            return b"TCP" not in os.getxattr(link, "system.sockprotoname")
        except OSError as error:
            raise Unreadable from error

    def _anchored(self, name: str, folder: int) -> str:
        if not name.startswith("/"):
            if folder != _AT_FDCWD:
                return f"/proc/{self.thread}/fd/{folder}" + (f"/{name}" if name else "")
            return f"/proc/{self.thread}/cwd/{name}" if name else ""
        if name.startswith(("/proc/", "/dev/")):
            for prefix, meaning in _OWN_NAMES.items():
                if name.startswith(prefix):
                    return f"/proc/{self.thread}/{meaning}{name[len(prefix) :]}"
        return name


def borrow_socket(process: int, fd: int) -> socket.socket:
    """A duplicate of another process's socket. Needs Linux 5.6, and many containers forbid it."""
    handle = kernel.syscall(_PIDFD_OPEN, process, 0)
    try:
        duplicate = kernel.syscall(_PIDFD_GETFD, handle, fd, 0)
    finally:
        os.close(handle)
    try:
        return socket.socket(fileno=duplicate)
    except OSError:
        os.close(duplicate)
        raise
