"""How statements nest. Nothing here recurses, as an `elif` chain nests once for each branch."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
LOOPS = (ast.For, ast.AsyncFor, ast.While)


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The blocks directly under a statement or module, in source order."""
    yield getattr(node, "body", [])
    for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield clause.body
    yield getattr(node, "orelse", [])
    yield getattr(node, "finalbody", [])


def children(node: ast.AST) -> Iterator[ast.stmt]:
    for block in blocks(node):
        yield from block


def same_scope(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Every statement of a body, short of those inside a nested function or class."""
    pending = list(body)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, DEFINITIONS):
            pending.extend(children(node))


def leaves_its_loop(body: Iterable[ast.stmt]) -> bool:
    """Whether a body holds a `break` or `continue` that belongs to a loop around it."""
    pending = list(body)
    while pending:
        node = pending.pop()
        if isinstance(node, (ast.Break, ast.Continue)):
            return True
        if isinstance(node, LOOPS):
            pending.extend(node.orelse)
        elif not isinstance(node, DEFINITIONS):
            pending.extend(children(node))
    return False


def is_docstring(node: ast.AST) -> bool:
    """Whether a statement is a bare string. Those after an attribute document it too."""
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )


def does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )
