import pytest

CALC = """\
LIMIT = 40 + 1
UNUSED = 50 + 1

def kept(n):
    return n * 2

def removed(n):
    return n + 3

def loosened(n):
    return n + 4

def grown(n):
    return n + 5

def moved_on(n):
    return n + 6

def after_it(n):
    return n + 7

def deselected(n):
    return n + 8
"""
TESTS = """\
import calc

def test_kept():
    assert calc.kept(5) == 10

def test_loosened():
    assert calc.loosened(1) == 5

def test_grown():
    assert calc.grown(1) == 6

def test_moved_on():
    assert calc.moved_on(1) == 7
    assert calc.after_it(1) == 8

def test_deselected():
    assert calc.deselected(1) == 9
"""
OTHER = """\
from calc import LIMIT, removed

def test_removed():
    assert removed(1) == 4
    assert LIMIT == 41
"""
FILES = {"calc.py": CALC, "tests/test_calc.py": TESTS, "tests/test_other.py": OTHER}


def on_lines(run):
    return {mutant["text"].strip() for mutant in run.mutants}


def test_changed_lines_and_what_weakened_tests_covered_are_mutated_and_nothing_else(make_project):
    project = make_project(FILES | {"broken.py": "x = 1\n"})
    (project.root / "tests/test_other.py").unlink()
    tests = TESTS.replace("loosened(1) == 5", "loosened(1)")
    tests = tests.replace("== 6\n", "== 6\n    assert calc.grown(2) == 7\n")
    # The old test fails at its first assertion now, and only its second one ran `after_it`.
    tests = tests.replace("== 7\n    assert calc.after_it(1) == 8", "== 61")
    project.write(
        {
            "calc.py": CALC.replace("n + 6", "n + 60"),
            "fresh é.py": "def fresh(n):\n    return n + 9\n",
            "tests/test_calc.py": tests,
            "pytest.ini": "[pytest]\naddopts = -k 'not deselected'\n",
            "broken.py": "x = (\n",
        }
    )
    run = project.mutate("--since=HEAD")
    assert on_lines(run) == {"LIMIT = 40 + 1", *(f"return n + {n}" for n in (3, 4, 60, 7, 8, 9))}
    assert (run.verdict("n + 60"), run.verdict("n + 3")) == ("Killed", "NoCoverage")
    since = run.measurements["since"]
    assert [test.partition("::test_")[2] for test in since["weakened_tests"]] == [
        *("deselected", "loosened", "moved_on", "removed")
    ]
    assert not since["widened"]
    assert "2 mutants on changed lines, and 5 more for 4 weakened or removed tests" in run.stdout
    assert "file-unreadable" in run.rules


def test_code_deleted_with_its_test_selects_what_the_two_used(make_project):
    calc = "import far\n" + CALC.replace("n + 3", "kept(getattr(far, 'n' + 'ear')(n)) + 0")
    far = "def near(n):\n    return n + 1\n\ndef far(n):\n    return n + 9\n"
    project = make_project(FILES | {"calc.py": calc, "far.py": far})
    (project.root / "tests/test_other.py").unlink()
    start, end = calc.index("def removed"), calc.index("def loosened")
    project.write({"calc.py": calc[:start] + calc[end:]})
    run = project.mutate("--since=HEAD")
    assert on_lines(run) == {"LIMIT = 40 + 1", "return n * 2", "return n + 1"}
    assert run.verdict("n + 1") == "NoCoverage"


def test_everything_is_selected_if_a_removed_test_cannot_run_at_all(make_project):
    project = make_project(FILES | {"tests/test_other.py": "import uninstalled\n" + OTHER})
    (project.root / "tests/test_other.py").unlink()
    run = project.mutate("--since=HEAD")
    assert {"return n * 2", "UNUSED = 50 + 1"} < on_lines(run)
    assert "tests/test_other.py::test_removed cannot run as before" in run.stdout


def test_a_test_that_follows_a_rename_selects_its_files_and_no_others(make_project):
    other = {"far.py": "def far(n):\n    return n + 9\n"}
    project = make_project(FILES | other)
    renamed = {name: text.replace("removed(", "named(") for name, text in FILES.items()}
    renamed["tests/test_other.py"] = OTHER.replace(" removed", " named")
    project.write(renamed)
    run = project.mutate("--since=HEAD")
    assert {mutant["path"] for mutant in run.mutants} == {"calc.py"}
    assert "cannot run as before" in run.measurements["since"]["widened"]


def test_a_lost_doctest_and_a_file_moved_out_of_pytests_sight_are_weakenings(make_project):
    documented = 'def far(n):\n    """\n    >>> far(1)\n    10\n    """\n    return n + 9\n'
    ini = "[pytest]\naddopts = --doctest-modules\nnorecursedirs = parked\n"
    project = make_project(FILES | {"far.py": documented, "pytest.ini": ini})
    (project.root / "tests/test_other.py").unlink()
    project.write({"tests/parked/test_other.py": OTHER, "far.py": documented.replace(">>>", "")})
    run = project.mutate("--since=HEAD")
    assert on_lines(run) == {"return n + 9", "return n + 3", "LIMIT = 40 + 1"}


@pytest.mark.parametrize(
    "change",
    [
        {"README.md": "Words.\n", "tests/test_calc.py": TESTS + "    assert calc.kept(1) == 2\n"},
        {
            "calc.py": '"""Sums."""\n'
            + CALC.replace("    return n * 2", "    # Twice.\n    return n * 2")
        },
    ],
    ids=["no source", "no code"],
)
def test_a_change_with_nothing_to_mutate_is_not_applicable_and_runs_no_test(make_project, change):
    project = make_project(FILES | {"conftest.py": "raise SystemExit('The tests ran.')\n"})
    project.write(change)
    run = project.mutate("--since=HEAD", "--min-score=90")
    assert (run.status, run.report["outcome"], run.mutants) == (0, "not-applicable", [])
    assert "nothing to mutate" in run.stdout


def test_a_changed_file_that_cannot_be_read_is_unverified(make_project):
    project = make_project(FILES)
    project.write({"new.py": "def broken(:\n"})
    run = project.mutate("--since=HEAD")
    assert (run.status, run.rules) == (3, {"file-unreadable"})


def test_an_unknown_ref_is_a_wrong_call(make_project):
    done = make_project(FILES).refute("mutate", "--since", "mian")
    assert done.returncode == 2
    assert "'mian': git knows no such branch" in done.stderr
