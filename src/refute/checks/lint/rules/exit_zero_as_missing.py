"""`exit-zero-as-missing`."""

import ast
import re
from collections.abc import Iterator

from refute.checks.lint.python_file import PythonFile, dotted, last_name
from refute.checks.lint.rule import Hit, Rule, shown
from refute.core.explanation import Explanation
from refute.core.finding import Standing

_STATUS = re.compile(r"(?i)ret(urn)?_?code|exit_?(code|status)")
_MAY_HOLD = re.compile(
    r"(?i)(code|status|\brc|poll\(\)|wait\(\))(None|[\"'),\]\s])*(or|else)\b"
    r"|not \S*(\.poll\(\)|code|status|\brc\b)"
)
_SAYS_MISSING = re.compile(
    r"(?i)missing|no (exit|return)|(never|not) (ran|run|finish)|still running"
)


def find(file: PythonFile) -> Iterator[Hit]:
    if not _MAY_HOLD.search(file.text):
        return
    # Where the status is known to be a failure, `or 1` only makes sure of one.
    failed = {
        inner for node in ast.walk(file.tree) for part in _failing(node) for inner in ast.walk(part)
    }
    for node in ast.walk(file.tree):
        match node:
            case (
                ast.BoolOp(op=ast.Or(), values=[value as kept, other])
                | ast.IfExp(test=ast.UnaryOp(op=ast.Not(), operand=value), body=other, orelse=kept)
                | ast.IfExp(test=value, body=kept, orelse=other)
            ) if _is_status(value) and _is_stand_in(other) and node not in failed:
                if ast.unparse(kept) in (ast.unparse(value), f"int({ast.unparse(value)})"):
                    yield Hit(
                        file.place(node),
                        f"{shown(ast.unparse(node))} gives {ast.unparse(other)} for a status of 0.",
                    )
            case ast.If(
                test=ast.UnaryOp(op=ast.Not(), operand=value),
                body=[ast.Raise() | ast.Return() as first],
            ) if _is_status(value) and _SAYS_MISSING.search(ast.unparse(first)):
                yield Hit(
                    file.place(node),
                    f"{shown(ast.unparse(node.test))} is true for a status of 0 too.",
                )
            case ast.While(
                test=ast.UnaryOp(op=ast.Not(), operand=ast.Call(args=[], keywords=[]) as call)
            ) if last_name(call) == "poll" and _is_status(call) and "subprocess" in file.text:
                yield Hit(
                    file.place(node),
                    f"{shown(ast.unparse(node.test))} is still "
                    "true once the process has exited with 0.",
                )


def _failing(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.ExceptHandler):
        return [node]
    match node:
        case ast.If(test=ast.BoolOp(op=ast.And(), values=tests)) if any(map(_has_failed, tests)):
            return [*node.body]
        case ast.If() if _has_failed(node.test):
            return [*node.body]
    branches = [*node.body, *node.orelse] if isinstance(node, ast.If) else []
    return [
        each
        for each in branches
        if isinstance(each, ast.Return | ast.Raise)
        or re.match(r"(\S+) = \1 or 1$", ast.unparse(each) if isinstance(each, ast.Assign) else "")
        or (isinstance(each, ast.Expr) and last_name(each.value) == "exit")
    ]


def _has_failed(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ops=[ast.NotEq()], comparators=[ast.Constant(value=0)]):
            return _is_status(test.left)
    return _is_status(test)


def _is_status(node: ast.expr) -> bool:
    match node:
        case (
            ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(key)), *_])
            | ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=str(key)), *_])
            | ast.Subscript(slice=ast.Constant(value=str(key)))
        ):
            return key == "rc" or bool(_STATUS.fullmatch(key))
        case ast.Call(func=ast.Attribute(attr="wait", value=owner), args=[]):
            return bool(re.search(r"(?i)proc|child|popen|^p$", dotted(owner)))
        case ast.Call(func=ast.Attribute(attr="poll", value=owner), args=[]):
            return not re.search(r"(?i)conn|pipe|poll|queue|sock|reader", dotted(owner))
    return not isinstance(node, ast.Call) and bool(_STATUS.fullmatch(last_name(node).lstrip("_")))


def _is_stand_in(node: ast.expr) -> bool:
    value = node.operand if isinstance(node, ast.UnaryOp) else node
    return (
        isinstance(value, ast.Constant)
        and bool(value.value)
        and not re.search(r"(?i)ok|succe|pass|^0$", str(value.value))
    )


RULE = Rule(
    Explanation(
        rule="exit-zero-as-missing",
        outcome=Standing.REFUTED,
        summary="An exit status of 0 is treated as if there were none.",
        reason=(
            "Both 0 and `None` are false. `status or 1` turns success into failure, so a test "
            "that expects a failure always sees one, and `while not process.poll()` takes a "
            "process that has succeeded for one that still runs."
        ),
        remedy="Compare with `is None`.",
        faulty={
            "test_cli.py": (
                "import subprocess\n"
                "\n"
                "def test_refuses():\n"
                '    done = subprocess.run(["true"])\n'
                "    assert (done.returncode or -1) != 0\n"
            )
        },
        sound={
            "test_cli.py": (
                "import subprocess\n"
                "\n"
                "def test_refuses():\n"
                '    done = subprocess.run(["true"])\n'
                "    assert done.returncode not in (0, None)\n"
            )
        },
    ),
    find,
)
