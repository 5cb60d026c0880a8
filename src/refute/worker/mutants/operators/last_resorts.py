"""Blunt edits, for a line that would otherwise have no mutant at all."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import pairwise

from ..edit import Edit
from ..layout import is_parenthesised, skip_blank
from ..model import Operator
from ..nodes import is_literal, is_none, last_name, targets
from ..syntax import Syntax

# The most telling comes first, and a line gets only one.
PREFERENCE = (
    Operator.LOOP_SKIPPED,
    Operator.CASE_SKIPPED,
    Operator.ASSIGNED_VALUE,
    Operator.KEYWORD_DROPPED,
    Operator.ARGUMENT_NONE,
    Operator.UNPACKING_SWAPPED,
)
_REFUSE_NONE = {
    *("len", "iter", "next", "range", "enumerate", "zip", "sorted", "reversed", "sum", "abs"),
    *("min", "max", "any", "all", "int", "float", "list", "tuple", "set", "frozenset", "dict"),
    *("super", "issubclass", "ord", "chr", "divmod", "round", "open"),
}


def loop(syntax: Syntax, node: ast.For | ast.comprehension) -> Iterator[Edit]:
    if syntax.can_drop(node.iter) and not getattr(node, "is_async", False):
        yield Edit(Operator.LOOP_SKIPPED, syntax.span(node.iter), "()", "loop skipped")


def case(syntax: Syntax, node: ast.match_case) -> Iterator[Edit]:
    if node.guard is None and not is_parenthesised(syntax, node.pattern):
        never = f"{syntax.of(node.pattern)} if False"
        yield Edit(Operator.CASE_SKIPPED, syntax.span(node.pattern), never, "case never matches")


def assigned(syntax: Syntax, node: ast.Assign | ast.AnnAssign) -> Iterator[Edit]:
    unpacks = any(isinstance(target, (ast.Tuple, ast.List)) for target in targets(node))
    if node.value and not unpacks and syntax.can_drop(node.value):
        # `True` differs from `None` to `is None` and to `if` alike.
        value = "True" if is_none(node.value) else "None"
        yield Edit(Operator.ASSIGNED_VALUE, syntax.span(node.value), value, f"assigns `{value}`")


def unpacking(syntax: Syntax, node: ast.Assign) -> Iterator[Edit]:
    pair = getattr(node.targets[0], "elts", [])[:2]
    if len(pair) == 2 and all(isinstance(each, (ast.Name, ast.Starred)) for each in pair):
        (start, middle), (second, end) = map(syntax.span, pair)
        one, between, other = (syntax.text[a:b] for a, b in pairwise((start, middle, second, end)))
        if one != other and between.strip() == ",":
            edited = other + between + one
            yield Edit(Operator.UNPACKING_SWAPPED, (start, end), edited, "two targets swapped")


def argument(syntax: Syntax, node: ast.expr | ast.keyword) -> Iterator[Edit]:
    call = syntax.parent[node]
    if not isinstance(call, ast.Call) or node is call.func or not syntax.can_drop(node):
        return
    if isinstance(syntax.clause(node), (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return
    start, end = syntax.span(node)
    if isinstance(node, ast.keyword):
        following = skip_blank(syntax.text, end)
        if syntax.text[following] == ",":
            end = following + 1
        description = f"`{node.arg}=` dropped" if node.arg else "`**` argument dropped"
        yield Edit(Operator.KEYWORD_DROPPED, (start, end), "", description)
    elif not is_literal(node) and not isinstance(node, (ast.Starred, ast.GeneratorExp)):
        name = last_name(call) if isinstance(call.func, ast.Name) else ""
        if name not in _REFUSE_NONE and not (name == "isinstance" and node is not call.args[0]):
            yield Edit(Operator.ARGUMENT_NONE, (start, end), "None", "argument became `None`")
