import pytest

from refute.worker.mutants.model import LeftOut, Mutant, Operator
from refute.worker.mutants.redundant import redundant
from refute.worker.mutants.source import Source


def judged(code, *edits):
    """The reasons for leaving out each `(old, new)` edit, by its index."""
    mutants = [
        Mutant(
            str(index), "m.py", Operator.NUMBER, "f", at, at + len(old), 1, 1, 1, 1, old, new, ""
        )
        for index, (old, new) in enumerate(edits)
        for at in [code.index(old)]
    ]
    return redundant(Source("m.py", code.encode()), mutants)


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("def f():\n return 1", "1", "True"),
        ("def f():\n return 1", "1", "1.0"),
        ("def f():\n return (0.0, 2)", "0.0", "-0.0"),
        ("def f(a):\n return a in {1, 2}", "1", "True"),
        ("def f(a):\n return a[1:2]", "1", "True"),
        ("def f():\n return lambda: 1", "1", "2"),
        ("def f():\n 'Doc.'\n return 1", "'Doc.'", "pass"),
        ("def f(a):\n if a:\n  g()\n h()\n k()", " h()", "  h()"),
        ("def f():\n with a:\n  g()\n h()\n k()", " h()", "  h()"),
    ],
)
def test_a_subtle_difference_is_still_a_difference(code, old, new):
    assert judged(code, (old, new)) == {}


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("def f(a):\n while 1:\n  a()", "1", "2"),
        ("def f(a):\n if a:\n  g()\n h()", "g()", "pass\n  pass\n  g(\n)"),
    ],
)
def test_lines_and_idle_instructions_are_no_difference(code, old, new):
    assert judged(code, (old, new)) == {"0": LeftOut.UNCHANGED}


def test_of_two_mutants_with_the_same_bytecode_the_first_is_kept():
    edits = ("2", "3"), ("5", "7"), ("5", "6")
    assert judged("def f():\n return 2 + 5", *edits) == {"2": LeftOut.DUPLICATE}


def test_what_parses_but_does_not_compile_is_invalid():
    code = "match a:\n case {1: b, 2: c}: pass"
    assert judged(code, ("1", "2"), ("2", "3")) == {"0": LeftOut.INVALID}
