"""The project's Python need not be refute's. These use each `python3.N` on PATH."""

import os

import pytest
from support.environments import VERSIONS, find_python
from support.samples import CALC, calc_tests, verdicts_on_calc

STORE = """
    import functools

    LIMIT = 3 + 4

    @functools.cache
    def triple(n):
        return n * 3

    def label(n):
        return f"{n - 1}"
"""
TESTS = """
    import subprocess, sys, time
    import store

    def test_version():
        assert sys.version.startswith("VERSION.")

    def test_warms():
        store.triple(5)

    def test_pins():
        time.sleep(0.015)
        assert (store.LIMIT, store.triple(5)) == (7, 15)

    def test_child():
        code = "import store; assert store.label(5) == '4'"
        subprocess.run([sys.executable, "-c", code], check=True)
"""


def test_as_many_versions_are_at_hand_as_were_demanded():
    if not (least := os.environ.get("REFUTE_TEST_LEAST_PYTHONS")):
        pytest.skip("REFUTE_TEST_LEAST_PYTHONS is not set")
    assert len([version for version in VERSIONS if find_python(version)]) >= int(least)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_verdicts_are_right_on(make_project, python_with, version):
    if not (base := find_python(version)):
        pytest.skip(f"python{version} is not on PATH")
    files = {
        "calc.py": CALC,
        "store.py": STORE,
        "test_calc.py": calc_tests(),
        "test_store.py": TESTS.replace("VERSION", version),
    }
    project = make_project(files, python=python_with(base=base))
    del project.variables["VIRTUAL_ENV"]
    run = project.mutate(f"--python={project.python}")
    assert verdicts_on_calc(run) == ("Killed", "Survived")
    assert [run.verdict(line) for line in ("LIMIT", "n * 3", "n - 1")] == ["Killed"] * 3
