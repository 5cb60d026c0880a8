import ast
import warnings

import pytest

from refute.worker.mutants.source import MAX_BYTES, Source, UnreadableSource


@pytest.mark.parametrize(
    ("before", "after", "place"),
    [
        (b"x = ('", b"', 7)\n", (1, 10)),
        ("\ufeffx = ('größe ✓".encode(), b"', 7)\r\n", (1, 17)),
        (b"# coding: latin-1\nx = ('caf\xe9", b"', 7)\n", (2, 14)),
        (b"# coding: latin-1\ry = 'caf\xe9'\rx = ('", b"', 7)\r", (3, 10)),
        ("y = '\x0c\u2028\x85'\n\x0c\nx = ('😀".encode(), b"', 7)", (3, 11)),
    ],
)
def test_an_edit_lands_on_its_node_and_keeps_every_other_byte(before, after, place):
    source = Source("m.py", before + after)
    start, end = source.span(source.tree.body[-1].value.elts[1])
    assert source.position(start) == place
    assert source.edited(start, end, "88") == before + after.replace(b"7", b"88")


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"x = 1\ny = (\n", 2, "never closed"),
        (b"x = 1\nreturn x\n", 2, "outside function"),
        (b"x = 1\r\n\r\ny = '\xff'\n", 3, "not valid utf-8"),
        (b"# coding: klingon\n", 1, "klingon"),
        (b"# coding: hex\n", 1, "not a text encoding"),
        (b"x = 1\n\0", 2, "null byte"),
        (b"x = a" + b" + a" * 600, 1, "levels deep"),
        (b"x = a" + b".b" * 100_000, 1, "levels deep"),
        (b"x = " + b"-" * 100_000 + b"a", 1, "levels deep"),
        (b"#" * (MAX_BYTES + 1), 1, "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_says_where_and_why(data, line, cause):
    with pytest.raises(UnreadableSource, match=cause) as raised:
        Source("m.py", data)
    assert raised.value.line == line


def test_the_compilers_warnings_are_not_passed_on():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        source = Source("m.py", b"x = '\\d' is 1\n")
    assert isinstance(source.tree, ast.Module)
    assert caught == []
