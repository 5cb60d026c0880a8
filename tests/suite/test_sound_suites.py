"""A real run of a suite that only looks as if it had faults."""

from support.suite import suite

from refute.core.outcome import Outcome

FILES = {
    "pyproject.toml": """
        [tool.setuptools_scm]
        write_to = "src/app/_version.py"

        [tool.pytest.ini_options]
        pythonpath = ["src"]
        addopts = "-x --junitxml=report.xml"
        log_file = "pytest.log"
        markers = ["dependency"]

        [tool.refute.suite]
        variables = ["DB_*"]
        files = ["local.cfg"]
        prepare = ["echo 1 > made.txt"]
    """,
    "src/app/__init__.py": "from ._version import version",
    "tests/test_it.py": """
        import logging, os, sys, pytest, app

        @pytest.mark.parametrize("path", [__file__, sys.executable, "local.cfg", "made.txt"])
        def test_ids_hold_paths(path):
            logging.error("logged")
            assert os.path.exists(path) and os.environ["DB_URL"]

        @pytest.mark.parametrize("name", {"a", "b", "c", "d"})
        def test_collected_in_any_order(name, tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
            open(name, "x").close()

        @pytest.mark.xfail
        def test_may_fail():
            assert os.environ["PYTHONHASHSEED"] == "1"
    """,
    "tests/test_steps.py": """
        import pytest
        done = []

        @pytest.mark.dependency
        def test_first(cache):
            cache.set("app/seen", True)
            done.append(1)

        @pytest.mark.dependency
        def test_second():
            assert done
    """,
}


def test_what_is_declared_generated_or_private_is_no_finding(make_project):
    project = make_project(FILES, folder="mon projét")
    project.write({"src/app/_version.py": "version = 1", "local.cfg": "", "notes.txt": ""})
    project.variables["DB_URL"] = "x"
    result = suite(project)
    assert (result.outcome, result.findings) == (Outcome.HELD, ())
    assert (result.selected, result.completed) == (13, 13)
    # The first, a repeat, two orders, a stranger's, two workers and the imports.
    assert result.measurements["runs"] == 8
