import os
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from refute.core.child import Child, Finished, end_all, run

PATIENCE = 20

# Leaves an orphan in a session of its own, which holds descriptor argv[1] and says so on it.
ESCAPE = """
import os, sys, time
ready, done = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.write(int(sys.argv[1]), b"up")
        os.write(done, b".")
        time.sleep(60)
    os._exit(0)
os.read(ready, 1)
time.sleep(float(sys.argv[2]))
"""
needs_subreaper = pytest.mark.skipif(sys.platform != "linux", reason="only Linux adopts orphans")


class Pipe:
    """Reads as ended once every process that was given `writer` has gone."""

    def __init__(self):
        self.reader, self.writer = os.pipe()

    def await_start(self):
        os.close(self.writer)
        assert os.read(self.reader, 2) == b"up"

    def is_deserted(self, within=0):
        readable = select.select([self.reader], [], [], within)[0]
        return bool(readable) and os.read(self.reader, 1) == b""


@pytest.fixture
def pipe():
    pipe = Pipe()
    yield pipe
    os.close(pipe.reader)


def start(*argv, **options):
    return Child(argv, **{"cwd": "/", "env": os.environ, "deadline": PATIENCE, **options})


def start_escaper(pipe, seconds=60, **options):
    argv = [sys.executable, "-S", "-c", ESCAPE, str(pipe.writer), str(seconds)]
    return start(*argv, pass_fds=[pipe.writer], **options)


@pytest.mark.parametrize(("script", "status"), [("exit 0", 0), ("exit 7", 7), ("kill $$", -15)])
def test_the_status_is_the_one_subprocess_gives(script, status):
    with start("sh", "-c", script) as child:
        assert (child.wait(), child.timed_out) == (status, False)


def test_the_command_gets_exactly_its_folder_and_environment_and_no_input(tmp_path):
    output = tmp_path / "output"
    output.write_text("before\n")
    with start("/usr/bin/env", env={"ONLY": "this"}, output=output) as child:
        child.wait()
    with start("sh", "-c", "cat; pwd -P >&2", cwd=tmp_path, output=output) as child:
        child.wait()
    assert output.read_text() == f"before\nONLY=this\n{tmp_path}\n"


def test_the_command_inherits_no_descriptor_and_no_ignored_signal():
    probe = "import os; print([fd for fd in range(3, 99) if os.path.exists(f'/dev/fd/{fd}')])"
    with start("sleep", "60"):
        assert (
            run([sys.executable, "-S", "-c", probe], cwd="/", deadline=PATIENCE).stdout == b"[]\n"
        )
    assert run(["sh", "-c", "kill -PIPE $$"], cwd="/", deadline=PATIENCE).status == -signal.SIGPIPE


def test_a_passed_descriptor_ends_when_the_command_closes_it(pipe):
    code = (
        f"import os, time; os.write({pipe.writer}, b'up'); os.close({pipe.writer}); time.sleep(60)"
    )
    with start(sys.executable, "-S", "-c", code, pass_fds=[pipe.writer], deadline=None) as child:
        pipe.await_start()
        assert pipe.is_deserted(within=PATIENCE)
        assert child.wait(0) is None


@pytest.mark.parametrize("trusted", [False, True])
def test_a_command_that_cannot_start_raises_its_cause(tmp_path, trusted):
    (tmp_path / "data").touch()
    with pytest.raises(FileNotFoundError, match="no-such-program"):
        run(["no-such-program"], cwd=tmp_path, deadline=PATIENCE, trusted=trusted)
    with pytest.raises(PermissionError, match="data"):
        run(["./data"], cwd=tmp_path, deadline=PATIENCE, trusted=trusted)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        run(["true"], cwd=tmp_path / "nowhere", deadline=PATIENCE, trusted=trusted)


@needs_subreaper
def test_end_kills_an_orphan_in_another_session_and_no_sibling(pipe):
    with start("sleep", "60") as sibling, start_escaper(pipe) as child:
        pipe.await_start()
        assert not pipe.is_deserted()
        child.end()
        assert pipe.is_deserted()
        assert (child.wait(0), child.timed_out) == (-signal.SIGKILL, False)
        assert sibling.wait(0.05) is None


@needs_subreaper
def test_what_a_command_leaves_running_is_gone_when_wait_returns(pipe):
    with start_escaper(pipe, seconds=0) as child:
        pipe.await_start()
        assert child.wait() == 0
        assert pipe.is_deserted()


def test_the_deadline_holds_while_nobody_waits(pipe):
    with start("sleep", "60", pass_fds=[pipe.writer], deadline=0.05) as child:
        os.close(pipe.writer)
        assert pipe.is_deserted(within=PATIENCE)
        assert (child.wait(), child.timed_out) == (-signal.SIGKILL, True)


@needs_subreaper
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_nothing_survives_kill_9_of_refute_even_with_a_fork_of_it_alive(pipe, kill):
    program = f"""
import os, sys
from refute.core.child import Child
argv = [sys.executable, "-S", "-c", {ESCAPE!r}, "{pipe.writer}", "60"]
child = Child(argv, cwd="/", env=os.environ, deadline=None, pass_fds=[{pipe.writer}])
os.close({pipe.writer})
if os.fork() == 0:
    print(flush=True)
sys.stdin.read()
"""
    with subprocess.Popen(
        [sys.executable, "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[pipe.writer],
        start_new_session=True,
    ) as refute:
        refute.stdout.readline()
        pipe.await_start()
        kill(refute.pid, signal.SIGKILL)
        assert pipe.is_deserted(within=PATIENCE)


def test_a_command_that_kills_its_guard_leaves_nothing_behind(pipe):
    with start(
        "sh", "-c", "sleep 60 & sleep 0.1; kill -9 $PPID; wait", pass_fds=[pipe.writer]
    ) as c:
        os.close(pipe.writer)
        assert c.wait() == -signal.SIGKILL
        assert pipe.is_deserted(within=PATIENCE)


def test_a_command_that_signals_its_own_group_spares_the_guard():
    with start("sh", "-c", "trap '' TERM; kill 0; sleep 0.1; exit 4") as child:
        assert child.wait() == 4


def test_a_child_outlives_the_thread_that_started_it_and_any_thread_may_end_it():
    with ThreadPoolExecutor() as pool:
        child = pool.submit(start, "sleep", "60").result()
    assert child.wait(0.05) is None
    with ThreadPoolExecutor() as pool:
        for ending in [pool.submit(child.end) for _ in range(4)]:
            ending.result()
    assert child.wait(0) == -signal.SIGKILL


@pytest.mark.parametrize("trusted", [False, True])
def test_end_all_ends_commands_that_other_threads_wait_for(tmp_path, trusted):
    os.mkfifo(tmp_path / "started")
    argv = ["sh", "-c", "sleep 0.05; : > started; sleep 60"]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, argv, cwd=tmp_path, deadline=PATIENCE, trusted=trusted)
        (tmp_path / "started").read_bytes()
        end_all()
        assert running.result() == Finished(-signal.SIGKILL, b"", b"", False)


@pytest.mark.parametrize("trusted", [False, True])
def test_run_passes_more_than_a_pipe_holds_and_keeps_the_streams_apart(trusted):
    data = os.urandom(1 << 20)
    argv = ["sh", "-c", "cat; echo oh >&2; exit 3"]
    finished = run(argv, cwd="/", deadline=PATIENCE, input=data, trusted=trusted)
    assert finished == Finished(3, data, b"oh\n", False)


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("interrupted", [False, True])
def test_a_timeout_or_an_interrupt_ends_the_whole_group(tmp_path, trusted, interrupted):
    os.mkfifo(tmp_path / "held")
    argv = ["sh", "-c", "echo so far; sleep 60 > held & wait"]
    ended = threading.Event()

    def watch():
        with open(tmp_path / "held", "rb") as held:
            if interrupted:
                threading.Event().wait(0.1)
                signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            held.read()
        ended.set()

    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()
    try:
        if interrupted:
            with pytest.raises(KeyboardInterrupt):
                run(argv, cwd=tmp_path, deadline=None, trusted=trusted)
        else:
            finished = run(argv, cwd=tmp_path, deadline=0.5, trusted=trusted)
            assert finished == Finished(-signal.SIGKILL, b"so far\n", b"", True)
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert ended.wait(PATIENCE)
