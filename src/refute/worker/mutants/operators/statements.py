"""Statements removed, results replaced, bodies emptied and loops cut short."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..bindings import Bindings
from ..blocks import FUNCTIONS, blocks, children, does_nothing, is_docstring, leaves_its_loop
from ..edit import Edit
from ..model import LeftOut, Operator
from ..nodes import is_literal, is_none, is_not
from ..noise import only_logs
from ..syntax import Syntax


def _removed(
    syntax: Syntax, node: ast.stmt, operator: Operator, what: str, left_out: LeftOut | None = None
) -> Iterator[Edit]:
    if syntax.can_drop(node):
        span = syntax.span(node)
        yield Edit(operator, span, "pass", f"{what} removed", statement=True, left_out=left_out)


def expression(syntax: Syntax, node: ast.Expr) -> Iterator[Edit]:
    if isinstance(node.value, ast.Call):
        yield from _removed(syntax, node, Operator.CALL_REMOVED, "call")
    elif not isinstance(node.value, (ast.Constant, ast.JoinedStr)):
        yield from _removed(syntax, node, Operator.STATEMENT_REMOVED, "statement")


def assignment(
    bindings: Bindings, syntax: Syntax, node: ast.Assign | ast.AnnAssign | ast.AugAssign
) -> Iterator[Edit]:
    if node.value:
        left_out = None if bindings.only_rebinds(node) else LeftOut.ONLY_BINDING
        yield from _removed(syntax, node, Operator.STATEMENT_REMOVED, "assignment", left_out)


def deletion(syntax: Syntax, node: ast.Delete) -> Iterator[Edit]:
    # Deleting a plain name only tidies up, and it also decides which scope the name belongs to.
    if all(isinstance(target, (ast.Attribute, ast.Subscript)) for target in node.targets):
        yield from _removed(syntax, node, Operator.STATEMENT_REMOVED, "`del`")


def raised(syntax: Syntax, node: ast.Raise) -> Iterator[Edit]:
    return _removed(syntax, node, Operator.RAISE_REMOVED, "`raise`")


def returned(syntax: Syntax, node: ast.Return) -> Iterator[Edit]:
    if node.value and not is_none(node.value):
        yield from _none_instead(syntax, node.value)
    elif not _ends_function(syntax, node):
        yield from _removed(syntax, node, Operator.STATEMENT_REMOVED, "`return`")


def lambda_result(syntax: Syntax, node: ast.Lambda) -> Iterator[Edit]:
    return _none_instead(syntax, node.body)


def _none_instead(syntax: Syntax, value: ast.expr) -> Iterator[Edit]:
    # A literal has its own mutant, and a truth value has its negation.
    covered = is_literal(value) or is_not(value) or isinstance(value, ast.Compare)
    if not covered and syntax.can_drop(value):
        yield Edit(Operator.RETURN_VALUE, syntax.span(value), "None", "returns `None` instead")


def _ends_function(syntax: Syntax, node: ast.AST) -> bool:
    for outer in syntax.ancestors(node):
        if not any(block and block[-1] is node for block in blocks(outer)):
            return False
        if not isinstance(outer, (ast.If, ast.With, ast.AsyncWith)):
            return isinstance(outer, FUNCTIONS)
        node = outer
    return False


def emptied(syntax: Syntax, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[Edit]:
    body = node.body[1:] if is_docstring(node.body[0]) else node.body
    if all(map(does_nothing, body)):
        return
    simple = len(body) == 1 and next(children(body[0]), None) is None
    if simple and syntax.can_drop(body[0]) and not isinstance(body[0], ast.Assert):
        return
    yield Edit(
        Operator.BODY_EMPTIED,
        (syntax.source.statement_span(body[0])[0], syntax.span(body[-1])[1]),
        "return; yield" if node in syntax.generators else "pass",
        "body emptied",
        statement=True,
        left_out=LeftOut.LOGGING if only_logs(syntax, body) else None,
    )


def jump(syntax: Syntax, node: ast.Break | ast.Continue) -> Iterator[Edit]:
    other = "continue" if isinstance(node, ast.Break) else "break"
    yield Edit(Operator.BREAK_CONTINUE, syntax.span(node), other, statement=True)


def while_to_if(syntax: Syntax, node: ast.While) -> Iterator[Edit]:
    if not node.orelse and not leaves_its_loop(node.body):
        start, _ = syntax.span(node)
        yield Edit(Operator.WHILE_TO_IF, (start, start + len("while")), "if", statement=True)
