"""Arithmetic and bitwise operators: binary, augmented and unary."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..edit import Edit
from ..layout import BINARY, fits, fitted, is_parenthesised, level, lifted, token_after
from ..model import LeftOut, Need, Operator
from ..nodes import is_literal, is_not_a_number, is_union, number
from ..syntax import Syntax

_ARITHMETIC: dict[type[ast.AST], type[ast.AST]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
}
_BITWISE: dict[type[ast.AST], type[ast.AST]] = {
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitOr,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
}
_SWAPS = _ARITHMETIC | _BITWISE
# With this on its right, an operator and its replacement give the same.
_NEUTRAL = {ast.Add: 0, ast.Sub: 0, ast.LShift: 0, ast.RShift: 0, ast.Mult: 1, ast.Div: 1}


def binary(syntax: Syntax, node: ast.BinOp | ast.AugAssign) -> Iterator[Edit]:
    kind = type(node.op)
    if isinstance(node, ast.BinOp):
        left, right, suffix = node.left, node.right, ""
    else:
        left, right, suffix = node.target, node.value, "="
    if kind in _NEUTRAL and number(right) == _NEUTRAL[kind]:
        return
    old, new = BINARY[kind][0] + suffix, BINARY[_SWAPS[kind]][0] + suffix
    span, replacement = token_after(syntax, left, old), new
    if isinstance(node, ast.BinOp) and (regrouped := _regrouped(syntax, node, span, new)):
        span, replacement = syntax.span(node), regrouped
    description = f"`{old}` became `{new}`"
    if kind in _BITWISE:
        merges = kind is ast.BitOr and ast.Dict in (type(left), type(right))
        left_out = LeftOut.TYPE_ERROR if merges or is_union(node) else None
        yield Edit(Operator.BITWISE, span, replacement, description, left_out=left_out)
        return
    sides = [right] if suffix else [left, right]
    hopeless = any(map(is_not_a_number, sides))
    certain = kind in (ast.Add, ast.Sub) and any(number(side) is not None for side in sides)
    yield Edit(
        Operator.ARITHMETIC,
        span,
        replacement,
        description,
        operands=() if certain else tuple(side for side in sides if not is_literal(side)),
        need=Need.ARITHMETIC,
        left_out=LeftOut.TYPE_ERROR if hopeless else None,
    )


def _regrouped(syntax: Syntax, node: ast.BinOp, token: tuple[int, int], new: str) -> str | None:
    """The whole operation with parentheses, if the new token alone would change its grouping."""
    binding = BINARY[_SWAPS[type(node.op)]][1]
    if binding is level(node):
        return None
    wrap_left = level(node.left) < binding and not is_parenthesised(syntax, node.left)
    wrap_right = level(node.right) <= binding and not is_parenthesised(syntax, node.right)
    if not wrap_left and not wrap_right and fits(syntax, node, binding):
        return None
    start, end = syntax.span(node)

    def side(first: int, last: int, operand: ast.expr, wrap: bool) -> str:
        inner_start, inner_end = syntax.span(operand)
        inner = f"({syntax.of(operand)})" if wrap else syntax.of(operand)
        return syntax.text[first:inner_start] + inner + syntax.text[inner_end:last]

    left = side(start, token[0], node.left, wrap_left)
    right = side(token[1], end, node.right, wrap_right)
    return fitted(syntax, node, left + new + right, binding)


def unary(syntax: Syntax, node: ast.UnaryOp) -> Iterator[Edit]:
    start, _ = span = syntax.span(node)
    if isinstance(node.op, ast.UAdd):
        yield Edit(Operator.UNARY, (start, start + 1), "-")
    elif number(node) is None:
        is_not = isinstance(node.op, ast.Not)
        yield Edit(
            Operator.NOT_DROPPED if is_not else Operator.UNARY,
            span,
            lifted(syntax, node.operand, node),
            f"`{'not' if is_not else syntax.text[start]}` dropped",
        )
