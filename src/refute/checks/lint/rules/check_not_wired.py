"""`check-not-wired`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule, shown, workflow
from refute.checks.lint.subjects import Project
from refute.checks.lint.verdicts import is_gating
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.engine.project import globs
from refute.pipeline import gitlab, options
from refute.pipeline.model import (
    Call,
    Kind,
    Origin,
    is_known,
    resolve,
)

_OTHER_CI = re.compile(
    r"\.circleci/|\.travis\.yml|\.?azure-pipelines|Jenkinsfile|\.buildkite/|\.?appveyor\.yml"
    r"|\.cirrus\.yml|bitbucket-pipelines\.yml|\.drone\.yml|\.woodpecker|\.evergreen/|\.?zuul"
)
_SCRIPT = re.compile(
    r"((scripts?|ci|bin|tools)/)?(run[-_])?(check|lint|test|verify|type)[\w-]*(\.sh)?"
)
_BY_HAND = re.compile(
    r"watch|fix(?!ture)|debug|bench|profil|update|snapshot|dev\b|local|manual|release|publish|upload|dist\b"
)
_CALLS_A_RUNNER = re.compile(r"""\b(make|tox|nox|npm|yarn|pnpm)["' ,]+[-a-z]""")
_ELSEWHERE = re.compile(r"(docker|podman|nix)\S* (.* )?(run|exec|develop|flake)\b")
_SAME = {
    "unittest": "pytest",
    "manage.py": "pytest",
    "django": "pytest",
    "setup.py": "pytest",
    "dmypy": "mypy",
    "hatch": "pytest",
}


def find(project: Project) -> Iterator[Hit]:
    trails = project.facts.pipelines
    if not any("/workflows/" in path or gitlab.is_pipeline(path) for path in trails):
        return
    if any(map(_OTHER_CI.match, project.texts.paths)) or (unread := _unread(project)) is None:
        return
    reached = frozenset().union(*(trail.reached for trail in trails.values()))
    entered = {path for path, _ in reached}
    # Hooks gate each commit, and a service may run them on each pull request.
    hooks = [call for call in project.facts.calls if call.origin is Origin.PRE_COMMIT]
    run: dict[str, list[Call]] = {}
    for call in (*project.ci_commands, *hooks):
        run.setdefault(_SAME.get(call.tool, call.tool), []).append(call)
    for task in project.facts.tasks:
        path = task.place.path
        ours = ("/" not in path or path in entered) if task.name else _SCRIPT.fullmatch(path)
        if not ours or (path, task.name) in reached or _BY_HAND.search(task.name):
            continue
        if task.label.startswith("tox") and "tox" in unread:
            continue
        for call in task.calls:
            gates = is_gating(call) or not call.kinds
            if (
                gates
                and call.kinds != {Kind.COVERAGE}
                and call.tool not in unread
                and not any(
                    _covers(project, other, call)
                    for other in run.get(_SAME.get(call.tool, call.tool), ())
                )
            ):
                command = shown(" ".join([call.tool, *call.arguments]))
                yield Hit(
                    task.place,
                    f"`{task.label}` runs {command}, and no CI job reaches that or its like.",
                    task.label,
                )
                break


def _unread(project: Project) -> str | None:
    """Text that CI runs and that was not followed. None if it could be running anything."""
    texts = []
    for path, trail in project.facts.pipelines.items():
        texts += re.findall(r"(?m)uses:.*", project.text(path))
        for gap in trail.gaps:
            if gap.text is None or _CALLS_A_RUNNER.search(gap.text):
                return None
            texts.append(gap.text)
    if any(
        _ELSEWHERE.match(" ".join([call.tool, *call.arguments])) for call in project.ci_commands
    ):
        return None
    tox = "".join(map(project.text, project.named("tox.ini", "tox.toml", "pyproject.toml")))
    return "\n".join([*texts, "tox" if re.search(r"\[(tool\.tox\.)?gh(-actions)?\b", tox) else ""])


def _covers(project: Project, other: Call, call: Call) -> bool:
    if not call.kinds:
        return other.arguments[:1] == call.arguments[:1]
    if not call.kinds - {Kind.COVERAGE} <= other.kinds:
        return False
    mine, theirs = _folders(project, call), _folders(project, other)
    if (
        Kind.TEST not in call.kinds
        or not mine
        or not theirs
        or not all(map(is_known, other.arguments))
    ):
        return True
    return any(globs.matches(a, b) or globs.matches(b, a) for a in mine for b in theirs)


def _folders(project: Project, call: Call) -> list[str]:
    valued = (
        "--cov",
        "--ignore",
        "--rootdir",
        "-c",
        "--deselect",
        "--cov-config",
        "-p",
        "-k",
        "-m",
    )
    paths = (resolve(call.folder, word) for word in options.split(call.arguments, valued)[1])
    return [path for path in paths if path and (project.texts.root / path).is_dir()]


RULE = Rule(
    Explanation(
        rule="check-not-wired",
        outcome=Standing.REFUTED,
        summary="The project has a check that CI never runs.",
        reason=(
            "A target or script that runs a checker looks like a gate. If no workflow reaches it,"
            " or runs that tool in another way, nothing stops a change that it would refuse."
        ),
        remedy="Call it from CI, or remove it.",
        faulty={
            "Makefile": "lint:\n\truff check .\ntypes:\n\tmypy src\n",
            **workflow("run: make lint"),
        },
        sound={
            "Makefile": "lint:\n\truff check .\ntypes:\n\tmypy src\n",
            **workflow("run: make lint types"),
        },
    ),
    find,
)
