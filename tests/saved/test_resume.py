"""Runs that are cut short, that overlap, or whose verdicts must not be kept."""

import contextlib
import signal
import socket
import sqlite3
import time

import pytest
from support.project import PATIENCE
from support.samples import CALC, calc_tests

ARGUMENTS = ("mutate", "--no-witnesses", "--operator=arithmetic", "--no-whole-suite", "--jobs=1")
# The last mutant's test waits, for as long as a file is there.
HELD = {
    "calc.py": CALC + "\n    def last(n):\n        return n - 1\n",
    "test_calc.py": calc_tests(),
    "test_last.py": """
        import os, time
        from calc import last

        def test_last():
            while last(3) != 2 and os.path.exists(os.environ["OUTSIDE"] + "/hold"):
                time.sleep(0.05)
            assert last(3) == 2
    """,
}


def saved_verdicts(project):
    address = f"{(project.root / '.refute/verdicts.sqlite').as_uri()}?mode=ro"
    with (
        contextlib.suppress(sqlite3.OperationalError),
        contextlib.closing(sqlite3.connect(address, uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM verdicts").fetchone()[0]
    return 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_was_ended_goes_on_where_it_was(make_project, ending):
    project = make_project(HELD)
    (project.outside / "hold").touch()
    with project.started(*ARGUMENTS) as process:
        while saved_verdicts(project) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(ending)
        process.communicate(timeout=PATIENCE)
    (project.outside / "hold").unlink()
    while list(project.temporary.glob("refute-*")):
        time.sleep(0.05)
    run = project.mutate(cache=True)
    assert run.measurements["reused"] == 2
    assert "no test ran" not in run.stdout
    assert [mutant["status"] for mutant in run.mutants] == ["Killed", "Survived", "Killed"]


def test_two_runs_at_once_rebuild_a_damaged_store_and_leave_a_sound_one(make_project):
    project = make_project(HELD)
    project.write({".refute/verdicts.sqlite": b"SQLite format 3\0" + b"\xff" * 5000})
    with project.started(*ARGUMENTS) as one, project.started(*ARGUMENTS) as other:
        said = [process.communicate(timeout=PATIENCE)[0] for process in (one, other)]
    assert all("2 killed, 1 survived" in each for each in said)
    assert "".join(said).count("was damaged, and has been rebuilt") == 1
    run = project.mutate(cache=True)
    assert run.measurements["reused"] == 3
    assert "damaged" not in run.stdout


def test_nothing_is_kept_of_a_run_whose_controls_misbehaved(make_project):
    reads_source = 'def test_text():\n    assert "None" not in open("calc.py").read()\n'
    project = make_project(
        {"calc.py": CALC, "test_calc.py": calc_tests(), "test_t.py": reads_source}
    )
    assert "control-misbehaved" in project.mutate(cache=True).rules
    assert saved_verdicts(project) == 0


def test_nothing_is_kept_if_the_tests_use_a_server(make_project):
    with socket.create_server(("127.0.0.1", 0), backlog=512) as server:
        connects = f"import socket\nsocket.create_connection({server.getsockname()}).close()\n"
        project = make_project(
            {"calc.py": CALC, "test_calc.py": calc_tests(), "conftest.py": connects}
        )
        run = project.mutate(cache=True)
    assert run.statuses == {"Killed", "Survived"}
    assert "since the tests use the server at 127.0.0.1" in run.stdout
    assert saved_verdicts(project) == 0
