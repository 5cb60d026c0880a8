"""`make-exit-does-not-skip`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.subjects import Make
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline import make, shell
from refute.pipeline.model import (
    Script,
    Unreadable,
)
from refute.pipeline.syntax import (
    Case,
    Chain,
    If,
    Simple,
    commands,
)

_ASKS = ("[", "[[", "test", "command", "which", "type", "hash")


def find(file: Make) -> Iterator[Hit]:
    for name, rule in file.makefile.rules.items():
        if len(rule.recipe) < 2:
            continue
        for script in list(make.recipe(file.makefile, name))[:-1]:
            if "exit" not in script.text or not _is_guard(script):
                continue
            own = next(
                line
                for line in reversed(rule.recipe)
                if line.place.line <= script.place(0).line or line is rule.recipe[0]
            )
            later = [
                line
                for line in rule.recipe
                if line.place.line > own.place.line and _alongside(own.branches, line.branches)
            ]
            work = [line.text for line in later if line.text.strip(" \t@")[:1] not in ("", "#")]
            if work:
                yield Hit(
                    script.place(0),
                    "`exit 0` ends only this line's shell: "
                    f"{shown(work[0].strip('@'))} runs all the same.",
                )


def _alongside(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return all(mine == theirs for mine, theirs in zip(one, other, strict=False))


def _is_guard(script: Script) -> bool:
    """Whether its last statement exits 0 on some condition, with nothing of its own to skip."""
    try:
        body = shell.parse(script)
    except Unreadable:
        return False
    exits = [each for each in commands(body) if each.name == "exit"]
    if not exits or any(each.source.split()[1:] not in ([], ["0"]) for each in exits):
        return False
    match body[-1]:
        case Simple() | Case():
            return all(
                each.name in ("echo", "printf", "exit", ":", "true") for each in commands(body)
            )
        case If(then=then, otherwise=otherwise):
            return any(
                any(each in exits for each in commands(one))
                and all(each.name in ("echo", "printf", ":", "true") for each in commands(other))
                for one, other in ((then, otherwise), (otherwise, then))
            )
        case Chain(links=[first, *others]):
            asks = any(
                each.name in _ASKS
                or "--quiet" in each.source
                or " -q" in each.source
                or any(re.fullmatch(r"&?> */dev/null", one) for one in each.redirects)
                for each in commands([first])
            )
            # `test -f x && work || exit 0` forgives its own work, and guards nothing further.
            idle = all(
                each.name in (*_ASKS, "echo", "printf", "exit", "true", ":")
                for each in commands(others)
            )
            return asks and idle and any(each in exits for each in commands(others))
    return False


RULE = Rule(
    Explanation(
        rule="make-exit-does-not-skip",
        outcome=Standing.REFUTED,
        summary="`exit 0` in a recipe does not skip the lines after it.",
        reason=(
            "Make starts a shell for each line. A guard that exits 0 ends only its own, and tells"
            " Make to go on with the very work that it was meant to skip."
        ),
        remedy="Put the guard and the work on one line, or make the guard fail.",
        faulty={"Makefile": 'deploy:\n\t@if [ -z "$(GO)" ]; then exit 0; fi\n\ttouch deployed\n'},
        sound={
            "Makefile": 'deploy:\n\t@if [ -z "$(GO)" ]; then exit 0; fi; \\\n\ttouch deployed\n'
        },
    ),
    find,
)
