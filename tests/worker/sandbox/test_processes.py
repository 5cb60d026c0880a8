import sys

import pytest

from refute.worker.sandbox import landlock
from refute.worker.sandbox.journal import Allowance

unheld = pytest.mark.parametrize("front_end", ["audit"], indirect=True)
needs_signal_scope = pytest.mark.skipif(
    landlock.abi() < landlock.ABI_WITH_SIGNALS, reason="needs Landlock ABI 6"
)

FAMILY = """
import threading, time
from sandbox import processes

def start(seconds):
    pid = os.fork()
    if pid == 0:
        time.sleep(seconds)
        os._exit(3)
    return pid

def exists(pid):
    try: os.kill(pid, 0)
    except ProcessLookupError: return False
    return True
"""
each_listing = pytest.mark.parametrize(
    "setup", ["", "processes._KERNEL_LISTS_CHILDREN = False"], ids=["usual", "by-scanning"]
)


@unheld
@each_listing
def test_children_are_those_alive_whichever_thread_started_them(box, setup):
    code = """
assert processes.children() == []
ended, started, done = start(0), [start(60)], threading.Event()
def fork_and_stay(): started.append(start(60)); done.set(); time.sleep(60)
threading.Thread(target=fork_and_stay, daemon=True).start()
done.wait()
while ended in processes.children(): time.sleep(0.001)
assert sorted(processes.children()) == sorted(started)
assert os.waitpid(ended, 0)[1] >> 8 == 3, "the status is still there for its owner"
"""
    box.run(FAMILY + setup + code, None)


@unheld
@each_listing
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux adopts orphans")
def test_end_descendants_reaps_orphans_and_leaves_the_spared(box, setup):
    code = """
processes.become_subreaper()
spared, (reader, writer) = start(60), os.pipe()
if os.fork() == 0:
    os.setsid()
    os.write(writer, b"%d" % start(60))
    os._exit(0)
os.wait()
orphan = int(os.read(reader, 9))
processes.end_descendants(spare=[spared])
assert not exists(orphan) and processes.children() == [spared]
processes.end_descendants()
assert not exists(spared)
"""
    box.run(FAMILY + setup + code, None)


@needs_signal_scope
@pytest.mark.parametrize("front_end", ["seccomp", "landlock"], indirect=True)
def test_enforced_code_cannot_signal_its_guard(box):
    box.run("assert refused('os.kill(os.getppid(), 0)')", Allowance())


@needs_signal_scope
@pytest.mark.parametrize("front_end", ["seccomp", "landlock"], indirect=True)
def test_a_fenced_trial_can_signal_only_its_own_and_can_still_move_files(box):
    code = """
from sandbox import landlock
fence, runner, sibling = landlock.signal_fence(), os.getpid(), start(60)
trial = os.fork()
if trial == 0:
    fence()
    assert refused("os.kill(runner, 0)") and refused("os.kill(sibling, 0)")
    os.kill(start(60), 9)
    os.mkdir("folder"); os.rename("old", "folder/old")
    os._exit(0)
assert os.waitpid(trial, 0)[1] == 0
os.kill(sibling, 9)
"""
    box.run(FAMILY + code, Allowance())
