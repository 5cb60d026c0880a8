"""Finding the place in a syntax tree whose evaluation means that an edit has been reached."""

from __future__ import annotations

import ast
import bisect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..mutants.source import Source

Place = tuple[int, int]
"""A line and a UTF-8 column, as syntax trees count them."""

_NEWLINE = re.compile(r"\r\n|\r|\n")
_SEARCH_FROM = 16

# Parts of an expression or statement that may never run although the whole does, or run again.
_CONDITIONAL = {
    (ast.BoolOp, "values"),
    (ast.IfExp, "body"),
    (ast.IfExp, "orelse"),
    (ast.Lambda, "body"),
    (ast.ListComp, "elt"),
    (ast.SetComp, "elt"),
    (ast.GeneratorExp, "elt"),
    (ast.DictComp, "key"),
    (ast.DictComp, "value"),
    (ast.comprehension, "ifs"),
    (ast.match_case, "guard"),
    (ast.Assert, "msg"),
    (ast.While, "test"),
}


@dataclass(frozen=True, eq=False)
class Site:
    """A node, and where its parent holds it."""

    node: Any
    parent: ast.AST
    field: str
    index: int | None


def place(source: Source, offset: int) -> Place:
    line, column = source.position(offset)
    return line, len(source.text[offset - column + 1 : offset].encode("utf-8", "surrogatepass"))


def place_after(start: Place, text: str) -> Place:
    *earlier, last = _NEWLINE.split(text)
    width = len(last.encode("utf-8", "surrogatepass"))
    return (start[0] + len(earlier), width) if earlier else (start[0], start[1] + width)


def reach_site(path: Iterable[Site], start: Place, statement: bool) -> Site | None:
    """The innermost statement, or conditional part of one, on the path to an edit.

    An edit of whole statements is reached when the first of them is.
    """
    found = None
    for site in path:
        if isinstance(site.node, ast.stmt):
            found = site
            if statement and _start(site.node) == start:
                break
        elif statement:
            continue
        elif (type(site.parent), site.field) in _CONDITIONAL:
            if not (isinstance(site.parent, ast.BoolOp) and site.index == 0):
                found = site
        elif isinstance(site.node, ast.JoinedStr):
            # Positions inside an f-string cannot be trusted before Python 3.12.
            break
    return found


def expression_site(tree: ast.AST, start: Place, end: Place) -> Site | None:
    """The expression that has exactly this span, if a call may stand in its place."""
    for site in descend(tree, start, end):
        if isinstance(site.node, ast.pattern):
            return None
        if isinstance(site.node, ast.expr) and (_start(site.node), _end(site.node)) == (start, end):
            return site
    return None


def descend(node: ast.AST, start: Place, end: Place) -> Iterator[Site]:
    """The nodes that hold the span, outermost first."""
    while site := next(_holding(node, start, end), None):
        yield site
        node = site.node


def _holding(parent: ast.AST, start: Place, end: Place) -> Iterator[Site]:
    for name in parent._fields:
        value = getattr(parent, name, None)
        for index in _candidates(value, start) if isinstance(value, list) else (None,):
            child = value if index is None else value[index]  # type: ignore[index]
            if not isinstance(child, ast.AST):
                continue
            if not hasattr(child, "end_lineno"):
                yield from _holding(child, start, end)
            elif _start(child) <= start and end <= _end(child) and start < _end(child):
                yield Site(child, parent, name, index)


def _candidates(children: list[Any], start: Place) -> range:
    if len(children) < _SEARCH_FROM:
        return range(len(children))
    try:
        after = bisect.bisect_right(children, start, key=_start)
    except AttributeError:  # Names, match cases, and the missing key of `**other`.
        return range(len(children))
    return range(max(after - 1, 0), after)


def _start(node: Any) -> Place:
    if decorators := getattr(node, "decorator_list", None):
        return decorators[0].lineno, 0
    return node.lineno, node.col_offset


def _end(node: Any) -> Place:
    return node.end_lineno, node.end_col_offset
