import os
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checked import controls, found, gates, laid_out, project

from refute.checks.gates import init
from refute.core.context import Progress
from refute.core.outcome import Outcome
from refute.run.init import write_gates

CALC = {
    "calc.py": "def double(n):\n    return n * 2\n",
    "test_calc.py": "from calc import double\n\n\ndef test_double():\n    assert double(5) == 10\n",
    "ruff.toml": '[lint]\nselect = ["F"]\n',
}


@pytest.fixture(autouse=True)
def _ruff_on_path(users_shell, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    (folder / "ruff").symlink_to(Path(sys.prefix, "bin", "ruff"))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def script(tmp_path, *lines, **files):
    text = "\n".join(["#!/bin/sh", "set -e", *lines, ""])
    return project(tmp_path, CALC | files | {"ci.sh": text})


def test_a_hole_is_reported_at_its_line_although_coverage_is_strict(tmp_path, python_with):
    root = script(
        tmp_path,
        "ruff check . > /dev/null || true",
        "ruff format --check .",
        "python -m pytest -q --cov=calc --cov-fail-under=80",
    )
    result = gates(root, python_with("pytest-cov"), command="./ci.sh")
    assert found(result) == [("gate-cannot-fail", "ci.sh", 3)]
    assert list(controls(result).values()) == ["got through", "caught", "caught", "caught"]
    assert result.measurements["tools"].keys() == {"ruff", "pytest"}


def test_coverage_with_no_minimum_and_a_piped_test_run_get_through(tmp_path, python_with):
    makefile = "check: test\ntest:\n\tpython -m pytest -q | tail\n"
    files = CALC | {"Makefile": makefile, "pytest.ini": "[pytest]\naddopts = --cov=calc\n"}
    result = gates(project(tmp_path, files), python_with("pytest-cov"), command="make check")
    assert found(result) == [("gate-cannot-fail", "Makefile", 3)] * 2


def test_a_fault_goes_where_the_tool_reads(tmp_path):
    files = {"ruff.toml": 'exclude = ["calc.py"]\n[lint]\nselect = ["F82"]\n'}
    result = gates(script(tmp_path, "ruff check .", **files), command="./ci.sh")
    assert result.outcome is Outcome.HELD
    assert result.measurements["controls"][0]["file"] == "test_calc.py"


def test_one_calls_complaint_does_not_accuse_another(tmp_path):
    root = script(tmp_path, "ruff check --select F82 .", "ruff check --exit-zero .")
    assert found(gates(root, command="./ci.sh")) == [("gate-cannot-fail", "ci.sh", 4)]


def test_of_two_runs_of_the_same_tests_the_one_that_can_fail_is_proved(tmp_path):
    # It runs the tests as pytest would, with no time spent on starting.
    runner = f"""
        #!{sys.executable} -S
        names = {{"__name__": "test_a"}}
        exec(open("test_a.py").read(), names)
        [test() for name, test in names.items() if name.startswith("test_")]
    """
    laid_out(Path(os.environ["PATH"].partition(os.pathsep)[0]), {"pytest": runner})
    root = script(tmp_path, "pytest -q || true", "pytest -q -x", **{"test_a.py": "N = 1\n"})
    (root / "test_calc.py").unlink()
    (root / "calc.py").unlink()
    assert list(controls(gates(root, command="./ci.sh")).values()) == ["unproven", "caught"]


def test_a_formatter_that_rewrites_is_sound_only_with_a_check_after_it(tmp_path):
    root = script(tmp_path, "ruff format .")
    assert found(gates(root, command="./ci.sh")) == [("gate-cannot-fail", "ci.sh", 3)]
    assert gates(root, command="./ci.sh && git diff --exit-code").outcome is Outcome.HELD


def test_a_linter_is_not_accused_of_what_an_earlier_line_mended(tmp_path):
    root = script(tmp_path, "ruff check --fix --select F541 .", "ruff check .")
    result = gates(root, command="./ci.sh")
    assert found(result) == [("gate-cannot-fail", "ci.sh", 3)]
    assert list(controls(result).values()) == ["got through", "caught"]


def test_a_linter_that_only_writes_a_report_is_a_hole(tmp_path):
    line = "ruff check -q --exit-zero --output-format json --output-file=out.json ."
    root = script(tmp_path, line, **{"old.py": "import os\n"})
    assert found(gates(root, command="./ci.sh")) == [("gate-cannot-fail", "ci.sh", 3)]


def test_a_linter_that_warns_of_one_fault_and_fails_on_another_is_sound(tmp_path):
    # Like Biome, for which an unused variable is a warning and `debugger` an error.
    linter = """
        #!/bin/sh
        grep -q refutePlanted a.js && echo a.js:1:1 lint/correctness/noUnusedVariables
        grep -q debugger a.js || exit 0
        echo a.js:1:1 lint/suspicious/noDebugger
        exit 1
    """
    laid_out(Path(os.environ["PATH"].partition(os.pathsep)[0]), {"biome": linter})
    root = project(tmp_path, {"a.js": "String(1);\n"})
    assert gates(root, command="biome ci").outcome is Outcome.HELD
    assert gates(root, command="biome ci || true").outcome is Outcome.REFUTED


def test_a_script_that_may_run_a_tool_is_no_pass(tmp_path):
    files = {"rest.py": "#!/usr/bin/env python3\nimport unittest\n\nunittest.TestSuite()\n"}
    root = script(tmp_path, "ruff check .", "./rest.py || true", "python3 calc.py", **files)
    assert found(gates(root, command="./ci.sh")) == [("gate-unproven", "ci.sh", 4)]


def test_a_failure_that_is_another_layers_proves_nothing(tmp_path):
    root = script(tmp_path, "ruff format --check . || true", "test $(cat *.py | wc -l) -eq 7")
    assert found(gates(root, command="./ci.sh")) == [("gate-unproven", "ci.sh", 3)]


def test_what_was_not_reached_or_not_followed_is_unverified(tmp_path):
    root = script(
        tmp_path,
        "if [ -e full ]; then ruff check .; fi",
        "if [ -e full ]; then just audit; fi",
        "if [ -e full ]; then codespell; python calc.py; fi",
    )
    result = gates(root, command="./ci.sh")
    assert found(result) == [("gate-unproven", "ci.sh", line) for line in (3, 4, 5)]


def test_a_silenced_type_checker_is_a_hole_and_unreachable_code_is_none(tmp_path):
    # Like mypy under `ignore_errors`, but with no seconds spent on loading types.
    checker = """
        #!/bin/sh
        ! grep -Hn -e '^)' calc.py | sed 's/:)/: error: invalid syntax/' | grep .
    """
    root = script(tmp_path, "mypy calc.py")
    laid_out(Path(os.environ["PATH"].partition(os.pathsep)[0]), {"mypy": checker})
    assert found(gates(root, command="./ci.sh")) == [("gate-cannot-fail", "ci.sh", 3)]
    laid_out(root, {"calc.py": "import sys\n\nsys.exit(0)\n"})
    assert found(gates(root, command="./ci.sh")) == [("gate-unproven", "ci.sh", 3)]


def test_a_pipeline_that_is_red_or_calls_no_tool_is_reported_as_that(tmp_path):
    root = script(tmp_path, "ruff check .", "exit 4")
    [finding] = gates(root, command="./ci.sh").findings
    assert (finding.rule, "already red" in finding.message) == ("gate-failed", True)
    assert found(gates(root, command="true")) == [("gate-unproven", None, None)]


def test_init_declares_gates_that_give_the_same_answer_and_keeps_what_is_there(tmp_path):
    root = script(tmp_path, "ruff check . || true", "ruff format --check .")
    laid_out(root, {"Makefile": "lint:\n\truff check .\n"})
    before = b"\xef\xbb\xbf# Ours.\r\n[tool.refute.mutate]\r\njobs = 1"
    (root / "pyproject.toml").write_bytes(before)
    assert write_gates(root, None, None, None, None, Progress()).complete
    after = (root / "pyproject.toml").read_bytes()
    assert after.startswith(before)
    assert after.count(b"\n") == after.count(b"\r\n")
    assert list(tomllib.loads(after.decode("utf-8-sig"))["tool"]["refute"]["gates"]) == ["ci"]
    assert list(controls(gates(root)).values()) == ["got through", "caught"]
    write_gates(root, None, None, None, None, Progress())
    assert (root / "pyproject.toml").read_bytes() == after


def test_init_writes_nothing_for_a_red_pipeline(tmp_path):
    root = script(tmp_path, "ruff check .", "false")
    assert not write_gates(root, None, None, None, None, Progress()).complete
    assert not (root / "refute.toml").exists()


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(st.text(st.sampled_from("a'\"\\\n\r\t\x7f\x00é #")))
def test_any_text_is_written_as_toml_that_reads_back_the_same(text):
    assert tomllib.loads(f"key = {init._string(text)}")["key"] == text
    assert tomllib.loads(f"key = {init._disguised(text)}")["key"] == text
