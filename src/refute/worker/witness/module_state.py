"""Noticing, and undoing, what a call leaves in the project's modules and classes."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections import deque
from collections.abc import Mapping
from types import FunctionType, ModuleType
from typing import Any

from .held import namespace

_MOST_DEPTH, _MOST_HOLDERS, _MOST_ITEMS = 4, 2000, 2000
_CACHE = type(functools.lru_cache(None)(int))


class ModuleState:
    def __init__(self, modules: Mapping[str, ModuleType]) -> None:
        self._ours = set(modules)
        self._holders: list[Any] = []
        self._classes: dict[int, type] = {}
        self._caches: list[Any] = []
        self._seen: set[int] = set()
        for module in modules.values():
            self._take_in(namespace(module), 0)
        self._copies = [_copy(holder) for holder in self._holders]

    def changed(self, put_back: bool) -> bool:
        """Since the last call. What is not put back counts as usual from now on."""
        if put_back:
            for cache in self._caches:
                cache.cache_clear()
        with contextlib.suppress(Exception):
            if self._holders == self._copies:
                return False
        for index, (holder, copy) in enumerate(zip(self._holders, self._copies, strict=True)):
            with contextlib.suppress(Exception):
                if holder == copy:
                    continue
            if put_back:
                self._put_back(holder, copy)
            self._copies[index] = _copy(holder)
        return True

    def _put_back(self, holder: Any, copy: Any) -> None:
        if kind := self._classes.get(id(holder)):
            for name in [name for name in holder if name not in copy]:
                type.__delattr__(kind, name)
            for name in [name for name in copy if holder.get(name) is not copy[name]]:
                type.__setattr__(kind, name, copy[name])
            return
        if isinstance(holder, dict):  # A module that has been imported stays so.
            copy |= {key: each for key, each in holder.items() if type(each) is ModuleType}
        holder.clear()
        if isinstance(holder, dict):
            for key, each in copy.items():
                holder[key] = each
        else:
            (holder.update if isinstance(holder, set) else holder.extend)(copy)

    def _take_in(self, thing: Any, depth: int) -> None:
        kind = type(thing)
        if depth > _MOST_DEPTH or id(thing) in self._seen or len(self._holders) > _MOST_HOLDERS:
            return
        if kind is _CACHE:
            self._seen.add(id(thing))
            self._caches.append(thing)
        elif kind is FunctionType:
            for cell in thing.__closure__ or ():
                with contextlib.suppress(ValueError):
                    self._take_in(cell.cell_contents, depth + 1)
        elif issubclass(kind, type) and thing.__module__ in self._ours:
            self._seen.add(id(thing))
            held = vars(thing)
            self._classes[id(held)] = thing
            self._hold(held, depth)
        elif issubclass(kind, (dict, list, set, deque)) and kind.__module__ not in self._ours:
            self._seen.add(id(thing))
            self._hold(thing, depth)
        elif issubclass(kind, threading.local):
            self._take_in(thing.__dict__, depth + 1)
        elif kind.__module__ in self._ours and type(held := namespace(thing)) is dict:
            self._take_in(held, depth + 1)

    def _hold(self, holder: Any, depth: int) -> None:
        if len(holder) > _MOST_ITEMS:
            return
        self._holders.append(holder)
        named = holder.items() if isinstance(holder, Mapping) else enumerate(holder)
        for key, each in list(named):
            if not (isinstance(key, str) and key.startswith("__")):
                self._take_in(each, depth + 1)


def _copy(holder: Any) -> Any:
    return dict(holder) if isinstance(holder, Mapping) else holder.copy()
