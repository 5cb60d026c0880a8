"""Noticing, between tests, any change to the objects that the project's modules can reach."""

from __future__ import annotations

import gc
import sys
import types
from collections import deque
from collections.abc import Collection
from typing import Any

from ..messages import OPAQUE
from . import objects
from .batch import Batch, Watched, batched
from .digest import Describer, Indescribable
from .privacy import Privacy

MOST_WATCHED = 200_000
_MISSING = object()

Change = tuple[str, str]
"""A description, and the test file that alone can see the change, if there is one."""


class Memory:
    """Holds every mutable object reachable from the project, and what each of them held."""

    def __init__(self, tree: str, test_files: Collection[str]) -> None:
        self._tree = tree + "/"
        self._watched: dict[int, Watched] = {}
        self._names: dict[int, str] = {}
        self._kept: dict[int, Any] = {}
        self._roots: dict[str, list[int]] = {}
        self._modules: dict[str, Any] = {}
        self._renewed: dict[int, frozenset[str]] = {}
        self._batches: list[Batch] = []
        self._unbatched: list[Watched] = []
        self._privacy = Privacy(self._tree, test_files)
        if random := sys.modules.get("random"):
            # Unless the project seeds it, which the process's own watch sees to, it is just noise.
            self._kept[id(random._inst)] = random._inst
        self._new_modules()

    def add(self, name: str, value: object, owner: str) -> None:
        """Watch a shared fixture's value, until `drop`."""
        self._roots[name] = self._discover([(name, value)], owner)

    def drop(self, name: str) -> None:
        keys = set(self._roots.pop(name, ()))
        for key in keys:
            for table in (self._watched, self._names, self._kept, self._renewed):
                table.pop(key, None)
        if keys:
            self._unbatched = [entry for entry in self._unbatched if id(entry.value) not in keys]
            self._batches = [kept for batch in self._batches if (kept := batch.without(keys))]

    def changes(self, imports: bool = True) -> list[Change]:
        """Describe what changed since the last call. A module of the project that was imported
        meanwhile is opaque: later tests use what it made without running a line of it."""
        if len(self._kept) > MOST_WATCHED:
            return [(OPAQUE, "")]
        try:
            found = self._differences()
            if len(sys.modules) != len(self._modules) and self._new_modules() and imports:
                found.append((OPAQUE, ""))
        except (Indescribable, RuntimeError):  # Another thread may be changing a dictionary.
            return [(OPAQUE, "")]
        return found

    def _ours(self, holder: Any) -> bool:
        return objects.defined_under(holder, self._tree)

    def _new_modules(self) -> bool:
        before, self._modules = self._modules, dict(sys.modules)
        fresh = [
            (name, module)
            for name, module in self._modules.items()
            if before.get(name) is not module and self._ours(module)
        ]
        owners = [self._privacy.owner_of(module) for _, module in fresh]
        # What anyone can reach comes first, so that no test file claims it.
        self._discover([root for root, owner in zip(fresh, owners, strict=True) if not owner], "")
        for root, owner in zip(fresh, owners, strict=True):
            self._discover([root], owner)
        return bool(fresh)

    def _discover(self, roots: list[tuple[str, Any]], owner: str) -> list[int]:
        queue, found, kept = deque(roots), [], self._kept
        while queue and len(kept) <= MOST_WATCHED:
            name, value = queue.popleft()
            kind = type(value)
            if kind in objects.ATOMS:
                continue
            if id(value) in kept:
                if (known := self._watched.get(id(value))) and known.owner != owner:
                    self._privacy.publish(known.owner)
                continue
            if not self._privacy.may_claim(value, owner):
                found += self._discover([(name, value)], "") if owner else []
                continue
            kept[id(value)] = value
            found.append(id(value))
            if issubclass(kind, (type, types.ModuleType)):
                if self._ours(value):
                    self._names[id(value)] = name
                    if renewed := objects.renewed(value):
                        self._renewed[id(objects.namespace(value))] = renewed
                    queue.appendleft((name, objects.namespace(value)))
                elif not issubclass(kind, type) and value is not sys:
                    self._watch_foreign(objects.namespace(value), name)
                continue
            shape = objects.shape_of(value)
            if shape.inert:
                continue
            objects.settle(value)
            if kind is dict:
                self._watch(value, name, owner)
                queue.extend(_entries(value, name, self._renewed.get(id(value), ())))
                continue
            if kind not in objects.FROZEN and (
                gc.is_tracked(value) or shape.hides or shape.variable
            ):
                self._watch(value, name, owner)
            queue.extend((name, part) for part in objects.parts(value))
        return found

    def _watch_foreign(self, space: dict[str, Any], name: str) -> None:
        """The project may patch a module that it imports, or add to its registries."""
        self._watch(space, name, "", deep=False)
        for key, value in list(space.items()):
            public = type(key) is str and not key.startswith("_") and "cache" not in key.lower()
            if public and type(value) in (dict, list, set) and id(value) not in self._kept:
                self._watch(value, f"{name}.{key}", "", deep=False)

    def _watch(self, value: Any, name: str, owner: str, deep: bool = True) -> None:
        entry = self._watched[id(value)] = Watched(value, name, owner, deep)
        self._names[id(value)] = name
        self._kept[id(value)] = value
        self._unbatched.append(entry)

    def _differences(self) -> list[Change]:
        suspects, self._unbatched = self._unbatched, []
        steady = []
        for batch in self._batches:
            if batch.unchanged():
                steady.append(batch)
            else:
                suspects += batch.entries
        changed = [entry for entry in suspects if entry.differs()]
        before = [entry.refresh() for entry in changed]
        # What changed once tends to change again, and then spoils only a small batch.
        moved = set(changed)
        quiet = [entry for entry in suspects if entry not in moved]
        self._batches = steady + batched(quiet) + batched(changed)
        try:
            found = [
                self._describe(entry, *old) for entry, old in zip(changed, before, strict=True)
            ]
        finally:
            for entry in changed:
                if entry.deep and type(entry.value) is not dict:
                    self._discover([(entry.name, part) for part in entry.parts], entry.owner)
                elif entry.deep:
                    renewed = self._renewed.get(id(entry.value), ())
                    self._discover(_entries(entry.value, entry.name, renewed), entry.owner)
        owners = [self._privacy.still_private(entry.owner) for entry in changed]
        return sorted(change for change in zip(found, owners, strict=True) if change[0])

    def _describe(self, entry: Watched, old_parts: list[Any], old_hidden: object) -> str:
        """The change to one object; nothing if its content was only replaced by an equal one."""

        def told(value: object) -> str:
            return (
                "absent"
                if value is _MISSING
                else Describer(self._names, self._ours).describe(value)
            )

        if type(entry.value) is not dict:
            before = [*map(told, old_parts), repr(old_hidden)]
            after = [*map(told, entry.parts), repr(entry.hidden)]
            if issubclass(type(entry.value), set):
                before, after = sorted(before), sorted(after)
            return "" if before == after else f"{entry.name}={after}"

        old, new = _by_key(old_parts), _by_key(entry.parts)
        lines = []
        for token in new | old:
            (key, was), (_, now) = (
                old.get(token, (None, _MISSING)),
                new.get(token, (None, _MISSING)),
            )
            key = new[token][0] if token in new else key
            if was is now or _bookkeeping(key) or token in self._renewed.get(id(entry.value), ()):
                continue
            if was is _MISSING and issubclass(type(now), types.ModuleType):
                continue  # A package gains an attribute when a submodule is imported.
            if (content := told(now)) != told(was):
                lines.append(f"{told(key)}:{content}")
        if not lines and old.keys() == new.keys() and list(old) != list(new):
            named = "__name__" in new or "__module__" in new
            lines = [] if named else [told(key) for key, _ in new.values()]
        return f"{entry.name}={lines}" if lines else ""


def _bookkeeping(key: object) -> bool:
    return type(key) is str and (
        key in objects.BOOKKEEPING or key.startswith(("_hypothesis", "__refute_"))
    )


def _entries(table: dict[Any, Any], name: str, without: Collection[str]) -> list[tuple[str, Any]]:
    found = []
    for key, value in list(table.items()):
        if type(key) is not str:
            found += [(name, key), (name, value)]
        elif type(value) not in objects.ATOMS and not _bookkeeping(key) and key not in without:
            found.append((f"{name}.{key}"[:200], value))
    return found


def _by_key(parts: list[Any]) -> dict[object, tuple[Any, Any]]:
    """A dictionary's entries again, without calling the `__hash__` of a key."""
    half = len(parts) // 2
    return {
        key if type(key) is str else id(key): (key, value)
        for key, value in zip(parts[:half], parts[half:], strict=True)
    }
