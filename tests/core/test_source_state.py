import os

from small_trees import committed, contents, git, write

from refute.core.own_folder import own_folder
from refute.core.source_state import project_files, source_state


def test_files_are_the_tracked_and_unignored_without_clutter(tmp_path):
    committed(tmp_path, {".gitignore": "*.log\n", "é a.py": "", "deleted.py": ""})
    (tmp_path / "deleted.py").unlink()
    write(tmp_path, ["new.py", "x.log", "__pycache__/a.pyc", "env/pyvenv.cfg", "env/lib/x.py"])
    assert project_files(tmp_path) == [".gitignore", "new.py", "é a.py"]


def test_the_tree_follows_content_name_and_executable_bit_but_not_time(tmp_path):
    file = committed(tmp_path, {"a": "1"}) / "a"
    clean = source_state(tmp_path)
    assert (clean.commit, clean.dirty) == (git(tmp_path, "rev-parse", "HEAD"), False)
    os.utime(file, (1, 1))
    write(own_folder(tmp_path), ["results"])
    assert source_state(tmp_path) == clean
    assert git(tmp_path, "status", "--short") == ""
    trees = {clean.tree}
    for change in (lambda: file.chmod(0o755), lambda: file.write_text("2")):
        change()
        trees.add(source_state(tmp_path).tree)
        assert source_state(tmp_path).dirty
    file.rename(tmp_path / "b")
    assert len({*trees, source_state(tmp_path).tree}) == 4


def test_reading_the_state_writes_nothing_to_git(tmp_path):
    os.utime(committed(tmp_path, {"a": "1"}) / "a", (1, 1))
    before = contents(tmp_path)
    source_state(tmp_path)
    assert contents(tmp_path) == before


def test_the_same_files_give_the_same_tree_with_no_commit_or_no_git(tmp_path, monkeypatch):
    files = {"a.py": "1", "pkg/b.py": "2"}
    tree = source_state(committed(tmp_path / "full", files)).tree
    git(write(tmp_path / "unborn", files), "init", "-q")
    states = [source_state(tmp_path / "unborn"), source_state(write(tmp_path / "plain", files))]
    monkeypatch.setenv("PATH", str(tmp_path))
    states.append(source_state(tmp_path / "full"))
    assert [(each.tree, each.commit, each.dirty) for each in states] == [(tree, None, True)] * 3


def test_a_subfolder_sees_only_itself_even_from_a_hook(tmp_path, monkeypatch):
    committed(tmp_path, {"other": "1", "project/a.py": ""})
    write(tmp_path, {"other": "2"})
    monkeypatch.setenv("GIT_DIR", ".git")
    state = source_state(tmp_path / "project")
    assert (list(state.files), state.dirty) == (["a.py"], False)
    write(tmp_path, ["project/new.py"])
    assert source_state(tmp_path / "project").dirty


def test_a_project_that_its_repository_ignores_still_has_files(tmp_path):
    committed(tmp_path, {".gitignore": "project\n", "project/a.py": ""})
    assert project_files(tmp_path / "project") == ["a.py"]


def test_files_of_a_submodule_count(tmp_path):
    root = committed(tmp_path / "outer", ["a.py"])
    git(root, "submodule", "-q", "add", committed(tmp_path / "inner", ["b.py"]), "lib")
    assert project_files(root) == [".gitmodules", "a.py", "lib/b.py"]
