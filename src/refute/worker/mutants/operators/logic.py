"""`and`, `or`, the alternatives of a pattern, and whatever serves as a condition."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from ..edit import Edit, quoted
from ..layout import Level, operand_spans, operand_text, token_after
from ..model import Operator
from ..nodes import is_literal, is_not
from ..syntax import Syntax


def and_or(syntax: Syntax, node: ast.BoolOp) -> Iterator[Edit]:
    old, new = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
    # Each dropped operand says more than a swap does, so a chain gets only one swap a line.
    lines = set()
    for operand in node.values[:-1]:
        span = token_after(syntax, operand, old)
        line, _ = syntax.source.position(span[0])
        if line not in lines:
            lines.add(line)
            yield Edit(Operator.AND_OR, span, new)
    yield from _each_dropped(syntax, node, node.values, old)


def alternatives(syntax: Syntax, node: ast.MatchOr) -> Iterator[Edit]:
    return _each_dropped(syntax, node, node.patterns, "|")


def _each_dropped(
    syntax: Syntax, node: ast.AST, operands: Sequence[ast.AST], token: str
) -> Iterator[Edit]:
    spans = operand_spans(syntax, node, operands, token)
    start, end = syntax.span(node)
    for index, operand in enumerate(operands):
        if not syntax.can_drop(operand):
            continue
        if operand is operands[-1]:
            rest = syntax.text[start : spans[-2][1]]
        else:
            rest = syntax.text[start : spans[index][0]] + syntax.text[spans[index + 1][0] : end]
        description = f"{quoted(syntax.of(operand)) or 'an operand'} dropped from `{token}`"
        yield Edit(Operator.OPERAND_DROPPED, (start, end), rest, description)


def condition(syntax: Syntax, node: ast.expr) -> Iterator[Edit]:
    parent = syntax.parent[node]
    match parent:
        case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test) if node is test:
            pass
        case ast.match_case():
            pass
        case ast.comprehension() if node in parent.ifs:
            pass
        case _:
            return
    if is_literal(node):
        return
    span = syntax.span(node)
    # A loop forced to go on mostly ends in a timeout, which is slow and shows nothing.
    forced = ["False"] if isinstance(parent, ast.While) else ["True", "False"]
    if not syntax.can_drop(node):
        forced = []
    for value in forced:
        yield Edit(Operator.CONDITION_FORCED, span, value, f"condition forced to `{value}`")
    # A test that notices either forced value notices the negation too.
    negated_elsewhere = is_not(node) or (isinstance(node, ast.Compare) and len(node.ops) == 1)
    if len(forced) < 2 and not negated_elsewhere:
        negation = "not " + operand_text(syntax, node, Level.NOT)
        yield Edit(Operator.CONDITION_NEGATED, span, negation, "condition negated")
