"""A copy of one function that says which way its branches went, and how near they were."""

from __future__ import annotations

import ast
import builtins
import math
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from types import CodeType
from typing import Any

from ..mutants.blocks import FUNCTIONS
from ..mutants.source import Source
from ..mutants.unit import Units
from ..probes import bytecode
from ..runner.swap import key_of, nested

_OPERAND, _BLOCK = "__refute_operand__", "__refute_block__"
SITE = -1
"""The block that is the mutated statement."""
_MEASURABLE = (int, float, Decimal, Fraction, timedelta, date)


class Gauges:
    def __init__(self, source: Source, filename: str, start: int, end: int) -> None:
        self.blocks: set[int] = set()
        self.gaps: dict[int, float] = {}
        """For each comparison that ran, the smallest difference between its two sides."""
        self.at_site: list[int] = []
        """The comparisons in the head of the mutated statement."""
        self.codes: list[CodeType] = []
        self._operands: dict[int, Any] = {}
        self._source, self._start, self._count = source, start, 0
        units = Units(source)
        unit = units.enclosing(start, end)
        if not isinstance(unit.node, FUNCTIONS):
            return
        tree = bytecode.parse(unit.text(), filename, units.flags)
        self._fit(next(node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)))
        codes = list(nested(bytecode.build(ast.fix_missing_locations(tree), filename, units.flags)))
        times = Counter(map(key_of, codes))
        self.codes = [code for code in codes if times[key_of(code)] == 1]
        vars(builtins).update({_OPERAND: self._operand, _BLOCK: self.blocks.add})

    def reset(self) -> None:
        self.blocks.clear()
        self.gaps = {}

    def features(self) -> set[object]:
        """What makes a run unlike the others."""
        found: set[object] = set(self.blocks)
        for number, gap in self.gaps.items():
            size = math.frexp(gap)[1] if number in self.at_site else 0
            found.add((number, (gap > 0) - (gap < 0), max(min(size, 12), -3)))
        return found

    def _operand(self, number: int, first: bool, thing: Any) -> Any:
        self._operands[number] = thing
        if not first and isinstance(thing, _MEASURABLE):
            try:
                gap = self._operands[number - 1] - thing
                gap = gap.total_seconds() if isinstance(gap, timedelta) else float(gap)
            except (TypeError, KeyError, ArithmeticError, ValueError):
                return thing
            if abs(gap) < abs(self.gaps.get(number, math.inf)):
                self.gaps[number] = gap
        return thing

    def _fit(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        holders = [node for node in ast.walk(function) if isinstance(node, ast.stmt)]
        holders = [node for node in holders if _holds(self._source.span(node), self._start)]
        site = holders[-1] if holders else function
        inner = [each for part in function.body for each in ast.walk(part)]
        head = {
            id(each)
            for part in ast.iter_child_nodes(site)
            if isinstance(part, ast.expr)
            for each in ast.walk(part)
        }
        for node in inner:
            if isinstance(node, ast.Compare):
                numbers = self._gauge(node)
                self.at_site += numbers if id(node) in head else []
        for node in [function, *inner]:
            for name in ("body", "orelse", "finalbody"):
                block = getattr(node, name, None)
                if isinstance(block, list) and block and not isinstance(node, ast.ClassDef):
                    if site in block:
                        block.insert(block.index(site), _mark(SITE, site))
                    block.insert(0, _mark(self._next(), block[0]))
        if isinstance(site, FUNCTIONS):
            site.body.insert(0, _mark(SITE, site.body[0]))

    def _gauge(self, node: ast.Compare) -> list[int]:
        sides, numbers = [node.left, *node.comparators], []
        for index, side in enumerate(sides):
            numbers.append(self._next())
            given: list[ast.expr] = [ast.Constant(numbers[-1]), ast.Constant(index == 0), side]
            sides[index] = ast.Call(ast.Name(_OPERAND, ast.Load()), given, [])
        node.left, *node.comparators = sides
        return numbers[1:]

    def _next(self) -> int:
        self._count += 1
        return self._count


def _holds(span: tuple[int, int], offset: int) -> bool:
    return span[0] <= offset < span[1]


def _mark(number: int, beside: ast.stmt) -> ast.stmt:
    mark = ast.Expr(ast.Call(ast.Name(_BLOCK, ast.Load()), [ast.Constant(number)], []))
    return ast.copy_location(mark, beside)
