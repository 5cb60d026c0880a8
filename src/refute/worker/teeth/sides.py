"""Making a test note the values on both sides of some of its equalities, as it compares them."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable
from types import FunctionType

from ..probes import bytecode
from ..runner.swap import key_of, nested
from .facts import DATA, OBJECT
from .files import File
from .mirrors import Equality
from .shown import is_data, shown

_NOTE = "__refute_side__"
_MOST_VALUES = 200

Span = tuple[int, int, int | None, int | None]


class Sides:
    def __init__(self, equalities: Iterable[Equality]) -> None:
        self._values: dict[str, list[str]] = {}
        setattr(builtins, _NOTE, self._note)
        spans: dict[File, dict[Span, str]] = {}
        functions: dict[FunctionType, File] = {}
        for each in equalities:
            file = functions[each.scope.live] = each.scope.function.file
            spans.setdefault(file, {}).update({_span(node): each.key for node in each.nodes})
        for file, keys in spans.items():
            _Noting(keys).visit(tree := bytecode.parse(file.text, file.filename))
            module = bytecode.build(ast.fix_missing_locations(tree), file.filename)
            codes = {key_of(code)[1:]: code for code in nested(module)}
            for live in (each for each in functions if functions[each] is file):
                code = codes.get(key_of(live.__code__)[1:])
                if code and code.co_freevars == live.__code__.co_freevars:
                    live.__code__ = code

    def take(self) -> dict[str, list[str]]:
        taken, self._values = self._values, {}
        return taken

    def _note(self, key: str, value: object) -> object:
        if len(values := self._values.setdefault(key, [])) < _MOST_VALUES:
            values.append((DATA if is_data(value) else OBJECT) + shown(value))
        return value


class _Noting(ast.NodeTransformer):
    def __init__(self, keys: dict[Span, str]) -> None:
        self._keys = keys

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.expr) and (key := self._keys.pop(_span(node), None)):
            call = ast.Call(ast.Name(_NOTE, ast.Load()), [ast.Constant(key), node], [])
            return ast.copy_location(call, node)
        return self.generic_visit(node)


def _span(node: ast.expr) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
