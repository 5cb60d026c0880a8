"""Numbers, booleans and strings."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from ..edit import Edit
from ..model import Operator
from ..nodes import ORDERINGS, last_name, number
from ..syntax import Syntax

_BASES: dict[str, Callable[[int], str]] = {"0x": hex, "0o": oct, "0b": bin}


def constant(syntax: Syntax, node: ast.Constant | ast.MatchSingleton) -> Iterator[Edit]:
    value = node.value
    if isinstance(value, bool):
        yield Edit(Operator.BOOLEAN, syntax.span(node), str(not value))
    elif isinstance(value, (str, bytes)):
        yield _lengthened(syntax, node)
    elif isinstance(value, complex):
        if value + 1j != value:
            yield Edit(Operator.NUMBER, syntax.span(node), repr(value + 1j))
    elif isinstance(value, (int, float)):
        yield from _moved(syntax, node, value)


def formatted(syntax: Syntax, node: ast.JoinedStr) -> Iterator[Edit]:
    if any(isinstance(part, ast.Constant) and part.value for part in node.values):
        yield _lengthened(syntax, node)


def _lengthened(syntax: Syntax, node: ast.AST) -> Edit:
    """At the end, since a regular expression's flags and anchors must stay at its start."""
    text = syntax.of(node)
    closing = 3 if len(text) >= 6 and text.endswith(('"""', "'''")) else 1
    replacement = f"{text[:-closing]}XX{text[-closing:]}"
    return Edit(Operator.STRING, syntax.span(node), replacement, "`XX` added to the string")


def _moved(syntax: Syntax, digits: ast.AST, size: float) -> Iterator[Edit]:
    negative = number(syntax.parent[digits]) is not None
    node = syntax.parent[digits] if negative else digits
    value = -size if negative else size
    # Away from zero first: a step, a divisor or a count of zero mostly just raises.
    away = -1 if negative else 1
    for step in (away, -away) if _is_bound(syntax, node) else (away,):
        moved = value + step
        if isinstance(moved, int):
            text = _BASES.get(syntax.of(digits)[:2].lower(), _decimal)(moved)
        else:
            text = repr(round(moved, 12))
        if moved != value:
            yield Edit(Operator.NUMBER, syntax.span(node), text)


def _decimal(value: int) -> str:
    # Python refuses to write a very long integer in decimal.
    return str(value) if value.bit_length() < 2000 else hex(value)


def _is_bound(syntax: Syntax, node: ast.AST) -> bool:
    parent = syntax.parent[node]
    if isinstance(parent, ast.Compare):
        return any(isinstance(operator, ORDERINGS) for operator in parent.ops)
    if isinstance(parent, ast.Slice):
        return node is not parent.step
    return isinstance(parent, ast.Call) and last_name(parent) == "range" and node in parent.args[:2]
