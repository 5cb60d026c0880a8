"""`fallback-appends-output`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.shells import Shell
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.syntax import (
    Chain,
    Function,
    Pipe,
    Simple,
)
from refute.pipeline.wrappers import program, unwrap

_PRINTS = re.compile(
    r"(z?[ef]?grep|pgrep) (\S+ )*?(-[a-zA-Z]*c[a-zA-Z]*|--count)( |$)"
    r"|expr |jq (\S+ )*?(-[a-z]*e[a-z]*|--exit-status) (?!.*\b(empty|select)\b)"
    r"|curl .*(-[a-zA-Z]*w|--write-out)[ =]"
    r"|systemctl (?!.*(-q|--quiet))(\S+ )*is-(active|failed|enabled|system-running)"
)


def find(script: Shell) -> Iterator[Hit]:
    for step in script.steps:
        found = unwrap(step.words).words
        counts = found[0] == "wc" and step.flags["pipefail"]
        if not counts and not _PRINTS.match(" ".join([program(found[0]), *found[1:]])):
            continue
        if any(re.match(r"[1&]?>", redirect) for redirect in step.node.redirects):
            continue
        level, *outer = script.outward(step)
        if isinstance(level.parent, Pipe) and level.next is None:
            level, *outer = outer
        elif counts:
            continue
        chain, fallback = level.parent, level.next
        while outer and isinstance(outer[0].parent, Function) and outer[0].next is None:
            outer = outer[1:]
        if (
            isinstance(chain, Chain)
            and isinstance(fallback, Simple)
            and chain.operators[level.index] == "||"
            and fallback.name in ("echo", "printf")
            and any(script.words.get(fallback, ())[1:])
            and not fallback.redirects
            and outer
            and isinstance(outer[0].parent, Simple)
        ):
            yield Hit(
                outer[1].place,
                f"{shown(step.node.source)} prints even when it fails, "
                f"so {shown(fallback.source)} adds a second value.",
            )


RULE = Rule(
    Explanation(
        rule="fallback-appends-output",
        outcome=Standing.REFUTED,
        summary="A fallback adds its output to that of a command which prints when it fails.",
        reason=(
            "`grep -c` prints 0 and exits 1, `curl -w` prints 000, and `systemctl is-active` "
            "prints the state. After `|| echo`, the variable holds both, and a later comparison "
            "is an error or is never true."
        ),
        remedy="Use `|| true`, or put the fallback outside: `n=$(...) || n=0`.",
        faulty={"count.sh": '#!/bin/sh\nn=$(grep -c absent /dev/null || echo 0)\n[ "$n" = 0 ]\n'},
        sound={"count.sh": '#!/bin/sh\nn=$(grep -c absent /dev/null || true)\n[ "$n" = 0 ]\n'},
    ),
    find,
)
