"""Telling the sandbox which connections to a server go to the lane's own databases.

The sandbox sees only addresses. A server counts as separate for each lane if every connection
that the sandbox saw is vouched for here, and then none to another of its databases is let through.
"""

from __future__ import annotations

import contextlib
import errno
import functools
import os
import socket
from _socket import socket as _Socket  # Plugins that forbid sockets replace the usual name.
from collections.abc import Callable, Iterator
from typing import Any

from ..messages import Setup
from ..sandbox.journal import Action, Event, Journal
from ..sandbox.listeners import Endpoint

_CONNECTING_SECONDS = 0.05


class Door:
    def __init__(self, setup: Setup, allow: Callable[[float], None]) -> None:
        self.excused = 0
        """The bytes of the journal that tell of nothing but the lane's own databases."""
        self._setup, self._allow = setup, allow
        self._journal = Journal(setup.journal)
        self._connects: dict[str, Callable[..., Any]] = {}
        self._managing = False

    def guard(self, driver: Any) -> Callable[..., Any]:
        """Watch this driver's connections from now on. Gives a `connect` for refute's own."""
        if driver.__name__ not in self._connects:
            real = self._connects[driver.__name__] = driver.connect

            @functools.wraps(real)
            def connect(*arguments: Any, **named: Any) -> Any:
                return self._connect(real, self._managing, *arguments, **named)

            driver.connect = connect
        return functools.partial(self._connect, self._connects[driver.__name__], True)

    @contextlib.contextmanager
    def managing(self) -> Iterator[None]:
        """Django is creating a test database, which it does from another."""
        self._managing = True
        try:
            yield
        finally:
            self._managing = False

    def _connect(self, real: Any, trusted: bool, /, *arguments: Any, **named: Any) -> Any:
        self._allow(_CONNECTING_SECONDS)
        self._journal.read_new()
        before = os.path.getsize(self._journal.path)
        connection = real(*arguments, **named)
        address, name = _peer(connection.fileno()), connection.info.dbname
        events = self._journal.read_new()
        if trusted or self._setup.databases_mark in name:
            # With more than one, another thread may have connected meanwhile.
            if events == [Event(Action.CONNECT, address)]:
                self._journal.append([Event(Action.VOUCH, address)])
                self.excused += os.path.getsize(self._journal.path) - before
        elif address in self._setup.separate:
            connection.close()
            self._journal.append([Event(Action.CONNECT, f"the database {name}", denied=True)])
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)
        elif not events:  # Without seccomp, the sandbox does not see what a driver does.
            self._journal.append([Event(Action.CONNECT, address)])
        return connection


def _peer(fd: int) -> str:
    """As the sandbox writes it."""
    with contextlib.closing(_Socket(fileno=os.dup(fd))) as ours:
        peer = ours.getpeername()
        if ours.family == socket.AF_UNIX:
            return os.path.realpath(peer) if isinstance(peer, str) else "@" + os.fsdecode(peer[1:])
        packed = socket.inet_pton(ours.family, peer[0].partition("%")[0])
        return str(Endpoint.from_packed(packed, peer[1], False))
