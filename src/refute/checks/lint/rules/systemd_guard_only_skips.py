"""`systemd-guard-only-skips`."""

import re
from collections.abc import Iterator

from refute.checks.lint import units
from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.subjects import Document
from refute.core.explanation import Explanation
from refute.core.finding import Standing

_JUDGES = re.compile(r"verify|validate|assert|guard|preflight|require|(?<![a-z])check(?!-if)")
_NEEDS = re.compile(r"Condition(Path|Directory|File)\w+")


def find(file: Document) -> Iterator[Hit]:
    settings = list(units.settings(file))
    alerts = any(each.key == "OnFailure" and each.value for each in settings)
    for each in settings:
        if each.key == "ExecCondition" and each.value:
            texts = [each.value, *(script.text for script in units.scripts(file, each))]
            if (alerts or _JUDGES.search(each.value)) and not any("255" in text for text in texts):
                yield Hit(
                    each.place,
                    f"If {shown(each.value)} fails, the unit "
                    "is skipped and does not count as failed.",
                )
        elif alerts and _NEEDS.fullmatch(each.key) and each.value[:1] == "/":
            yield Hit(
                each.place,
                f"If {each.key} is not met, the unit is skipped and `OnFailure=` does not run.",
            )


RULE = Rule(
    Explanation(
        rule="systemd-guard-only-skips",
        outcome=Standing.REFUTED,
        summary="A systemd unit's guard can skip the unit, and never fail it.",
        reason=(
            "When `ExecCondition=` exits with 1 to 254, or a `Condition...=` is unmet, systemd "
            "skips the unit and does not mark it failed. `OnFailure=` stays silent, and the job "
            "can go undone for months."
        ),
        remedy="Use `ExecStartPre=`, whose failure fails the unit.",
        faulty={
            "backup.service": (
                "[Unit]\n"
                "OnFailure=alert.service\n"
                "[Service]\n"
                "ExecCondition=/usr/bin/mountpoint -q /backup\n"
                "ExecStart=/usr/local/bin/backup\n"
            )
        },
        sound={
            "backup.service": (
                "[Unit]\n"
                "OnFailure=alert.service\n"
                "[Service]\n"
                "ExecStartPre=/usr/bin/mountpoint -q /backup\n"
                "ExecStart=/usr/local/bin/backup\n"
            )
        },
    ),
    find,
)
