"""Letting an idle asyncio loop through a fork, by giving the child a queue and a pipe of its own.

Both would otherwise be shared with the parent, and so with every later trial.
"""

from __future__ import annotations

import _socket
import functools
import gc
import os
import select
import sys
import weakref
from typing import Any


class Loops:
    def __init__(self) -> None:
        self._known: weakref.WeakSet[Any] | None = None
        self._current: tuple[Any, Any] | None = None

    def descriptors(self) -> list[int]:
        return [fd for loop in self._idle() for fd in _descriptors(loop)]

    def before_fork(self) -> None:
        """From Python 3.12, a fork makes asyncio forget the loop that was set."""
        policy = getattr(sys.modules.get("asyncio.events"), "_event_loop_policy", None)
        self._current = (policy, policy._local) if policy and hasattr(policy, "_local") else None

    def after_fork(self) -> None:
        if self._current:
            policy, local = self._current
            policy._local = local
        for loop in self._idle():
            queue, *ends = _descriptors(loop)
            for new, fd in zip(_socket.socketpair(), ends, strict=True):
                new.setblocking(False)
                os.dup2(new.fileno(), fd, inheritable=False)
                new.close()
            with select.epoll() as fresh:
                fresh.register(ends[0], select.EPOLLIN)
                os.dup2(fresh.fileno(), queue, inheritable=False)

    def _idle(self) -> list[Any]:
        """The open loops that wait for nothing: no socket, signal or timer."""
        module = sys.modules.get("asyncio.selector_events")
        if self._known is None and (kind := getattr(module, "BaseSelectorEventLoop", None)):
            self._known = _follow(kind)
        return [
            loop
            for loop in self._known or ()
            if not (loop.is_closed() or loop.is_running())
            and type(loop._selector).__name__ == "EpollSelector"
            and len(loop._selector.get_map()) == 1
            and not getattr(loop, "_signal_handlers", None)
            and all(timer.cancelled() for timer in loop._scheduled)
        ]


def _follow(kind: Any) -> weakref.WeakSet[Any]:
    """The loops that there are, and from now on each new one."""
    known = weakref.WeakSet(each for each in gc.get_objects() if issubclass(type(each), kind))
    make = kind._make_self_pipe

    @functools.wraps(make)
    def noting(loop: Any) -> None:
        make(loop)
        known.add(loop)

    kind._make_self_pipe = noting
    return known


def _descriptors(loop: Any) -> tuple[int, int, int]:
    return loop._selector.fileno(), loop._ssock.fileno(), loop._csock.fileno()
