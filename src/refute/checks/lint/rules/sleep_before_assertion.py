"""`sleep-before-assertion`."""

import ast
from collections.abc import Iterator

from refute.checks.lint.python_file import PythonFile, last_name
from refute.checks.lint.rule import Hit, Rule
from refute.core.explanation import Explanation
from refute.core.finding import Standing


def find(file: PythonFile) -> Iterator[Hit]:
    for test, _ in file.tests if "sleep(" in file.text else ():
        if sleep := next(_sleeps(test.body), None):
            yield Hit(
                file.place(sleep), f"{test.name} waits a fixed time, and then asserts.", test.name
            )


def _sleeps(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Not in a loop, where a sleep is a way to poll."""
    for index, node in enumerate(body):
        if isinstance(node, ast.With | ast.AsyncWith | ast.Try | ast.If):
            yield from _sleeps(node.body)
        elif isinstance(node, ast.Expr) and any(map(_asserts, body[index + 1 : index + 4])):
            match node.value.value if isinstance(node.value, ast.Await) else node.value:
                case ast.Call(args=[seconds]) as call if (
                    getattr(seconds, "value", True) and last_name(call) == "sleep"
                ):
                    yield node


def _asserts(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assert) or (
        isinstance(node, ast.Expr) and last_name(node.value).startswith("assert")
    )


RULE = Rule(
    Explanation(
        rule="sleep-before-assertion",
        outcome=Standing.NOTE,
        summary="A test sleeps for a fixed time, then asserts.",
        reason=(
            "On a slow machine the wait is too short, so the test is flaky, or an assertion that "
            "nothing has happened passes because nothing has had time to. This is a note, since "
            "time may be the subject."
        ),
        remedy="Wait for the event itself, with a deadline.",
        faulty={
            "test_job.py": (
                "import time\n\ndef test_job(job):\n    time.sleep(2)\n    assert job.done\n"
            )
        },
        sound={
            "test_job.py": "def test_job(job):\n    job.wait(timeout=30)\n    assert job.done\n"
        },
    ),
    find,
)
