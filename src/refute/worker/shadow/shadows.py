"""The probe of the observed run: it marks a site, and each mutant there that would differ."""

from __future__ import annotations

import _thread
import ast
import builtins
import functools
import inspect
import json
import sys
from collections.abc import Collection
from types import CodeType, FrameType
from typing import Any

from ..probes import bytecode
from ..probes.marks import HIT, Marks
from .evaluate import Compiler, Scope, Value
from .regions import Region, Use
from .values import Unknown, is_plain, same, truth

_CHECKS_A_TEST = 24
_CHECKS_IN_ALL = 2000
_PATIENCE = 6
"""A mutant that has differed in this many more tests than not is no longer worth the work."""


class _Shadow:
    def __init__(self, mark: int, pairs: list[tuple[Value, Value, Use]]) -> None:
        self.mark, self.pairs = mark, pairs
        self.checks = self.credit = 0

    def differs(self, scope: Scope) -> bool:
        self.checks += 1
        for original, mutant, use in self.pairs:
            try:
                before, after = original(scope), mutant(scope)
                if use == Use.NOTHING:
                    return not (is_plain(before) and is_plain(after))
                return truth(before) != truth(after) if use else not same(before, after)
            except Exception:  # An inner region may still be safe to work out.
                continue
        return True


class Shadows:
    def __init__(self, marks: Marks, marks_path: str, sources: Collection[str]) -> None:
        with open(marks_path + ".shadows", encoding="utf-8") as file:
            self._planned: dict[str, tuple[str, list[list[Region]]]] = json.load(file)
        self._marks, self._sources = marks, sources
        self._compiler = Compiler(self._definition)
        self._functions = functools.cache(_top_level_functions)
        self._live: dict[int, list[_Shadow]] = {}
        self._pending: dict[int, list[_Shadow]] = {}
        self._checks: dict[int, int] = {}
        self._busy = False
        setattr(builtins, HIT, self._hit)

    def next_stretch(self) -> None:
        """The marks have been taken, so every mutant starts afresh."""
        for pending in self._pending.values():
            for shadow in pending:
                shadow.credit += 1
        self._pending, self._checks = {}, {}

    def _hit(self, site: int, count: int) -> bool:
        reached, quiet = self._marks.reached, self._marks.quiet
        reached[site] = 1
        # Another thread could change a value between our look at it and the real one.
        if count and not self._busy and not _thread._count():
            self._busy = True
            try:
                if self._check(site, count, sys._getframe(1)):
                    return True
                count = 0
            except RecursionError:
                pass
            finally:
                self._busy = False
        reached[site + 1 : site + 1 + count] = b"\1" * count
        quiet[site] = 1
        return True

    def _check(self, site: int, count: int, frame: FrameType) -> bool:
        """Mark the mutants that differ here. True if some remain that have not."""
        reached = self._marks.reached
        if (pending := self._pending.get(site)) is None:
            pending = self._worth_checking(site)
            for mark in set(range(site + 1, site + 1 + count)) - {each.mark for each in pending}:
                reached[mark] = 1
        checks = self._checks[site] = self._checks.get(site, 0) + 1
        remaining = []
        if pending:
            local = frame.f_locals
            scope = Scope(local, frame.f_globals, frame.f_builtins, (frame.f_code,))
            for shadow in pending:
                if checks > _CHECKS_A_TEST or shadow.differs(scope):
                    reached[shadow.mark] = 1
                    shadow.credit -= 1
                else:
                    remaining.append(shadow)
            if type(local) is dict and frame.f_code.co_flags & inspect.CO_OPTIMIZED:
                _forget_snapshot(frame, local)
        self._pending[site] = remaining
        return bool(remaining)

    def _worth_checking(self, site: int) -> list[_Shadow]:
        if (live := self._live.get(site)) is None:
            owner, mutants = self._planned[str(site)]
            live = [
                _Shadow(mark, [pair for region in found if (pair := self._pair(region, owner))])
                for mark, found in enumerate(mutants, site + 1)
            ]
        self._live[site] = live = [
            each
            for each in live
            if each.pairs and each.credit > -_PATIENCE and each.checks < _CHECKS_IN_ALL
        ]
        return live

    def _pair(self, region: Region, owner: str) -> tuple[Value, Value, Use] | None:
        try:
            original, mutant = (self._value(text, owner) for text in region[:2])
        except (Unknown, SyntaxError):
            return None
        return original, mutant, region[2]

    def _value(self, text: str, owner: str) -> Value:
        statement: Any = bytecode.parse(f"({text}\n)", "<shadow>").body[0]
        return self._compiler.compile(statement.value, owner)

    def _definition(self, code: CodeType) -> ast.FunctionDef | None:
        if code.co_filename not in self._sources or code.co_freevars:
            return None
        return self._functions(code.co_filename).get((code.co_name, code.co_firstlineno))


def _top_level_functions(filename: str) -> dict[tuple[str, int], ast.FunctionDef]:
    with open(filename, "rb") as file:
        tree = bytecode.parse(file.read(), filename)
    return {
        (node.name, node.lineno): node
        for node in tree.body
        if isinstance(node, ast.FunctionDef) and not node.decorator_list
    }


def _forget_snapshot(frame: FrameType, local: dict[str, Any]) -> None:
    """Before 3.13 a frame keeps the copy of its variables, which would keep their values alive."""
    if sys.gettrace() is None and not {"locals", "vars", "exec"} & set(frame.f_code.co_names):
        local.clear()
