"""Which tests a change puts in doubt, by reading alone."""

import random

import pytest

from refute.checks.mutate.since.suspects import OldSuite

FILES = {
    "tests/conftest.py": """\
import pytest

@pytest.fixture
def price():
    return 7

@pytest.fixture
def basket(price):
    return [price]
""",
    "tests/helpers.py": """\
def check(value):
    assert value > 0

class Shared:
    def test_shared(self):
        assert self.size == 1
""",
    "tests/test_a.py": """\
import pytest
from helpers import Shared, check

CASES = [1, 2]

def test_plain():
    result = f(1)
    assert result == 2
    assert f(2) == 3

@pytest.mark.parametrize("n", [3, 4])
def test_inline(n):
    with pytest.raises(ValueError):
        f(n)

@pytest.mark.parametrize("n", CASES)
def test_listed(n):
    check(f(n))

class TestBox(Shared):
    size = 1

    def test_own(self, basket):
        assert load("data/box.json") == basket
""",
    "tests/deep/test_b.py": "def test_far(price):\n    assert price\n",
}
A = "tests/test_a.py"
IDS = {
    "plain": f"{A}::test_plain",
    "inline": f"{A}::test_inline[3]",
    "listed": f"{A}::test_listed[1]",
    "shared": f"{A}::TestBox::test_shared",
    "own": f"{A}::TestBox::test_own",
    "far": "tests/deep/test_b.py::test_far",
}
ALL_OF_A = "plain inline listed shared own"
LAST = "    assert f(2) == 3\n"


def suite():
    return OldSuite(FILES, lambda path: FILES[path].encode(), lambda path: "/test_" in path)


def in_doubt(old_suite):
    suspects = old_suite.suspects
    return " ".join(key for key, test in IDS.items() if any(s.matches(test) for s in suspects))


def after(old, new):
    [path] = [path for path, text in FILES.items() if old in text]
    old_suite = suite()
    old_suite.code_changed(path, FILES[path].replace(old, new, 1).encode())
    return old_suite


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LAST, LAST + "    result = f(3)\n    assert result == 4\n"),
        (LAST, LAST + "\ndef test_new():\n    pytest.skip()\n"),
        (LAST, LAST + "\n@pytest.fixture\ndef result():\n    return 1\n"),
        ("def test_plain():\n", 'def test_plain(capsys):\n    """Why."""\n    # Note.\n'),
        ("f(2) == 3", "(\n        f(2) == 3\n    )"),
        ("[3, 4]", "[3, 5, 4]"),
        ("[1, 2]", "[1, 2, 9]"),
        ("Shared, check", "Shared, other, check"),
        ("    size = 1\n", "    size = 1\n\n    def test_more(self):\n        assert 1\n"),
    ],
)
def test_an_addition_or_a_new_layout_puts_nothing_in_doubt(old, new):
    assert not after(old, new).suspects


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (LAST, "", "plain"),
        ("result == 2", "result", "plain"),
        (LAST, "    return\n" + LAST, "plain"),
        (LAST, "    pytest.xfail()\n" + LAST, "plain"),
        (LAST, "    if False:\n    " + LAST, "plain"),
        ("    assert result", "    result = 2\n    assert result", "plain"),
        ("def test_plain", "@pytest.mark.skip\ndef test_plain", "plain"),
        ("def test_plain", "def plain", "plain"),
        (LAST, LAST + "\ndef test_plain():\n    pass\n", "plain"),
        ("[3, 4]", "[3]", "inline"),
        ("[3, 4]", "[3, pytest.param(4, marks=pytest.mark.xfail)]", "inline"),
        ("        f(n)\n", "        int('x')\n        f(n)\n", "inline"),
        ("[1, 2]", "[1]", "listed"),
        ("value > 0", "value is not None", "listed"),
        ("return 7", "return 0", "own far"),
        ("return [price]", "return []", "own"),
        ("self.size == 1", "self.size", "shared"),
        ("    size = 1\n", "    size = 1\n    def test_shared(self): pass\n", "shared"),
        ("    size = 1\n", "    size = 2\n", "shared own"),
        ("class TestBox", "@pytest.mark.skip\nclass TestBox", "shared own"),
        ("def test_far", "@pytest.fixture\ndef price(): return 1\ndef test_far", "far"),
        ("CASES =", "@pytest.fixture\ndef price(): return 1\nCASES =", ALL_OF_A),
        ("CASES =", "pytestmark = pytest.mark.skip\nCASES =", ALL_OF_A),
        ("CASES =", "np = pytest.importorskip('numpy')\nCASES =", ALL_OF_A),
        ("CASES =", "not Python\n(CASES =", ALL_OF_A),
        ("return 7", "return 7\ncollect_ignore = ['deep']", f"{ALL_OF_A} far"),
        ("return 7", "return 7\n@pytest.fixture(autouse=True)\ndef x(): ...", f"{ALL_OF_A} far"),
    ],
)
def test_a_weakening_puts_the_tests_that_rest_on_it_in_doubt(old, new, expected):
    assert in_doubt(after(old, new)) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [("tests/data/box.json", "own"), ("tests/deep/x/y.txt", "far"), ("tests/README.md", "")],
)
def test_a_data_file_concerns_the_tests_that_name_it_or_else_those_near_it(path, expected):
    old_suite = suite()
    old_suite.data_changed(path)
    assert in_doubt(old_suite) == expected


def test_whatever_else_is_added_a_lost_assertion_is_noticed():
    rng = random.Random(5)
    for _ in range(200):
        old = [f"    assert f({number})\n" for number in range(rng.randrange(1, 6))]
        new = [line for line in old if rng.random() < 0.8]
        lost = len(new) < len(old)
        for number in range(rng.randrange(1, 4)):
            new.insert(rng.randrange(len(new) + 1), f"    assert g({number})\n")
        before, now = ("".join(["def test_it():\n", *body]).encode() for body in (old, new))
        old_suite = OldSuite([A], {A: before}.get, lambda path: True)
        old_suite.code_changed(A, now.replace(b"\n", rng.choice([b"\n", b"\r\n"])))
        assert bool(old_suite.suspects) == lost
