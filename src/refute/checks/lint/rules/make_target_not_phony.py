"""`make-target-not-phony`."""

import os
import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.subjects import Make
from refute.checks.lint.verdicts import is_gating
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline import make
from refute.pipeline.model import (
    is_known,
    resolve,
)

_NAMED_AS_CHECK = re.compile(r"(test|check|lint|spec|e2e|coverage|verify|smoke)s?")


def find(file: Make) -> Iterator[Hit]:
    makefile, follower = file.makefile, file.reader.follower
    if makefile.gaps or re.search(r"-B\b|--always-make", makefile.variables.get("MAKEFLAGS", "")):
        return
    for name, rule in makefile.rules.items():
        if not rule.recipe or rule.double_colon or not _is_up_to_date(file, name, set()):
            continue
        if _NAMED_AS_CHECK.fullmatch(name) or (
            (follower.files.root / makefile.folder / name).is_dir()
            and any(map(is_gating, follower.scripts(make.recipe(makefile, name)).calls))
        ):
            yield Hit(
                rule.place, f"`make {name}` can find {name} up to date, and then runs nothing."
            )


def _is_up_to_date(file: Make, name: str, seen: set[str]) -> bool:
    """Whether it and all that it needs are there, so that only their ages decide."""
    makefile, path = file.makefile, resolve(file.makefile.folder, name)
    if name in seen:
        return True
    seen.add(name)
    if name in makefile.listed(".PHONY") or not all(map(is_known, makefile.listed(".PHONY"))):
        return False
    exists = path is not None and os.path.exists(file.reader.texts.root / path)
    return exists and all(_is_up_to_date(file, each, seen) for each in makefile.listed(name))


RULE = Rule(
    Explanation(
        rule="make-target-not-phony",
        outcome=Standing.REFUTED,
        summary="A check's target is not phony, and a folder or file has its name.",
        reason=(
            "Make takes the folder for the thing to be built, says that it is up to date, runs "
            "nothing and exits 0."
        ),
        remedy="List the target under `.PHONY`.",
        faulty={"Makefile": "test:\n\tpytest\n", "test/data.txt": ""},
        sound={"Makefile": ".PHONY: test\ntest:\n\tpytest\n", "test/data.txt": ""},
    ),
    find,
)
