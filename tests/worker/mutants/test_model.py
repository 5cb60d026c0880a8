import json

import pytest

from refute.worker.mutants.generate import generate
from refute.worker.mutants.model import Kind, Mutant, Operator, worth_trying
from refute.worker.mutants.source import Source

NEVER = Kind(0)


def first(code, operator):
    return generate(Source("m.py", code.encode()), {Operator(operator)}).mutants[0]


def test_a_mutant_survives_the_trip_through_json():
    mutant = first("f(a, b)", "siblings-swapped")
    assert mutant.operands == ((2, 3), (5, 6))
    assert Mutant.from_wire(json.loads(json.dumps(mutant.to_wire()))) == mutant


@pytest.mark.parametrize(
    ("code", "operator", "kinds", "worth"),
    [
        ("a < b", "threshold-scaled", [Kind.NUMBER | Kind.NONE], True),
        ("a < b", "threshold-scaled", [Kind.OTHER], False),
        ("a < b", "threshold-scaled", [NEVER], True),
        ("a + b", "arithmetic", [Kind.NUMBER, Kind.NUMBER], True),
        ("a + b", "arithmetic", [Kind.OTHER, Kind.NUMBER], True),
        ("a + b", "arithmetic", [Kind.TEXT, Kind.TEXT], False),
        ("a % b", "arithmetic", [Kind.TEXT, Kind.NUMBER], False),
        ("a * 3", "arithmetic", [Kind.SEQUENCE], False),
        ("a += b", "arithmetic", [Kind.BYTES], False),
        ("a + 3", "arithmetic", [], True),
        ("d[key]", "key-folded", [Kind.TEXT], True),
        ("d[key]", "key-folded", [Kind.TEXT | Kind.NUMBER], False),
        ("d[key]", "key-folded", [NEVER], False),
        ("def f(key: str): d[key]", "key-folded", [NEVER], True),
        ("def f(key: str): d[key]", "key-folded", [Kind.NUMBER], False),
        ("f(a, b)", "siblings-swapped", [Kind.TEXT | Kind.NONE, Kind.TEXT], True),
        ("f(a, b)", "siblings-swapped", [Kind.TEXT | Kind.NONE, Kind.NUMBER | Kind.NONE], False),
        ("f(a, b)", "siblings-swapped", [NEVER, NEVER], True),
        ("a.index(b)", "look-alike", [Kind.SEQUENCE], False),
        ("a.index(b)", "look-alike", [Kind.TEXT], True),
        ("a.pop()", "look-alike", [Kind.COLLECTION], False),
    ],
)
def test_the_kinds_seen_decide_whether_a_mutant_is_worth_trying(code, operator, kinds, worth):
    mutant = first(code, operator)
    assert len(mutant.operands) == len(kinds)
    assert worth_trying(mutant, kinds) is worth
