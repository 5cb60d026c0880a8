"""A shadow gives what Python would or gives up, and never runs the project's code."""

import ast
import random

import pytest

from refute.worker.shadow.evaluate import Compiler, Scope
from refute.worker.shadow.values import Unknown, same

VARIABLES = {"n": 7, "zero": 0, "x": -0.5, "text": "Ab ", "pair": (1, "b"), "nothing": None}
VARIABLES |= {"items": [3, 1], "table": {"Ab ": 1, 7: None}}
FORMS = [
    *(f"({{}} {operator} {{}})" for operator in ("+", "-", "*", "/", "//", "%", "&", "<<")),
    *(f"({{}} {operator} {{}})" for operator in ("<", ">=", "==", "in", "not in", "and", "or")),
    *("({} is None)", "(not {})", "(-{})", "({} if {} else {})", "({} < {} <= {})", "({}, {})"),
    *("len({})", "min({}, {})", "str({})", "isinstance({}, int)", "text.strip({})"),
    *("text[{}:]", "items[{}]", "table[{}]", "table.get({}, {})"),
]


def shadow(text, /, **variables):
    value = Compiler(lambda code: None).compile(ast.parse(text, mode="eval").body)
    return value(Scope(variables, {}, __builtins__, (compile("", "", "exec"),)))


def expression(chance, depth):
    if not depth or chance.random() < 0.2:
        return chance.choice([*VARIABLES, "n", "zero"])
    return chance.choice(FORMS).format(*(expression(chance, depth - 1) for _ in range(3)))


def test_a_value_that_is_given_is_the_one_that_python_gives():
    chance, given = random.Random(0), 0
    for _ in range(3000):
        text = expression(chance, 3)
        try:
            ours = shadow(text, **VARIABLES)
        except Exception:
            continue
        given += 1
        assert repr(ours) == repr(eval(text, dict(VARIABLES))), text
    assert given > 700


@pytest.mark.parametrize(
    "text",
    [
        *("spy.size", "spy.missing", "spy + 1", "1 < spy", "not spy", "len(spy)", "spy[0]"),
        *("spy()", "spy.method()", "1 in spy", "spy in table", "table.get(spy)", "str((spy,))"),
        *("1 in spies", "spies == spies", "spies.pop()", "sum(spies)", "spy or 1"),
    ],
)
def test_no_code_of_the_project_runs(text):
    ran = []

    def note(*_):
        ran.append(text)
        return 1

    hooks = ["getattr", "getitem", "call", "contains", "repr"]
    hooks += ["add", "radd", "gt", "eq", "hash", "bool", "len"]
    members = {f"__{hook}__": note for hook in hooks} | {"size": property(note), "method": note}
    spy = type("Spy", (), members)()
    spies = [spy]
    with pytest.raises(Unknown):
        shadow(text, spy=spy, spies=spies, table={})
    assert (ran, len(spies)) == ([], 1)


@pytest.mark.parametrize("text", ["9 ** n", "1 << n", "'ab' * n"])
def test_a_huge_result_is_not_worked_out(text):
    with pytest.raises(Unknown):
        shadow(text, n=10**9)


@pytest.mark.parametrize(("a", "b"), [(0.0, -0.0), (1, True), (1, 1.0), ((1,), (True,))])
def test_values_that_are_equal_but_can_be_told_apart_differ(a, b):
    assert not same(a, b)
