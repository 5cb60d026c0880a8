import os

from refute.worker.disk.mirror import mirror, remove_tree


def test_mirror_mends_what_differs_and_leaves_the_rest_alone(tmp_path):
    source, target, outside = tmp_path / "source", tmp_path / "target", tmp_path / "outside"
    (source / "folder").mkdir(parents=True)
    outside.mkdir()
    for name in ("same", "edited", "mode", "folder/inner"):
        (source / name).write_text(name)
        os.utime(source / name, (7, 7))
    (source / "link").symlink_to("same")
    mirror(source, target)
    os.link(target / "same", tmp_path / "witness")
    (target / "edited").write_text("EDITED")
    (target / "mode").chmod(0o700)
    remove_tree(target / "folder")
    (target / "folder").symlink_to(outside)
    for name in ("extra", "kept"):
        (target / name).mkdir()

    mirror(source, target, keep={"kept"})

    assert set(os.listdir(target)) == {*os.listdir(source), "kept"}
    assert (target / "same").samefile(tmp_path / "witness")
    assert (target / "edited").read_text() == "edited"
    assert (target / "mode").stat().st_mode == (source / "mode").stat().st_mode
    assert (target / "folder/inner").stat().st_mtime == 7
    assert os.readlink(target / "link") == "same"
    assert os.listdir(outside) == []


def test_remove_tree_follows_no_link(tmp_path):
    (tmp_path / "outside/precious").mkdir(parents=True)
    (tmp_path / "doomed").mkdir()
    (tmp_path / "doomed/link").symlink_to(tmp_path / "outside")
    remove_tree(tmp_path / "doomed")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["outside", "precious"]


def test_remove_tree_copes_with_folders_nested_past_the_longest_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(120):
        os.mkdir("d" * 50)
        os.chdir("d" * 50)
    remove_tree(tmp_path / ("d" * 50))
    assert os.listdir(tmp_path) == []
