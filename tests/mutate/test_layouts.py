"""No configuration is needed, however the project is laid out, saved or installed."""

import shutil

import pytest
from support.environments import install, make_environment
from support.samples import CALC, calc_tests, verdicts_on_calc

LAYOUTS = {
    "package": {"acme/__init__.py": "", "acme/calc.py": CALC},
    "src": {"src/acme/__init__.py": "", "src/acme/calc.py": CALC},
    "namespace": {"src/acme/calc.py": CALC},
    "several roots": {
        "pytest.ini": "[pytest]\npythonpath = one/lib two/lib",
        "one/lib/acme/calc.py": "from acme.more import shifted\ndef double(n): return n * 2",
        "two/lib/acme/more.py": "def shifted(n): return n + 9",
    },
}
TESTS = {"tests/test_calc.py": calc_tests("acme.calc")}
INSTALLABLE = {
    **LAYOUTS["src"],
    **TESTS,
    ".gitignore": "*.egg-info",
    "pyproject.toml": "[project]\nname = 'acme'\nversion = '1'",
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_sources_and_tests_are_found(make_project, layout):
    assert verdicts_on_calc(make_project(layout | TESTS).mutate()) == ("Killed", "Survived")


def test_paths_start_where_the_user_is(make_project):
    project = make_project(LAYOUTS["package"] | TESTS | {"acme/spare.py": "SPARE = 1 + 3"})
    run = project.mutate("calc.py", "--", "../tests/test_calc.py::test_double", cwd="acme")
    assert [(each["path"], each["status"]) for each in run.mutants] == [
        ("acme/calc.py", "Killed"),
        ("acme/calc.py", "NoCoverage"),
    ]


def test_a_project_needs_no_git_and_its_own_venv_is_found(make_project):
    project = make_project({"calc.py": CALC, "test_calc.py": calc_tests()})
    shutil.rmtree(project.root / ".git")
    make_environment(project.root / ".venv")
    project.write({"conftest.py": "import sys\nassert sys.prefix.endswith('/project/.venv')"})
    del project.variables["VIRTUAL_ENV"]
    assert [mutant["status"] for mutant in project.mutate().mutants] == ["Killed", "Survived"]


def test_a_project_may_be_named_like_refute_or_what_it_depends_on(make_project):
    files = {
        "rich/__init__.py": "def double(n): return n * 2",
        "click.py": "def shifted(n): return n + 9",
        "refute.py": "from rich import double\nfrom click import shifted",
        "test_names.py": calc_tests("refute"),
    }
    assert verdicts_on_calc(make_project(files).mutate()) == ("Killed", "Survived")


def test_files_may_be_saved_as_people_save_them(make_project):
    files = {
        "windows.py": '\ufeffdef größe(n):\r\n\treturn ("größe ✓", n * 2)\r\n'.encode(),
        "legacy.py": b'# coding: latin-1\ndef price(n):\n    return ("caf\xe9", n + 9)\n',
        "test_saved.py": """
            from legacy import price
            from windows import größe

            def test_saved():
                assert größe(5) == ("größe ✓", 10)
                assert price(5)[0] == "café"
        """,
    }
    run = make_project(files, folder="my projèct").mutate()
    assert verdicts_on_calc(run) == ("Killed", "Survived")


@pytest.fixture
def installable(make_project, tmp_path):
    return make_project(INSTALLABLE, python=make_environment(tmp_path, "setuptools"))


def test_an_editable_install_leads_even_an_isolated_child_to_the_mutant(installable):
    install(installable.python, installable.root, "--editable")
    installable.write(
        {
            "tests/test_child.py": """
                import subprocess, sys

                def test_child():
                    code = "from acme.calc import shifted; assert shifted(5) == 14"
                    subprocess.run([sys.executable, "-I", "-c", code], env={}, check=True)
            """
        }
    )
    run = installable.mutate()
    # The oracle's own child would import the original, so it is not asked.
    assert [mutant["killedBy"] for mutant in run.mutants] == [
        ["tests/test_calc.py::test_double"],
        ["tests/test_child.py::test_child"],
    ]


def test_an_installed_copy_serves_until_it_is_stale(installable):
    install(installable.python, installable.root)
    shutil.rmtree(installable.root / "build")
    assert verdicts_on_calc(installable.mutate()) == ("Killed", "Survived")

    installable.write({"src/acme/calc.py": CALC.replace("n * 2", "n + n")})
    run = installable.mutate()
    assert (run.status, run.rules) == (3, {"install-stale"})
    assert "site-packages/acme" in run.stdout
