"""Undoing what a mutant does to the files outside the scratch copy that the suite is allowed."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from refute.worker.disk.mirror import remove_tree
from refute.worker.sandbox.journal import Action, Event

LARGEST_KEPT = 16 << 20


class Outside:
    """The content of `files` just before a mutant runs."""

    def __init__(self, files: Iterable[str]) -> None:
        self._kept: dict[str, bytes] = {}
        self._existed: set[str] = set()
        for name in files:
            with contextlib.suppress(OSError):
                size = os.lstat(name).st_size
                self._existed.add(name)
                if size <= LARGEST_KEPT and os.path.isfile(name):
                    self._kept[name] = Path(name).read_bytes()

    def undo(self, events: Sequence[Event]) -> None:
        """Put back only what the trial itself changed. What it appended stays, like any log."""
        first: dict[str, Action] = {}
        for event in events:
            if not event.denied and event.action in (Action.CREATE, Action.WRITE, Action.REMOVE):
                first.setdefault(event.target, event.action)
        for name, action in first.items():
            with contextlib.suppress(OSError):
                if name in self._kept:
                    Path(name).parent.mkdir(parents=True, exist_ok=True)
                    Path(name).write_bytes(self._kept[name])
                elif action is Action.CREATE and name not in self._existed:
                    remove_tree(name)
