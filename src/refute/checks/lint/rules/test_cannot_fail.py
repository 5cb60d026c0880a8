"""`test-cannot-fail`."""

import ast
import re
from collections.abc import Iterator

from refute.checks.lint.assertions import Assertions, is_inert
from refute.checks.lint.python_file import Def, PythonFile, dotted, last_name
from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.scope import is_test_data
from refute.core.explanation import Explanation
from refute.core.finding import Standing

_SMOKE = re.compile(
    r"(?i)(no|not|n't|without|never)[ _](\w+[ _])?(rais|crash|throw|error|exception|fail|hang)"
    r"|smoke|test_import|(get|got|reach\w*) (to )?(here|this)"
)
_REFLEXIVE = re.compile(
    r"(?i)(^|_)(eq|ne|nan|cmp|hash|self|itself)(_|$)"
    r"|equal|reflex|compar|order|identi|singleton|cached"
)
_EXAMPLES = re.compile(r"(^|/)(examples?|samples?|demos?|templates?|\{\{[^/]*)/")


def find(file: PythonFile) -> Iterator[Hit]:
    for test, owner in file.tests:
        name = f"{owner.name}.{test.name}" if owner else test.name
        # A value compared with itself is a real test of its `__eq__`.
        assertions = Assertions(file, test, reflexive=bool(_REFLEXIVE.search(name)))
        if assertions.can_fail(test.body) or _expects_failure(test):
            continue
        placeholder = _is_empty(test) and is_inert([e for e in test.body if not _is_filler(e)])
        if placeholder and (is_test_data(file.path) or _EXAMPLES.search(file.path)):
            continue
        if assertions.idle and not _is_smoke(file, test, assertions):
            node, why = min(assertions.idle, key=lambda each: each[0].lineno)
            message = f"No assertion in {name} can fail: on line {node.lineno}, {why}."
            meant = placeholder and not _stands_alone(test, owner)
            yield Hit(file.place(test), message, name, often_meant=meant)
        elif is_inert(test.body) and _stands_alone(test, owner) and not _is_sample(file, test):
            message = f"{name} does nothing that could fail."
            yield Hit(file.place(test), message, name, often_meant=_is_empty(test))


def _is_empty(test: Def) -> bool:
    return not any(isinstance(each, ast.Try) for each in test.body)


def _is_filler(node: ast.stmt) -> bool:
    """It stands where `pass` might."""
    pattern = r"assert (True|1)(, .*)?|self\.assertTrue\(True\)|(time\.)?sleep\(.*"
    return bool(re.fullmatch(pattern, ast.unparse(node)))


def _stands_alone(test: Def, owner: ast.ClassDef | None) -> bool:
    """A fixture or a set-up may be the real test, and an empty method may switch off a base's."""
    if test.decorator_list or any(each.arg != "self" for each in test.args.args):
        return False
    return owner is None or (
        not owner.decorator_list
        and not any(
            "usefixtures" in ast.unparse(each)
            for each in owner.body
            if isinstance(each, ast.Assign)
        )
        and all(last_name(base) in ("TestCase", "object") for base in owner.bases)
        and all(each.name.startswith("test") for each in owner.body if isinstance(each, Def))
    )


def _is_smoke(file: PythonFile, test: Def, assertions: Assertions) -> bool:
    """Whether it says that getting to its end is all that it asks."""
    source = "\n".join(file.text.split("\n")[test.lineno - 1 : test.end_lineno])
    plain = all(
        ast.unparse(node).startswith(("assert True", "self.assertTrue(True"))
        for node, _ in assertions.idle
    )
    return plain and bool(_SMOKE.search(source))


def _is_sample(file: PythonFile, test: Def) -> bool:
    """Tools that run tests keep empty ones as their input, in files that assert nothing."""
    if not _is_empty(test):
        return False
    doctest = re.search(r">>>|In \[\d+\]:", ast.get_docstring(test) or "")
    return "assert" not in file.text or test.name == "test" or bool(doctest)


def _expects_failure(test: Def) -> bool:
    return any(re.search(r"(?i)skip$|fail|raises", dotted(each)) for each in test.decorator_list)


RULE = Rule(
    Explanation(
        rule="test-cannot-fail",
        outcome=Standing.REFUTED,
        summary="A test has no assertion that can fail, or does nothing at all.",
        reason=(
            "An assertion that is caught and dropped, that compares a value with itself, that "
            "names a mock's method without calling it, or that is never reached, passes whatever "
            "the code does. The test is counted and guards nothing."
        ),
        remedy="Assert what the code should give, and let the failure out.",
        faulty={
            "test_total.py": (
                "def test_total():\n"
                "    try:\n"
                "        assert sum([1, 2]) == 4\n"
                "    except Exception:\n"
                "        pass\n"
            )
        },
        sound={"test_total.py": "def test_total():\n    assert sum([1, 2]) == 4\n"},
    ),
    find,
)
