import re

from refute.worker.mutants.generate import generate
from refute.worker.mutants.model import Operator
from refute.worker.mutants.source import Source

CODE = """\
def f(a):
    if a > 1 + 1:
        g(1,
          1)
        g(1,
          1)
    return a
"""


def ids(code, operators=Operator, path="m.py"):
    return [m.id for m in generate(Source(path, code.encode()), set(operators)).mutants]


def test_like_mutants_get_different_ids():
    found = ids(CODE) + ids(CODE, path="n.py")
    assert len(set(found)) == len(found) > 20
    assert all(re.fullmatch("[0-9a-f]{8}", name) for name in found)


def test_ids_survive_edits_elsewhere():
    assert set(ids(CODE)) < set(ids("def e(a):\n    g(1, 1)\n\n" + CODE + "g(1, 1)\n"))
    within = CODE.replace("1:\n", "1:  # Why.\n        h(1)\n")
    assert set(ids(CODE, [Operator.NUMBER])) < set(ids(within, [Operator.NUMBER]))


def test_ids_do_not_depend_on_how_the_file_was_saved():
    assert ids("\ufeff" + CODE.replace("\n", "\r\n").replace("    ", "\t")) == ids(CODE)


def test_ids_do_not_depend_on_the_operators_chosen():
    assert sorted(name for op in Operator for name in ids(CODE, [op])) == sorted(ids(CODE))


def test_a_pragma_on_one_of_two_like_statements_leaves_the_others_id():
    assert ids("f(1)  # pragma: no mutate\nf(1)") == ids("f(1)\nf(1)")[2:]
