"""The seccomp front end: the guard puts each trapped system call to the judge."""

import contextlib
import errno
import fcntl
import os
import select
import socket
import struct
import sys
from collections.abc import Callable
from enum import Enum

from . import kernel, seccomp, syscalls
from .caller import Call, Unreadable, borrow_socket
from .judge import Judge
from .listeners import Endpoint, Listeners
from .policy import Terms

_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_SYNC_WAKE_UP = 1
_NOTIFICATION = struct.Struct("=QI4xi12x6Q")
_RESPONSE = struct.Struct("=QqiI")

_AT_SYMLINK_NOFOLLOW, _AT_REMOVEDIR, _AT_SYMLINK_FOLLOW = 0x100, 0x200, 0x400
_RENAME_NOREPLACE, _RENAME_EXCHANGE = 1, 2


class _Answer(Enum):
    """The error and the flags of a response."""

    GO_AHEAD = (0, 1)
    REFUSED = (-errno.EACCES, 0)
    ALREADY_DONE = (0, 0)


def serve(listener: int, terms: str) -> None:
    """Answers until no process is left under the filter."""
    supervisor = _Supervisor(Terms.from_json(terms))
    # From Linux 6.6, the caller can hand its core straight to the guard, and get it straight back.
    with contextlib.suppress(OSError):
        fcntl.ioctl(listener, _SET_FLAGS, _SYNC_WAKE_UP)
    while True:
        notification = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(listener, _RECEIVE, notification)
            cookie, thread, number, *arguments = _NOTIFICATION.unpack(notification)
            answer = supervisor.answer(number, Call(thread, arguments))
            _respond(listener, _RESPONSE.pack(cookie, 0, *answer.value))
        except InterruptedError:
            continue
        except FileNotFoundError:
            # The caller was killed or interrupted while it waited.
            if _is_deserted(listener):
                return


def _respond(listener: int, response: bytes) -> None:
    while True:
        try:
            fcntl.ioctl(listener, _SEND, response)
        except InterruptedError:
            continue
        return


def _is_deserted(listener: int) -> bool:
    poller = select.poll()
    poller.register(listener, select.POLLIN)
    return any(events & select.POLLHUP for _, events in poller.poll(0))


class _Supervisor:
    def __init__(self, terms: Terms) -> None:
        self._judge = Judge(terms, Listeners(os.getpid(), self._bound_to))
        #: For each port, the process and descriptor that last bound it.
        self._binders: dict[int, tuple[int, int]] = {}
        #: Ports that the kernel chose. Binding one again by number does not make it a fixed port.
        self._chosen: set[int] = set()
        handlers: dict[str, Callable[[Call], bool | _Answer]] = {
            **_file_handlers(self._judge),
            "connect": lambda call: self._connect(call.address(1)),
            "sendto": lambda call: self._connect(call.address(4)),
            "bind": self._bind,
        }
        self._handlers = {n: handlers[name] for n, name in syscalls.names(seccomp.MACHINE).items()}

    def answer(self, number: int, call: Call) -> _Answer:
        try:
            verdict = self._handlers[number](call)
        except Unreadable:
            # A bad pointer fails by itself. A process that hides its memory is left to Landlock.
            return _Answer.GO_AHEAD
        except OSError:
            # What cannot be journalled could not be undone.
            return _Answer.REFUSED
        if isinstance(verdict, _Answer):
            return verdict
        return _Answer.GO_AHEAD if verdict else _Answer.REFUSED

    def _connect(self, address: Endpoint | str | None) -> bool:
        if isinstance(address, Endpoint):
            return self._judge.connect(address)
        return address is None or self._judge.connect_unix(address)

    def _bind(self, call: Call) -> bool | _Answer:
        address = call.address(1)
        if not isinstance(address, Endpoint):
            return address is None or self._judge.bind_unix(address)
        binder = call.process(), call.integer(0)
        if address.port:
            self._binders[address.port] = binder
            return address.port in self._chosen or self._judge.bind(address)
        # The guard never sees a call's result, so to learn the port it makes this call itself.
        raw = call.sockaddr(1)
        with contextlib.suppress(OSError), borrow_socket(*binder) as borrowed:
            if kernel.libc.bind(borrowed.fileno(), raw, len(raw)) == 0:
                port = borrowed.getsockname()[1]
                self._binders[port] = binder
                self._chosen.add(port)
                return _Answer.ALREADY_DONE
        return True

    def _bound_to(self, port: int) -> list[Endpoint]:
        with contextlib.suppress(KeyError, OSError), borrow_socket(*self._binders[port]) as bound:
            if bound.family in (socket.AF_INET, socket.AF_INET6):
                return [Endpoint.of(bound)]
        return []


def _file_handlers(judge: Judge) -> dict[str, Callable[[Call], bool]]:
    def alter(call: Call) -> bool:
        return judge.alter(call.path(0))

    def alter_link(call: Call) -> bool:
        return judge.alter(call.path(0), follow=False)

    def alter_at(call: Call, flags: int = 0) -> bool:
        return judge.alter(call.path(1, 0), follow=not flags & _AT_SYMLINK_NOFOLLOW)

    def rename_at(call: Call, flags: int = 0) -> bool:
        replace, swap = not flags & _RENAME_NOREPLACE, bool(flags & _RENAME_EXCHANGE)
        return judge.rename(call.path(1, 0), call.path(3, 2), replace=replace, swap=swap)

    def open_at_2(call: Call) -> bool:
        return judge.open(call.path(1, 0), int.from_bytes(call.memory(2, 8), sys.byteorder))

    return {
        "open": lambda c: judge.open(c.path(0), c.integer(1)),
        "openat": lambda c: judge.open(c.path(1, 0), c.integer(2)),
        "openat2": open_at_2,
        "creat": lambda c: judge.open(c.path(0), os.O_WRONLY | os.O_CREAT | os.O_TRUNC),
        "unlink": lambda c: judge.remove(c.path(0), folder=False),
        "unlinkat": lambda c: judge.remove(c.path(1, 0), folder=bool(c.integer(2) & _AT_REMOVEDIR)),
        "rmdir": lambda c: judge.remove(c.path(0), folder=True),
        "rename": lambda c: judge.rename(c.path(0), c.path(1)),
        "renameat": rename_at,
        "renameat2": lambda c: rename_at(c, c.integer(4)),
        "link": lambda c: judge.link(c.path(0), c.path(1), follow=False),
        "linkat": lambda c: judge.link(
            c.path(1, 0), c.path(3, 2), follow=bool(c.integer(4) & _AT_SYMLINK_FOLLOW)
        ),
        "symlink": lambda c: judge.make(c.path(1)),
        "symlinkat": lambda c: judge.make(c.path(2, 1)),
        "fchownat": lambda c: alter_at(c, c.integer(4)),
        **dict.fromkeys(("mkdir", "mknod"), lambda c: judge.make(c.path(0))),
        **dict.fromkeys(("mkdirat", "mknodat"), lambda c: judge.make(c.path(1, 0))),
        **dict.fromkeys(("truncate", "chmod", "chown", "utime", "utimes"), alter),
        **dict.fromkeys(("setxattr", "removexattr"), alter),
        **dict.fromkeys(("lchown", "lsetxattr", "lremovexattr"), alter_link),
        **dict.fromkeys(("fchmodat", "futimesat"), alter_at),
        **dict.fromkeys(("fchmodat2", "utimensat"), lambda c: alter_at(c, c.integer(3))),
    }
