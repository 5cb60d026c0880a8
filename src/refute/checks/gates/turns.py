"""Sharing the machine among runs, some of which must have it to themselves."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(eq=False)
class Turn:
    alone: bool
    crowded: bool = False
    """Whether another turn overlapped this one."""


class Turns:
    """First come, first served, with at most `jobs` at once."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._changed = threading.Condition()
        self._waiting: list[Turn] = []
        self._running: list[Turn] = []

    @contextlib.contextmanager
    def take(self, alone: bool) -> Iterator[Turn]:
        turn = Turn(alone)
        with self._changed:
            self._waiting.append(turn)
            self._changed.wait_for(lambda: self._waiting[0] is turn and self._fits(turn))
            self._running.append(self._waiting.pop(0))
            for each in self._running:
                each.crowded |= len(self._running) > 1
            self._changed.notify_all()
        try:
            yield turn
        finally:
            with self._changed:
                self._running.remove(turn)
                self._changed.notify_all()

    def _fits(self, turn: Turn) -> bool:
        shared = not any(each.alone for each in (turn, *self._running))
        return not self._running or (shared and len(self._running) < self._jobs)
