import codecs
import dataclasses
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.core.errors import UsageError
from refute.core.finding import Finding, Standing
from refute.run.accepted_edit import with_entries, without_entries, write
from refute.run.accepted_entry import Entry, entry_for
from refute.run.accepted_file import NAME, parse, read

ONE = 'format = 1\n\n[[accepted]]\nid = "ab12"\ncheck = "mutate"\nrule = "r"\nreason = "Old."\n'
BY_HAND = """\
# Ours. [[accepted]]
format = 1  # it's 1

# About b.
[[accepted]]
id = "b"
check = "mutate"
rule = "r"
path = 'b.py'
reason = '''Not a header:
[[accepted]]
# nor a comment'''
  [[ "accepted" ]]  # About d.
id = "d"
check = "mutate"
rule = "r"
path = "d.py"
reason = "Say \\"no\\"."  # "

# The end.
"""


def entry(identity, reason="Why."):
    return Entry(identity, "mutate", "r", reason, f"{identity}.py")


def finding(**fields):
    return Finding("ab12", "r", Standing.REFUTED, "Line 5 is odd.", **fields)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE.replace('id = "ab12"\n', ""), ":3: this entry has no `id`"),
        (ONE.replace('reason = "Old."\n', ""), ":3: this entry has no `reason`"),
        (ONE.replace("Old.", " "), ":7: this entry has no `reason`"),
        (ONE.replace("Old.", "..."), ":7: `reason` holds no words"),
        (ONE + "count = 3\n", ":8: `count`: a count cannot stand in"),
        ("max_findings = 3\n" + ONE, ":1: `max_findings`: a count cannot stand in"),
        (ONE + "line = 3\n", ":8: unknown key `line`"),
        (ONE + "[[accepted.more]]\n", ":8: unknown key `more`"),
        (ONE + "[[finding]]\n", ":8: unknown key `finding`"),
        (ONE.replace("ab12", "ab*"), ":4: `id` holds a wildcard"),
        (ONE.replace("ab12", "ab??"), ":4: 'ab??' is not an id"),
        (ONE.replace('"r"', '"r?"'), ":6: 'r?' is not the name of one rule"),
        (ONE + 'path = "src/*"\n', ":8: `path` holds a wildcard"),
        (ONE.replace('"ab12"', '["a", "b"]'), ":4: `id` must be one piece of text"),
        (ONE.replace("mutate", "mutant"), ":5: there is no check 'mutant'"),
        (ONE.replace("= 1", "= 2") + "new = 1\n", ":1: format 2 is from a later refute"),
        (ONE.replace("= 1", "= true"), ":1: the file must start with `format = 1`"),
        (ONE.replace("format = 1", ""), ":1: the file must start with `format = 1`"),
        ("format = 1\naccepted = 12\n", ":2: write each entry under its own"),
        ("format = 1\naccepted = [\n[[1]]]\n", ":2: write each entry under its own"),
        ("format = 1\naccepted = [{id = 'a'}]\n", ":2: write each entry under its own"),
        (ONE + "<<<<<<< HEAD\n", ":8: an unresolved merge conflict"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_wrong_file_is_refused_with_its_line_and_cause(text, message, newline):
    with pytest.raises(UsageError) as caught:
        parse(text.replace("\n", newline))
    assert str(caught.value).startswith(NAME + message)


def test_an_entry_is_at_the_line_of_its_header():
    assert [(each.entry.id, each.line) for each in parse(BY_HAND).placed] == [("b", 5), ("d", 13)]


def test_a_new_entry_never_parts_a_comment_from_its_entry():
    text = with_entries(parse(BY_HAND), map(entry, "eca"))
    assert [each.id for each in parse(text).entries] == list("abcde")
    assert '# About b.\n[[accepted]]\nid = "b"' in text


def test_a_removed_entry_takes_only_its_own_comments():
    text = without_entries(parse(BY_HAND), {entry("b").key})
    assert "About b" not in text
    assert "About d" in text
    text = without_entries(parse(text), {entry("d").key})
    assert text == "# Ours. [[accepted]]\nformat = 1  # it's 1\n\n# The end.\n"


def test_crlf_and_a_bom_survive_on_disk(tmp_path):
    (tmp_path / NAME).write_bytes(codecs.BOM_UTF8 + ONE.replace("\n", "\r\n").encode())
    write(tmp_path, with_entries(read(tmp_path), [entry("c")]))
    data = (tmp_path / NAME).read_bytes()
    assert data.startswith(codecs.BOM_UTF8 + b"format")
    assert data.count(b"\n") == data.count(b"\r\n") > ONE.count("\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_file_in_a_wide_encoding_is_read(tmp_path, encoding):
    (tmp_path / NAME).write_bytes(ONE.encode(encoding))
    assert read(tmp_path).entries == parse(ONE).entries


def test_a_byte_that_is_not_utf8_is_named(tmp_path):
    (tmp_path / NAME).write_bytes(ONE.replace("Old", "Caf\xe9").encode("cp1252"))
    with pytest.raises(UsageError, match=":7: byte 0xe9"):
        read(tmp_path)


def test_ten_thousand_entries_are_written_and_read(tmp_path):
    entries = [entry(f"{number:08x}", "Why. " * 10 + "So.") for number in range(10_000)]
    write(tmp_path, with_entries(read(tmp_path), entries))
    assert read(tmp_path).entries == entries


def test_an_entry_shows_where_long_lines_differ_and_holds_no_line_number():
    diff = tuple(f"{sign}  {'x + ' * 80}{end}" for sign, end in ["-1", "+2"])
    old, new = entry_for("mutate", finding(diff=diff, line=5), "Why.").what.split("  ->  ")
    assert (old[-5:], new[-5:]) == ("x + 1", "x + 2")
    assert "5" not in old + new


def test_a_file_with_an_odd_name_gives_an_entry_that_reads_back():
    made = entry_for("mutate", finding(path="a*\udce9.py"), "Why.")
    assert parse(with_entries(parse(""), [made]).encode().decode()).entries == [made]


TEXTS = st.lists(
    st.sampled_from(['"""', "'''", "\n[[accepted]]\n", "\n# ", "\\", "\r", "\x1b", "\x7f"])
    | st.characters(codec="utf-8"),
    max_size=6,
).map(lambda parts: f"a{''.join(parts)}z")
ENTRIES = st.lists(
    st.builds(entry, st.text("0123ef", min_size=1, max_size=3), TEXTS),
    unique_by=lambda each: each.id,
    max_size=6,
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    ENTRIES,
    st.sampled_from([BY_HAND, ONE, "format = 1\n"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_adding_is_exact_and_removing_undoes_it(entries, start, newline, bom):
    before = parse(bom + start.replace("\n", newline))
    text = with_entries(before, entries)
    after = parse(text)
    assert after.entries == sorted(before.entries + entries, key=lambda each: each.order)
    assert with_entries(after, [dataclasses.replace(e, reason="New.") for e in entries]) == text
    undone = without_entries(after, {each.key for each in entries})
    assert parse(undone).entries == before.entries
    assert undone.replace(newline * 2, newline) == (bom + before.text).replace(newline * 2, newline)


@pytest.mark.parametrize("start", ["", "# Ours.", ONE.rstrip()])
def test_a_file_with_no_last_line_end_can_be_added_to(start):
    text = with_entries(parse(start), [entry("c")])
    assert text.startswith(start)
    assert tomllib.loads(text)["accepted"][-1]["id"] == "c"
