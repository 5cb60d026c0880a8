"""Conditions that hold whatever the code under test does."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from .files import last_name

_UNKNOWN = object()
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
}
_OPPOSITES = [{ast.Eq, ast.NotEq}, {ast.Is, ast.IsNot}, {ast.In, ast.NotIn}]
_OPPOSITES += [{ast.Lt, ast.GtE}, {ast.Gt, ast.LtE}]
_MIRRORED: dict[type, type] = {ast.LtE: ast.GtE, ast.Lt: ast.Gt, ast.NotEq: ast.NotEq}
# A mock makes up any attribute that it lacks, and that is true.
_NO_MOCK_METHODS = {"called_once", "called_once_with", "called_with", "not_called"}
_NO_MOCK_METHODS |= {"has_calls", "any_call"}

Literals = Mapping[str, object]
"""The local names that are bound once, to a value that nothing can change."""


def always_true(node: ast.expr, literals: Literals) -> bool:
    if (value := value_of(node, literals)) is not _UNKNOWN:
        return bool(value)
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
        return any(not isinstance(each, ast.Starred) for each in node.elts)
    if isinstance(node, ast.JoinedStr):
        return any(isinstance(each, ast.Constant) and each.value for each in node.values)
    if isinstance(node, ast.BoolOp):
        sure = [always_true(each, literals) for each in node.values]
        if isinstance(node.op, ast.And):
            return all(sure)
        return any(sure) or any(_opposite(a, b) for a in node.values for b in node.values)
    if isinstance(node, ast.IfExp):
        return always_true(node.body, literals) and always_true(node.orelse, literals)
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return _holds(node.left, type(node.ops[0]), node.comparators[0], literals)
    if isinstance(node, ast.Call):
        if last_name(node.func) == "isinstance" and len(node.args) == 2:
            return ast.unparse(node.args[1]) in ("object", f"type({ast.unparse(node.args[0])})")
        node = node.func
        return isinstance(node, ast.Attribute) and node.attr in _NO_MOCK_METHODS
    if isinstance(node, ast.Attribute):
        return node.attr == "called_once"
    return isinstance(node, (ast.Lambda, ast.GeneratorExp))


def always_false(node: ast.expr) -> bool:
    return not value_of(node, {})


def value_of(node: ast.expr, literals: Literals) -> object:
    """Its value, if it is made of literals alone. Otherwise an object that `is_known` rejects."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return literals.get(node.id, _UNKNOWN)
    parts: list[ast.expr]
    work: Any
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.Not, ast.USub)):
        parts, work = [node.operand], operator.not_ if type(node.op) is ast.Not else operator.neg
    elif isinstance(node, ast.BinOp):
        parts, work = [node.left, node.right], _OPERATORS.get(type(node.op))
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        parts, work = [node.left, *node.comparators], _OPERATORS.get(type(node.ops[0]))
    elif isinstance(node, ast.Tuple):
        parts, work = node.elts, lambda *values: values
    else:
        return _UNKNOWN
    values = [value_of(part, literals) for part in parts]
    try:
        return work(*values) if work and all(map(is_known, values)) else _UNKNOWN
    except (TypeError, ValueError, OverflowError):
        return _UNKNOWN


def is_known(value: object) -> bool:
    return value is not _UNKNOWN


def _holds(left: ast.expr, relation: type, right: ast.expr, literals: Literals) -> bool:
    if _is_settled(left) and ast.dump(left) == ast.dump(right):
        itself = relation is ast.Is and isinstance(left, ast.Name)
        return itself or relation in (ast.Eq, ast.LtE, ast.GtE)
    if is_known(value_of(left, literals)) and relation in _MIRRORED:
        left, relation, right = right, _MIRRORED[relation], left
    bound = value_of(right, literals)
    function = getattr(left.func, "id", "") if isinstance(left, ast.Call) else ""
    if function in ("len", "abs") and isinstance(bound, (int, float)):
        return bound <= 0 if relation is ast.GtE else bound < 0 and relation in (ast.Gt, ast.NotEq)
    made = function in ("str", "repr", "len", "list", "type", "bool")
    return made and bound is None and relation in (ast.IsNot, ast.NotEq)


def _is_settled(node: ast.expr) -> bool:
    """Whether it gives an equal value each time. A call or a property need not."""
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Constant) and _is_settled(node.value)
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") == "len" and all(map(_is_settled, node.args))
    return isinstance(node, ast.Name)


def _opposite(one: ast.expr, other: ast.expr) -> bool:
    if isinstance(one, ast.UnaryOp) and isinstance(one.op, ast.Not):
        return ast.dump(one.operand) == ast.dump(other)
    if not (isinstance(one, ast.Compare) and isinstance(other, ast.Compare)):
        return False
    operands = [[ast.dump(x) for x in (each.left, *each.comparators)] for each in (one, other)]
    relations = {type(one.ops[0]), type(other.ops[0])}
    return len(one.ops) == 1 and operands[0] == operands[1] and relations in _OPPOSITES
