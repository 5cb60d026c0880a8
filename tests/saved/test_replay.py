"""A whole run is given again, with no test run, only while nothing at all has changed."""

import contextlib
import os
import shutil
from unittest import mock

import pytest
from support.environments import make_environment
from support.till import FAR, NEAR, OPERATORS, make_till, toggle, verdicts

import refute
from refute.checks.mutate.options import Options
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.saved import Saved
from refute.checks.mutate.session import find_project
from refute.core.config import load_config
from refute.core.context import Context
from refute.core.source_state import source_state

COUNTING = """
    import os
    import installed

    def test_counts():
        with open(os.environ["OUTSIDE"] + "/runs", "a") as log:
            log.write(os.environ.get("CI_JOB_ID", "."))
"""


@pytest.fixture(scope="module")
def saved(make_project, tmp_path_factory):
    python = make_environment(tmp_path_factory.mktemp("environment"))
    project = make_till(make_project, python=python)
    [project.site] = python.parent.parent.glob("lib/*/site-packages")
    (project.site / "installed.py").write_text("VERSION = 1\n")
    (project.home / "sibling/in").mkdir(parents=True)
    (project.site / "sibling.pth").write_text(f"{project.home / 'sibling'}\n")
    (project.outside / "linked").write_text("1")
    (project.root / "link").symlink_to(project.outside / "linked")
    (project.root / "inner link").symlink_to(project.root / "vectors.txt")
    (project.root / "media").mkdir()
    with (project.root / "media/large").open("wb") as large:
        large.truncate(33 << 20)
    project.write({"test_counts.py": COUNTING, ".gitignore": "ignored.txt\nmedia\n"})
    return project, project.mutate(operators=OPERATORS, cache=True)


def replays(project, **options):
    options = Options(
        **{"operators": OPERATORS, "whole_suite": False, "witnesses": False} | options
    )
    root = project.root
    with mock.patch.dict(os.environ, project.variables, clear=True), contextlib.chdir(root):
        context = Context(root, load_config(root), source_state(root))
        return Saved(MutationRun(), find_project(context, options), context, options).replay()


def test_an_unchanged_project_runs_no_test_and_reports_the_same(saved):
    project, first = saved
    runs = (project.outside / "runs").read_text()
    shutil.copy(project.home / "report.json", project.root / "report.json")
    shutil.copy(project.home / "mutants.json", project.root / "mutants.json")
    project.variables |= {"SSH_TTY": "/dev/pts/9", "GITHUB_RUN_ID": "77"}
    again = project.mutate(operators=OPERATORS, cache=True)
    assert (project.outside / "runs").read_text() == runs
    assert again.measurements["reused"] == len(first.mutants)
    assert (again.status, again.findings) == (first.status, first.findings)
    assert again.mutants_file == first.mutants_file


def test_no_cache_neither_reads_nor_writes(saved):
    project, first = saved
    before = (project.root / ".refute/verdicts.sqlite").read_bytes()
    fresh = project.mutate(operators=OPERATORS)
    assert (fresh.measurements["reused"], verdicts(fresh)) == (0, verdicts(first))
    assert (project.root / ".refute/verdicts.sqlite").read_bytes() == before


def comes_and_goes(path):
    path.unlink() if path.exists() else path.touch()


def named_by_the_tests(project):
    if project.variables.pop("CI_JOB_ID", None) is None:
        project.variables["CI_JOB_ID"] = "1"


EDITS = NEAR | FAR
EDITS |= {
    "prose": lambda project: toggle(project.root / "README.md", "A t", "A T"),
    "a new data file": lambda project: comes_and_goes(project.root / "new.json"),
    "a mode": lambda project: (file := project.root / "helper.py").chmod(file.stat().st_mode ^ 64),
    "an installed module": lambda project: toggle(project.site / "installed.py", "1", "2"),
    "a new package": lambda project: comes_and_goes(project.site / "new.py"),
    "a link's target": lambda project: toggle(project.outside / "linked", "1", "2"),
    "an editable package": lambda project: comes_and_goes(project.home / "sibling/in/new.py"),
    "a folder too large to copy": lambda project: comes_and_goes(project.root / "media/new"),
    "a volatile variable that the tests name": named_by_the_tests,
}


@pytest.mark.parametrize("name", EDITS)
def test_any_change_ends_it_until_it_is_undone(saved, name):
    project, _ = saved
    EDITS[name](project)
    changed = replays(project)
    EDITS[name](project)
    assert (changed, replays(project)) == (False, True)


@pytest.mark.parametrize(
    "options",
    [
        {"pytest_args": ("-k", "square")},
        {"operators": ("number",)},
        {"whole_suite": True},
        {"cache": False},
    ],
    ids=str,
)
def test_other_options_end_it(saved, options):
    assert not replays(saved[0], **options)


def test_another_refute_ends_it(saved, tmp_path, monkeypatch):
    shutil.copytree(os.path.dirname(refute.__file__), tmp_path / "refute")
    monkeypatch.setattr(refute, "__file__", str(tmp_path / "refute/__init__.py"))
    assert replays(saved[0])
    (tmp_path / "refute/engine/judge.py").write_text("")
    assert not replays(saved[0])
