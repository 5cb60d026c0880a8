"""A file's tree, indexed for the questions that operators ask of it."""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Iterator

from .blocks import DEFINITIONS, FUNCTIONS
from .nodes import last_name, targets
from .source import Source

Clause = ast.stmt | ast.ExceptHandler | ast.match_case

_MARKERS = (ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)


class Syntax:
    """`nodes` lists each parent before its children, and only nodes whose position is right."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.span = source.span
        self.nodes: list[ast.AST] = []
        self.parent: dict[ast.AST, ast.AST] = {}
        self.generators: set[ast.AST] = set()
        self.modules: set[str] = set()
        self._made_by: dict[str, set[str]] = {}
        self._anchored: set[ast.AST] = set()
        pending: list[ast.AST] = [source.tree]
        while pending:
            node = pending.pop()
            self.nodes.append(node)
            self._note(node)
            for child in self._children(node):
                self.parent[child] = node
                pending.append(child)

    def of(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def scope(self, node: ast.AST) -> ast.AST:
        """The nearest function or class around a node, or the module."""
        around = (outer for outer in self.ancestors(node) if isinstance(outer, DEFINITIONS))
        return next(around, self.source.tree)

    def clause(self, node: ast.AST) -> Clause:
        """The statement, `except` or `case` that a node is, or is directly part of."""
        while not isinstance(node, Clause):
            node = self.parent[node]
        return node

    def qualified_name(self, node: ast.AST) -> str:
        chain = (node, *self.ancestors(node))
        names = [outer.name for outer in chain if isinstance(outer, DEFINITIONS)]
        return ".".join(reversed(names)) or "<module>"

    def can_drop(self, node: ast.AST) -> bool:
        """Whether the node can go without changing anything before it is reached.

        A `yield` makes its function a generator, a walrus binds a name in the whole scope, and an
        `await` makes a generator expression asynchronous.
        """
        return node not in self._anchored

    def makers(self, node: ast.AST) -> set[str]:
        """The names of what the file calls, or annotates, to fill a variable of the same name."""
        return self._made_by.get(last_name(node), set())

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, (ast.Yield, ast.YieldFrom, ast.NamedExpr)):
            self._anchor(node)
        elif isinstance(node, (ast.Await, ast.comprehension)):
            if isinstance(node, ast.Await) or node.is_async:
                self._anchor_in_generator_expression(node)
        elif isinstance(node, ast.Import):
            self.modules.update(alias.asname or alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            makers = {last_name(getattr(node, "annotation", None))}
            values = node.value.values if isinstance(node.value, ast.BoolOp) else [node.value]
            for value in values:
                if isinstance(value, ast.Call):
                    makers.add(last_name(value))
                    if last_name(value) == "defaultdict" and value.args:
                        makers.add(last_name(value.args[0]))
            for target in targets(node):
                if name := last_name(target):
                    self._made_by.setdefault(name, set()).update(makers)

    def _anchor(self, node: ast.AST) -> None:
        """Marks a node, and what holds it as far as its function."""
        inner = node
        for outer in self.ancestors(node):
            self._anchored.add(inner)
            # Defaults and decorators belong to the function around the one that they are part of.
            in_function = isinstance(outer, FUNCTIONS) and isinstance(inner, ast.stmt)
            if in_function or (isinstance(outer, ast.Lambda) and inner is outer.body):
                if not isinstance(node, ast.NamedExpr):
                    self.generators.add(outer)
                return
            inner = outer

    def _anchor_in_generator_expression(self, node: ast.AST) -> None:
        chain = [node]
        for outer in self.ancestors(node):
            if isinstance(outer, ast.GeneratorExp):
                self._anchored.update(chain)
            chain.append(outer)

    def _children(self, node: ast.AST) -> Iterator[ast.AST]:
        if not isinstance(node, ast.JoinedStr) and type(node).__name__ != "TemplateStr":
            yield from (n for n in ast.iter_child_nodes(node) if not isinstance(n, _MARKERS))
            return
        reached, end = self.span(node)
        for field in _fields(node):
            if sys.version_info >= (3, 12):
                yield field
            elif self._is_placed_within(field, reached, end):
                _, reached = self.span(field)
                yield field
            else:
                for hidden in ast.walk(field):
                    if isinstance(hidden, (ast.Yield, ast.YieldFrom, ast.NamedExpr, ast.Await)):
                        self.parent[hidden] = node
                        self._note(hidden)

    def _is_placed_within(self, field: ast.expr, first: int, last: int) -> bool:
        """Before 3.12 a position inside an f-string is a guess, so read back what is there."""
        if field.lineno != field.end_lineno or field.lineno > self.source.position(last)[0]:
            return False
        start, end = self.span(field)
        if not first < start < end < last or not self.text[first:start].rstrip(" (").endswith("{"):
            return False
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                found = ast.parse(f"({self.text[start:end]})", mode="eval").body
            return ast.dump(found) == ast.dump(field)
        except (SyntaxError, RecursionError):
            return False


def _fields(string: ast.AST) -> Iterator[ast.expr]:
    """The expressions between an f-string's braces, those of format specifications included."""
    for part in getattr(string, "values", ()):
        if not isinstance(part, ast.Constant):
            yield part.value
            yield from _fields(part.format_spec)
