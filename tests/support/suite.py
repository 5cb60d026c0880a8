"""`refute suite` in this process, and the commands that its findings give."""

import os
import subprocess
import sys
from unittest import mock

from support.project import PATIENCE

from refute.checks.suite.options import Options, Part
from refute.core.context import Progress
from refute.run.checks import run_checks


def suite(project, *only, arguments=()):
    """The check's result, for a user with the project's variables. The tree must stay as it is."""
    before = project.tree()
    options = Options(tuple(arguments), only=tuple(map(Part, only)))
    with mock.patch.dict(os.environ, project.variables, clear=True):
        [result] = run_checks(project.root, {"suite": options}, None, Progress()).checks
    print(*result.findings, sep="\n")
    assert project.tree() == before
    return result


def found(result, rule):
    [finding] = [finding for finding in result.findings if finding.rule == rule]
    return finding


def replay(project, finding):
    """Its next step, as typed into a shell in the project."""
    path = os.pathsep.join([os.path.dirname(sys.executable), project.variables["PATH"]])
    quiet = {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_ADDOPTS": "-p no:cacheprovider"}
    return subprocess.run(
        ["sh", "-c", finding.next],
        cwd=project.root,
        env=project.variables | quiet | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
