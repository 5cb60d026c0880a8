"""Holds the generator to Python's own parser, on seeded random programs with awkward layout."""

import ast
import inspect
import random
import types

import pytest

from refute.worker.mutants.generate import generate
from refute.worker.mutants.model import LeftOut, Operator
from refute.worker.mutants.redundant import redundant
from refute.worker.mutants.source import Source, UnreadableSource

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")

ATOMS = ["a", "b", "é", "limit", "0", "7", "-1", "2.5", "'s'", "True", "f'é{a - 1}'", "(yield)"]
FORMS = [
    *(f"$ {token} $" for token in ("+", "-", "*", "/", "%", "**", "&", "|", "^", "<<")),
    *(f"$ {token} $" for token in ("<", ">=", "is not", "in", "and", "or")),
    *("($)", "($  # ) or (\n)", "($ and\n $)", "($)or($)", "not($)", "not $", "-$", "await $"),
    *("$ if $ else $", "lambda: $", "(w := $)", "g($, $)", "g(k=$, **$)", "abs($)", "d[$]"),
    *("($).strip()", "[*$]", "any($ for v in $ if $)", "$ \\\n < $"),
]
STATEMENTS = [
    *("a = $", "a += $", "return $", "return($), $", "g($)", "raise E($)", "assert $"),
    *("if $:\n  g()\n elif($): a = 1", "while $:\n  a -= 1", "for v in $:\n  break"),
    "with lock:\n  a = $\n  g()",
]


def expanded(chance, form, depth):
    first, *rest = form.split("$")
    choices = ATOMS if depth == 0 else FORMS + ATOMS
    return first + "".join(expanded(chance, chance.choice(choices), depth - 1) + r for r in rest)


@pytest.fixture(scope="module")
def mutated():
    """Each mutant of many programs, with its source and the file that it makes."""
    chance, found = random.Random(0), []
    while len(found) < 3000:
        body = "".join(f" {expanded(chance, chance.choice(STATEMENTS), 2)}\n" for _ in range(2))
        try:
            source = Source("m.py", f"async def f(a, b):\n{body}".encode())
        except UnreadableSource:
            continue
        mutants = generate(source, set(Operator)).mutants
        found += [(source, m, source.edited(m.start, m.end, m.replacement)) for m in mutants]
    return found


def test_every_mutant_compiles_and_no_generator_stops_being_one(mutated):
    def is_generator(data):
        module = compile(data, "m.py", "exec")
        (code,) = (value for value in module.co_consts if isinstance(value, types.CodeType))
        return code.co_flags & inspect.CO_ASYNC_GENERATOR

    for source, mutant, data in mutated:
        assert is_generator(data) == is_generator(source.data), data.decode()
        if mutant.statement:
            assert LeftOut.INVALID not in redundant(source, [mutant]).values()


def outline(node, hidden=None):
    """The tree with its operators blanked out, and with the node at the path `hidden` too."""
    if hidden == () or isinstance(node, (ast.operator, ast.cmpop)):
        return "_"
    if not isinstance(node, ast.AST):
        return node
    return type(node).__name__, [
        outline(child, hidden[1:] if hidden and hidden[0] == index else None)
        for index, child in enumerate(ast.iter_child_nodes(node))
    ]


def paths(node, path=()):
    yield path, node
    for index, child in enumerate(ast.iter_child_nodes(node)):
        yield from paths(child, (*path, index))


def test_an_edit_never_regroups_what_is_around_it(mutated):
    swaps = {Operator.ARITHMETIC, Operator.BITWISE, Operator.COMPARISON_NEGATED}
    checked = 0
    for source, mutant, data in mutated:
        hidden = None
        if mutant.operator not in swaps:
            exact = [
                path
                for path, node in paths(source.tree)
                if isinstance(node, ast.expr) and source.span(node) == (mutant.start, mutant.end)
            ]
            if mutant.statement or not exact:
                continue
            hidden = exact[0]
        checked += 1
        assert outline(ast.parse(data), hidden) == outline(source.tree, hidden), data.decode()
    assert checked > 1500
