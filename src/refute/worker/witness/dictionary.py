"""The numbers and strings that the code around a mutant mentions, nearest first."""

from __future__ import annotations

import ast
import contextlib
import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

from ..mutants.blocks import FUNCTIONS
from ..mutants.source import Source
from . import literals

_NEARNESS = (5, 3, 2)
_MOST_ITEMS, _LONGEST = 40, 200
_FOLDABLE = (ast.BinOp, ast.UnaryOp, ast.Constant, ast.operator, ast.unaryop)


class Dictionary:
    def __init__(self, source: Source, start: int, replacement: str, scope: Mapping[str, Any]):
        """`scope` is the module's."""
        tree = source.tree
        holders = [
            node
            for node in ast.walk(tree)
            if isinstance(node, ast.stmt) and source.span(node)[0] <= start < source.span(node)[1]
        ]
        line = source.position(start)[0]
        head = [
            x
            for x in ast.iter_child_nodes(holders[-1] if holders else tree)
            if isinstance(x, ast.expr)
        ]
        on_line = [x for part in head for x in ast.walk(part) if getattr(x, "lineno", 0) == line]
        function = next((node for node in holders[::-1] if isinstance(node, FUNCTIONS)), None)
        assigned = {x.id for part in head for x in ast.walk(part) if isinstance(x, ast.Name)}
        users = [
            node
            for node in ([function] if function else ast.walk(tree))
            if isinstance(node, FUNCTIONS)
            and (function or assigned & {x.id for x in ast.walk(node) if isinstance(x, ast.Name)})
        ]
        self.users = [min(x.lineno for x in [each, *each.decorator_list]) for each in users]
        """First lines: of the mutant's function, or else of those that use what it sets."""
        self.statement = "\n".join(source.text[slice(*source.span(part))] for part in head)
        near = list(_values(on_line, scope if function else {}))
        with contextlib.suppress(SyntaxError, ValueError):
            theirs = _values(ast.walk(ast.parse(replacement)), {})
            near += filter(literals.is_number, theirs)
        # An entry of a table is often chosen by its place in it.
        tables = (
            x.elts for part in head for x in ast.walk(part) if isinstance(x, ast.List | ast.Tuple)
        )
        near += [
            i for table in tables for i, x in enumerate(table) if x.lineno == line and not function
        ]
        around = (node for part in [*head, *users] for node in ast.walk(part))
        tiers = [near, list(_values(around, scope)), list(_values(ast.walk(tree), {}))]
        self._numbers = [list(dict.fromkeys(filter(literals.is_number, tier))) for tier in tiers]
        self._texts = [list(dict.fromkeys(x for x in tier if type(x) is str)) for tier in tiers]

    @property
    def numbers(self) -> list[Any]:
        return [number for tier in self._numbers for number in tier]

    def number(self, chance: random.Random) -> Any:
        return _pick(self._numbers, chance, 1)

    def text(self, chance: random.Random) -> str:
        return str(_pick(self._texts, chance, "a"))


def _pick(tiers: list[list[Any]], chance: random.Random, otherwise: object) -> Any:
    weights = [weight * bool(tier) for weight, tier in zip(_NEARNESS, tiers, strict=True)]
    return chance.choice(chance.choices(tiers, weights)[0]) if any(weights) else otherwise


def _values(nodes: Iterable[ast.AST], scope: Mapping[str, Any]) -> Iterator[Any]:
    prose: set[int] = set()
    for node in nodes:
        if isinstance(node, ast.Expr):
            prose.add(id(node.value))
        elif isinstance(node, ast.Raise):
            prose.update(map(id, ast.walk(node)))
        elif isinstance(node, ast.Constant) and id(node) not in prose:
            yield from _unpacked(node.value)
        elif isinstance(node, ast.BinOp | ast.UnaryOp) and _folds(node):
            with contextlib.suppress(ArithmeticError, TypeError, ValueError):
                yield from _unpacked(eval(compile(ast.Expression(node), "", "eval"), {}))
        elif isinstance(node, ast.Name):
            yield from _unpacked(scope.get(node.id))


def _folds(node: ast.expr) -> bool:
    """Whether it is arithmetic on small numbers alone."""
    parts = list(ast.walk(node))
    numbers = [part.value for part in parts if isinstance(part, ast.Constant)]
    rising = sum(isinstance(part, ast.Pow | ast.LShift) for part in parts)
    return (
        all(isinstance(part, _FOLDABLE) for part in parts)
        and all(isinstance(x, int | float) and (not rising or x <= 1024) for x in numbers)
        and rising < 2
    )


def _unpacked(thing: Any, depth: int = 0) -> Iterator[Any]:
    kind = type(thing)
    if kind in (str, bytes) and 0 < len(thing) < _LONGEST:
        yield thing if kind is str else thing.decode("latin-1")
    elif literals.is_number(thing) and literals.is_finite(thing) and abs(thing) < 1e120:
        yield thing if kind is int else float(thing)
    elif kind is timedelta:
        yield thing.total_seconds()
    elif kind in (list, tuple, dict, set, frozenset) and depth < 2:
        items = sorted(thing, key=repr) if kind in (set, frozenset) else thing
        for each in itertools.islice(items, _MOST_ITEMS):
            yield from _unpacked(each, depth + 1)
