"""Reading assertions, showing values and telling a crash from a failure, with no run."""

import ast
import json
import textwrap
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.worker.teeth.checks import checks_in, is_plain
from refute.worker.teeth.facts import End
from refute.worker.teeth.failure import end_of
from refute.worker.teeth.files import File, Files
from refute.worker.teeth.shown import shown
from refute.worker.teeth.tautology import always_true


def checks(body):
    text = "def test(self, given):\n" + textwrap.indent(body, "    ")
    tree = ast.parse(text)
    return checks_in(File("test.py", "test.py", text, tree), tree.body[0])


@pytest.mark.parametrize(
    "body",
    [
        "assert f() == 3 or True",
        "assert (f() == 3, 'why')",
        "assert len(f()) >= 0",
        "assert 0 <= len(f())",
        "x = f()\nassert x == x",
        "x = f()\nassert x is None or x is not None",
        "assert isinstance(f(), object)",
        "assert (x > 0 for x in f())",
        "n = 3\nf(n)\nassert n + 1 == 4",
        "f() == 3",
        "given.assert_called_once",
        "assert given.called_once_with(3)",
        "pytest.raises(ValueError)",
        "self.assertTrue(True)",
        "self.assertEqual(1, 1)",
        "try:\n    assert f()\nexcept AssertionError as error:\n    print(error)",
        "with suppress(Exception):\n    assert f()",
    ],
)
def test_this_cannot_fail_a_test(body):
    assert [check.bites for check in checks(body)] == [False]


@pytest.mark.parametrize(
    "body",
    [
        "assert f() is not None",
        "assert len(f()) > 0",
        "assert f() == f()",
        "assert given.cached is given.cached",
        "assert f() in (True, False)",
        "n = [3]\nf(n)\nassert n == [3]",
        "n = 3\nn += f()\nassert n == 3",
        "n = 3\ndef g():\n    nonlocal n\n    n = 4\nf(g)\nassert n == 3",
        "given.assert_called_once()",
        "pytest.raises(ValueError, f)",
        "given.setattr(shop, 'fetch', None)",
        "patch('shop.fetch', side_effect=OSError)",
        "with given:\n    f()",
        "warnings.simplefilter('error')",
        "try:\n    assert f()\nexcept KeyError:\n    pass",
        "try:\n    assert f()\nexcept Exception as error:\n    given.append(error)",
        "try:\n    f()\nexcept KeyError:\n    pytest.fail()",
    ],
)
def test_this_can(body):
    assert [check.bites for check in checks(body)] == [True]


@pytest.mark.parametrize(
    ("body", "plain"),
    [
        ("with a:\n    assert f()", True),
        ("for n in (1, 2):\n    assert f(n)", True),
        ("if a:\n    return\nassert f()", False),
        ("assert f()\nfor n in f():\n    assert n", False),
        ("assert a.b", False),
        ("a = Cart()\nassert a is not None", False),
    ],
)
def test_only_a_test_that_is_sure_to_assert_is_spared_a_traced_run(body, plain):
    assert is_plain(checks(body)) is plain


def _compound(inner):
    joints = st.sampled_from(["or", "and", "==", "!=", "is", "is not", ">=", "<", "<=", "in", "-"])
    forms = st.sampled_from(["(not {})", "len({})", "abs({})", "[{}]", "str({})", "(-{})"])
    return st.builds("({} {} {})".format, inner, joints, inner) | st.builds(
        str.format, forms, inner
    )


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.recursive(st.sampled_from(["x", "0", "1", "None", "''"]), _compound, max_leaves=4))
def test_no_value_makes_false_what_is_called_always_true(text):
    if always_true(ast.parse(text, mode="eval").body, {}):
        for x in (0, 1, -2, None, "", "a", [], [0]):
            try:
                value = eval(text, {"x": x})
            except TypeError:
                continue
            assert value


def test_a_value_is_shown_without_running_its_class():
    class Opaque:
        def __getattribute__(self, name):
            raise SystemExit

        __repr__ = __iter__ = __getattribute__

    opaque = Opaque()
    object.__setattr__(opaque, "parts", {"b", "a"})
    assert shown([opaque, True]) == "[Opaque(parts={'a', 'b'}), True]"


def test_a_value_that_holds_itself_or_is_huge_is_cut_short():
    loop = []
    loop.append(loop)
    assert shown(loop) == "[[[[...]]]]"
    one, other = shown("a" * 10_000), shown("a" * 9_999 + "b")
    assert one != other
    assert max(len(one), len(shown(10**5000))) < 500


@pytest.mark.parametrize(
    ("in_the_project", "in_the_test", "end"),
    [
        ("return 1", "assert f() == 2", End.NOTICED),
        ("assert False", "f()", End.NOTICED),
        ("return 1", "raise KeyError", End.NOTICED),
        ("return '{'", "json.loads(f())", End.NOTICED),
        ("return 1", "raise ExceptionGroup('', [AssertionError()])", End.NOTICED),
        ("return trap()", "trap = lambda: 1 / 0; f()", End.NOTICED),
        ("return trap()", "trap = mock.Mock(side_effect=OSError); f()", End.NOTICED),
        ("raise ValueError", "f()", End.REFUSED),
        ("return json.loads('{')", "f()", End.CRASHED),
        ("return 1 / 0", "f()", End.CRASHED),
        ("return None", "f()[0]", End.CRASHED),
    ],
)
def test_a_failure_on_purpose_is_told_from_a_crash(in_the_project, in_the_test, end):
    names = {"json": json, "mock": mock}
    exec(compile(f"def f(): {in_the_project}", "/tree/shop.py", "exec"), names)
    try:
        exec(compile(in_the_test, "/tree/test_shop.py", "exec"), names)
    except Exception as error:
        found = end_of(error, Files("/tree", ["shop.py"]))
    assert found is end
