"""From `manage.py test` to a score, by doing what each error says."""

import re
import subprocess

import pytest
from support.django_shop import NEEDS

APP_TESTS = """
from django.contrib.auth.models import Group
from django.test import TestCase
from polls.votes import total

class Votes(TestCase):
    def test_total(self):
        self.assertEqual(total(Group.objects.count()), 2)
"""


@pytest.fixture
def site(make_project, python_with):
    """What `django-admin startproject` makes, with one app whose tests are in `name`."""

    def make(python, name="tests.py", folder="."):
        app = {"__init__.py": "", "votes.py": "def total(n): return n + 2", name: APP_TESTS}
        project = make_project({f"{folder}/polls/{k}": v for k, v in app.items()}, python=python)
        start = [python_with(*NEEDS), "-Bm", "django", "startproject", "mysite", folder]
        subprocess.run(start, cwd=project.root, env=project.variables, check=True)
        return project

    return make


def advice(project, rule):
    """The settings that the error prints, and its next step."""
    run = project.mutate()
    [finding] = run.findings
    assert (run.status, finding["rule"]) == (3, rule)
    lines = re.search(r"\[pytest\]\n(.+ = .+\n)+", run.stdout)
    assert lines, run.stdout
    return "".join(line.strip() + "\n" for line in lines[0].splitlines()), finding["next"]


def test_following_the_advice_for_a_missing_pytest_gives_verdicts(site, python_with, tmp_path):
    bare = tmp_path / "bare"
    subprocess.run([python_with(*NEEDS), "-m", "venv", "--without-pip", bare], check=True)
    [packages] = bare.glob("lib/*/site-packages")
    [full] = python_with(*NEEDS).parent.parent.glob("lib/*/site-packages")
    (packages / "django").symlink_to(full / "django")
    project = site(bare / "bin" / "python", folder="web app")
    settings, step = advice(project, "pytest-missing")
    assert step.endswith(f"{bare}/bin/python -m pip install pytest-django")

    project.write({"pytest.ini": settings})
    run = project.mutate(f"--python={python_with(*NEEDS)}", "web app/polls")
    assert run.mutant("n + 2")["status"] == "Killed"


@pytest.mark.parametrize(
    ("needs", "name", "rule"),
    [
        (["django"], "test_votes.py", "baseline-red"),
        (NEEDS, "tests.py", "baseline-empty"),
        (NEEDS, "test_votes.py", "baseline-red"),
    ],
)
def test_each_error_on_the_way_gives_the_settings(site, python_with, needs, name, rule):
    settings, step = advice(site(python_with(*needs), name), rule)
    assert "DJANGO_SETTINGS_MODULE = mysite.settings\npython_files = tests.py" in settings
    assert ("install pytest-django" in step) == (needs != NEEDS)


def test_a_tests_py_that_pytest_passes_over_is_pointed_out(site, python_with):
    project = site(python_with(*NEEDS))
    project.write({"test_other.py": "def test_nothing(): assert True"})
    assert "pytest did not run polls/tests.py" in project.mutate().stdout


def test_a_test_that_simply_fails_gets_no_advice(site, python_with):
    project = site(python_with(*NEEDS))
    project.write({"test_other.py": "def test_red(): assert False"})
    assert "pytest.ini" not in project.mutate().stdout
