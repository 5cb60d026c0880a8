"""Survivors get a test that plain pytest bears out, or a hint, and never a false witness."""

import ast

import pytest

SHOWN = """
    import asyncio
    import threading
    from dataclasses import dataclass
    from time import monotonic

    def ships_free(weight, price):
        return weight * 7 + price >= 1303

    def announce(count):
        print("many" if count > 10 else "few")

    def is_silver(points):
        gold = points > 500
        return not gold and not points > 500

    class Sessions:
        def __init__(self, life, clock):
            self._clock, self._seen, self._life = clock, [], life

        def touch(self):
            self._seen.append(self._clock())

        def active(self):
            return self._clock() - self._seen[-1] < self._life

    class Token:
        def __init__(self, life):
            self._until = monotonic() + life + 5

        def valid(self):
            return monotonic() < self._until

    @dataclass
    class Order:
        total: int

        def receipt(self):
            return _Receipt(self.total)

    class _Receipt:
        def __init__(self, total):
            self._total = total

        def needs_signing(self):
            return self._total > 250

    class Seats:
        def __init__(self):
            self._free, self._lock = True, threading.Lock()

        def book(self):
            with self._lock:  # seats
                if not self._free:
                    return False
                self._free = False
                return True

    class Counter:
        def __init__(self):
            self._count, self._lock = 0, threading.Lock()

        def bump(self):
            with self._lock:  # counter
                self._count += 1

        def __int__(self):
            return self._count

    class Numbers:
        def __init__(self):
            self._last, self._lock = 0, threading.Lock()

        def next(self):
            with self._lock:  # numbers
                self._last += 1
            return self._last

    def is_late(clock, due):
        return (clock.now() - due).total_seconds() > 37

    async def fetch(size):
        if not size:
            raise asyncio.CancelledError
        return size > 40

    class Wallet:
        def __init__(self):
            self._full, self._lock = True, asyncio.Lock()

        async def empty(self):
            async with self._lock:  # wallet
                was = self._full
                await asyncio.sleep(0.001)
                self._full = False
                return was
"""
SHOWN_TESTS = """
    import pytest
    import asyncio
    from datetime import datetime
    from unittest import mock
    from shop import *

    def test_functions(capsys):
        assert ships_free(500, 1) and not ships_free(1, 1)
        announce(99)
        assert capsys.readouterr().out == "many\\n"
        assert is_silver(1) and not is_silver(900)

    def test_time():
        now = [0]
        sessions = Sessions(60, lambda: now[0])
        sessions.touch()
        assert sessions.active()
        now[0] = 600
        assert not sessions.active()
        assert Token(3600).valid()

    def test_mock():
        clock = mock.Mock()
        clock.now.return_value = datetime(2024, 5, 1)
        assert is_late(clock, datetime(2024, 4, 1)) and not is_late(clock, datetime(2024, 6, 1))

    def test_objects():
        assert Order(900).receipt().needs_signing()
        seats, counter = Seats(), Counter()
        assert [seats.book(), seats.book()] == [True, False]
        counter.bump()
        assert int(counter) == Numbers().next() == 1
        assert asyncio.run(Wallet().empty())

    def test_cancelled():
        with pytest.raises(asyncio.CancelledError):
            asyncio.run(fetch(0))
        assert asyncio.run(fetch(99))
"""
BRIEFLY = {"refute.toml": "[mutate]\nwitness_effort = 0.2"}
BOUNDARIES_AND_LOCKS = ["comparison-boundary", "lock-removed"]


@pytest.fixture(scope="module")
def shop(make_project):
    project = make_project({"shop.py": SHOWN, "test_shop.py": SHOWN_TESTS})
    return project, project.mutate(operators=BOUNDARIES_AND_LOCKS, witnesses=True, cache=True)


def finding_of(run, mutant):
    members = (member for finding in run.findings for member in (finding, *finding["also"]))
    return next(member for member in members if member["id"] == mutant["id"])


@pytest.mark.parametrize(
    ("line", "says"),
    [
        (">= 1303", "returns True, and False with this change."),
        ("count > 10", 'announce(10) prints "few\\n", and "many\\n" with this change.'),
        ("< self._life", "clock.now += "),
        ("< self._until", "The clock is a stand-in for shop.monotonic."),
        ("() > 37", "is_late(clock, "),
        ("> 250", "Order(total=250).receipt().needs_signing() returns False, and True"),
        ("size > 40", "await fetch(40) returns False, and True"),
        ("# seats", "on two threads can give [True, True]"),
        ("# counter", "can give [None, None, 1]"),
        ("# wallet", "returns [True, False], and [True, True]"),
    ],
)
def test_a_witness_passes_on_the_original_and_fails_on_the_mutant(shop, line, says):
    project, run = shop
    mutant = run.mutant(line)
    finding, test = finding_of(run, mutant), mutant["witness"]["test"]
    assert (finding["rule"], finding["outcome"]) == ("mutant-survived", "refuted")
    assert says in finding["message"].partition("\n")[0]
    assert project.oracle.passes_alone(test)
    assert not project.oracle.passes_alone(test, mutant)


def test_witnesses_use_only_the_public_interface_and_ask_for_review(shop):
    _, run = shop
    tests = [finding["test"] for finding in run.findings if finding["rule"] == "mutant-survived"]
    assert (run.status, len(tests)) == (1, 11)
    for tree in map(ast.parse, tests):
        assert "what the code does today. Review" in ast.get_docstring(tree)
        names = {getattr(node, "attr", getattr(node, "name", "")) for node in ast.walk(tree)}
        assert not {name for name in names if name and name[0] == "_"} - {
            *("__init__", "__call__", "__name__", "_getframe")
        }
        assert "refute" not in ast.unparse(tree)


def test_two_threads_are_no_witness_where_the_original_races_too(shop):
    assert "witness" not in shop[1].mutant("# numbers")
    assert "race-found" in shop[1].rules


def test_survivors_that_one_test_shows_are_one_finding(shop):
    project, run = shop
    first, second = (run.mutant(text)["id"] for text in ("gold = points", "not gold"))
    [finding] = [each for each in run.findings if each["id"] in (first, second)]
    assert [member["id"] for member in finding["also"]] == [
        second if finding["id"] == first else first
    ]
    assert finding["also"][0]["id"] in project.refute("show", finding["id"]).stdout


def test_show_prints_the_test_alone(shop):
    project, run = shop
    mutant = run.mutant("> 250")
    assert project.refute("show", mutant["id"], "--test").stdout == mutant["witness"]["test"]


def test_an_unchanged_rerun_has_the_same_witnesses_and_runs_nothing(shop):
    project, run = shop
    again = project.mutate(operators=BOUNDARIES_AND_LOCKS, witnesses=True, cache=True)
    assert again.findings == run.findings
    assert "no test ran" in again.stdout


HINTED = """
    import random
    import time
    import uuid

    def larger(a: int, b: int) -> int:
        return a if a > b else b

    def ticket(number):
        made = [uuid.uuid4().hex, time.time(), random.random(), id(object())]
        return made if number > 0 or True else None

    def lucky(number):
        return number > 5 and bool(random.randrange(30))

    def first(size):
        return next(iter({"ann", "bob"})) if size > 2 else "nobody" if size != 2 else "ann"

    def second(size):
        return next(iter({"ann", "bob"})) if size > 3 else "nobody" if size != 3 else "bob"

    def check(age):
        if age < 0:
            raise ValueError("negative")
        if age < 18 and age != 18:
            raise ValueError("too young")

    class Log:
        def __init__(self):
            self._lines, self._long = [], False

        def add(self, text):
            if len(text) < 5:
                self._lines.append(text)

        def note(self, size):
            self._long = size > 80

    class Watch:
        def __init__(self, clock):
            self._clock, self._start = clock, clock()

        def broken(self):
            return self._clock() - self._start < -30

    def _inner(size):
        return size > 7

    def outer(size):
        return _inner(size) or size == 7
"""
HINTED_TESTS = """
    import pytest
    import vague

    def test_functions():
        assert vague.larger(1, 2) == vague.larger(2, 1) == 2
        assert vague.ticket(1) and not vague.lucky(1)
        assert vague.first(1) == vague.second(1) == "nobody"
        assert vague._inner(9) and vague.outer(9)
        for age in (-4, 3):
            with pytest.raises(ValueError):
                vague.check(age)

    def test_objects():
        log = vague.Log()
        assert (log.add("a"), log.note(1)) == (None, None)
        assert not vague.Watch(lambda: 100).broken()
"""


@pytest.fixture(scope="module")
def vague(make_project):
    project = make_project({"vague.py": HINTED, "test_vague.py": HINTED_TESTS} | BRIEFLY)
    return project.mutate("--all", operators=["comparison-boundary"], witnesses=True)


@pytest.mark.parametrize(
    ("line", "hint", "says"),
    [
        ("< -30", "odd-input", "a clock that runs backward"),
        ("size > 7", "private-interface", "_inner(7) returns False, and True"),
        ("len(text) < 5", "memory", "log._lines keeps 1 more object"),
        ("size > 80", "private-state", "log._long differs"),
        ("age < 0", "message", 'ValueError("too young"), and ValueError("negative")'),
        ("number > 5", "unsteady", "lucky(5)"),
    ],
)
def test_a_difference_that_is_no_witness_is_a_hint(vague, line, hint, says):
    mutant = vague.mutant(line)
    finding = finding_of(vague, mutant)
    assert (finding["rule"], mutant["hint"]["kind"]) == ("mutant-unproven", hint)
    assert says in finding["message"]


@pytest.mark.parametrize("line", ["a > b", "number > 0", "age < 18"])
def test_a_mutant_that_changes_nothing_gets_no_witness_and_is_ranked_last(vague, line):
    mutant = vague.mutant(line)
    assert not {"witness", "hint"} & mutant.keys()
    assert "equivalent" not in vague.stdout
    order = [finding["id"] for finding in vague.findings]
    assert order.index(mutant["id"]) > order.index(vague.mutant("size > 80")["id"])


def test_no_witness_rests_on_the_order_of_a_set(vague):
    # Whichever name comes first in this run's sets, one of the two mutants seems to differ.
    mutants = [vague.mutant(line) for line in ("size > 2", "size > 3")]
    assert not any("witness" in mutant for mutant in mutants)
    assert "unconfirmed" in [mutant.get("hint", {}).get("kind") for mutant in mutants]
