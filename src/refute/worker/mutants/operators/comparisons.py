"""Comparisons: their boundary, their sense, and the size of a threshold."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import pairwise

from ..edit import Edit
from ..layout import Level, level, operand_text, token_after
from ..model import LeftOut, Need, Operator
from ..nodes import ORDERINGS, is_literal, is_not_a_number, last_name, number, words
from ..syntax import Syntax

_TOKEN_AND_NEGATION: dict[type[ast.cmpop], tuple[str, str]] = {
    ast.Lt: ("<", ">="),
    ast.LtE: ("<=", ">"),
    ast.Gt: (">", "<="),
    ast.GtE: (">=", "<"),
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Is: ("is", "is not"),
    ast.IsNot: ("is not", "is"),
    ast.In: ("in", "not in"),
    ast.NotIn: ("not in", "in"),
}
_BOUNDARY = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_THRESHOLD_WORDS = {
    *("max", "maxsize", "maximum", "min", "minimum", "limit", "threshold", "cap", "capacity"),
    *("ttl", "timeout", "window", "period", "interval", "quota", "budget", "tolerance"),
}


def comparison(syntax: Syntax, node: ast.Compare) -> Iterator[Edit]:
    pairs = pairwise([node.left, *node.comparators])
    for operator, (left, right) in zip(node.ops, pairs, strict=True):
        token, negation = _TOKEN_AND_NEGATION[type(operator)]
        span = token_after(syntax, left, token)
        if isinstance(operator, ORDERINGS):
            yield Edit(Operator.COMPARISON_BOUNDARY, span, _BOUNDARY[token])
            yield from _scaled(syntax, left, right)
        yield Edit(Operator.COMPARISON_NEGATED, span, negation)


def _scaled(syntax: Syntax, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
    threshold = _threshold(left, right)
    value = number(threshold)
    # Half as much again of 0, 1 or 2 is no further than the move by one that they already get.
    if value == 0 or (isinstance(value, int) and abs(value) <= 2):
        return
    hopeless = is_not_a_number(left) or is_not_a_number(right)
    text = operand_text(syntax, threshold, Level.PRODUCT) + " * 1.5"
    yield Edit(
        Operator.THRESHOLD_SCALED,
        syntax.span(threshold),
        text,
        "threshold scaled by 1.5",
        operands=() if is_literal(threshold) else (threshold,),
        need=Need.NUMBER,
        left_out=LeftOut.TYPE_ERROR if hopeless else None,
    )


def _threshold(left: ast.expr, right: ast.expr) -> ast.expr:
    """The side that looks most like the limit. In `seen < now - window`, that is `window`."""
    for side in (right, left):
        if is_literal(side):
            return side
    for side in (right, left):
        term = side.right if isinstance(side, ast.BinOp) and level(side) is Level.SUM else side
        name = last_name(term)
        if name not in ("min", "max") and (name.isupper() or _THRESHOLD_WORDS & {*words(name)}):
            return term
    return right
