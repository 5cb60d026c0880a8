"""Default arguments that are plain literals.

They are evaluated on import, and yet can change nothing until their function is called or its
signature is read. So their mutants need no fresh import.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass

from .sites import Site

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Default:
    function: Function
    node: ast.expr
    key: int | str
    """Its index in `__defaults__`, or its name in `__kwdefaults__`."""

    @property
    def first_line(self) -> int:
        """As the function's code object has it."""
        return min(node.lineno for node in (self.function, *self.function.decorator_list))

    def entry(self) -> Site:
        """The first statement that a call runs, or the docstring if there is no other."""
        body = self.function.body
        index = min(ast.get_docstring(self.function, clean=False) is not None, len(body) - 1)
        return Site(body[index], self.function, "body", int(index))


def literal_default(path: Iterable[Site]) -> Default | None:
    """The literal default on the path to an edit, unless its function is inside another."""
    function = None
    for site in path:
        if function is None:
            function = site.node if isinstance(site.node, Function) else None
            continue
        if not isinstance(site.parent, ast.arguments) or not is_literal(site.node):
            return None
        assert site.index is not None
        if len(function.body) == 1 and ast.get_docstring(function, clean=False) is not None:
            return None
        if site.field == "defaults":
            return Default(function, site.node, site.index)
        return Default(function, site.node, site.parent.kwonlyargs[site.index].arg)
    return None


def is_literal(node: ast.AST) -> bool:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.UAdd)):
        return isinstance(node.operand, ast.Constant) and type(node.operand.value) in (int, float)
    return isinstance(node, ast.Constant)
