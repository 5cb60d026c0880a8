"""The parts of the search that read and write text, or that do sums."""

import collections
import datetime
import decimal
import fractions
import json
import math
import random
import re
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.worker.witness import literals, observe, patterns, program, signatures, steer
from refute.worker.witness.habits import Habits
from refute.worker.witness.program import Kind, Node, Program, Step
from refute.worker.witness.shrink import shrink
from refute.worker.witness.writing import Writer

QUICK = settings(max_examples=80, derandomize=True, deadline=None, database=None)
SCOPE = {each.__name__: each for each in (datetime, decimal, fractions, uuid, math)}
KEYS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers().map(lambda number: number * 10**12),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.dates(),
    st.datetimes(),
    st.timedeltas(),
    st.decimals(allow_nan=False),
    st.fractions(),
    st.uuids(),
)
VALUES = st.recursive(
    KEYS | st.just(math.nan),
    lambda inner: st.one_of(
        st.lists(inner),
        st.lists(inner).map(tuple),
        st.lists(inner).map(collections.deque),
        st.dictionaries(KEYS, inner),
        st.sets(KEYS),
    ),
    max_leaves=6,
)


def call(*values):
    given = [(f"x{index}", program.value(each)) for index, each in enumerate(values)]
    return program.call(Node(Kind.NAME, ("builtins", "slice")), "slice", given)


def holds(fact, value):
    text = f"{fact.before}value{fact.after} {fact.relation} {fact.expected}"
    try:
        return eval(text, SCOPE | {"value": value})
    except (TypeError, LookupError):
        return False


@QUICK
@given(KEYS)
def test_a_value_is_written_as_source_that_gives_it_back(value):
    text = literals.source(value)
    assert repr(eval(text, dict(SCOPE))) == repr(literals.read(text)) == repr(value)


@QUICK
@given(VALUES)
def test_every_fact_is_an_assertion_that_holds_of_its_value(value):
    facts = observe.facts(observe.describe(value, lambda _: False))
    assert facts
    assert all(holds(fact, value) for fact, _ in facts.values())


@pytest.mark.parametrize(
    ("ours", "theirs", "differs"),
    [
        (1, 1.0, False),
        (0.1 + 0.2, 0.3, False),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, False),
        ([1, 2], (1, 2), True),
        ([object(), 1], [object(), 2], True),
        (math.nan, 1.0, True),
    ],
)
def test_only_what_an_assertion_would_tell_apart_differs(ours, theirs, differs):
    seen = [observe.describe(each, lambda _: False) for each in (ours, theirs)]
    found = [fact for fact, _ in observe.differing(*seen)]
    assert bool(found) == differs
    assert all(holds(fact, ours) and not holds(fact, theirs) for fact in found[:1])


@QUICK
@given(st.lists(KEYS, min_size=3, max_size=3))
def test_a_program_survives_the_wire_and_is_written_as_the_call_that_it_is(values):
    original = Program((Step(0, call(*values)),))
    sent = program.from_wire(json.loads(json.dumps(program.to_wire(original))))
    assert eval(Writer(sent, (), {}).step(sent.steps[0]), dict(SCOPE)) == slice(*values)


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?i)(t)he(sis|ses)$",
        r"[^aeiou]y\d{2,4}",
        r"(a|bc)+-\1",
        r"^\w+@[a-z]{3}\.(org)?$",
        r"x*?\s.",
    ],
)
def test_an_example_matches_its_pattern(pattern):
    chance = random.Random(0)
    assert all(re.fullmatch(pattern, patterns.example(pattern, chance)) for _ in range(40))


def test_text_that_is_no_pattern_has_no_example():
    assert patterns.example("(unclosed", random.Random(0)) is None


@pytest.mark.parametrize(
    ("start", "gap", "edge"),
    [
        (3, lambda x: 7 * x - 86_415, 12_345),
        (500.0, lambda x: x - 0.25, 0.25),
        (2.0, lambda x: math.floor(math.log10(x)) - 33 if x > 0 else None, 1e33),
        ("ab", lambda x: len(x) - 64, "ab" * 32),
    ],
)
def test_steering_makes_the_two_sides_meet(start, gap, edge):
    tried = []

    def gap_of(turned):
        tried.append(turned.steps[0].node.parts[1].data)
        return gap(tried[-1])

    [dial] = steer.dials(Program((Step(0, call(start)),)), Habits({}))
    steer.steer(dial, gap_of)
    assert gap(edge) == 0
    assert any(gap(each) == 0 for each in tried)
    assert len(tried) < 60


def test_shrinking_keeps_only_the_steps_and_digits_that_matter():
    def shows(smaller):
        return any(step.node.parts[1].data > 700 for step in smaller.steps)

    long = Program(tuple(Step(i, call(x)) for i, x in enumerate([5, 3, 823.4567, 9, 1])))
    assert [step.node for step in shrink(long, shows, Habits({})).steps] == [call(800.0)]


def test_a_string_may_be_an_item_of_a_bare_list_but_not_the_list():
    def total(prices: list):
        return sum(prices)

    def passing(node):
        call = program.call(Node(Kind.NAME, ("shop", "total")), "total", [("prices", node)])
        return Program((Step(0, call),))

    habits, text = Habits({"total": signatures.taken_by(total)}), program.value("a")
    assert habits.oddity(passing(text)) == "a str for prices"
    assert not habits.oddity(passing(Node(Kind.COLLECTION, "list", (text,))))
