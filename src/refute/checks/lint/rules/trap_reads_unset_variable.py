"""`trap-reads-unset-variable`."""

import re
from collections.abc import Iterator, Sequence

from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.shells import Shell
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline import shell
from refute.pipeline.model import (
    Origin,
    Script,
    Unreadable,
)
from refute.pipeline.syntax import (
    Chain,
    Function,
    Group,
    Node,
    Simple,
    Text,
    Variable,
    commands,
)
from refute.pipeline.walk import Step

_CANNOT_FAIL = {"echo", "printf", "set", "trap", "true", ":", "umask", "shopt"}


def find(script: Shell) -> Iterator[Hit]:
    for index, step in enumerate(script.steps):
        signals = set(map(str.upper, step.words[2:])) if step.words[0] == "trap" else set()
        at_exit = bool(signals & {"EXIT", "0"})
        if not at_exit and "ERR" not in signals:
            continue
        later = script.steps[index + 1 :]
        # What was expanded when the trap was set is not read again.
        written = step.node.words[1].parts if len(step.node.words) > 1 else ()
        handler = "".join(part.value if isinstance(part, Text) else "_" for part in written)
        for name in _read(script, handler):
            gone = at_exit and _gone(script, step, later, name)
            if why := gone or _late(script, step, later, name):
                yield Hit(step.script.place(step.node.row), f"The trap reads ${name}, {why}.")


def _read(script: Shell, handler: str) -> list[str]:
    """The variables that it reads with no default, and neither sets nor asks about."""
    try:
        body = list(commands(shell.parse(Script(Origin.SHELL, "", handler))))
    except Unreadable:
        return []
    for function in filter(None, [script.function(each.name) for each in body]):
        body += commands(function.body)
    variables = [
        part
        for each in body
        for word in each.words
        for part in word.parts
        if isinstance(part, Variable)
    ]
    safe = {each.name for each in variables if each.operator.endswith(("-", "+", "="))}
    safe |= {assignment.name for each in body for assignment in each.assignments}
    if any(each.source.startswith("set +") or " -v " in each.source for each in body):
        return []
    return list(dict.fromkeys(each.name for each in variables if each.name not in safe))


def _setters(script: Shell, name: str) -> list[Simple]:
    return [
        each
        for each in script.commands
        if any(one.name == name for one in each.assignments)
        or any(word.source == name or f"{{{name}:=" in word.source for word in each.words)
    ]


def _owner(script: Shell, node: Node) -> Function | None:
    parent = script.level(node).parent
    return parent if parent is None or isinstance(parent, Function) else _owner(script, parent)


def _within(script: Shell, step: Step, function: Function | None) -> Node | None:
    """The command of `function`, or of the script's top, by way of which a step is run."""
    nodes = (*(node for _, node in step.callers), step.node)
    return next((node for node in nodes if _owner(script, node) is function), None)


def _gone(script: Shell, step: Step, later: Sequence[Step], name: str) -> str | None:
    setters = _setters(script, name)
    function = _owner(script, setters[0]) if setters else None
    if not function or not any(each.name == "local" for each in setters):
        return None
    if not any(_within(script, each, function) for each in (step, *later)):
        return None
    if any(_owner(script, each) is not function for each in setters):
        return None
    last = function.body[-1]
    if isinstance(last, Simple) and last.name in ("exit", "exec"):
        return None
    if any(
        isinstance(each.parent, Group) and each.parent.subshell for each in script.outward(step)
    ):
        return None
    if any(each.words[0] == "trap" and {"EXIT", "0"} & set(each.words) for each in later):
        return None
    return f"which is local to {function.name} and is gone when the script exits"


def _late(script: Shell, step: Step, later: Sequence[Step], name: str) -> str | None:
    setters = _setters(script, name)
    if not step.flags.get("nounset") or step.flags.get("unknown") or script.walk.sourced:
        return None
    owners = {_owner(script, each) for each in setters}
    if len(owners) != 1 or name in step.variables:
        return None
    [owner], first = owners, min(each.row for each in setters)
    start = _within(script, step, owner)
    if not start and any(_within(script, each, owner) for each in script.steps[: -len(later) - 1]):
        return None
    # What the script reads before it sets it comes from the environment.
    if any(
        each.row <= first and each is not step.node and _owner(script, each) is owner
        for each in script.commands
        if re.search(rf"\$\{{?{re.escape(name)}\b", each.source)
    ):
        return None
    for other in later:
        row = (_within(script, other, owner) or setters[0]).row
        ends = other.flags["errexit"] or other.words[0] == "exit"
        if (
            (start.row if start else -1) < row < first
            and ends
            and other.words[0] not in _CANNOT_FAIL
        ):
            levels = list(script.outward(other))
            if not any(
                each.is_condition or (isinstance(each.parent, Chain) and each.next)
                for each in levels
            ):
                return f"which is not yet set if the script ends at {shown(other.node.source)}"
    return None


RULE = Rule(
    Explanation(
        rule="trap-reads-unset-variable",
        outcome=Standing.REFUTED,
        summary="An exit trap reads a variable that may not be set when it runs.",
        reason=(
            "The trap runs when the script ends: after a function's `local` variables are gone, "
            "or at a failure that comes before the assignment. It then cleans up nothing, and "
            "under `set -u` its own error takes the place of the script's status."
        ),
        remedy="Set the variable, globally, before the trap, or read it as `${name:-}`.",
        faulty={
            "job.sh": (
                "#!/bin/bash\n"
                "set -eu\n"
                "main() {\n"
                "  local work=scratch\n"
                "  trap 'rm -rf \"$work\"' EXIT\n"
                '  mkdir "$work"\n'
                "}\n"
                "main\n"
            )
        },
        sound={
            "job.sh": (
                "#!/bin/bash\n"
                "set -eu\n"
                "main() {\n"
                "  work=scratch\n"
                "  trap 'rm -rf \"$work\"' EXIT\n"
                '  mkdir "$work"\n'
                "}\n"
                "main\n"
            )
        },
    ),
    find,
)
