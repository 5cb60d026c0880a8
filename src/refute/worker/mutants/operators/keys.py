"""Folds a string key, to ask whether any test tells `"Ada"` from `"ada"` or `" ada"`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..blocks import FUNCTIONS
from ..edit import Edit
from ..model import Need, Operator
from ..nodes import BUILTIN_TYPES, last_name
from ..syntax import Syntax

_STORING_METHODS = {"setdefault", "add"}
_KEYED_METHODS = _STORING_METHODS | {"get", "pop", "discard"}
_INDEX_NAMES = {"i", "j", "n", "idx", "index", "pos", "self", "cls"}


def subscript(syntax: Syntax, node: ast.Subscript) -> Iterator[Edit]:
    return _folded(syntax, node.slice, stored=isinstance(node.ctx, ast.Store))


def keyed_call(syntax: Syntax, node: ast.Call) -> Iterator[Edit]:
    if isinstance(node.func, ast.Attribute) and node.func.attr in _KEYED_METHODS and node.args:
        yield from _folded(syntax, node.args[0], stored=node.func.attr in _STORING_METHODS)


def membership(syntax: Syntax, node: ast.Compare) -> Iterator[Edit]:
    named = isinstance(node.comparators[0], (ast.Name, ast.Attribute))
    if named and isinstance(node.ops[0], (ast.In, ast.NotIn)):
        yield from _folded(syntax, node.left, stored=False)


def _folded(syntax: Syntax, key: ast.expr, *, stored: bool) -> Iterator[Edit]:
    name = last_name(key)
    variable = isinstance(key, (ast.Name, ast.Attribute)) and name.lstrip("_")[:1].islower()
    if not variable or name in BUILTIN_TYPES:
        return
    declared = _declared_type(syntax, key)
    if declared != "str" and (declared in BUILTIN_TYPES - {"object"} or name in _INDEX_NAMES):
        return
    # One fold shows that a lookup is untested. The second is spent only where keys are made.
    for fold in ("lower", "strip") if stored else ("lower",):
        yield Edit(
            Operator.KEY_FOLDED,
            syntax.span(key),
            f"{syntax.of(key)}.{fold}()",
            f"key folded with `.{fold}()`",
            operands=(key,),
            need=Need.DECLARED_TEXT if declared == "str" else Need.ALWAYS_TEXT,
        )


def _declared_type(syntax: Syntax, key: ast.expr) -> str:
    """The annotation of the parameter that the key is, if it is one."""
    if isinstance(key, ast.Name):
        for scope in syntax.ancestors(key):
            for parameter in (
                ast.iter_child_nodes(scope.args) if isinstance(scope, FUNCTIONS) else ()
            ):
                if isinstance(parameter, ast.arg) and parameter.arg == key.id:
                    annotation = parameter.annotation
                    return syntax.of(annotation).strip("'\"") if annotation else ""
    return ""
