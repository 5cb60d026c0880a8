"""Takes a lock away, or takes the first statement out from under it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..blocks import does_nothing
from ..edit import Edit
from ..layout import Level, operand_text, skip_blank
from ..model import LeftOut, Operator
from ..nodes import last_name, words
from ..noise import only_logs
from ..source import NEWLINE
from ..syntax import Syntax

_LOCK_WORDS = {
    *("lock", "locks", "locked", "rlock", "rwlock", "wlock", "filelock", "mutex"),
    *("cond", "condition", "cv", "sem", "sema", "semaphore"),
}
_LOCK_TYPES = {"Lock", "RLock", "Condition", "Semaphore", "BoundedSemaphore", "allocate_lock"}
_STRINGS = {"Constant", "JoinedStr", "TemplateStr"}


def lock(syntax: Syntax, node: ast.With | ast.AsyncWith) -> Iterator[Edit]:
    for item in node.items:
        if not _is_lock(syntax, item):
            continue
        start, colon = syntax.span(node)[0], _colon(syntax, node)
        others = [_item_text(syntax, other) for other in node.items if other is not item]
        keyword = "async with" if isinstance(node, ast.AsyncWith) else "with"
        # `if True` leaves the block's lines as they are, and compiles to nothing.
        header = f"{keyword} {', '.join(others)}" if others else "if True"
        yield Edit(Operator.LOCK_REMOVED, (start, colon), header, "lock removed", statement=True)
        if not others and len(node.body) > 1:
            yield from _narrowed(syntax, node, syntax.text[start : colon + 1])


def _is_lock(syntax: Syntax, item: ast.withitem) -> bool:
    held = item.context_expr
    if item.optional_vars or not syntax.can_drop(held):
        return False
    named_so = _LOCK_WORDS.intersection(words(last_name(held)))
    return bool(named_so or _LOCK_TYPES & syntax.makers(held))


def _colon(syntax: Syntax, node: ast.With | ast.AsyncWith) -> int:
    last = node.items[-1]
    _, offset = syntax.span(last.optional_vars or last.context_expr)
    while syntax.text[offset := skip_blank(syntax.text, offset)] != ":":
        offset += 1
    return offset


def _item_text(syntax: Syntax, item: ast.withitem) -> str:
    text = operand_text(syntax, item.context_expr, Level.LAMBDA)
    return f"{text} as {syntax.of(item.optional_vars)}" if item.optional_vars else text


def _narrowed(syntax: Syntax, node: ast.With | ast.AsyncWith, header: str) -> Iterator[Edit]:
    source, first = syntax.source, node.body[0]
    start, _ = syntax.span(node)
    first_start, end = source.statement_span(first)
    outer, inner = source.indentation(start), source.indentation(first_start)
    newline = NEWLINE.search(syntax.text, start)
    shares_line = source.indentation(source.statement_span(node.body[1])[0]) is None
    if outer is None or inner is None or newline is None or shares_line or does_nothing(first):
        return
    in_string = {
        line
        for text in ast.walk(first)
        if isinstance(text, ast.expr) and type(text).__name__ in _STRINGS
        for line in range(text.lineno, text.end_lineno or 0)
    }
    moved, reached = "", first_start
    breaks = NEWLINE.finditer(syntax.text, first_start, end)
    for line, match in enumerate(breaks, source.position(first_start)[0]):
        if line not in in_string and syntax.text.startswith(inner, match.end()):
            moved += syntax.text[reached : match.end()] + outer
            reached = match.end() + len(inner)
    yield Edit(
        Operator.LOCK_NARROWED,
        (start, end),
        moved + syntax.text[reached:end] + newline.group() + outer + header,
        "first statement moved out of the lock",
        statement=True,
        left_out=LeftOut.LOGGING if only_logs(syntax, [first]) else None,
    )
