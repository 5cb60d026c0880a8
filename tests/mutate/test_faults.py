import shlex
import shutil
import subprocess

import pytest

from refute.core.config import load_config
from refute.core.errors import UsageError

FAULTS = """
[[mutate.faults]]
name = "rate"
file = "rates é.json"
find = '"vat": 20'
replace = '"vat": 2'
tests = ["tests/test_shop.py::test_vat"]

[[mutate.faults]]
name = "wrong test"
file = "rates é.json"
find = '"vat": 20'
replace = '"vat": 2'
tests = ["tests/test_shop.py::test_double", "tests/test_shop.py::test_first"]

[[mutate.faults]]
file = "shop.py"
append = "LOOSE = True"

[[mutate.faults]]
name = "deleted"
file = "rates é.json"
delete = true

[[mutate.faults]]
name = "moved on"
file = "shop.py"
find = "n * 3"
replace = "n"

[[mutate.faults]]
name = "misspelt"
file = "shop.py"
delete = true
tests = ["tests/test_shop.py::test_vta"]

[[mutate.faults]]
name = "needs another"
file = "shop.py"
find = "n * 2"
replace = "n"
tests = ["tests/test_shop.py::test_second"]

[[mutate.faults]]
name = "skipped"
file = "shop.py"
delete = true
tests = ["tests/test_shop.py::test_skipped"]
"""
FILES = {
    "refute.toml": FAULTS,
    "rates é.json": b'{\r\n  "vat": 20\r\n}\r\n',
    "shop.py": """
        import json

        def vat():
            with open("rates é.json", encoding="utf-8") as file:
                return json.load(file)["vat"]

        def double(n):
            return n * 2
    """,
    "tests/test_shop.py": """
        import pytest, shop
        done = []

        def test_vat():
            assert shop.vat() == 20

        def test_double():
            assert shop.double(5) == 10

        def test_first():
            done.append(1)

        def test_second():
            assert done

        @pytest.mark.skip
        def test_skipped():
            pass
    """,
}


@pytest.fixture(scope="module")
def project(make_project):
    return make_project(FILES)


@pytest.fixture(scope="module")
def run(project):
    return project.mutate("--", "tests")


def finding(run, words):
    [found] = [each for each in run.findings if words in each["message"]]
    return found


def test_each_fault_is_caught_missed_stale_or_undecided(run):
    assert {
        each["name"]: (each["fate"], each["caught_by"]) for each in run.measurements["faults"]
    } == {
        "rate": ("caught", "tests/test_shop.py::test_vat"),
        "wrong test": ("missed", ""),
        "": ("missed", ""),
        "deleted": ("caught", "tests/test_shop.py::test_vat"),
        "moved on": ("stale", ""),
        "misspelt": ("stale", ""),
        "needs another": ("undecided", ""),
        "skipped": ("undecided", ""),
    }
    assert {each["rule"]: each["outcome"] for each in run.findings} == {
        "fault-missed": "refuted",
        "fault-stale": "unverified",
        "fault-undecided": "unverified",
    }
    assert "does not hold 'n * 3'" in finding(run, "moved on")["message"]
    assert "Did you mean tests/test_shop.py::test_vat?" in finding(run, "misspelt")["message"]
    assert "fails without it too" in finding(run, "needs another")["message"]


def test_a_missed_fault_comes_with_its_diff_and_a_command_that_passes_with_it(
    project, run, tmp_path
):
    missed = finding(run, "wrong test")
    assert (missed["path"], missed["line"]) == ("rates é.json", 2)
    assert missed["diff"] == ['-  "vat": 20', '+  "vat": 2']
    copy = shutil.copytree(project.root, tmp_path / "copy")
    (copy / "rates é.json").write_text('{"vat": 2}')
    command = shlex.split(missed["next"].partition(": ")[2])
    said = subprocess.check_output(command, cwd=copy, env=project.variables, text=True)
    assert "2 passed" in said


def test_a_failure_that_does_not_repeat_is_no_catch(make_project):
    test = """
        import os, pathlib, shop

        def test_once():
            seen = pathlib.Path(os.environ["OUTSIDE"], "seen")
            with seen.open("a") as log:
                log.write("L" if hasattr(shop, "LOOSE") else ".")
            assert seen.read_text().count("L") != 1 or not hasattr(shop, "LOOSE")
            assert shop.double(5) == 10
    """
    config = 'writable = ["$OUTSIDE"]\n[[mutate.faults]]\nfile = "shop.py"\nappend = "LOOSE = 1"\n'
    run = make_project(FILES | {"tests/test_shop.py": test, "refute.toml": config}).mutate()
    assert (run.status, run.rules) == (3, {"fault-undecided"})
    assert "only on some runs" in run.stdout


def test_since_tries_the_faults_of_changed_files_only(make_project):
    entries = FAULTS.split("\n\n")
    project = make_project(FILES | {"refute.toml": "\n".join([entries[0], entries[2]])})
    project.write({"rates é.json": '{"vat": 20, "other": 1}'})
    run = project.mutate("--since=HEAD")
    assert [each["name"] for each in run.measurements["faults"]] == ["rate"]
    assert (run.report["outcome"], run.mutants) == ("held", [])


FIRST = '[[mutate.faults]]\nname = "a"\nfile = "a"\ndelete = true\n\n[[mutate.faults]]\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FIRST + 'append = "x"', ":6: this entry of `mutate.faults` has no `file`."),
        (FIRST + 'file = "a"\nfind = "x"', ":6: in `mutate.faults`: `find` and `replace` go"),
        (FIRST + 'file = "../a"\ndelete = true', ":6: in `mutate.faults`: `file` must name a file"),
        (
            FIRST + 'file = "a"\ntest = ["t"]',
            ":8: unknown key `mutate.faults.test`. Did you mean `tests`",
        ),
        (FIRST + 'file = "a"\ntests = "t"', ":8: `mutate.faults.tests` must be a list"),
        (FIRST + 'name = "a"\nfile = "b"\ndelete = true', ":6: an earlier fault is named `a` too."),
        (
            "\n[mutate.layers.unit]\n",
            ":2: in `mutate.layers.unit`: give `paths`, `marker` or both.",
        ),
        (
            '[mutate.layers]\n\nx = { path = ["a"] }',
            ":3: unknown key `mutate.layers.x.path`. Did you mean `paths`",
        ),
        ('[mutate.layers]\nx = "tests"', ":2: `mutate.layers.x` must be a table"),
        ('[mutate.layers.x]\npaths = [""]', ":2: `mutate.layers.x.paths` holds ''"),
    ],
)
def test_a_wrong_fault_or_layer_is_refused_with_its_line(tmp_path, text, expected):
    (tmp_path / "refute.toml").write_text(text)
    with pytest.raises(UsageError) as caught:
        load_config(tmp_path)
    assert str(caught.value).startswith(f"refute.toml{expected}")
