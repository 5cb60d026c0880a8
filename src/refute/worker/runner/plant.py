"""Compiling a mutant with a probe that proves it ran, and writing it to the scratch copy."""

from __future__ import annotations

import functools
import os
from collections.abc import Collection
from dataclasses import dataclass
from types import CodeType

from ..messages import Edit, Setup
from ..mutants.source import Source
from ..mutants.unit import Units
from ..probes import bytecode, insert, sites
from ..probes.marks import MARK
from .swap import Unfit, key_of, nested


@dataclass(frozen=True)
class _File:
    source: Source
    units: Units
    filename: str


class Planter:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        # A mutant is tried a few times in a row, and its neighbours come next.
        self._file = functools.lru_cache(8)(self._read)
        self._original = functools.lru_cache(32)(self._compile_original)
        self.functions = functools.lru_cache(4)(self._functions)
        self._module = functools.lru_cache(2)(self._compile_module)

    def write(self, edit: Edit, compiled: bool) -> None:
        """Put the mutant on disk. With `compiled`, whoever imports it gets the probe too."""
        file = self._file(edit.path)
        with open(file.filename, "wb") as mutant:
            mutant.write(file.source.edited(edit.start, edit.end, edit.replacement))
        bytecode.forget(file.filename)
        if compiled and (code := self._module(edit)):
            bytecode.write(file.filename, code)

    def write_files(self, files: dict[str, str | None]) -> None:
        for path, content in files.items():
            filename = os.path.join(self._setup.tree, path)
            if os.path.lexists(filename):
                mode = os.lstat(filename).st_mode
                os.unlink(filename)
            else:
                mode = 0o644
            bytecode.forget(filename)
            if content is not None:
                os.makedirs(os.path.dirname(filename), exist_ok=True)
                with open(filename, "wb") as file:
                    file.write(content.encode("latin-1"))
                os.chmod(filename, mode & 0o777)

    def _read(self, path: str) -> _File:
        with open(os.path.join(self._setup.template, path), "rb") as file:
            source = Source(path, file.read())
        return _File(source, Units(source), os.path.join(self._setup.tree, path))

    def _compile_original(self, text: str, filename: str, flags: int) -> tuple[CodeType, int]:
        return bytecode.build_counting_warnings(text, filename, flags)

    def _warns(self, edit: Edit) -> bool:
        """A suite that treats warnings as errors cannot even import a mutant that gives one."""
        file = self._file(edit.path)
        unit = file.units.enclosing(edit.start, edit.end)
        before = self._original(unit.text(), file.filename, file.units.flags)[1]
        text = unit.text(edit.start, edit.end, edit.replacement)
        return bytecode.build_counting_warnings(text, file.filename, file.units.flags)[1] > before

    def _functions(self, edit: Edit) -> list[CodeType]:
        """The mutant's code for each function that encloses the edit."""
        if self._warns(edit):
            raise Unfit("compiling it gives a warning")
        file = self._file(edit.path)
        unit, flags = file.units.enclosing(edit.start, edit.end), file.units.flags
        text = unit.text(edit.start, edit.end, edit.replacement)
        originals = list(nested(self._original(unit.text(), file.filename, flags)[0]))
        keys = [key_of(code) for code in originals]
        keep: set[str] = set()
        while True:
            top = self._probed(edit, text, flags, keep)
            chain = [code for code in nested(top) if _holds_probe(code)]
            if any(keys.count(key_of(code)) != 1 for code in chain):
                raise Unfit("its function cannot be told from another on the same line")
            # A function's closure is fixed, so names that the edit dropped must stay in it.
            dropped = {
                name
                for code in chain
                for name in originals[keys.index(key_of(code))].co_freevars
                if name not in code.co_freevars
            }
            if dropped <= keep:
                return chain
            keep |= dropped

    def _compile_module(self, edit: Edit) -> CodeType | None:
        if self._warns(edit):
            return None
        text = self._file(edit.path).source.text
        return self._probed(edit, text[: edit.start] + edit.replacement + text[edit.end :], None)

    def _probed(
        self, edit: Edit, text: str, flags: int | None, keep: Collection[str] = ()
    ) -> CodeType:
        """`flags` are those of a unit. A whole module has its own, and defines the probe itself."""
        file = self._file(edit.path)
        tree = bytecode.parse(text, file.filename, flags or 0)
        start = sites.place(file.source, edit.start)
        end = sites.place_after(start, edit.replacement)
        site = sites.reach_site(tree, start, end, edit.statement)
        if site is None and flags is not None:
            raise Unfit("no statement holds it")
        insert.mark_sites([(site, 0)] if site else [], sorted(keep))
        if flags is None:
            insert.add_preamble(tree, self._setup.marks, None if site else 0)
        return bytecode.build(tree, file.filename, flags or 0)


def _holds_probe(code: CodeType) -> bool:
    return any(MARK in inner.co_names for inner in (code, *nested(code)))
