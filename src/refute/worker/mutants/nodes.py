"""What can be told about an expression from its text alone."""

from __future__ import annotations

import ast
import re

ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
BUILTIN_TYPES = {
    *("bool", "bytearray", "bytes", "complex", "dict", "float", "frozenset"),
    *("int", "list", "object", "set", "str", "tuple", "type"),
}
_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
_CONTAINER_MAKERS = {"str", "repr", "bytes", "list", "tuple", "set", "frozenset", "dict", "sorted"}
_TEXT_METHODS = {"format", "join", "strip", "lstrip", "rstrip", "replace", "lower", "upper"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def last_name(node: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c`, `a.c()` and `a.c[0]`; empty for what has no name."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def words(name: str) -> list[str]:
    """The words of a snake_case or camelCase name, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def number(node: ast.AST) -> int | float | None:
    """The value of a real literal, with its minus sign if it has one."""
    sign = 1
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        node, sign = node.operand, -1
    value = node.value if isinstance(node, ast.Constant) else None
    return sign * value if isinstance(value, (int, float)) and not isinstance(value, bool) else None


def is_literal(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) or number(node) is not None


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def is_not(node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)


def is_text(node: ast.AST) -> bool:
    """Whether the value is certainly a string or bytes."""
    pending = [node]
    while pending:
        match pending.pop():
            case ast.JoinedStr() | ast.Constant(value=str() | bytes()):
                return True
            case ast.BinOp(op=ast.Add() | ast.Mult(), left=left, right=right):
                pending += left, right
            case ast.BinOp(op=ast.Mod(), left=left):
                pending.append(left)
            case ast.IfExp(body=body):
                pending.append(body)
            case ast.Call(func=ast.Attribute(value=value, attr=name)) if name in _TEXT_METHODS:
                pending.append(value)
    return False


def is_not_a_number(node: ast.AST) -> bool:
    """Whether the value is certainly text or a built-in container."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id in _CONTAINER_MAKERS
    return isinstance(node, _DISPLAYS) or is_text(node)


def is_union(node: ast.AST) -> bool:
    """Whether the node joins types with `|`, as `None` or a built-in type among them shows."""
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        for side in (node.left, node.right):
            bare = side.value if isinstance(side, ast.Subscript) else side
            if is_none(side) or (isinstance(bare, ast.Name) and bare.id in BUILTIN_TYPES):
                return True
        node = node.left
    return False


def targets(node: ast.AST) -> list[ast.expr]:
    """What an assignment of any kind assigns to."""
    if isinstance(node, ast.Assign):
        return node.targets
    return [node.target] if isinstance(node, (ast.AnnAssign, ast.AugAssign)) else []
