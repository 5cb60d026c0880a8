"""A run on a real Dask cluster gives the verdicts of a local run, and leaves nothing there."""

import json
import signal
import socket
from pathlib import Path

import pytest
from support.cluster import Cluster, eventually
from support.project import PATIENCE

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")

# On a worker with $HOLD, a mutant that is caught says so and then waits: that is mid-run.
FILES = {
    ".gitignore": "built.py",
    "built.py": "THREE = 3",
    "src/sums.py": """
        def double(n):
            return n * 2

        def blend(a):
            return a + 1 + 2 + 3

        def shifted(n):
            return n + 9

        def unused(n):
            return n - 4
    """,
    "conftest.py": "",
    "test_sums.py": """
        import os, subprocess, sys, time
        import pytest
        from built import THREE
        from sums import blend, double, shifted

        def check(holds):
            if not holds and "HOLD" in os.environ:
                open(os.environ["TMPDIR"] + "/../held", "w").close()
                time.sleep(300)
            assert holds

        def test_double():
            check(double(5) == 10)

        def test_blend():
            check(blend(THREE) == 9)

        @pytest.mark.skipif("BARE" in os.environ, reason="a package is missing")
        def test_shifted():
            assert os.environ["PYTHONHASHSEED"] == "0"
            shifted(5)
    """,
}
ARGUMENTS = "mutate", "--no-witnesses", "--operator=arithmetic", "--no-whole-suite", "--jobs=1"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(scope="module")
def project(make_project):
    return make_project(FILES, folder="my projé")


@pytest.fixture(scope="module")
def local(project):
    run = project.mutate("--jobs=1")
    assert run.statuses == {"Killed", "Survived", "NoCoverage"}
    return run


def holding(cluster):
    return list(cluster.temporary.glob("refute-*/tmp/refute-*/*/held"))


def assert_same_as(local, check, status):
    assert (status, check["findings"]) == (local.status, local.findings)
    for figure in ("killed", "survived", "untested", "not_tried", "score", "tests"):
        assert check["measurements"][figure] == local.measurements[figure]


def test_a_killed_workers_mutants_go_to_one_that_joins_late(cluster, project, local):
    report = project.home / "cluster.json"
    with (
        cluster.worker("doomed", HOLD="1") as doomed,
        project.started(*ARGUMENTS, f"--cluster={cluster.address}", f"--json={report}") as client,
    ):
        assert eventually(lambda: holding(cluster))
        doomed.kill()
        with cluster.worker("late", PYTHONHASHSEED="6640"):
            stdout, stderr = client.communicate(timeout=PATIENCE)
            assert not cluster.leftovers()
    [check] = json.loads(report.read_bytes())["checks"]
    assert_same_as(local, check, client.returncode)
    assert "Lost worker tcp://127.0.0.1:" in stdout
    assert "This machine took" not in stdout
    assert "Traceback" not in stderr, stderr
    assert check["measurements"]["controls"] >= 2


def test_an_interrupted_or_killed_client_leaves_nothing_on_the_worker(cluster, project):
    with cluster.worker("stays", HOLD="1") as worker:
        for number, status in (signal.SIGINT, 130), (signal.SIGKILL, -9):
            with project.started(*ARGUMENTS, f"--cluster={cluster.address}") as client:
                assert eventually(lambda: holding(cluster))
                assert len(cluster.leftovers()) > 1
                client.send_signal(number)
                _, stderr = client.communicate(timeout=PATIENCE)
            assert (client.returncode, "Traceback" in stderr) == (status, False)
            assert eventually(lambda: not cluster.leftovers())
        assert worker.poll() is None


def test_workers_with_another_refute_or_another_suite_are_refused(cluster, project, tmp_path):
    (tmp_path / "refute").mkdir()
    (tmp_path / "refute/__init__.py").write_text("__version__ = '0.0.1'\n")
    with cluster.worker("old", PYTHONPATH=str(tmp_path)), cluster.worker("bare", BARE="1"):
        run = project.mutate(f"--cluster={cluster.address}")
        assert not cluster.leftovers()
    assert (run.status, run.rules, run.statuses) == (3, {"cluster-unfit"}, {"Pending"})
    assert "it has refute 0.0.1" in run.stdout
    assert "skips or lacks tests that run here, as test_sums.py::test_shifted" in run.stdout


def test_the_run_is_finished_here_once_the_scheduler_is_lost(project, local, tmp_path):
    report = project.home / "alone.json"
    with (
        Cluster(tmp_path) as own,
        own.worker("orphan", HOLD="1"),
        project.started(*ARGUMENTS, f"--cluster={own.address}", f"--json={report}") as client,
    ):
        assert eventually(lambda: holding(own))
        own.scheduler.kill()
        stdout, stderr = client.communicate(timeout=PATIENCE)
        assert eventually(lambda: not own.leftovers())
    assert_same_as(local, json.loads(report.read_bytes())["checks"][0], client.returncode)
    assert "This machine took" in stdout
    assert "Traceback" not in stderr, stderr


def test_a_cluster_that_cannot_work_is_named_with_the_remedy(cluster, make_project, tmp_path):
    project = make_project(FILES)
    project.variables["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "3s"
    run = project.mutate(f"--cluster={cluster.address}")
    assert (run.status, run.rules) == (3, {"cluster-unavailable"})
    assert f"dask worker {cluster.address}" in run.stdout

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        run = project.mutate(f"--cluster={address}")
    assert (run.status, run.rules) == (3, {"cluster-unavailable"})
    assert f"Cannot reach a Dask scheduler at {address}" in run.stdout

    (tmp_path / "dask.py").write_text("raise ModuleNotFoundError('No module named dask')")
    project.variables["PYTHONPATH"] = str(tmp_path)
    run = project.mutate(f"--cluster={cluster.address}")
    assert (run.status, "pip install 'refute[cluster]'" in run.stdout) == (3, True)


def test_a_worker_whose_test_proves_flaky_gives_it_no_kills_within_a_budget(cluster, make_project):
    tests = """
        import os, pathlib
        from sums import blend, double

        def test_flaky():
            right = blend(3) == 9
            if "RUNS" in os.environ:
                with pathlib.Path(os.environ["RUNS"]).open("a") as runs:
                    runs.write("x")
                    assert runs.tell() % 3
            assert right

        def test_double():
            assert double(5) == 10
    """
    project = make_project(FILES | {"test_sums.py": tests})
    with cluster.worker("shaky", RUNS=str(project.outside / "runs")):
        run = project.mutate(f"--cluster={cluster.address}", "--budget=10m")
    assert {each["status"] for each in run.mutants if "a + 1" in each["text"]} == {"Survived"}
    assert run.verdict("n * 2") == "Killed"
    assert "test-flaky" in run.rules
    assert "One worker was used at a time" in run.stdout
