import os
import subprocess
import sys
import time

import pytest
from small_trees import committed, contents, git, write

from refute.core import template
from refute.core.errors import CannotCheck
from refute.core.scratch import Scratch


def test_the_copy_holds_build_outputs_and_links_what_is_large(tmp_path, monkeypatch):
    monkeypatch.setattr(template, "LARGE_FILES", 1)
    ignored = ["built/x.so", "media/1", "media/2", "asked/1", "asked/2.py", "env/pyvenv.cfg"]
    root = committed(tmp_path, {".gitignore": "built/\nmedia/\nasked/\n", "d/1": "", "d/2": ""})
    write(root, [*ignored, "__pycache__/a.pyc", ".refute/x", "node_modules/x"])
    os.mkfifo(root / "fifo")
    with Scratch(root, needed=["asked/2.py"]) as scratch:
        tree = scratch.copy().tree
        assert scratch.linked == ["env", "media", "node_modules"]
        assert (tree / "media").resolve() == root / "media"
        assert (tree / "built/x.so").is_file()
        real = {path.name for path in tree.iterdir() if not path.is_symlink()}
        assert real == {".git", ".gitignore", "asked", "built", "d"}
        assert git(tree, "status", "--short") == ""
    assert not scratch.folder.exists()


def test_no_write_through_a_link_reaches_the_project(tmp_path):
    root = write(tmp_path / "my projèct", {"src/a.py": "original"})
    write(tmp_path, {"shared.txt": "outside"})
    (tmp_path / "back").symlink_to(root / "src")
    (root / "away").symlink_to("..")
    (root / "shared").symlink_to("../shared.txt")
    links = {
        "absolute": root / "src/a.py",
        "relative": "src/a.py",
        "out-and-in": f"../{root.name}/src/a.py",
        "by-an-outside-link": tmp_path / "back/a.py",
        "by-an-inside-link": "away/back/a.py",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    with Scratch(root) as scratch:
        tree = scratch.copy().tree
        assert {(tree / name).resolve() for name in links} == {tree / "src/a.py"}
        assert (tree / "shared").read_text() == "outside"


def test_reset_returns_to_the_project_as_it_was_on_entry(tmp_path):
    root = write(tmp_path / "tmp", {"a.py": "original"})
    with Scratch(root) as scratch:
        write(root, {"a.py": "edited by the user"})
        copy = scratch.copy()
        write(copy.tree, ["a.py", "junk", "__pycache__/a.pyc"])
        write(copy.tmp, ["junk/x"])
        copy.reset()
        assert contents(copy.home) == {
            copy.tree / "a.py": b"original",
            copy.tree / "__pycache__/a.pyc": b"",
        }
        assert copy.tree.name == "tmp"
        assert not copy.private.is_relative_to(copy.home)
        trees = {str(scratch.copy().tree) for _ in range(20)}
        assert (len(trees), set(map(len, trees))) == (20, {len(str(copy.tree))})


@pytest.mark.parametrize("kind", ["plain", "worktree", "submodule", "subfolder"])
def test_git_works_in_the_copy_and_cannot_harm_the_original(tmp_path, kind):
    root = committed(tmp_path / "repo", {"a.py": "1", "sub/a.py": "2"})
    git(root, "tag", "v1")
    if kind == "worktree":
        git(root, "worktree", "add", "-q", root := tmp_path / "linked")
    elif kind == "submodule":
        git(committed(tmp_path / "outer", ["x"]), "submodule", "-q", "add", root, "lib")
        root = tmp_path / "outer/lib"
    elif kind == "subfolder":
        root /= "sub"
    before = contents(tmp_path)
    with Scratch(root) as scratch:
        tree = scratch.copy().tree
        assert git(tree, "describe", "--tags") == "v1"
        assert git(tree, "ls-files") == git(root, "ls-files")
        git(tree, "rm", "-qf", "a.py")
        git(tree, "commit", "-qm", "Remove")
        git(tree, "tag", "-d", "v1")
        git(tree, "gc", "-q", "--prune=now")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("tmpdir", ["project/tmp", "configured/tmp"])
def test_the_folder_is_neither_in_the_project_nor_under_pytest_configuration(
    tmp_path, monkeypatch, tmpdir
):
    write(tmp_path, ["project/tmp/x", "configured/tmp/x", "configured/pytest.ini"])
    monkeypatch.setenv("TMPDIR", str(tmp_path / tmpdir))
    with Scratch(tmp_path / "project") as scratch:
        stopped = (scratch.folder / "pytest.ini").exists() and tmpdir != "project/tmp"
        assert stopped or not scratch.folder.is_relative_to(tmp_path)


def test_the_folder_goes_even_after_kill_9(tmp_path):
    code = (
        "import os, pathlib, sys; from refute.core.scratch import Scratch\n"
        "with Scratch(pathlib.Path(sys.argv[1])) as scratch:\n"
        "    scratch.copy().tree.chmod(0); print(scratch.folder, flush=True); os.killpg(0, 9)"
    )
    argv = [sys.executable, "-c", code, write(tmp_path, ["a.py"])]
    done = subprocess.run(argv, capture_output=True, text=True, process_group=0, check=False)
    assert done.returncode == -9
    for _ in range(1000):
        if not os.path.exists(done.stdout.strip()):
            return
        time.sleep(0.02)
    pytest.fail(f"{done.stdout} is still there")


def test_unreadable_files_are_all_named(tmp_path, monkeypatch):
    # Modes do not stop root, which is who runs the tests in many containers.
    def refuse(source, target, like):
        raise PermissionError(13, "Permission denied", source)

    monkeypatch.setattr(template, "copy_file", refuse)
    scratch = Scratch(write(tmp_path, ["a.key", "d/b.key"]))
    with pytest.raises(CannotCheck, match=r"a\.key \(Permission denied\), d/b\.key"), scratch:
        pass
    assert not scratch.folder.exists()
