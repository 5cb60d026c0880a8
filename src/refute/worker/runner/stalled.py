"""The condition of a `while` loop that is getting no nearer to its end."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Collection, Iterator
from types import FrameType, MemberDescriptorType
from typing import Any

from ..state.digest import Indescribable

_STRUCTURE = (ast.BoolOp, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Subscript)


def loop_around(tree: ast.AST, lines: Collection[int]) -> tuple[ast.While, str] | None:
    """The innermost loop that holds `lines`, and its class, if only its condition can end it."""
    found, node, owner = None, tree, ""
    while inner := next((each for each in _blocks(node) if _holds(each, lines)), None):
        node = inner
        owner = node.name if isinstance(node, ast.ClassDef) else owner
        found = (node, owner) if isinstance(node, ast.While) else found
    if found is None:
        return None
    body = [part for statement in found[0].body for part in ast.walk(statement)]
    if any(isinstance(part, (ast.Break, ast.Return, ast.Raise, ast.Yield)) for part in body):
        return None
    # A flag that the loop sets at its very end looks unchanged until then.
    tested = {ast.unparse(part) for part in ast.walk(found[0].test) if _is_variable(part)}
    stored = [part for part in body if isinstance(getattr(part, "ctx", None), ast.Store)]
    return found if tested and tested.isdisjoint(map(ast.unparse, stored)) else None


def condition(node: ast.AST, owner: str, frame: FrameType, describe: Callable[[Any], str]) -> str:
    """All that the condition depends on, read without running any of the project's code."""
    if isinstance(node, ast.Constant):
        return ""
    if _is_variable(node):
        value = _value(node, owner, frame)
        if type(value) is bool:
            raise Indescribable  # Whatever the loop calls may set a flag at any time.
        return describe(value)
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.Is, ast.IsNot)):
        sides = [node.left, *node.comparators]
        if all(map(_is_variable, sides)) and len(sides) == 2:
            return str([id(_value(side, owner, frame)) for side in sides])
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "len":
        return condition(node.args[0], owner, frame, describe)
    if not isinstance(node, _STRUCTURE):
        raise Indescribable
    parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    return " ".join(condition(part, owner, frame, describe) for part in parts)


def _value(node: ast.AST, owner: str, frame: FrameType) -> Any:
    if isinstance(node, ast.Name):
        for space in (frame.f_locals, frame.f_globals, frame.f_builtins):
            if node.id in space:
                return space[node.id]
    elif isinstance(node, ast.Attribute):
        holder, name = _value(node.value, owner, frame), node.attr
        if owner and name.startswith("__") and not name.endswith("__"):
            name = f"_{owner.lstrip('_')}{name}"
        try:
            found = inspect.getattr_static(holder, name)
            if isinstance(found, MemberDescriptorType):
                return found.__get__(holder)
            if not hasattr(type(found), "__get__"):
                return found
        except AttributeError:
            pass
    raise Indescribable


def _is_variable(node: ast.AST) -> bool:
    return isinstance(node, (ast.Name, ast.Attribute))


def _blocks(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.match_case):
            yield from _blocks(child)
        elif isinstance(child, (ast.stmt, ast.ExceptHandler)):
            yield child


def _holds(node: Any, lines: Collection[int]) -> bool:
    return bool(node.lineno <= min(lines) and max(lines) <= node.end_lineno)
