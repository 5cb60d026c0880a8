"""`exec-in-pipeline`."""

import re
from collections.abc import Iterator, Sequence

from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.shells import Level, Shell
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.syntax import (
    Group,
    Pipe,
    Simple,
    commands,
)


def find(script: Shell) -> Iterator[Hit]:
    for step in script.steps:
        if step.words[0] == "exec" and len(step.words) > 1:
            own, *outer = script.outward(step)
            if isinstance(own.parent, Pipe) and len(own.siblings) > 1 and _goes_on(outer):
                message = (
                    f"{shown(step.node.source)} replaces only "
                    "the pipe's subshell, so the script goes on."
                )
                yield Hit(outer[0].place, message)


def _goes_on(levels: Sequence[Level]) -> bool:
    for level in levels:
        parent = level.parent
        if (
            level.is_condition
            or isinstance(parent, Simple)
            or (isinstance(parent, Group) and parent.background)
        ):
            return False
        if level.next and not isinstance(parent, Pipe):
            first = next(commands([level.next]), None)
            leaves = r"(exit|return)\b(?! +[1-9])|.*\$\?"
            return not (first and re.match(leaves, first.source))
    return False


RULE = Rule(
    Explanation(
        rule="exec-in-pipeline",
        outcome=Standing.REFUTED,
        summary="`exec` in a pipe does not end the script.",
        reason=(
            "Each stage of a pipe is a subshell, and `exec` replaces only that. The script goes "
            "on to lines that were meant for the other case, and ends with their status."
        ),
        remedy="Feed the command by a redirection, or follow the pipe with `exit`.",
        faulty={"run.sh": "#!/bin/bash\necho input | exec grep -q absent\necho default\n"},
        sound={"run.sh": "#!/bin/bash\nexec grep -q absent <<< input\necho default\n"},
    ),
    find,
)
