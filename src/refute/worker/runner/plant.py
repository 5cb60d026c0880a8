"""Compiling a mutant with a probe that proves it ran, and writing it to the scratch copy."""

from __future__ import annotations

import ast
import functools
import inspect
import linecache
import os
from collections.abc import Collection
from dataclasses import dataclass
from types import CodeType

from ..messages import Edit, Setup
from ..mutants.source import NEWLINE, Source
from ..mutants.unit import Units
from ..probes import bytecode, insert, sites
from ..probes.defaults import Default, literal_default
from ..probes.marks import HIT
from .swap import Functions, Unfit, key_of, nested


@dataclass(frozen=True)
class _File:
    source: Source
    units: Units
    filename: str

    def edited(self, edit: Edit) -> str:
        text = self.source.text
        return text[: edit.start] + edit.text + text[edit.end :]


class Planter:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        # A mutant is tried a few times in a row, and its neighbours come next.
        self._file = functools.lru_cache(32)(self._read)
        self._original = functools.lru_cache(256)(_compile_original)
        self._whole_original = functools.lru_cache(2)(self._compile_whole_original)
        self.functions = functools.lru_cache(4)(self._functions)
        self._module = functools.lru_cache(2)(self._compile_module)
        self._syntax = functools.lru_cache(4)(bytecode.parse)

    def syntax(self, filename: str, edit: Edit | None) -> ast.AST:
        """The tree of a file as it is running."""
        if edit and (file := self._file(edit.path)).filename == filename:
            return self._syntax(file.edited(edit), filename)
        with open(filename, "rb") as other:
            return self._syntax(other.read(), filename)

    def source(self, path: str) -> Source:
        return self._file(path).source

    def write(self, edit: Edit, compiled: bool) -> None:
        """Put the mutant on disk. With `compiled`, whoever imports it gets the probe too."""
        file = self._file(edit.path)
        with open(file.filename, "wb") as mutant:
            mutant.write(file.source.edited(edit.start, edit.end, edit.text))
        bytecode.forget(file.filename)
        linecache.cache.pop(file.filename, None)
        if compiled and (code := self._module(edit)):
            bytecode.write(file.filename, code)

    def write_files(self, files: dict[str, str | None]) -> None:
        for path, content in files.items():
            filename, mode = os.path.join(self._setup.tree, path), 0o644
            if os.path.lexists(filename):
                mode = os.lstat(filename).st_mode & 0o777
                os.unlink(filename)
            bytecode.forget(filename)
            if content is not None:
                os.makedirs(os.path.dirname(filename), exist_ok=True)
                with open(filename, "wb") as file:
                    file.write(content.encode("latin-1"))
                os.chmod(filename, mode)

    def _read(self, path: str) -> _File:
        with open(os.path.join(self._setup.template, path), "rb") as file:
            source = Source(path, file.read())
        return _File(source, Units(source), os.path.join(self._setup.tree, path))

    def _functions(self, edit: Edit) -> Functions:
        """The mutant's code for each function that encloses the edit."""
        file = self._file(edit.path)
        unit, flags = file.units.enclosing(edit.start, edit.end), file.units.flags
        text = unit.text(edit.start, edit.end, edit.text)
        originals, usual_warnings = self._original(unit.text(), file.filename, flags)
        keys = [key_of(code) for code in originals]
        keep: set[str] = set()
        while True:
            try:
                with bytecode.warnings_given() as warnings:
                    top, default = self._probed(edit, text, flags, keep)
            except SyntaxError:
                raise Unfit("its function does not compile alone") from None
            if len(warnings) > usual_warnings:
                # A suite that treats warnings as errors could not even import it.
                raise _Warns("compiling it gives a warning")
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
                value = (default.key, ast.literal_eval(default.node)) if default else None
                return Functions(chain, value)
            keep |= dropped

    def _compile_module(self, edit: Edit) -> CodeType | None:
        file = self._file(edit.path)
        try:
            functions = self.functions(edit)
        except _Warns:
            return None
        except Unfit:
            functions = Functions([], None)
        original = file.source.text[edit.start : edit.end]
        same_lines = len(NEWLINE.findall(original)) == len(NEWLINE.findall(edit.text))
        outermost = [code for code in functions.codes if code.co_flags & inspect.CO_OPTIMIZED][:1]
        if outermost and same_lines and functions.default is None:
            whole = self._whole_original(edit.path)
            if (spliced := _spliced(whole, outermost[0])) is not whole:
                return spliced
        return self._probed(edit, file.edited(edit), None)[0]

    def _compile_whole_original(self, path: str) -> CodeType:
        file = self._file(path)
        tree = bytecode.parse(file.source.text, file.filename)
        insert.add_preamble(tree, self._setup.marks)
        return bytecode.build(tree, file.filename)

    def _probed(
        self, edit: Edit, text: str, flags: int | None, keep: Collection[str] = ()
    ) -> tuple[CodeType, Default | None]:
        """`flags` are those of a unit. A whole module has its own, and defines the probe itself."""
        file, whole = self._file(edit.path), flags is None
        tree = bytecode.parse(text, file.filename, flags or 0)
        start = sites.place(file.source, edit.start)
        end = sites.place_after(start, edit.replacement)
        path = list(sites.descend(tree, start, start if edit.statement else end))
        default = None if whole or edit.statement else literal_default(path)
        site = default.entry() if default else sites.reach_site(path, start, edit.statement)
        if site is None and not whole:
            raise Unfit("no statement holds it")
        insert.probe_sites([(site, 0, 0)] if site else [], sorted(keep))
        if whole:
            insert.add_preamble(tree, self._setup.marks, None if site else 0)
        return bytecode.build(tree, file.filename, flags or 0), default


class _Warns(Unfit):
    pass


def _compile_original(text: str, filename: str, flags: int) -> tuple[list[CodeType], int]:
    with bytecode.warnings_given() as warnings:
        code = bytecode.build(text, filename, flags)
    return list(nested(code)), len(warnings)


def _holds_probe(code: CodeType) -> bool:
    return any(HIT in inner.co_names for inner in (code, *nested(code)))


def _spliced(code: CodeType, function: CodeType) -> CodeType:
    """`code` with `function` in place of its namesake, which is far quicker than compiling."""
    constants = list(code.co_consts)
    for index, constant in enumerate(constants):
        if isinstance(constant, CodeType):
            same = key_of(constant) == key_of(function)
            fits = same and constant.co_freevars == function.co_freevars
            constants[index] = function if fits else _spliced(constant, function)
    changed = any(new is not old for new, old in zip(constants, code.co_consts, strict=True))
    return code.replace(co_consts=tuple(constants)) if changed else code
