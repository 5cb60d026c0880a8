"""`pipefail-early-exit-reader`."""

import re
from collections.abc import Iterator, Sequence

from refute.checks.lint import status
from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.shells import Shell
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline import options
from refute.pipeline.syntax import (
    Pipe,
)
from refute.pipeline.wrappers import program

_BRIEF = {
    *("echo", "printf", "uname", "id", "whoami", "hostname", "date", "pwd", "which", "command"),
    *("type", "wc", "head", "tail", "file", "stat", "basename", "dirname", "groups", "readlink"),
    *("sha256sum", "shasum", "md5sum", "lsb_release", "nproc", "tty", "getconf"),
}
"""These have written all that they will by the time that a reader has seen any of it."""
_SELECTS = {"grep", "egrep", "sed", "awk", "jq"}
"""What these pick out of a file seldom fills the buffer that they write in one go."""


def find(script: Shell) -> Iterator[Hit]:
    for step in script.steps:
        if not step.flags["pipefail"] or not _stops_early(step.words):
            continue
        own, *outer = script.outward(step)
        if not isinstance(own.parent, Pipe) or not own.index:
            continue
        writers = [script.words.get(stage) for stage in own.siblings[: own.index]]
        first = writers[0] or ("",)
        recursive = any(
            re.fullmatch(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive", each) for each in first
        )
        if program(first[0]) in _SELECTS and not (recursive and "grep" in first[0]):
            continue
        if all(words and not _is_brief(words) for words in writers) and status.is_consulted(
            step, outer
        ):
            yield Hit(
                outer[0].place,
                f"{shown(step.node.source)} stops reading "
                f"early. If {shown(' '.join(writers[-1] or ()))} "
                "has more to write, it dies of SIGPIPE, and pipefail makes that the pipe's status.",
            )


def _stops_early(words: Sequence[str]) -> bool:
    name, rest = program(words[0]), words[1:]
    if name in ("grep", "egrep", "fgrep", "rg"):
        flags = options.split(rest, ("-e", "-f"))[0]
        return any(
            re.fullmatch(r"-[a-zA-Z]*[qm]\w*|--quiet|--silent|--max-count", f) for f, _ in flags
        )
    if name == "head":
        return not re.search(r"(-[nc] ?|=)-\d", " ".join(rest))
    if name == "sed":
        return any(re.search(r"(^\d*|[;{]\s*|^/[^/]*/)q\s*;?\s*}?$", word) for word in rest)
    return name == "awk" and any(re.search(r"\bexit\b", word.partition("END")[0]) for word in rest)


def _is_brief(words: Sequence[str]) -> bool:
    return program(words[0]) in _BRIEF or bool(
        {"--version", "-version", "version", "-V"} & set(words)
    )


RULE = Rule(
    Explanation(
        rule="pipefail-early-exit-reader",
        outcome=Standing.REFUTED,
        summary="Under `pipefail`, a pipe ends in a reader that stops early.",
        reason=(
            "`grep -q` and `head` leave as soon as they have their answer. A writer that has more"
            " to say is then killed by SIGPIPE, and `pipefail` reports that as the pipe's "
            "failure. So a match reads as no match, but only once the output is long or slow."
        ),
        remedy="Let the reader take it all, as `grep PATTERN >/dev/null` and `sed -n 1p` do.",
        faulty={
            "probe.sh": "#!/bin/bash\nset -o pipefail\nif seq 500000 | grep -q 7; then exit 1; fi\n"
        },
        sound={
            "probe.sh": (
                "#!/bin/bash\nset -o pipefail\nif seq 500000 | grep 7 >/dev/null; then exit 1; fi\n"
            )
        },
    ),
    find,
)
