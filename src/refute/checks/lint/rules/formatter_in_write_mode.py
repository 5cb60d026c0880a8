"""`formatter-in-write-mode`."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from refute.checks.lint.rule import Hit, Rule, shown, workflow
from refute.checks.lint.subjects import Project
from refute.checks.lint.verdicts import is_gating
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.model import (
    Call,
    Kind,
    Origin,
    is_known,
)

_USES_THE_RESULT = re.compile(
    r"git\s.*\b(diff|status|commit|push|add)\b|auto-?commit"
    r"|add-and-commit|create-pull-request|autofix|suggester|changed-files"
)
_JUDGES = re.compile(r"(^|[^a-z])(check|verify|ci)s?($|[^a-z])")
_GENERATES = re.compile(r"gen|build|update|release|bump|sync|vendor|docs?\b|schema")


def find(project: Project) -> Iterator[Hit]:
    for path, trail in project.facts.pipelines.items():
        lines = [" ".join([call.tool, *call.arguments]) for call in trail.commands]
        if not any(map(_USES_THE_RESULT.search, [project.text(path), *lines])):
            for call in _rewriting(trail.calls, project.ci_commands):
                if not call.via or not _GENERATES.search(call.within or call.place.path):
                    yield _hit(call, "CI")
    for task in project.facts.tasks:
        named = _JUDGES.search(task.name or posixpath.basename(task.place.path))
        if (
            named
            and "fix" not in task.label
            and not _USES_THE_RESULT.search(project.text(task.place.path))
        ):
            yield from (
                _hit(call, f"`{task.label}`") for call in _rewriting(task.calls, task.calls)
            )


def _rewriting(calls: Iterable[Call], beside: Iterable[Call]) -> list[Call]:
    formatters = [
        call
        for call in calls
        if Kind.FORMAT in call.kinds and call.writes and call.origin is not Origin.PRE_COMMIT
    ]
    judged = (
        {call.tool for call in beside if Kind.FORMAT in call.kinds and is_gating(call)}
        if formatters
        else set()
    )
    # A word that is not known may be `--check`.
    return [
        call
        for call in formatters
        if call.tool not in judged
        and all(map(is_known, call.arguments))
        and (not call.conditional or call.origin in (Origin.GITHUB, Origin.GITLAB))
    ]


def _hit(call: Call, where: str) -> Hit:
    command = shown(" ".join([call.tool, *call.arguments]))
    return Hit(call.place, f"{where} runs {command}, which rewrites the files and exits 0.")


RULE = Rule(
    Explanation(
        rule="formatter-in-write-mode",
        outcome=Standing.REFUTED,
        summary="A formatter that should judge the code rewrites it.",
        reason=(
            "In CI it mends a copy that is thrown away, and exits 0. Badly formatted code passes."
        ),
        remedy="Pass its `--check` option, or follow it with `git diff --exit-code`.",
        faulty=workflow("run: black ."),
        sound=workflow("run: black --check ."),
    ),
    find,
)
