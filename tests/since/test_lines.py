import pytest

from refute.checks.mutate.since.lines import Touched
from refute.core.changes import FileChange
from refute.worker.mutants.generate import generate
from refute.worker.mutants.model import Operator
from refute.worker.mutants.source import Source

OLD = """\
def first(n):
    n += 1
    if n < 0:
        raise ValueError
    # Twice.
    n *= 2
    return max(
        n - 3,
        4,
    )

@cache
def second(n):
    return n + 5

def third(n=6):
    return n + 7
"""


def selected(old, new):
    """The lines on which the selected mutants start."""
    assert old in OLD
    text = OLD.replace(old, new)
    touched = Touched.by(FileChange("a.py", "a.py", OLD.encode(), text.encode()))
    mutants = generate(Source("a.py", text.encode()), list(Operator)).mutants
    return {text.split("\n")[each.line - 1].strip() for each in mutants if touched.holds(each)}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("n *= 2", "n *= 8", {"n *= 8"}),
        ("n - 3", "n - 8", {"return max(", "n - 8,"}),
        ("    if n < 0:\n        raise ValueError\n", "", {"n += 1", "n *= 2"}),
        ("    n *= 2\n", "    # n *= 2\n", {"raise ValueError", "return max("}),
        ("    # Twice.\n", "", set()),
        ("        4,\n", "        # Four.\n\n        4,\n", set()),
        ("@cache\ndef second(n):\n    return n + 5\n\n", "", set()),
    ],
    ids=["edit", "in a call", "deletion", "commented out", "comment", "new comment", "function"],
)
def test_a_change_selects_the_mutants_on_its_lines_or_around_its_gap(old, new, expected):
    assert selected(old, new) == expected
