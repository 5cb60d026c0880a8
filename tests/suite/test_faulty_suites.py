"""Real runs of suites with faults. Each finding's command is run too."""

import pytest
from support.suite import found, replay, suite

from refute.core.finding import Standing

QUICK = {"refute.toml": "[suite]\nrepeats = 2\n"}


def test_a_polluter_is_named_and_plain_pytest_shows_it(make_project):
    tests = """
        import pytest
        debug = []

        @pytest.mark.filterwarnings(
            "error",
        )
        def test_victim():
            assert not debug

        def test_bystander():
            pass

        def test_polluter():
            debug.append(True)
    """
    project = make_project({"test_it.py": tests, **QUICK})
    [finding] = suite(project, "order", arguments=["test_it.py"]).findings
    assert (finding.rule, finding.path, finding.line) == ("suite-order-dependent", "test_it.py", 7)
    assert "after test_it.py::test_polluter, and passes alone" in finding.message
    assert "1 failed, 1 passed" in replay(project, finding).stdout


def test_a_file_that_needs_another_to_be_imported_first_is_order_dependent(make_project):
    files = {
        "test_a.py": "import sys; sys.path.append('lib')",
        "test_b.py": "import helper\ndef test_one(): pass\ndef test_two(): pass",
        "lib/helper.py": "",
    }
    project = make_project(files | QUICK)
    [finding] = suite(project, "order").findings
    assert (finding.rule, finding.path) == ("suite-order-dependent", "test_b.py")
    assert "imports test_a.py, test_b.py in that order" in finding.message
    assert "1 error" in replay(project, finding).stdout


def test_a_variable_is_named_although_the_suite_stays_green_without_it(make_project):
    tests = """
        import os, pytest

        @pytest.mark.skipif("TOKEN" not in os.environ, reason="no token")
        def test_service():
            pass
    """
    project = make_project({"test_it.py": tests, **QUICK})
    kept = {name: project.variables[name] for name in ("PATH", "TMPDIR", "VIRTUAL_ENV")}
    project.variables = kept | {"TOKEN": "s3cret", "OTHER": "1"}
    [finding] = suite(project, "environment").findings
    assert (finding.rule, finding.outcome) == ("suite-needs-environment", Standing.REFUTED)
    assert "without the variable TOKEN" in finding.message
    assert "s3cret" not in repr(finding)
    assert "1 skipped" in replay(project, finding).stdout


def test_a_test_that_lost_a_variable_cannot_fall_back_on_the_users_files(make_project):
    tests = """
        import os

        def test_store(tmp_path):
            open(tmp_path / "db" if "TESTING" in os.environ else os.environ["HOME"] + "/db", "w")
    """
    project = make_project({"test_it.py": tests, **QUICK})
    kept = {name: project.variables[name] for name in ("PATH", "TMPDIR", "VIRTUAL_ENV")}
    project.variables = kept | {"TESTING": "1", "HOME": str(project.outside)}
    [finding] = suite(project, "environment").findings
    assert (finding.rule, finding.outcome) == ("suite-needs-environment", Standing.UNVERIFIED)
    assert not list(project.outside.iterdir())


def test_an_ignored_file_is_named(make_project):
    tests = "def test_config(): open('local.cfg').close()"
    project = make_project({"test_it.py": tests, ".gitignore": "*.cfg", **QUICK})
    project.write({"local.cfg": ""})
    [finding] = suite(project, "checkout").findings
    assert finding.rule == "suite-needs-untracked"
    assert "without local.cfg" in finding.message
    again = replay(project, finding)
    assert (again.returncode, "without local.cfg" in again.stdout) == (1, True)


def test_a_test_that_fails_every_other_time_is_flaky_and_not_blamed_on_order(make_project):
    tests = """
        import os

        def test_turns():
            with open(os.environ["OUTSIDE"] + "/count", "a") as file:
                assert file.write(".") and file.tell() % 2

        def test_other():
            pass
    """
    project = make_project({"test_it.py": tests, **QUICK})
    [finding] = suite(project, "order").findings
    assert finding.rule == "suite-flaky"
    assert replay(project, finding).returncode == 1


def test_two_tests_that_hold_one_lock_are_made_to_meet(make_project):
    tests = """
        import os, tempfile, time

        def hold(name):
            folder = tempfile.gettempdir() + "/held"
            os.makedirs(folder, exist_ok=True)
            open(f"{folder}/log", "w").close()
            open(f"{folder}/{name}", "w").close()
            # A worker waits for the other, so that they meet on a machine of any speed.
            for _ in range(6000):
                if "PYTEST_XDIST_WORKER" not in os.environ:
                    return
                if len(os.listdir(folder)) == 3:
                    assert name == "a"
                    return
                time.sleep(0.01)

        def test_a(): hold("a")
        def test_b(): hold("b")
    """
    project = make_project({"test_it.py": tests, **QUICK})
    [finding] = suite(project, "parallel").findings
    assert (finding.rule, finding.line) == ("suite-parallel-unsafe", 18)
    assert "in TMPDIR with test_it.py::test_a" in finding.message
    assert "test_it.py:18  suite-parallel-unsafe" in replay(project, finding).stdout


@pytest.fixture(scope="module")
def untidy(make_project):
    tests = """
        import os, subprocess, pytest

        def test_child():
            subprocess.run("echo same > golden.txt", shell=True)

        def test_ignored():
            open("run.log", "w").close()

        def test_tidy(tmp_path):
            os.link("kept.txt", tmp_path / "link")
            open("declared.out", "w").close()

        @pytest.mark.parametrize("n", [1, 2])
        def test_skipped(n):
            pytest.importorskip("not_installed")

        @pytest.mark.skip(reason="needs a GPU")
        def test_listed():
            pass

        def test_red():
            assert 1 == 2
    """
    files = {"golden.txt": "same\n", "kept.txt": "", ".gitignore": "*.log"}
    files["conftest.py"] = """
        open("state.db", "w").close()

        def pytest_sessionstart():
            open("report.txt", "w").close()
    """
    config = "[suite]\nskips = ['test_listed']\nwrites = ['*.out']"
    project = make_project({"test_it.py": tests, "refute.toml": config, **files})
    return project, suite(project, "skips", "writes")


def test_a_write_is_laid_to_its_test_and_an_ignored_one_is_a_note(untidy):
    project, result = untidy
    writes = [it for it in result.findings if it.rule == "suite-writes-tree" and it.line]
    assert [(it.line, it.outcome) for it in writes] == [(3, Standing.REFUTED), (6, Standing.NOTE)]
    assert "test_child writes to golden.txt" in replay(project, writes[0]).stdout


def test_what_conftest_writes_on_import_counts_and_what_its_hooks_write_does_not(untidy):
    [finding] = [it for it in untidy[1].findings if it.path == "conftest.py"]
    assert finding.message.startswith("Collecting conftest.py creates state.db.")


def test_what_a_hook_leaves_behind_calls_for_a_repeat(make_project):
    conftest = "import os\ndef pytest_sessionfinish(): os.makedirs('out', exist_ok=True)"
    tests = "".join(f"def test_{name}(): pass\n" for name in "abcdef")
    project = make_project({"conftest.py": conftest, "test_it.py": tests})
    project.variables["UNUSED"] = "1"
    # The first, the repeat, two orders and a stranger's.
    assert suite(project, "repeat", "order", "environment").measurements["runs"] == 5


def test_a_skip_is_unverified_unless_it_is_listed(untidy):
    project, result = untidy
    finding = found(result, "suite-skipped")
    assert (finding.line, finding.outcome) == (14, Standing.UNVERIFIED)
    assert "not_installed" in finding.message
    assert result.measurements["listed_skips"] == {"test_it.py::test_listed": "needs a GPU"}
    assert "2 skipped" in replay(project, finding).stdout


def test_a_test_that_always_fails_is_unverified(untidy):
    finding = found(untidy[1], "baseline-red")
    assert finding.outcome is Standing.UNVERIFIED
    assert "test_red fails (assert 1 == 2)" in finding.message


def test_an_empty_suite_never_passes(make_project):
    done = make_project({"calc.py": "X = 1"}).refute("suite", "--fail-on=refuted")
    assert (done.returncode, "baseline-empty" in done.stdout) == (3, True)
