import __future__

import sys

import pytest

from refute.worker.mutants.source import Source
from refute.worker.mutants.unit import Units


def unit_text(code):
    """The unit around the only `7` in the code, with that made `8`."""
    at = code.index("7")
    return Units(Source("m.py", code.encode())).enclosing(at, at + 1).text(at, at + 1, "8")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = 1\nb = 7\nc = 2", "\nb = 8\n"),
        ("a\n@(\n b)\ndef f():\n def g(): 7\nc", "\n@(\n b)\ndef f():\n def g(): 8\n"),
        (
            "try:\n\ta\nexcept E:\n\tclass A(B):\n\t\tb\n\t\tdef f(s): 7",
            "if 1:\n\n\n\tclass A:\n\n\t\tdef f(s): 8\n",
        ),
        ("if a:\n b\nelif c:\n  d = 7", "if 1:\n\n\n  d = 8\n"),
        ("x\nif a:\n b\nelif 7:\n c", "\nif a:\n b\nelif 8:\n c\n"),
        ("match a:\n case 1:\n  b = 7", "if 1:\n\n  b = 8\n"),
        ("x\nclass A: b = 7", "\nclass A: b = 8\n"),
        ("x\na; b = 7", "x\na; b = 8\n"),
        ("x\nfor a in b:\n if 7: break", "\nfor a in b:\n if 8: break\n"),
        ("x\nclass A:\n global b\n b = 7", "\nclass A:\n global b\n b = 8\n"),
        pytest.param(
            "x\nclass A[T]:\n def f(s): T, 7",
            "\nclass A[T]:\n def f(s): T, 8\n",
            marks=pytest.mark.skipif(sys.version_info < (3, 12), reason="needs type parameters"),
        ),
    ],
)
def test_a_unit_is_the_least_that_keeps_its_meaning_and_its_positions(code, expected):
    assert unit_text(code) == expected


def test_a_method_compiled_alone_keeps_its_name_its_mangling_and_its_class():
    code = "class A(Missing):\n  class B:\n    x = y\n    def f(s): return s.__p, __class__, 7"
    namespace = {}
    exec(unit_text(code), namespace)
    inner = namespace["A"].B
    inner._B__p = "private"
    assert inner().f() == ("private", inner, 8)
    assert (inner.f.__qualname__, inner.f.__code__.co_firstlineno) == ("A.B.f", 4)


def test_the_flags_are_those_of_the_future_imports():
    units = Units(Source("m.py", b"'Doc.'\nfrom __future__ import annotations\n"))
    assert units.flags == __future__.annotations.compiler_flag


def test_an_edit_outside_the_unit_is_refused():
    unit = Units(Source("m.py", b"a = 1\nb = 2")).enclosing(4, 5)
    with pytest.raises(ValueError, match="outside the unit"):
        unit.text(10, 11, "3")
