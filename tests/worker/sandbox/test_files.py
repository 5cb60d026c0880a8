import os
import sys

import pytest

from refute.worker.sandbox.journal import Allowance

every_front_end = pytest.mark.parametrize(
    "front_end", ["seccomp", "seccomp-alone", "landlock", "audit"], indirect=True
)
both_modes = pytest.mark.parametrize("allowance", [None, Allowance()], ids=["observe", "enforce"])

ATTEMPTS = {
    "put('../tree/old')": "write tree/old",
    "put('../tree/old', mode='a')": "append to tree/old",
    "put('../tree/new')": "create tree/new",
    "put('../tree/new', mode='x')": "create tree/new",
    "put('file-link')": "write tree/old",
    "put('dangling-link')": "create tree/new",
    "put('folder-link/old')": "write tree/old",
    "os.truncate('../tree/old', 0)": "write tree/old",
    "os.chmod('../tree/old', 0)": "write tree/old",
    "os.chown('../tree/old', -1, -1)": "write tree/old",
    "os.utime('../tree/old', (0, 0))": "write tree/old",
    "os.remove('../tree/old')": "remove tree/old",
    "os.remove('old', dir_fd=os.open('../tree', os.O_RDONLY))": "remove tree/old",
    "os.rmdir('../tree/empty')": "remove tree/empty",
    "os.mkdir('../tree/new/')": "create tree/new",
    "os.symlink('old', '../tree/new')": "create tree/new",
    "os.link('../tree/old', 'new')": "write tree/old",
    "os.rename('../tree/old', 'new')": "remove tree/old",
    "os.replace('old', '../tree/old')": "write tree/old",
    "os.rename('../tree', '../outside/tree')": "remove tree",
    "socket.socket(socket.AF_UNIX).bind('../tree/new')": "create tree/new",
}


def snapshot(folder):
    return {path.name: (path.stat().st_ctime_ns, path.stat().st_size) for path in folder.iterdir()}


@every_front_end
@pytest.mark.parametrize("observing", [True, False])
def test_the_tree_cannot_be_changed_whatever_is_allowed(box, observing):
    tree, scratch = box.root / "tree", box.root / "scratch"
    (tree / "empty").mkdir()
    (scratch / "file-link").symlink_to(tree / "old")
    (scratch / "dangling-link").symlink_to("../tree/new")
    (scratch / "folder-link").symlink_to(tree)
    before = snapshot(tree)
    generous = Allowance(files=(str(tree), str(tree / "old")), folders=(str(tree), str(box.root)))
    code = f"for attempt in {list(ATTEMPTS)}: assert refused(attempt), attempt"
    events = box.run(code, None if observing else generous, writable=["."])
    assert box.words(events) == [f"DENIED {words}" for words in ATTEMPTS.values()]
    assert snapshot(tree) == before


@every_front_end
@both_modes
def test_ordinary_work_in_the_scratch_copy_is_free_and_unrecorded(box, allowance):
    (box.root / "scratch/link").symlink_to(box.root / "tree")
    code = """
        import _multiprocessing, shutil, tempfile
        os.makedirs("a/b"); put("a/b/c"); os.rename("a/b/c", "a/c"); os.link("a/c", "d")
        shutil.copy2("../tree/old", "copy"); shutil.rmtree("a"); os.remove("link")
        tempfile.TemporaryFile().close()
        put(os.devnull); put("/dev/stdout"); put(f"/dev/fd/{os.pipe()[1]}")
        _multiprocessing.SemLock(1, 1, 1, f"/refute-{os.getpid()}", True)
        os.openpty()
    """
    assert box.run(code, allowance) == []


def test_an_observed_run_is_let_through_and_journalled(box):
    code = """
        put("../outside/old", mode="a"); put("../outside/old")
        os.mkdir("../outside/dir"); put("../outside/dir/a")
        os.rename("../outside/dir/a", "../outside/old"); os.removedirs("../outside/dir")
    """
    assert box.words(box.run(code, None)) == [
        "append to outside/old",
        "write outside/old",
        "create outside/dir",
        "create outside/dir/a",
        "remove outside/dir/a",
        "write outside/old",
        "remove outside/dir",
    ]


@both_modes
def test_a_call_that_would_fail_anyway_keeps_its_own_error_and_is_unrecorded(box, allowance):
    code = """
        for error, statement in [
            (FileExistsError, "os.mkdir('../outside')"),
            (FileExistsError, "put('../outside/old', mode='x')"),
            (FileNotFoundError, "os.remove('../outside/missing')"),
            (FileNotFoundError, "put('../outside/missing/file')"),
            (FileNotFoundError, "put('../outside/missing', mode='r+')"),
            (IsADirectoryError, "put('../outside')"),
        ]:
            try: exec(statement)
            except error: continue
            raise AssertionError(statement)
    """
    assert box.run(code, allowance) == []


@every_front_end
def test_a_later_run_may_repeat_the_observed_one_and_no_more(box):
    (box.root / "elsewhere").mkdir()
    code = """
        import tempfile
        put("../outside/log", "x", "a")
        with tempfile.TemporaryDirectory(dir="../outside") as folder:
            os.mkdir(folder + "/deep"); put(folder + "/deep/file"); put(folder + "/deep/file")
    """
    allowance = box.observe(code)
    assert not any(event.denied for event in box.run(code, allowance))
    more = """
        put("../outside/log", "x", "a")
        assert refused("put('../outside/old')")
        assert refused("os.remove('../outside/old')")
        assert refused("os.replace('../outside/log', '../outside/old')")
        assert refused("put('../elsewhere/new')")
    """
    assert box.words(box.run(more, allowance)) == [
        "append to outside/log",
        "DENIED write outside/old",
        "DENIED remove outside/old",
        "DENIED write outside/old",
        "DENIED create elsewhere/new",
    ]
    assert (box.root / "outside/log").read_text() == "xxx"
    assert (box.root / "outside/old").read_text() == "old"


def test_a_fork_is_held_too_and_its_parent_may_remove_what_it_made(box):
    code = """
        if os.fork() == 0:
            put("../outside/new")
            os._exit(refused("put('../outside/old')"))
        assert os.wait()[1]
        os.remove("../outside/new")
    """
    events = box.run(code, Allowance(folders=(str(box.root / "outside"),)))
    assert box.words(events) == [
        "create outside/new",
        "DENIED write outside/old",
        "remove outside/new",
    ]


def test_beside_the_tree_an_observed_file_can_be_written_but_none_created(box):
    allowance = box.observe("put('../beside')")
    events = box.run("put('../beside'); assert refused('put(\"../another\")')", allowance)
    assert box.words(events) == ["write beside", "DENIED create another"]


@every_front_end
def test_writable_opens_a_folder_even_inside_the_tree(box):
    (box.root / "tree/build").mkdir()
    code = "put('../tree/build/a'); put('../outside/old'); assert refused('put(\"../tree/old\")')"
    assert box.words(box.run(code, Allowance(), writable=["tree/build", "outside"])) == [
        "create tree/build/a",
        "write outside/old",
        "DENIED write tree/old",
    ]


@both_modes
def test_bytecode_outside_the_scratch_copy_is_refused_in_silence(box, allowance):
    code = "os.mkdir('__pycache__'); assert refused('os.mkdir(\"../outside/__pycache__\")')"
    assert box.run(code, allowance, writable=["outside"]) == []


def test_an_event_can_be_read_as_soon_as_its_call_returns(box):
    box.run("put('../outside/new'); assert 'outside/new' in open('../journal1').read()", None)


def test_an_allowance_larger_than_an_environment_variable_arrives_whole(box):
    files = [str(box.root / f"outside/{number:0200}") for number in range(800)]
    events = box.run(
        f"put({files[-1]!r}); assert refused('put(\"../outside/x\")')", Allowance(tuple(files))
    )
    assert [event.denied for event in events] == [False, True]


@every_front_end
def test_a_database_that_was_observed_can_be_written_again(box):
    code = """
        import sqlite3
        with sqlite3.connect("../outside/db") as db:
            db.execute("create table if not exists t (a)"); db.execute("insert into t values (1)")
    """
    allowance = box.observe(code)
    assert str(box.root / "outside/db") in allowance.files
    assert not any(event.denied for event in box.run(code, allowance))


@pytest.mark.parametrize("front_end", ["seccomp", "seccomp-alone"], indirect=True)
def test_seccomp_observes_and_holds_other_programs(box):
    allowance = box.observe("os.system('cd ../outside; echo a > new')")
    code = (
        "os.system('cd ../outside; echo b > new; rm -f old; mkfifo ../tree/new; touch ../tree/old')"
    )
    assert set(box.words(box.run(code, allowance))) == {
        "write outside/new",
        "DENIED remove outside/old",
        "DENIED create tree/new",
        "DENIED write tree/old",
    }
    assert sorted(os.listdir(box.root / "outside")) == ["new", "old"]


@pytest.mark.parametrize("front_end", ["landlock"], indirect=True)
@both_modes
def test_landlock_alone_keeps_other_programs_out_of_the_tree(box, allowance):
    box.run("os.system('echo a > ../tree/old; rm ../tree/old; echo a > ../outside/new')", allowance)
    assert (box.root / "tree/old").read_text() == "old"
    assert (box.root / "outside/new").exists() == (allowance is None)


@pytest.mark.parametrize("front_end", ["seccomp"], indirect=True)
def test_a_sandbox_inside_a_sandbox_falls_back_to_the_audit_hook(box):
    code = """
        from sandbox.support import protection
        assert protection().landlock and not protection().seccomp
    """
    box.run(code, Allowance())


@pytest.mark.skipif(sys.platform != "linux", reason="needs O_TMPFILE")
def test_a_file_with_no_name_is_allowed_again_but_is_not_shared(box):
    code = "os.open('../outside', os.O_TMPFILE | os.O_RDWR)"
    allowance = box.observe(code)
    assert allowance.shared() == []
    assert [event.denied for event in box.run(code, allowance)] == [False]
