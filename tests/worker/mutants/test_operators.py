import re
from pathlib import Path

import pytest

from refute.worker.mutants.generate import generate
from refute.worker.mutants.model import Operator
from refute.worker.mutants.source import Source

# Each row is some code, then every file that the operator must make of it, in order.
EXPECTED = {
    "comparison-boundary": [
        ("a < b >= c", "a <= b >= c", "a < b > c"),
        ("((a)  # <\n < b)", "((a)  # <\n <= b)"),
    ],
    "comparison-negated": [
        ("a <= b", "a > b"),
        ("a in(b)", "a not in(b)"),
        ("a is \\\n not b", "a is b"),
    ],
    "threshold-scaled": [
        ("50 <= a", "50 * 1.5 <= a"),
        ("a > b()", "a > b() * 1.5"),
        ("a < now - window", "a < now - window * 1.5"),
        ("self.limit < a - b", "self.limit * 1.5 < a - b"),
        ("a < b + c", "a < (b + c) * 1.5"),
        ("a > 0",),
        ("a > 'm'",),
    ],
    "arithmetic": [
        ("a - b * c", "a + b * c", "a - b / c"),
        ("a //= b", "a /= b"),
        ("a / b ** c", "a * b ** c", "a / (b * c)"),
        ("a ** -b", "a * -b"),
        ("f'{a + b} {a + b}'", "f'{a - b} {a + b}'", "f'{a + b} {a - b}'"),
        ("'%s' % a, [a] * b, a + 'x', a + 0",),
    ],
    "bitwise": [
        ("a | b | c", "(a | b) & c", "a & b | c"),
        ("a <<= b", "a >>= b"),
        ("isinstance(a, int | None)",),
    ],
    "unary": [("-a, ~b, +c, -1", "a, ~b, +c, -1", "-a, b, +c, -1", "-a, ~b, -c, -1")],
    "and-or": [("a and b and c", "a or b and c"), ("(a)or(b)", "(a)and(b)")],
    "not-dropped": [
        ("x = not(a)", "x = a"),
        ("not (a or b) and c", "(a or b) and c"),
        ("x = not (a or\n b)", "x = (a or\n b)"),
    ],
    "operand-dropped": [
        ("a or (b) or c", "(b) or c", "a or c", "a or (b)"),
        ("(a  # or\n and b)", "(b)", "(a)"),
        ("(x := a) and b", "(x := a)"),
        ("match a:\n case B() | C(): 0", "match a:\n case C(): 0", "match a:\n case B(): 0"),
    ],
    "condition-forced": [
        ("a if b else c", "a if True else c", "a if False else c"),
        ("[a for a in b if c]", "[a for a in b if True]", "[a for a in b if False]"),
        ("if[a]: b", "if True: b", "if False: b"),
        ("while a: b", "while False: b"),
        (
            "match a:\n case _ if b: c",
            "match a:\n case _ if True: c",
            "match a:\n case _ if False: c",
        ),
        ("if x := a: b",),
        ("(a for a in b if await c)",),
    ],
    "condition-negated": [
        ("if x := a: b", "if not (x := a): b"),
        ("while a or b: c", "while not (a or b): c"),
        ("while a < b: c",),
    ],
    "number": [
        ("x = 0xff, 0.1", "x = 0x100, 0.1", "x = 0xff, 1.1"),
        ("a[:-1]", "a[:-2]", "a[:0]"),
        ("a > 0", "a > 1", "a > -1"),
        ("range(a, 5, 2)", "range(a, 6, 2)", "range(a, 4, 2)", "range(a, 5, 3)"),
        ("match a:\n case -2: b", "match a:\n case -3: b"),
        ("x = 1e999",),
    ],
    "boolean": [
        ("def f(a=True): pass", "def f(a=False): pass"),
        ("match a:\n case False: b", "match a:\n case True: b"),
    ],
    "string": [
        ("x = r'(?i)a$'", "x = r'(?i)a$XX'"),
        ("x = (b'a'\n b'''b''')", "x = (b'a'\n b'''bXX''')"),
        ("x = f'{a}.txt', f'{a}'", "x = f'{a}.txtXX', f'{a}'"),
        ("x = ''", "x = 'XX'"),
    ],
    "statement-removed": [
        ("a.b = c; del a[b]", "pass; del a[b]", "a.b = c; pass"),
        ("a = b; a += c", "a = b; pass"),
        ("def f(a): a = b", "def f(a): pass"),
        ("def f():\n global a\n a = b", "def f():\n global a\n pass"),
        ("def f():\n if a: return\n return", "def f():\n if a: pass\n return"),
        ("if a: b = c\nelse: b = d",),
        ("def f(a): a.b = yield",),
    ],
    "raise-removed": [("raise A from b", "pass")],
    "call-removed": [
        ("a.b(c)", "pass"),
        ("x = (a + b).strip()", "x = (a + b)"),
        ("x = abs(a - b) * c", "x = (a - b) * c"),
        ("import os; x = os.replace(a, b)",),
        ("f(x := a)",),
    ],
    "return-value": [
        ("def f(): return[a]", "def f(): return None"),
        ("lambda: a", "lambda: None"),
        ("def f(): return (yield)",),
    ],
    "body-emptied": [
        ("def f():\n 'Doc.'\n a()\n b()", "def f():\n 'Doc.'\n pass"),
        ("def f():\n @a\n def g(): pass\n return g", "def f():\n pass"),
        ("async def f(): yield a", "async def f(): return; yield"),
        ("def f():\n a()\n return lambda: (yield)", "def f():\n pass"),
        ("def f(): return a",),
    ],
    "break-continue": [("while a: break", "while a: continue")],
    "while-to-if": [
        ("while a:\n for b in c: break", "if a:\n for b in c: break"),
        ("for a in b:\n while c: break",),
    ],
    "look-alike": [
        ("min(a), any(a)", "max(a), any(a)", "min(a), all(a)"),
        ("a.popleft()", "a.pop()"),
        ("a = deque(); a.pop()", "a = deque(); a.popleft()"),
        ("a.pop()", "a.pop(0)"),
        ("a.split(b), a.split(b, 1)", "a.split(b), a.rsplit(b, 1)"),
    ],
    "siblings-swapped": [
        ("f((a), b, 1, *c)", "f((b), a, 1, *c)"),
        ("f(x=a, y=b)", "f(x=b, y=a)"),
        ("def f(): return[a], b", "def f(): return b, [a]"),
        ("max(a, b), f(a, a), f(self, a)",),
    ],
    "key-folded": [
        ("d[key] = a", "d[key.lower()] = a", "d[key.strip()] = a"),
        ("d.get(a.b)", "d.get(a.b.lower())"),
        ("key in d", "key.lower() in d"),
        ("def f(key: int): d[key], d[i], list[T]",),
    ],
    "lock-removed": [
        ("with self._lock: a", "if True: a"),
        ("async def f():\n async with (mutex): a", "async def f():\n if True: a"),
        ("g = RLock()\nwith g, open(p) as f: a", "g = RLock()\nwith open(p) as f: a"),
        ("with clock, block: a",),
        ("with lock as held: a",),
    ],
    "lock-narrowed": [
        (
            "with lock:\r\n\tif a:\r\n\t\tb('''\r\n\t''')\r\n\tc",
            "if a:\r\n\tb('''\r\n\t''')\r\nwith lock:\r\n\tc",
        ),
        ("with lock:\n a",),
        ("with lock:\n a; b",),
    ],
    "await-dropped": [
        ("async def f(): await(a)", "async def f(): a"),
        ("async def f(): (await a for a in b)",),
    ],
    "loop-skipped": [("for a in b:\n c", "for a in ():\n c"), ("for a in b[1:]:\n c",)],
    "case-skipped": [("match a:\n case B():\n  c", "match a:\n case B() if False:\n  c")],
    "assigned-value": [("a = f(b)", "a = None"), ("a = None", "a = True"), ("a = f(1)",)],
    "keyword-dropped": [("f(\n a=b,\n c=1,\n)", "f(\n \n c=1,\n)")],
    "unpacking-swapped": [("a, *b, c = d", "*b, a, c = d"), ("_, _ = d",), ("a, b = f(1)",)],
    "argument-none": [("a, b = f(c, d)", "a, b = f(None, d)"), ("a, b = sorted(c)",)],
}


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [(name, code, expected) for name, rows in EXPECTED.items() for code, *expected in rows],
)
def test_an_operator_makes_exactly_these_files(name, code, expected):
    source = Source("m.py", code.encode())
    mutants = generate(source, {Operator(name)}).mutants
    assert [source.edited(m.start, m.end, m.replacement).decode() for m in mutants] == expected


def test_every_operator_is_tested_and_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs" / "operators.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"^\| `([a-z-]+)` \|", manual, re.MULTILINE))
    assert {operator.value for operator in Operator} == set(EXPECTED) == documented


def test_a_mutant_says_where_it_is_and_what_it_does():
    code = "class A:\n  def f(s):\n    def g(): return 'é' and a >= b\nx = a < b"
    inner, outer = generate(Source("m.py", code.encode()), {Operator.COMPARISON_BOUNDARY}).mutants
    assert (inner.function, outer.function) == ("A.f.g", "<module>")
    assert (inner.line, inner.column, inner.end_line, inner.end_column) == (3, 31, 3, 33)
    assert (inner.original, inner.description) == (">=", "`>=` became `>`")
