import random
import shlex
import subprocess

import pytest
from small_trees import committed, contents, git, write

from refute.core.changes import changes_since
from refute.core.errors import CannotCheck, UsageError
from refute.core.hunks import hunks, lines_of
from refute.core.source_state import project_files

TEN = "".join(f"line_{number} = {number}\n" for number in range(1, 11))


def since(root, ref="HEAD"):
    return changes_since(root, ref, set(project_files(root))).files


def lines(root, ref="HEAD"):
    return {path: sorted(change.lines) for path, change in since(root, ref).items()}


def edit(path, number):
    path.write_text(path.read_text().replace(f"= {number}\n", "= None\n"))


def test_every_kind_of_change_since_the_merge_base_counts_and_the_refs_own_do_not(tmp_path):
    names = ["committed.py", "staged.py", "edited.py", "theirs.py", "hidden.py", "removed.txt"]
    root = committed(tmp_path, dict.fromkeys(names, TEN) | {".gitignore": "ignored.py\n"})
    git(root, "checkout", "-qb", "target")
    edit(root / "theirs.py", 1)
    git(root, "commit", "-qam", "Theirs")
    git(root, "checkout", "-qb", "mine", "HEAD~")
    edit(root / "committed.py", 2)
    git(root, "commit", "-qam", "Mine")
    edit(root / "staged.py", 3)
    git(root, "add", "staged.py")
    edit(root / "edited.py", 4)
    git(root, "update-index", "--assume-unchanged", "hidden.py")
    edit(root / "hidden.py", 5)
    (root / "removed.txt").unlink()
    write(root, {"new.py": "a = 1\nb = 2", "ignored.py": "c = 3\n"})
    before = contents(root)
    assert lines(root, "target") == {
        "committed.py": [2],
        "staged.py": [3],
        "edited.py": [4],
        "hidden.py": [5],
        "new.py": [1, 2],
        "removed.txt": [],
    }
    assert contents(root) == before


@pytest.mark.parametrize("name", ['a "b".py', "café\ttab.py", "-x.py", ":(glob)*.py", "a\nb.py"])
def test_odd_names_a_subfolder_and_git_settings_make_no_difference(tmp_path, name):
    files = {f"sub dir/{name}": TEN, "outside.py": TEN, ".gitattributes": "*.py -diff\n"}
    committed(tmp_path, files)
    settings = "diff.noprefix=true diff.external=false diff.relative=true color.ui=always"
    for setting in settings.split():
        git(tmp_path, "config", *setting.split("="))
    edit(tmp_path / "sub dir" / name, 7)
    edit(tmp_path / "outside.py", 1)
    assert lines(tmp_path / "sub dir") == {name: [7]}


def test_line_ends_and_a_byte_order_mark_are_no_change(tmp_path):
    root = committed(tmp_path, {"same.py": TEN, "edited.py": TEN})
    edit(root / "edited.py", 6)
    for file in root.glob("*.py"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert lines(root) == {"edited.py": [6]}


def test_a_moved_file_keeps_its_lines_whether_or_not_git_was_told(tmp_path):
    root = committed(tmp_path, {"a.py": TEN, "b.py": TEN.replace("line", "row")})
    git(root, "mv", "a.py", "told.py")
    edit((root / "b.py").rename(root / "untold.py"), 9)
    assert lines(root) == {"told.py": [], "untold.py": [9]}
    assert since(root)["untold.py"].old_path == "b.py"


def test_a_submodule_is_compared_with_the_commit_that_the_base_had(tmp_path):
    inner = committed(tmp_path / "inner", {"a.py": TEN, "b.py": TEN})
    root = committed(tmp_path / "outer", {"c.py": TEN})
    git(root, "submodule", "--quiet", "add", str(inner), "lib")
    git(root, "commit", "-qm", "Add")
    edit(root / "lib/a.py", 8)
    assert lines(root) == {"lib/a.py": [8]}


@pytest.mark.parametrize("ref", ["origin/target", "HEAD~2", "start"])
def test_the_command_given_to_a_shallow_clone_mends_it(tmp_path, ref):
    origin = committed(tmp_path / "origin", {"a.py": TEN})
    git(origin, "branch", "target")
    git(origin, "tag", "start")
    for number in (1, 2):
        edit(origin / "a.py", number)
        git(origin, "commit", "-qam", "More")
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "clone")
    with pytest.raises(CannotCheck, match="shallow") as caught:
        since(tmp_path / "clone", ref)
    subprocess.run(
        shlex.split(caught.value.next, comments=True), cwd=tmp_path / "clone", check=True
    )
    assert lines(tmp_path / "clone", ref) == {"a.py": [1, 2]}


def test_a_wrong_ref_or_no_repository_is_named(tmp_path):
    write(tmp_path, {"a.py": TEN})
    with pytest.raises(UsageError, match="needs a git repository"):
        since(tmp_path)
    git(tmp_path, "init", "-q")
    with pytest.raises(UsageError, match="needs a commit"):
        since(tmp_path)
    committed(tmp_path, {})
    for ref in ("nowhere", "", "--all", "HEAD:a.py"):
        with pytest.raises(UsageError, match="no such branch, tag or commit"):
            since(tmp_path, ref)
    git(tmp_path, "tag", "old")
    git(tmp_path, "checkout", "-q", "--orphan", "apart")
    git(tmp_path, "commit", "-qm", "Apart")
    with pytest.raises(UsageError, match="no commit in common"):
        since(tmp_path, "old")


def test_hunks_turn_the_old_file_into_the_new():
    rng = random.Random(11)
    for _ in range(500):
        old, new = (
            [rng.choice([b"a", b"b", b"", b"c"]) for _ in range(rng.randrange(9))] for _ in "12"
        )
        end = rng.choice([b"\n", b"\r\n", b"\r"])
        rebuilt = list(old)
        for hunk in hunks(lines_of(b"".join(line + end for line in old)), new):
            span = slice(hunk.line - 1, hunk.line - 1 + len(hunk.removed))
            assert rebuilt[span] == hunk.removed != hunk.added
            rebuilt[span] = hunk.added
        assert rebuilt == new
