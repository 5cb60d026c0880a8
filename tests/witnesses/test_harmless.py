"""Made-up inputs write nothing outside, reach no server and start no process."""

import socket

import pytest

from refute.worker.sandbox.support import protection

SOURCE = """
    import ctypes
    import os
    import socket
    import subprocess

    def writes(number):
        if number == 7:
            os.remove(os.path.join(os.environ["OUTSIDE"], "precious"))
        return number > 7

    def connects(number):
        if number == 8:
            socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))).close()
        return number > 8

    def spawns(number):
        if number == 9:
            try:
                subprocess.run(["touch", os.path.join(os.environ["OUTSIDE"], "spawned")])
            except BaseException:
                pass
        return number > 9

    def spawns_natively(number):
        if number == 10:
            ctypes.CDLL(None).system(b"touch $OUTSIDE/spawned")
        return number > 10

    def purge(folder, number):
        path = os.path.join(folder, f"{number}.dat")
        if os.path.exists(path):
            os.remove(path)
        return number >= 3
"""
BRIEFLY = "[mutate]\nwitness_effort = 0.1"
TESTS = """
    import os
    from risky import *

    def test_all():
        for function in (writes, connects, spawns, spawns_natively):
            assert function(99) and not function(1)
        assert purge(os.environ["OUTSIDE"], 5)
        # What the tests may do, the search may not.
        open(os.path.join(os.environ["OUTSIDE"], "precious"), "w").close()
"""


@pytest.fixture(scope="module")
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


def attempt(make_project, server, **variables):
    project = make_project({"risky.py": SOURCE, "test_risky.py": TESTS, "refute.toml": BRIEFLY})
    project.variables |= {"PORT": str(server.getsockname()[1]), **variables}
    (project.outside / "3.dat").touch()
    run = project.mutate("--all", operators=["comparison-boundary"], witnesses=True)
    assert {path.name for path in project.outside.iterdir()} == {"precious", "3.dat"}
    with pytest.raises(BlockingIOError):
        server.accept()
    return project, run


@pytest.fixture(scope="module")
def risky(make_project, server):
    if not (protection().seccomp or protection().landlock):
        pytest.skip("needs Landlock or seccomp")
    return attempt(make_project, server)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("number > 7", "Calls that would write outside TMPDIR were skipped."),
        ("number > 8", "Calls that would use the network were skipped."),
        ("number > 9", "Calls that would start or signal a process were skipped."),
        ("number > 10", "native code tried to start a process"),
    ],
)
def test_a_call_that_would_do_harm_is_skipped_and_named(risky, line, says):
    _, run = risky
    [finding] = [each for each in run.findings if each["id"] == run.mutant(line)["id"]]
    assert finding["rule"] == "mutant-unproven"
    assert says in finding["message"]


def test_a_witness_gets_a_folder_of_its_own_in_place_of_a_real_one(risky):
    project, run = risky
    test = run.mutant("number >= 3")["witness"]["test"]
    assert "purge(str(tmp_path), 3)" in test
    assert str(project.outside) not in test


def test_with_no_help_from_the_kernel_code_that_could_slip_past_is_not_searched(
    make_project, server
):
    _, run = attempt(make_project, server, REFUTE_SANDBOX="audit")
    assert "mutant-survived" not in run.rules
    assert "made-up calls could run native code" in " ".join(run.stdout.split())


def test_a_search_for_missing_code_that_breaks_off_is_not_held(make_project):
    source = """
        import os

        def total(price, count):
            if price != price:
                os._exit(1)
            return price * count
    """
    tests = "from shop import total\ndef test_total(): assert total(7, 3) == 21"
    run = make_project({"shop.py": source, "test_shop.py": tests}).mutate(witnesses=True)
    assert (run.statuses, run.status, run.rules) == ({"Killed"}, 3, {"search-unfinished"})
