"""However a run is ended, it leaves nothing behind."""

import contextlib
import os
import signal
import time
from pathlib import Path

import pytest
from support.project import PATIENCE

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")

# The mutant starts a daemon and then waits, so the signal comes at the worst moment.
FILES = {
    "job.py": """
        import os, subprocess, sys, time

        def work(n):
            if n > 100:
                name = os.environ["OUTSIDE"] + "/daemon"
                command = [sys.executable, "-c", "import time; time.sleep(300)", name]
                subprocess.Popen(command, start_new_session=True)
                time.sleep(300)
    """,
    "test_job.py": "from job import work\ndef test_work(): work(1)",
}


def processes_naming(path):
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if os.fsencode(path) + b"/" in command.read_bytes():
                found.append(int(command.parent.name))
    return found


def eventually(condition):
    deadline = time.monotonic() + PATIENCE / 4
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        pytest.param(os.killpg, signal.SIGINT, 130, id="Ctrl-C"),
        pytest.param(os.kill, signal.SIGTERM, 130, id="SIGTERM"),
        pytest.param(os.kill, signal.SIGKILL, -9, id="kill -9"),
        pytest.param(os.killpg, signal.SIGKILL, -9, id="kill -9 of the group"),
    ],
)
def test_no_process_or_scratch_folder_is_left(make_project, send, number, status):
    project = make_project(FILES)
    before = project.tree()
    with project.started("mutate", "--operator=comparison-negated") as process:
        assert eventually(lambda: processes_naming(project.outside))
        assert list(project.temporary.iterdir())
        send(process.pid, number)
        _, stderr = process.communicate(timeout=PATIENCE)
    assert process.returncode == status
    assert "Traceback" not in stderr
    assert eventually(lambda: not processes_naming(project.home))
    assert eventually(lambda: not list(project.temporary.iterdir()))
    assert project.tree() == before
