"""Telling a test that was only added to from one that may now check less."""

import ast
import copy
from collections.abc import Sequence

from refute.checks.mutate.since.outline import FUNCTIONS, words_in

SKIPS = frozenset(
    {"skip", "skipif", "xfail", "importorskip", "exit", "_exit", "assume", "reject"}
    | {"skipTest", "SkipTest", "skipIf", "skipUnless", "expectedFailure"}
)
_LEAVES = (ast.Return, ast.Break, ast.Continue)
_BLOCKS = ("body", "orelse", "finalbody")


def only_grew(old: ast.AST, new: ast.AST) -> bool:
    if not (isinstance(old, FUNCTIONS) and isinstance(new, FUNCTIONS)) or type(old) is not type(
        new
    ):
        return False
    waiting = list(old.decorator_list)
    for decorator in new.decorator_list:
        if waiting and _more_cases(waiting[0], decorator):
            del waiting[0]
        elif _callee(decorator) != "example":
            return False
    return (
        not waiting
        and words_in(old.args) <= words_in(new.args)
        and _forms(old.args.defaults) == _forms(new.args.defaults)
        and _block_grew(old.body, new.body)
    )


def values_only_grew(old: ast.AST | None, new: ast.AST | None) -> bool:
    """Whether both are written out as lists, and the new one has all that the old one had."""
    lists = (ast.List, ast.Tuple, ast.Set)
    return (
        isinstance(old, lists)
        and isinstance(new, lists)
        and set(_forms(old.elts)) <= set(_forms(new.elts))
    )


def _more_cases(old: ast.expr, new: ast.expr) -> bool:
    if ast.dump(old) == ast.dump(new):
        return True
    if not (isinstance(old, ast.Call) and isinstance(new, ast.Call)):
        return False
    before, after = (
        [*call.args, *(each.value for each in call.keywords if each.arg != "ids")]
        for call in (old, new)
    )
    return (
        _callee(old) == _callee(new) == "parametrize"
        and len(before) == len(after) >= 2
        and _forms([before[0], *before[2:]]) == _forms([after[0], *after[2:]])
        and (ast.dump(before[1]) == ast.dump(after[1]) or values_only_grew(before[1], after[1]))
    )


def _block_grew(old: Sequence[ast.stmt], new: Sequence[ast.stmt]) -> bool:
    """Every old statement is still there, in order, and none that was added gets in its way."""
    waiting = list(old)
    rebound: set[str] = set()
    for statement in new:
        if waiting and _statement_grew(waiting[0], statement):
            if rebound & _names(waiting[0], ast.Load):
                return False
            rebound -= _names(waiting.pop(0), ast.Store)
        elif SKIPS & words_in(statement) or _leaves(statement):
            return False
        else:
            rebound |= _names(statement, ast.Store)
    return not waiting


def _statement_grew(old: ast.stmt, new: ast.stmt) -> bool:
    if ast.dump(old) == ast.dump(new):
        return True
    # Where an exception is expected, a new statement may raise it in the old one's place.
    if not isinstance(old, (ast.With, ast.AsyncWith, ast.For, ast.If)) or any(
        "raises" in word.lower() or word == "suppress" for word in words_in(_header(old))
    ):
        return False
    return ast.dump(_header(old)) == ast.dump(_header(new)) and all(
        _block_grew(getattr(old, block, ()), getattr(new, block, ())) for block in _BLOCKS
    )


def _header(statement: ast.stmt) -> ast.stmt:
    header = copy.copy(statement)
    for block in _BLOCKS:
        setattr(header, block, [])
    return header


def _leaves(node: ast.AST) -> bool:
    if isinstance(node, FUNCTIONS):
        return False
    return isinstance(node, _LEAVES) or any(map(_leaves, ast.iter_child_nodes(node)))


def _names(statement: ast.stmt, use: type[ast.expr_context]) -> set[str]:
    nodes = ast.walk(statement)
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _callee(decorator: ast.expr) -> str:
    function = getattr(decorator, "func", decorator)
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _forms(nodes: Sequence[ast.AST]) -> list[str]:
    return [ast.dump(node) for node in nodes]
