import random

import pytest
from small_trees import committed

from refute.core import texts
from refute.core.finding import Standing
from refute.core.texts import Texts, decoded

TEXT = "# café\necho ok\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved(encoding, end):
    assert decoded(TEXT.replace("\n", end).encode(encoding)) == TEXT


def test_python_source_is_read_in_the_encoding_that_it_declares():
    source = "# coding: shift_jis\nname = '表'\n"
    assert decoded(source.encode("shift_jis"), "old.py") == source


def test_arbitrary_bytes_with_a_nul_are_binary():
    chance = random.Random(7)
    for place in (0, 1, 2, 100) * 25:
        data = chance.randbytes(400)
        assert decoded(data[:place] + b"\0" + data[place:]) is None


def test_only_the_projects_own_text_files_are_read(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    committed(root, {".gitignore": "built.sh\n", "run": "#!/bin/sh\r\nexit\r\n"})
    for file in (root / "built.sh", root / "new one.sh", tmp_path / "outside.sh"):
        file.write_text("exit\n")
    (root / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    (root / "near").symlink_to("run")
    (root / "far").symlink_to("../outside.sh")
    (root / "loop").symlink_to("loop")
    files = Texts(root)
    read = {path for path in [*files.paths, "built.sh"] if files.read(path) is not None}
    assert read == {".gitignore", "run", "new one.sh"}
    assert [files.resolved(path) for path in ("near", "far", "loop")] == ["run", None, None]
    assert files.first_line("run") == "#!/bin/sh"
    assert files.findings("lint") == []


def test_what_could_not_be_read_is_unverified(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "MAX_BYTES", 1 << 20)
    (tmp_path / "huge.sh").write_bytes(b"#" * (2 << 20))
    (tmp_path / "huge.bin").write_bytes(b"ELF\0" * (1 << 20))
    files = Texts(tmp_path, ["huge.sh", "huge.bin", "gone.sh", "bad.py"])
    files.give_up("bad.py", "invalid syntax", 3)
    assert [files.read(path) for path in files.paths] == [None] * 4
    assert [(each.path, each.line, each.message) for each in files.findings("lint")] == [
        ("bad.py", 3, "It was not analysed: invalid syntax."),
        ("gone.sh", None, "It was not analysed: no such file or directory."),
        ("huge.sh", None, "It was not analysed: it is larger than the limit of 1 MB."),
    ]
    assert {each.outcome for each in files.findings("lint")} == {Standing.UNVERIFIED}
