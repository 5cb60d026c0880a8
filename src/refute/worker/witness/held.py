"""What an object holds, read without running any of its code."""

from __future__ import annotations

import contextlib
import functools
from collections import deque
from collections.abc import Iterator
from types import MemberDescriptorType
from typing import Any

_NOTHING: dict[str, Any] = {}
_COLLECTIONS = (list, tuple, deque, set, frozenset)


def namespace(thing: object) -> Any:
    """Its `__dict__`, or an empty one that must not be changed."""
    try:
        return object.__getattribute__(thing, "__dict__")
    except AttributeError:
        return _NOTHING


def held_by(thing: object) -> dict[str, Any]:
    found: dict[str, Any] = dict(namespace(thing))
    kind: type = type(thing)
    for name, slot in _slots(kind):
        with contextlib.suppress(AttributeError):
            found[name] = slot.__get__(thing)
    return found


def inside(thing: Any, root: str, ours: Any, most: int) -> Iterator[tuple[str, Any]]:
    """All that it holds, nearest first, each with the attribute of `thing` that leads to it.

    Only collections are opened, and objects whose class `ours` accepts.
    """
    queue, seen = deque([(root, thing)]), set()
    while queue and (most := most - 1) >= 0:
        path, each = queue.popleft()
        yield path, each
        kind = type(each)
        if kind in (int, str, float, bool, bytes) or each is None or id(each) in seen:
            continue
        seen.add(id(each))
        if issubclass(kind, dict):
            queue += [(path, part) for pair in dict.items(each) for part in pair]
        elif issubclass(kind, _COLLECTIONS) and not ours(kind):
            queue += [(path, part) for part in each]
        if ours(kind):
            parts = held_by(each).items()
            queue += [(f"{root}.{name}" if each is thing else path, part) for name, part in parts]


@functools.lru_cache(1024)
def _slots(kind: type) -> list[tuple[str, Any]]:
    return [
        (name, member)
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    ]
