"""`link-not-ignored`."""

import posixpath
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.subjects import Project
from refute.core.explanation import Explanation, Link
from refute.core.finding import Standing
from refute.engine.project import globs
from refute.pipeline.model import (
    Place,
)


def find(project: Project) -> Iterator[Hit]:
    for path in (path for path, mode in project.modes.items() if mode == "120000"):
        missed = None
        parts = path.split("/")
        for depth in range(len(parts)):
            file, inside = "/".join([*parts[:depth], ".gitignore"]), "/".join(parts[depth:])
            for number, line in enumerate(map(str.rstrip, project.text(file).split("\n")), 1):
                if _names(line.removeprefix("!").rstrip("/"), inside):
                    folder_only = line.endswith("/") and not line.startswith("!")
                    missed = f"`{line}` at {file}:{number}" if folder_only else None
        if missed:
            yield Hit(
                Place(path, 0), f"This link is tracked, since {missed} matches only folders.", path
            )


def _names(pattern: str, path: str) -> bool:
    if not pattern or pattern.startswith("#"):
        return False
    pattern = pattern.lstrip("/") if "/" in pattern else f"**/{pattern}"
    # What lies in an ignored folder was added by force.
    return globs.matches(pattern, path) and not globs.matches(pattern, posixpath.dirname(path))


RULE = Rule(
    Explanation(
        rule="link-not-ignored",
        outcome=Standing.REFUTED,
        summary="A link is tracked, though an ignore pattern names it as a folder.",
        reason=(
            "A pattern that ends in `/` matches only real folders. A link called `node_modules` "
            "or `.venv` slips past it and is committed, and in other checkouts it points at "
            "nothing, or at something else."
        ),
        remedy="Run `git rm --cached` on the link, and drop the pattern's last `/`.",
        faulty={".gitignore": ".venv/\n", ".venv": Link("../shared/.venv")},
        sound={".gitignore": ".venv\n", ".venv": Link("../shared/.venv")},
    ),
    find,
)
