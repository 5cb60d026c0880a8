import contextlib
import mmap
import os
import random
import shutil
import signal
import stat
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

from refute.worker.disk import snapshot as snapshot_module
from refute.worker.disk.mirror import mirror, remove_tree
from refute.worker.disk.snapshot import Snapshot, TooLarge

linux = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")


def picture(root, times=True):
    """Everything that `restore` promises, read without any of the code under test."""
    seen = {}
    for path in [root, *root.rglob("*")]:
        if all(not (root / up).is_symlink() for up in path.relative_to(root).parents):
            found = path.lstat()
            content = os.readlink(path) if path.is_symlink() else None
            content = path.read_bytes() if stat.S_ISREG(found.st_mode) else content
            seen[str(path)] = (found.st_mode, content, found.st_mtime_ns if times else 0)
    return seen


def furnish(base):
    twin = base / "twin"
    (twin / "pkg/deep").mkdir(parents=True)
    for name in ("a", "b", "pkg/a", "pkg/deep/b"):
        (twin / name).write_text(name * 3)
    (twin / "link").symlink_to("pkg")
    home = base / "hôme dir"
    (home / "tmp").mkdir(parents=True)
    (home / "tmp/a").write_text("only in memory")
    mirror(twin, home / "tree")
    return home, Snapshot(str(home), {str(home / "tree"): str(twin)})


@pytest.fixture(params=["inotify", "scan"])
def watcher(request, monkeypatch):
    monkeypatch.setenv("REFUTE_DISK", request.param)


@pytest.fixture
def lane(tmp_path, watcher):
    home, snapshot = furnish(tmp_path)
    yield home, snapshot
    snapshot.close()


def in_child(action):
    if (pid := os.fork()) == 0:
        try:
            action()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def vandalise(home, rng):
    def anywhere():
        folders = [Path(folder) for folder, _, _ in os.walk(home)]
        return rng.choice(sorted(folders)) / rng.choice(["a", "b", "pkg", "deep", "tree", "link"])

    path, other = anywhere(), anywhere()
    plain = not path.is_symlink()
    with contextlib.suppress(OSError):
        rng.choice(
            [
                lambda: plain and path.write_bytes(rng.randbytes(rng.choice([0, 3, 15]))),
                lambda: (path / "deep").mkdir(parents=True) if plain else None,
                lambda: shutil.rmtree(path),
                path.unlink,
                lambda: path.rename(other),
                lambda: path.symlink_to(rng.choice(["a", "pkg", "nowhere"])),
                lambda: plain and path.chmod(rng.choice([0o700, 0o750, 0o777])),
                lambda: os.utime(path, (5, 5), follow_symlinks=False),
            ]
        )()


def test_any_run_of_changes_is_reported_and_undone(lane):
    home, snapshot = lane
    rng = random.Random(1)
    wanted = picture(home)
    for _ in range(120):
        for _ in range(rng.randrange(1, 4)):
            before = picture(home, times=False)
            for _ in range(rng.randrange(1, 8)):
                vandalise(home, rng)
            differing = {path for path, _ in before.items() ^ picture(home, times=False).items()}
            assert differing <= snapshot.changed()
        if rng.random() < 0.15:
            snapshot.adopt()
            wanted = picture(home)
        else:
            snapshot.restore()
        assert picture(home) == wanted
        assert snapshot.changed() == set()


def test_only_what_changed_is_reported_and_only_once(lane):
    home, snapshot = lane
    (home / "tree/a").read_text()
    (home / "tree/b").open("r+").close()
    (home / "tree/pkg/a").write_text("new")
    assert snapshot.changed() == {str(home / "tree/pkg/a")}
    assert snapshot.changed() == set()


def test_the_parent_undoes_what_a_killed_child_had_already_drained(lane):
    home, snapshot = lane
    wanted = picture(home)
    rng = random.Random(2)

    def trial():
        for _ in range(10):
            vandalise(home, rng)
            snapshot.changed()
        os.kill(os.getpid(), signal.SIGKILL)

    for _ in range(15):
        rng.random()
        assert in_child(trial) == -signal.SIGKILL
        snapshot.restore()
        assert picture(home) == wanted


@linux
def test_a_child_killed_between_taking_events_and_logging_them_loses_none(tmp_path):
    home, snapshot = furnish(tmp_path)
    wanted = picture(home)

    def trial():
        (home / "tree/a").write_text("new")
        read = os.read
        os.read = lambda *args: (read(*args), os.kill(os.getpid(), signal.SIGKILL))
        snapshot.changed()

    assert in_child(trial) == -signal.SIGKILL
    snapshot.restore()
    assert picture(home) == wanted


@linux
def test_a_change_after_the_queue_overflowed_is_undone(tmp_path):
    home, snapshot = furnish(tmp_path)
    wanted = picture(home)
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for turn in range(min(limit, 100_000) + 2):
        os.utime(f"{home}/tree/{'ab'[turn % 2]}")
    (home / "tree/pkg/a").write_text("unseen")
    snapshot.restore()
    assert picture(home) == wanted


@linux
def test_a_child_that_lost_the_descriptors_still_sees_changes(tmp_path):
    home, snapshot = furnish(tmp_path)

    def trial():
        [fd] = snapshot.fds()
        os.close(fd)
        for name in ("tree/a", "tree/b"):
            (home / name).write_text("new")
            assert snapshot.changed() == {str(home / name)}

    assert in_child(trial) == 0


def test_a_root_removed_whole_comes_back_and_is_still_watched(lane):
    home, snapshot = lane
    wanted = picture(home)
    for _ in range(2):
        shutil.rmtree(home)
        snapshot.restore()
        assert picture(home) == wanted


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_restoring_never_writes_through_a_link(lane, tmp_path, link):
    home, snapshot = lane
    wanted = picture(home)
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a").write_text("precious")
    (home / "tree/a").unlink()
    link(outside / "a", home / "tree/a")
    shutil.rmtree(home / "tree/pkg")
    (home / "tree/pkg").symlink_to(outside)
    snapshot.restore()
    assert picture(home) == wanted
    assert [path.read_text() for path in outside.iterdir()] == ["precious"]


def test_an_open_descriptor_sees_the_old_content_again(lane):
    home, snapshot = lane
    with (home / "tmp/a").open("r+b", buffering=0) as file:
        file.write(b"a longer content than before")
        snapshot.restore()
        assert os.pread(file.fileno(), 99, 0) == b"only in memory"


def test_also_undoes_a_write_that_raises_no_event(lane):
    home, snapshot = lane
    with (home / "tree/a").open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[:] = b"xyz"
        snapshot.restore(also=[str(home / "tree/a")])
        assert memory[:] == b"aaa"


def test_an_adopted_edit_that_keeps_size_and_time_is_not_taken_from_the_twin(lane):
    home, snapshot = lane
    path = home / "tree/a"
    like = path.stat()
    path.write_text("xyz")
    os.utime(path, ns=(like.st_atime_ns, like.st_mtime_ns))
    snapshot.adopt()
    path.unlink()
    snapshot.restore()
    assert path.read_text() == "xyz"


def test_too_much_to_adopt_leaves_the_old_snapshot_standing(lane, monkeypatch):
    home, snapshot = lane
    wanted = picture(home)
    monkeypatch.setattr(snapshot_module, "MAX_BACKUP_BYTES", 100)
    (home / "tmp/big").write_bytes(bytes(101))
    with pytest.raises(TooLarge, match="big"):
        snapshot.adopt()
    snapshot.restore()
    assert picture(home) == wanted


def test_locked_folders_are_undone_without_the_rights_of_root(watcher):
    def trial():
        from refute.worker.disk import inotify  # noqa: F401

        if os.geteuid() == 0:
            os.setuid(65534)
        base = Path(tempfile.mkdtemp(dir="/tmp"))
        try:
            home, snapshot = furnish(base)
            wanted = picture(home)
            for _ in range(2):
                (home / "tmp/new/inner").mkdir(parents=True)
                (home / "tree/pkg/a").write_text("new")
                (home / "tree/pkg/extra").write_text("new")
                for name in ("tmp/new/inner", "tmp/new", "tree/pkg/a", "tree/pkg", "tree", "."):
                    (home / name).chmod(0)
                snapshot.changed()
                snapshot.restore()
                assert picture(home) == wanted
        finally:
            remove_tree(base)

    assert in_child(trial) == 0
