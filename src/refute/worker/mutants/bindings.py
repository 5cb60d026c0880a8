"""Whether a name would still have a value without one of its assignments."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .blocks import DEFINITIONS, FUNCTIONS, blocks
from .model import Span
from .nodes import targets
from .syntax import Syntax


class Bindings:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._scopes: dict[ast.AST, dict[str, list[Span]]] = {}

    def only_rebinds(self, assignment: ast.stmt) -> bool:
        """Whether each name that it binds was bound before, in its block or one around it."""
        scope = self._syntax.scope(assignment)
        if scope not in self._scopes:
            self._scopes[scope] = {}
            for name, span in self._bound_in(scope):
                self._scopes[scope].setdefault(name, []).append(span)
        at, _ = self._syntax.span(assignment)
        return all(
            any(start < at < end for start, end in self._scopes[scope].get(name, ()))
            for target in targets(assignment)
            for name in _stored(target)
        )

    def _bound_in(self, scope: ast.AST) -> Iterator[tuple[str, Span]]:
        """Each binding, with the stretch of text in which it has certainly happened."""
        everywhere = -1, len(self._syntax.text)
        if isinstance(scope, FUNCTIONS):
            for parameter in ast.iter_child_nodes(scope.args):
                if isinstance(parameter, ast.arg):
                    yield parameter.arg, everywhere
        pending = [(block, everywhere[1]) for block in blocks(scope)]
        while pending:
            block, block_end = pending.pop()
            for node in block:
                start, end = self._syntax.span(node)
                for name in _bound_by(node):
                    yield name, (start, end if isinstance(node, ast.For) else block_end)
                if isinstance(node, (ast.With, ast.AsyncWith)):
                    pending.append((node.body, block_end))
                elif not isinstance(node, DEFINITIONS):
                    pending += [(b, self._syntax.span(b[-1])[1]) for b in blocks(node) if b]


def _bound_by(node: ast.stmt) -> Iterator[str]:
    match node:
        case ast.Global() | ast.Nonlocal():
            yield from node.names
        case ast.Import() | ast.ImportFrom():
            yield from (alias.asname or alias.name.split(".")[0] for alias in node.names)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.For() | ast.AsyncFor():
            yield from _stored(node.target)
        case ast.With() | ast.AsyncWith():
            for item in node.items:
                if item.optional_vars:
                    yield from _stored(item.optional_vars)
        case ast.Assign() | ast.AnnAssign() if node.value:
            for target in targets(node):
                yield from _stored(target)


def _stored(target: ast.expr) -> Iterator[str]:
    for node in ast.walk(target):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
