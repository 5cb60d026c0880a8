"""The front end for machines without seccomp: Python's audit events are put to the judge.

It sees only what this interpreter and its forks do through Python.
"""

import errno
import fcntl
import functools
import itertools
import os
import socket
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from .guard import GUARD_VARIABLE
from .judge import WRITE_FLAGS, Judge
from .listeners import Endpoint, Listeners
from .policy import Terms

_TERMS_VARIABLE = "REFUTE_SANDBOX_TERMS_"
# Linux refuses to start a program with any one variable over 128 kB.
_LONGEST_VALUE = 100_000
_INTERNET = (socket.AF_INET, socket.AF_INET6)


def environment(terms: str) -> dict[str, str]:
    """The variables from which `install` reads these terms."""
    parts = [terms[at : at + _LONGEST_VALUE] for at in range(0, len(terms), _LONGEST_VALUE)]
    # The empty last part keeps longer terms, inherited from an outer sandbox, from running on.
    return {f"{_TERMS_VARIABLE}{index}": part for index, part in enumerate([*parts, ""])}


@functools.cache
def install() -> None:
    """Holds this interpreter to the policy that it was started under, unless the kernel does.

    A second call does nothing.
    """
    values = (os.environ.get(f"{_TERMS_VARIABLE}{index}", "") for index in itertools.count())
    terms = "".join(itertools.takewhile(bool, values))
    if not terms:
        return
    handlers = _Handlers(Terms.from_json(terms), int(os.environ[GUARD_VARIABLE])).by_event()
    state = threading.local()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in handlers or (event == "open" and not arguments[2] & WRITE_FLAGS):
            return
        if getattr(state, "judging", False):
            return
        state.judging = True
        try:
            allowed = handlers[event](*arguments)
        finally:
            state.judging = False
        if not allowed:
            subject = arguments[1] if event.startswith("socket.") else arguments[0]
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), subject)

    sys.addaudithook(hook)


class _Handlers:
    def __init__(self, terms: Terms, guard: int) -> None:
        self._bound: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        self._judge = Judge(terms, Listeners(guard, self._bound_to))

    def by_event(self) -> dict[str, Callable[..., bool]]:
        judge = self._judge
        return {
            "open": lambda path, mode, flags: judge.open(_path(path), flags),
            "os.mkdir": lambda path, mode, at: judge.make(_path(path, at)),
            "os.symlink": lambda source, path, at: judge.make(_path(path, at)),
            "os.remove": lambda path, at: judge.remove(_path(path, at), folder=False),
            "os.rmdir": lambda path, at: judge.remove(_path(path, at), folder=True),
            "os.rename": lambda old, new, old_at, new_at: judge.rename(
                _path(old, old_at), _path(new, new_at)
            ),
            "os.link": lambda old, new, old_at, new_at: judge.link(
                _path(old, old_at), _path(new, new_at), follow=True
            ),
            **dict.fromkeys(
                ("os.chmod", "os.chown", "os.utime"),
                lambda path, *rest: judge.alter(_path(path, rest[-1])),
            ),
            **dict.fromkeys(
                ("os.truncate", "os.chflags", "os.setxattr", "os.removexattr"),
                lambda path, *rest: judge.alter(_path(path)),
            ),
            "sqlite3.connect": self._open_database,
            "socket.bind": self._bind,
            **dict.fromkeys(("socket.connect", "socket.sendto", "socket.sendmsg"), self._connect),
        }

    def _open_database(self, database: object) -> bool:
        path = _path(database)
        if path.startswith("file:"):
            uri = urlsplit(path)
            if {"mode=ro", "mode=memory", "immutable=1"} & set(uri.query.split("&")):
                return True
            path = unquote(uri.path)
        if path in ("", ":memory:"):
            return True
        return self._judge.open(path, os.O_RDWR | os.O_CREAT)

    def _connect(self, sock: socket.socket, address: object) -> bool:
        if sock.family == socket.AF_UNIX and address is not None:
            return self._judge.connect_unix(_path(address))
        endpoint = _endpoint(sock, address)
        return endpoint is None or self._judge.connect(endpoint)

    def _bind(self, sock: socket.socket, address: object) -> bool:
        if sock.family == socket.AF_UNIX:
            return self._judge.bind_unix(_path(address))
        endpoint = _endpoint(sock, address)
        if endpoint is None:
            return True
        if hasattr(sock, "__weakref__"):
            self._bound.add(sock)
        return self._judge.bind(endpoint)

    def _bound_to(self, port: int) -> list[Endpoint]:
        endpoints = []
        for sock in list(self._bound):
            try:
                endpoints.append(Endpoint.of(sock))
            except OSError:
                self._bound.discard(sock)
        return endpoints


def _path(path: object, folder: int | None = None) -> str:
    """Empty, which names nothing, for a descriptor: that was judged when it was opened."""
    if isinstance(path, bytearray | memoryview):
        path = bytes(path)
    if not isinstance(path, str | bytes | os.PathLike):
        return ""
    name = os.fsdecode(path)
    if folder is None or folder < 0 or name.startswith("/"):
        return name
    if sys.platform == "darwin":
        found = fcntl.fcntl(folder, fcntl.F_GETPATH, bytes(1024))
        return os.fsdecode(found.partition(b"\0")[0]) + "/" + name
    return f"/proc/self/fd/{folder}/{name}"


def _endpoint(sock: socket.socket, address: object) -> Endpoint | None:
    if sock.family not in _INTERNET or not isinstance(address, tuple):
        return None
    host = _path(address[0]).partition("%")[0]
    if not host:
        host = "0.0.0.0" if sock.family == socket.AF_INET else "::"
    elif host == "<broadcast>":
        host = "255.255.255.255"
    try:
        packed = socket.inet_pton(sock.family, host)
    except OSError:
        found = socket.getaddrinfo(host, None, sock.family)[0][4][0]
        packed = socket.inet_pton(sock.family, str(found).partition("%")[0])
    return Endpoint.from_packed(packed, address[1], sock.type != socket.SOCK_STREAM)
