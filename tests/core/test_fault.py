import random

import pytest

from refute.core.fault import CannotPlant, Fault


def test_a_fault_does_to_any_saved_file_what_it_does_to_a_clean_one(tmp_path):
    rng = random.Random(4)
    planted = 0
    for _ in range(400):
        text = "é\n" + "".join(rng.choices("ab.é\n", k=12))
        start = rng.randrange(len(text))
        find = text[start : start + rng.randrange(1, 6)]
        replace = rng.choice(["", "X", "\\1\nè"])
        encoding = rng.choice(["utf-8", "utf-8-sig", "latin-1", "utf-16"])
        newline = rng.choice(["\n", "\r\n", "\r"])
        (tmp_path / "f").write_bytes(text.replace("\n", newline).encode(encoding))
        fault = Fault(file="f", find=find, replace=replace)
        if text.find(find) == text.rfind(find):
            planted += 1
            expected = text.replace(find, replace).replace("\n", newline).encode(encoding)
            assert fault.planted(tmp_path) == expected
        else:
            with pytest.raises(CannotPlant, match="exactly once"):
                fault.planted(tmp_path)
    assert 100 < planted < 350


def test_append_starts_a_line_and_makes_a_missing_file(tmp_path):
    (tmp_path / "f").write_bytes(b"a\r\nb")
    assert Fault(file="f", append="c\n").planted(tmp_path) == b"a\r\nb\r\nc\r\n"
    assert Fault(file="new", append="c\n").planted(tmp_path) == b"c\n"


def test_delete_gives_none_and_leaves_the_file(tmp_path):
    (tmp_path / "f").touch()
    assert Fault(file="f", delete=True).planted(tmp_path) is None
    assert (tmp_path / "f").exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"file": "gone", "delete": True}, "does not exist"),
        ({"file": "old.py", "find": "nothing", "replace": ""}, "does not hold 'nothing'"),
        ({"file": "old.py", "append": "✓"}, "is in iso-8859-1"),
        ({"file": "out/x", "append": "x"}, "leads out of the project"),
    ],
)
def test_a_fault_that_does_not_apply_says_why(tmp_path, fields, cause):
    (tmp_path / "old.py").write_text("# coding: latin-1\n")
    (tmp_path / "out").symlink_to(tmp_path.parent)
    with pytest.raises(CannotPlant, match=cause):
        Fault(**fields).planted(tmp_path)


@pytest.mark.parametrize(
    "fields",
    [
        {"file": "f"},
        {"file": "f", "find": "a"},
        {"file": "f", "find": "a", "replace": "a"},
        {"file": "f", "append": ""},
        {"file": "f", "append": "a", "delete": True},
        {"file": "a/../../f", "delete": True},
        {"file": "/f", "delete": True},
    ],
)
def test_a_fault_is_one_change_inside_the_project(fields):
    with pytest.raises(ValueError, match=r"`(file|find)`"):
        Fault(**fields)
