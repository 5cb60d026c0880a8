"""Cutting a file into a skeleton and function bodies, and the probe at the start of each."""

import ast
import builtins
import random

import pytest

from refute.worker.mutants.source import Source
from refute.worker.probes import entries, insert

TEXT = '''\
"""Modulé."""
from __future__ import annotations
LIMIT = 100
def plain(a=101):
    """Doc 102."""
    return "é" + str(200)
def only_doc(): "Doc 103."
class Box:
    size = 104
    if True:
        @staticmethod
        def method():
            def inner(): return 201
            return inner()
async def waits(): return 202
'''


def outline(text, ending="\n", encoding="utf-8"):
    return entries.outline(Source("m.py", text.replace("\n", ending).encode(encoding)))


@pytest.mark.parametrize("saved_as", [(), ("\r\n", "utf-8-sig")])
def test_an_edit_changes_the_one_piece_that_holds_it(saved_as):
    chance, before = random.Random(1), outline(TEXT, *saved_as)
    bodies = {200: 0, 201: 2, 202: 3}
    for number in (*range(100, 105), *bodies) * 3:
        after = outline(TEXT.replace(str(number), "9" * chance.randint(1, 9)), *saved_as)
        changed = [i for i, body in enumerate(after["bodies"]) if body != before["bodies"][i]]
        assert changed == ([bodies[number]] if number in bodies else [])
        assert (after["skeleton"] == before["skeleton"]) == (number in bodies)


def test_becoming_a_generator_changes_the_skeleton():
    assert outline(TEXT)["skeleton"] != outline(TEXT.replace("return 202", "yield 202"))["skeleton"]


def test_a_call_sets_its_functions_bit_and_docstrings_stay(tmp_path, monkeypatch):
    marks = str(tmp_path / "marks")
    (tmp_path / "marks.entered").write_bytes(bytes(5))
    monkeypatch.setattr(builtins, entries.ENTERED, None, raising=False)
    delattr(builtins, entries.ENTERED)
    insert.note_entries(tree := ast.parse(TEXT), marks, 1)
    exec(compile(tree, "m.py", "exec"), names := {})
    assert (names["Box"].method(), entries.read(marks)) == (201, 0b1001)
    entries.forget()
    assert (names["only_doc"](), names["plain"](), entries.read(marks)) == (None, "é200", 0b111)
    assert (names["__doc__"], names["only_doc"].__doc__) == ("Modulé.", "Doc 103.")
