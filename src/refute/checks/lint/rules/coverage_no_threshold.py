"""`coverage-no-threshold`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.subjects import Project
from refute.checks.lint.verdicts import THRESHOLD
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.model import (
    Kind,
)

_SETTINGS = (
    *(
        "pyproject.toml",
        ".coveragerc",
        "setup.cfg",
        "tox.ini",
        "tox.toml",
        "pytest.ini",
        "pytest.toml",
    ),
    *("package.json", "jest.config.", "vitest.config.", "vite.config.", ".nycrc", ".c8rc"),
)
_ALWAYS = re.compile(r"(?m)^addopts\s*=(.*\n[ \t])*[^#\n]*--cov\b")
_SERVICES = ("codecov.y", ".codecov.y")


def find(project: Project) -> Iterator[Hit]:
    calls = [
        call for call in (*project.ci_commands, *project.facts.calls) if Kind.COVERAGE in call.kinds
    ]
    if any(_ALWAYS.search(project.text(path)) for path in project.named(*_SETTINGS)):
        calls += (call for call in project.ci_commands if call.tool == "pytest")
    if not calls or project.named(*_SERVICES):
        return
    texts = [" ".join((*call.launcher, *call.arguments)) for call in calls]
    texts += map(project.text, [*project.named(*_SETTINGS), *project.facts.pipelines])
    line = re.compile(rf"(?m)^[^#\n]*({THRESHOLD.pattern}|covdefaults)(?![\s=]+0\b(?!\.))")
    if not any(map(line.search, texts)):
        yield Hit(
            calls[0].place,
            f"`{calls[0].tool}` measures coverage, and no threshold is set anywhere.",
        )


RULE = Rule(
    Explanation(
        rule="coverage-no-threshold",
        outcome=Standing.NOTE,
        summary="Coverage is measured, and no figure can fail the run.",
        reason=(
            "A percentage in a log is read by nobody, so it falls a little with each change. This"
            " is a note, since a report alone may be all that is wanted."
        ),
        remedy="Set `fail_under`, or pass `--cov-fail-under`.",
        faulty={"ci.sh": "pytest --cov=shop\n"},
        sound={"ci.sh": "pytest --cov=shop --cov-fail-under=90\n"},
    ),
    find,
)
