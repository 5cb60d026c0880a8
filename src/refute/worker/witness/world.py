"""Versions of the project that take turns in one process: as it is, and with a mutant."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Collection, Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from ..runner.swap import Swap
from .module_state import ModuleState
from .names import Names
from .surroundings import Patch, Surroundings
from .terms import Abandoned

_ASKS_THE_DATE = re.compile(r"\.(now|utcnow|today)\b")


class World:
    def __init__(self, patches: list[Patch], state: ModuleState) -> None:
        self._patches, self._state = patches, state

    def swapping(self, swap: Swap) -> World:
        return World([*self._patches, *swap], self._state)

    def enter(self) -> None:
        for owner, name, _, stand_in in self._patches:
            setattr(owner, name, stand_in)

    def leave(self) -> None:
        for owner, name, usual, _ in self._patches:
            setattr(owner, name, usual)
        self._state.changed(put_back=True)


class _Imported(World):
    """One with modules of its own."""

    def __init__(self, base: World, usual: dict[str, Any], own: dict[str, Any]) -> None:
        super().__init__(base._patches, base._state)
        self._usual, self._own = usual, own

    def enter(self) -> None:
        sys.modules.update(self._own)
        super().enter()

    def leave(self) -> None:
        super().leave()
        sys.modules.update(self._usual)


class Worlds:
    def __init__(self, names: Names, around: Surroundings, files: Collection[str]) -> None:
        """Programs are expected to run the code of `files`."""
        self._names, self._around = names, around
        self._involved = [name for name, each in names.modules.items() if each.__file__ in files]
        self.texts = [_text(file) for file in files]
        self._dated = any(_ASKS_THE_DATE.search(text) for text in self.texts)
        self.original = self._of(names.modules)

    def imported_with(self, filename: str, code: CodeType) -> World | None:
        """The project imported afresh, with `code` for that file. None if that fails."""
        usual = self._names.loaded()
        for name in usual:
            del sys.modules[name]
        try:
            with _loading(filename, code):
                for name in usual:
                    __import__(name)
            own = self._names.loaded()
        except (Exception, Abandoned):
            return None
        finally:
            sys.modules.update(usual)
        return _Imported(self._of(own), usual, own)

    def _of(self, modules: dict[str, ModuleType]) -> World:
        involved = {name: modules[name] for name in self._involved if name in modules}
        return World(self._around.patches(involved.values(), self._dated), ModuleState(involved))


@contextlib.contextmanager
def _loading(filename: str, code: CodeType) -> Iterator[None]:
    usual: Any = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        return code if loader.path == filename else usual(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        del SourceFileLoader.get_code


def _text(file: str) -> str:
    with open(file, encoding="latin-1") as source:
        return source.read()
