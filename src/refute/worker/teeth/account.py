"""From the lines that a test ran to what became of its assertions."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from .checks import Check, Kind, checks_in, is_output
from .facts import Seen
from .files import File, Files, Function
from .tracer import Place, Tracer

_COLLECTIONS = (list, tuple, set, frozenset, dict)


class Account:
    def __init__(self, files: Files, test: Function) -> None:
        self._files, self._test = files, test
        self._on_line = {
            check.node.lineno: check
            for check in checks_in(test.file, test.node)
            if check.doubtful or isinstance(check.over_all, ast.ListComp)
        }
        self._sure: dict[Check, bool] = {}
        self._sizes: dict[Check, int] = {}

    def on_line(self, frame: FrameType) -> None:
        """Look at the values that an assertion is about to judge, where they can just be read."""
        check = self._on_line.get(frame.f_lineno)
        if check is None or frame.f_code.co_filename != self._test.file.filename:
            return
        if comprehension := check.over_all:
            items = _read(comprehension.generators[0].iter, frame)
            if isinstance(items, _COLLECTIONS) and type(items) in _COLLECTIONS:
                self._sizes[check] = self._sizes.get(check, 0) + len(items)
        elif named := check.maker or check.condition:
            value = _read(named, frame)
            sure = _is_ordinary(value) if check.maker else type(value) in (FunctionType, MethodType)
            self._sure[check] = sure and self._sure.get(check, True)

    def settle(self, tracer: Tracer, seen: Seen) -> None:
        test, anywhere = self._test, tracer.lines | tracer.lines_aside
        seen.guarded = any(check.bites for _, check in self._checks(tracer.around))
        own = {(test.file, check) for check in checks_in(test.file, test.node)}
        checks = {(file, check.node): check for file, check in self._checks(tracer.entered)}
        checks |= {(file, check.node): check for file, check in own}
        read = {(file.filename, line) for (file, _), each in checks.items() for line in each.lines}
        seen.asserted = tracer.library_checked or not tracer.asked <= read
        for (file, node), check in sorted(checks.items(), key=lambda x: x[0][1].lineno):
            place = f"{file.path}:{node.lineno}"
            ran = _ran(file, check.lines, anywhere)
            if self._sure.get(check):
                why = Kind.TOOTHLESS.value if check.maker else "names a method and does not call it"
                seen.toothless.append(f"at {place} {why}")
                seen.misfires |= not check.maker
            elif not check.bites:
                seen.toothless.append(f"at {place} {check.kind.value}")
                seen.misfires |= not isinstance(check.condition, ast.Constant)
            elif check.kind is Kind.ALARM:
                seen.guarded = True
            elif not ran:
                seen.idle.append(place)
                seen.cut_off += [place] * check.after_raising
            elif check.kind is Kind.ASSERTION:
                here = _ran(file, check.lines, tracer.lines)
                seen.asserted |= here
                seen.asserted_aside |= not here
            if (file, check) in own and check.kind in (Kind.ASSERTION, Kind.HELPER):
                self._note_loops(check, ran, tracer, seen)
        seen.unrun = [
            node.lineno
            for statement in test.node.body
            for node in ast.walk(statement)
            if isinstance(node, (ast.Expr, ast.Assign, ast.Return, ast.Assert))
            and _calls(node)
            and not _ran(test.file, range(node.lineno, (node.end_lineno or 0) + 1), anywhere)
        ]

    def _note_loops(self, check: Check, ran: bool, tracer: Tracer, seen: Seen) -> None:
        file, anywhere = self._test.file, tracer.lines | tracer.lines_aside
        if (loop := check.loop) and (file.filename, loop.lineno) in anywhere:
            body = range(loop.body[0].lineno, (loop.body[-1].end_lineno or 0) + 1)
            seen.loops[f"{file.path}:{loop.lineno}"] = _ran(file, body, anywhere)
        place = f"{file.path}:{check.node.lineno}"
        if ran and isinstance(check.over_all, ast.GeneratorExp):
            seen.loops[place] = _ran(file, check.lines, tracer.filled)
        elif ran and check in self._sizes:
            seen.loops[place] = self._sizes[check] > 0

    def _checks(self, codes: Iterable[CodeType]) -> list[tuple[File, Check]]:
        functions = filter(None, map(self._files.function, codes))
        return [
            (each.file, check) for each in functions for check in checks_in(each.file, each.node)
        ]


def _ran(file: File, lines: range, places: set[Place]) -> bool:
    return any((file.filename, line) in places for line in lines)


def _calls(statement: ast.AST) -> bool:
    return any(isinstance(x, ast.Call) and not is_output(x) for x in ast.walk(statement))


def _is_ordinary(value: Any) -> bool:
    """Whether it is a class that gives an instance of itself when it is called."""
    plain = issubclass(type(value), type) and type(value).__call__ is type.__call__
    return plain and value.__new__ is object.__new__


def _read(node: ast.expr, frame: FrameType) -> object:
    """The value of a dotted name, or the descriptor that would give it, or None."""
    if isinstance(node, ast.Attribute):
        owner = _read(node.value, frame)
        return None if owner is None else inspect.getattr_static(owner, node.attr, None)
    name = getattr(node, "id", "")
    return frame.f_locals[name] if name in frame.f_locals else frame.f_globals.get(name)
