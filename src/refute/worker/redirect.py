"""Loads from the scratch copy whatever would load from the user's tree or an install of it.

It judges where a module was found, not how, so every kind of editable install is covered. Child
interpreters load this file on its own as they start: it imports little, and nothing relative.
"""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from importlib.machinery import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from types import ModuleType


def install(pairs: Iterable[Sequence[str]]) -> None:
    """Redirect imports by (real path, path in the copy) pairs, in place of any earlier ones.

    The longest real path that matches wins, so a path paired with itself is left alone.
    """
    finder = Redirect(pairs)
    others = [other for other in sys.meta_path if not hasattr(other, "refute_pairs")]
    sys.meta_path[:] = [finder, *others]
    # pytest's import hook goes ahead of ours and searches `sys.path` by itself.
    sys.path[:] = [finder.moved(entry) if os.path.isabs(entry) else entry for entry in sys.path]


class Redirect:
    def __init__(self, pairs: Iterable[Sequence[str]]) -> None:
        self.refute_pairs = {pair[0]: pair[1] for pair in pairs}
        self._folders: dict[str, str] = {}
        self._asking: set[tuple[int, str]] = set()
        # A package in the copy must also search the folder where only the install has files.
        self._installed = {
            self.moved(os.path.dirname(real)): os.path.dirname(real)
            for real, copy in self.refute_pairs.items()
            if real == copy
        }

    def moved(self, path: str) -> str:
        """The place of `path` in the copy, or `path` if it has none."""
        real = prefix = self._resolved(path)
        while prefix:
            if (copy := self.refute_pairs.get(prefix)) is not None:
                return path if copy == prefix else copy + real[len(prefix) :]
            prefix = prefix.rpartition("/")[0]
        return path

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        asking = (get_ident(), name)
        # The worker may itself lie in the project under test. And other finders delegate too.
        if (__package__ and name.startswith(__package__ + ".")) or asking in self._asking:
            return None
        self._asking.add(asking)
        try:
            for finder in tuple(sys.meta_path):
                find = getattr(finder, "find_spec", None)
                if finder is not self and find and (spec := find(name, path, target)):
                    return self._redirected(spec)
        finally:
            self._asking.discard(asking)
        return None

    def _redirected(self, spec: ModuleSpec) -> ModuleSpec:
        found = spec.origin if spec.has_location else None
        if found and (origin := self.moved(found)) != found:
            if os.path.exists(origin):
                spec = _relocated(spec, origin)
            elif os.path.exists(found):
                raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
        if spec.submodule_search_locations is not None:
            before = list(spec.submodule_search_locations)
            after = [self.moved(folder) if os.path.isabs(folder) else folder for folder in before]
            after += [self._installed[folder] for folder in after if folder in self._installed]
            if (after := list(dict.fromkeys(after))) != before:
                spec.submodule_search_locations = after
        return spec

    def _resolved(self, path: str) -> str:
        if not os.path.isabs(path) or os.path.islink(path):
            return os.path.realpath(path)
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(folder)
        return os.path.normpath(os.path.join(self._folders[folder], name))


def _relocated(spec: ModuleSpec, origin: str) -> ModuleSpec:
    loader = spec.loader
    if loader is not None and getattr(loader, "path", None) == spec.origin:
        # Such a loader is made for one file. Any other reads the origin from the spec.
        loader.path = origin  # type: ignore[attr-defined]
    moved = ModuleSpec(spec.name, loader, origin=origin, loader_state=spec.loader_state)
    moved.has_location = True
    moved.submodule_search_locations = spec.submodule_search_locations
    return moved
