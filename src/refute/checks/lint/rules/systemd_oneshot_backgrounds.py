"""`systemd-oneshot-backgrounds`."""

import re
from collections.abc import Iterator

from refute.checks.lint import units
from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.subjects import Document
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline import shell
from refute.pipeline.model import (
    Script,
    Unreadable,
)
from refute.pipeline.syntax import (
    Group,
    commands,
    descendants,
)

_DETACHES = re.compile(r"\S*(setsid (-f|--fork)|tmux new\S* (\S+ )*-d|screen (\S+ )*-dm)")


def find(file: Document) -> Iterator[Hit]:
    settings = list(units.settings(file))
    last = {each.key: each.value.lower() for each in settings}
    # With RemainAfterExit, the unit stands for a daemon that it has started.
    if last.get("Type") != "oneshot" or last.get("RemainAfterExit") in ("yes", "true", "on", "1"):
        return
    for each in settings:
        if each.key == "ExecStart" and (
            _DETACHES.match(each.value) or any(map(_leaves_work, units.scripts(file, each)))
        ):
            yield Hit(
                each.place,
                "The command returns while its work runs on, and the unit counts as a success.",
            )


def _leaves_work(script: Script) -> bool:
    try:
        body = shell.parse(script)
    except Unreadable:
        return False
    starts = any(isinstance(node, Group) and node.background for node in descendants(body))
    starts = starts or any(_DETACHES.match(each.source) for each in commands(body))
    return starts and not any(
        each.name == "wait" or "kill" in each.source for each in commands(body)
    )


RULE = Rule(
    Explanation(
        rule="systemd-oneshot-backgrounds",
        outcome=Standing.REFUTED,
        summary="A oneshot unit puts its work in the background.",
        reason=(
            "systemd takes the unit for done, and successful, when its command returns. It then "
            "kills what is left running, so the work is cut short and nobody hears of it."
        ),
        remedy="Run the work in the foreground, or `wait` for it.",
        faulty={
            "sync.service": (
                "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'rsync -a /srv /backup &'\n"
            )
        },
        sound={
            "sync.service": (
                "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'rsync -a /srv /backup'\n"
            )
        },
    ),
    find,
)
