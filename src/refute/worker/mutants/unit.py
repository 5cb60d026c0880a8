"""The smallest piece of a file that compiles alone and still means the same."""

from __future__ import annotations
import __future__

import ast
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from .blocks import FUNCTIONS, children, leaves_its_loop, same_scope
from .model import Span
from .source import Source


@dataclass(frozen=True)
class Unit:
    """`source.text[start:end]`, which is the statement `node` or else the whole module."""

    source: Source = field(repr=False)
    node: ast.stmt | ast.Module = field(repr=False)
    start: int
    end: int
    preamble: str = field(repr=False)

    def text(self, start: int | None = None, end: int | None = None, replacement: str = "") -> str:
        """Compilable source, in which every token before the edit keeps its line and column."""
        text = self.source.text
        if start is None or end is None:
            start = end = self.start
        if not self.start <= start <= end <= self.end:
            raise ValueError(f"the edit {start}:{end} is outside the unit {self.start}:{self.end}")
        return f"{self.preamble}{text[self.start : start]}{replacement}{text[end : self.end]}\n"


class Units:
    """Finds the unit of an edit. `flags` are the `__future__` flags to compile it with."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._whole = Unit(source, source.tree, 0, len(source.text), "")
        self._units: dict[ast.stmt, Unit] = {}
        self._children: dict[ast.AST, tuple[list[ast.stmt], list[Span]]] = {}
        self._divisible: dict[ast.stmt, bool] = {}
        self.flags = 0
        for node in source.tree.body:
            if isinstance(node, ast.ImportFrom) and node.module == "__future__" and not node.level:
                for alias in node.names:
                    self.flags |= getattr(__future__, alias.name).compiler_flag

    def enclosing(self, start: int, end: int) -> Unit:
        """The outermost function that holds the span, or else the innermost statement."""
        chain = list(self._descend(start, end))
        while chain:
            node = chain.pop()
            unit = self._units.get(node)
            if unit is None and (unit := self._alone(node, chain)):
                self._units[node] = unit
            if unit:
                return unit
        return self._whole

    def _descend(self, start: int, end: int) -> Iterator[ast.stmt]:
        node: ast.AST = self._source.tree
        while True:
            if node not in self._children:
                inner = list(children(node))
                self._children[node] = inner, [self._source.statement_span(n) for n in inner]
            inner, spans = self._children[node]
            index = bisect_right(spans, start, key=lambda span: span[0]) - 1
            if index < 0 or end > spans[index][1]:
                return
            node = inner[index]
            yield node
            if node not in self._divisible:
                self._divisible[node] = _is_divisible(node)
            if not self._divisible[node]:
                return

    def _alone(self, node: ast.stmt, enclosing: list[ast.stmt]) -> Unit | None:
        if self._is_elif(node) or leaves_its_loop([node]):
            return None
        preamble, line = "", 1
        for block in (*enclosing, node):
            if self._is_elif(block):
                continue
            start, end = self._source.statement_span(block)
            indentation = self._source.indentation(start)
            if indentation is None:
                return None
            own_line, _ = self._source.position(start)
            preamble += "\n" * (own_line - line) + indentation
            line = own_line
            if block is not node:
                preamble += f"class {block.name}:" if isinstance(block, ast.ClassDef) else "if 1:"
        return Unit(self._source, node, start, end, preamble)

    def _is_elif(self, node: ast.stmt) -> bool:
        start, _ = self._source.span(node)
        return isinstance(node, ast.If) and self._source.text.startswith("elif", start)


def _is_divisible(node: ast.stmt) -> bool:
    """Whether a bare `class Name:` or `if 1:` can stand in for the statement around its body."""
    if isinstance(node, ast.ClassDef):
        declares = any(isinstance(inner, ast.Global) for inner in same_scope(node.body))
        return not declares and not getattr(node, "type_params", None)
    return not isinstance(node, FUNCTIONS)
