"""Which functions a trial enters. A mutant may run code that its tests otherwise never do."""

from __future__ import annotations

import ast
import builtins
import hashlib
from collections.abc import Iterator

from ..channel import Message
from ..mutants.blocks import FUNCTIONS, children
from ..mutants.source import Source
from .sites import Site

ENTERED = "__refute_entered__"
SUFFIX = ".entered"
TRACED = 1
"""Set in every mask of entries that is complete. Functions are numbered from 1."""

_PREAMBLE = """
import builtins, mmap
with open({path!r}, "r+b") as file:
    builtins.{name} = mmap.mmap(file.fileno(), 0)
"""
_DIGITS = b"0" + b"1" * 255
_GENERATES = (ast.Yield, ast.YieldFrom)
_SCOPES = (*FUNCTIONS, ast.Lambda)


def sites(tree: ast.Module) -> Iterator[Site]:
    """Where each outermost function starts to run, in source order."""
    pending = list(children(tree))[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, FUNCTIONS):
            index = int(ast.get_docstring(node, clean=False) is not None)
            yield Site(node.body[min(index, len(node.body) - 1)], node, "body", index)
        else:
            pending += list(children(node))[::-1]


def outline(source: Source) -> Message:
    """Digests of each function's body, and of the skeleton: all that counts without a call."""
    text, cuts, generators = source.text, [], []
    for site in sites(source.tree):
        function: ast.FunctionDef = site.parent  # type: ignore[assignment]
        first, end = function.body[0], source.span(function)[1]
        cuts += [source.span(first)[1] if site.index else source.statement_span(first)[0], end]
        # Calling a generator function runs none of its body.
        generators.append(text.find("yield", cuts[-2], end) >= 0 and _generates(function))
    pieces = [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    return {
        "cuts": cuts,
        "skeleton": _digest((source.encoding, pieces[::2], generators)),
        "bodies": [_digest(body) for body in pieces[1::2]],
    }


def preamble(marks_path: str) -> str:
    return _PREAMBLE.format(path=marks_path + SUFFIX, name=ENTERED)


def forget() -> None:
    if (entered := getattr(builtins, ENTERED, None)) is not None:
        entered[:] = bytes(len(entered))


def read(marks_path: str) -> int:
    """One bit for each function entered since they were last forgotten."""
    with open(marks_path + SUFFIX, "rb", buffering=0) as file:
        return int(file.read().translate(_DIGITS)[::-1], 2) | TRACED


def _generates(function: ast.FunctionDef) -> bool:
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        if isinstance(node, _GENERATES):
            return True
        if not isinstance(node, _SCOPES):
            pending.extend(ast.iter_child_nodes(node))
    return False


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
