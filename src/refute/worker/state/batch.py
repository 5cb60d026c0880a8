"""Watched objects in groups, each of which is checked by a few passes in C over flat lists."""

from __future__ import annotations

import gc
from collections import deque
from collections.abc import Collection
from itertools import chain
from operator import is_
from typing import Any

from . import objects

_BATCH = 128
_END = object()


class Watched:
    """A mutable object, and what it held when last looked at."""

    def __init__(self, value: Any, name: str, owner: str, deep: bool) -> None:
        self.value, self.name, self.deep = value, name, deep
        self.owner = owner
        """The test file that alone can reach it, if there is one."""
        self._shape = objects.shape_of(value)
        self.parts, self.hidden = objects.parts(value), self._shape.hidden(value)

    @property
    def simple(self) -> bool:
        """Whether all that it holds is what the garbage collector lists."""
        shape = self._shape
        return not (
            shape.hides or shape.sealed or shape.variable or issubclass(type(self.value), dict)
        )

    def differs(self) -> bool:
        now = objects.parts(self.value)
        if len(now) != len(self.parts) or not all(map(is_, now, self.parts)):
            return True
        return self._shape.hides and self._shape.hidden(self.value) != self.hidden

    def refresh(self) -> tuple[list[Any], object]:
        """Take what it holds now, and give back what it held before."""
        before = self.parts, self.hidden
        self.parts, self.hidden = objects.parts(self.value), self._shape.hidden(self.value)
        return before


class Batch:
    def __init__(self, entries: list[Watched]) -> None:
        self.entries = entries
        dicts = [entry for entry in entries if type(entry.value) is dict]
        simple = [entry for entry in entries if entry.simple]
        self._others = [e for e in entries if not e.simple and type(e.value) is not dict]
        self._dicts = [entry.value for entry in dicts if entry.parts]
        self._simple = [entry.value for entry in simple]
        # Without sizes, an item could move unseen from the end of one to the start of the next.
        sized = dicts + [e for e in simple if type(e.value) in (list, set, deque)]
        self._sized = [entry.value for entry in sized]
        self._sizes = [len(e.parts) // 2 if type(e.value) is dict else len(e.value) for e in sized]
        self._flat = [
            *(key for entry in dicts for key in entry.parts[: len(entry.parts) // 2]),
            *(value for entry in dicts for value in entry.parts[len(entry.parts) // 2 :]),
            *(part for entry in simple for part in entry.parts),
            _END,
        ]

    def unchanged(self) -> bool:
        now = chain(
            chain.from_iterable(self._dicts),
            chain.from_iterable(map(dict.values, self._dicts)),
            gc.get_referents(*self._simple),
            (_END,),
        )
        return (
            list(map(len, self._sized)) == self._sizes
            and all(map(is_, now, self._flat))
            and not any(map(Watched.differs, self._others))
        )

    def without(self, ids: Collection[int]) -> Batch | None:
        kept = [entry for entry in self.entries if id(entry.value) not in ids]
        return self if len(kept) == len(self.entries) else Batch(kept) if kept else None


def batched(entries: list[Watched]) -> list[Batch]:
    return [Batch(entries[at : at + _BATCH]) for at in range(0, len(entries), _BATCH)]
