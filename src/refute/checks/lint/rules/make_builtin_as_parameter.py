"""`make-builtin-as-parameter`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.subjects import Make
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.makefile import BUILT_IN
from refute.pipeline.model import (
    Place,
)

_TOOLCHAIN = {"AR", "AS", "CC", "CPP", "CXX", "F77", "FC", "LD", "LEX", "OBJC", "YACC"}
_COMPILES = re.compile(
    r"\b(C|CXX|LD|AS|CPP|F)FLAGS\b|\.(o|c|cc|cpp|S|asm)\b|configure|cmake|gcc|clang"
)
_AS_COMMAND = r"(^|[;&|(`]|\b(then|do|else|shell|exec|which|command -v))[\s@+-]*$"


def find(file: Make) -> Iterator[Hit]:
    makefile = file.makefile
    if makefile.gaps or re.search(
        r"R|no-builtin-variables", makefile.variables.get("MAKEFLAGS", "")
    ):
        return
    texts = {path: file.reader.follower.files.text(path) for path in makefile.included}
    whole = "\n".join(texts.values())
    for name in sorted(
        BUILT_IN.keys() & set(re.findall(r"\b[A-Z]\w{1,7}\b", whole)) - {"RM", "MAKEINFO"}
    ):
        settings = [each for each in makefile.settings if each.name == name]
        if any(each.operator != "?=" for each in settings) or re.search(
            rf"origin {name}|undefine {name}|\b{name}=\S*\$[({{]{name}", whole
        ):
            continue
        if any(name in own for own in makefile.local.values()) or (
            name in _TOOLCHAIN and _COMPILES.search(whole)
        ):
            continue
        said = f"Make has already set {name} to `{BUILT_IN[name]}`"
        if settings:
            if settings[0].value != BUILT_IN[name]:
                yield Hit(settings[0].place, f"{said}, so `?=` does nothing.")
        elif (uses := list(_uses(texts, name))) and not any(as_command for _, as_command in uses):
            yield Hit(uses[0][0], f"{said}, which is what this gets when no value is given.")


def _uses(texts: dict[str, str], name: str) -> Iterator[tuple[Place, bool]]:
    """Each use, and whether it may be as a command."""
    use = re.compile(rf"(?<!\$)\$[({{]{name}[)}}]|(?<=def ){name}\b")
    for path, text in texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            for match in use.finditer(line.partition("#")[0]):
                before = line[: match.start()]
                assigned = re.fullmatch(r"\w+\s*[:?+]*=\s*", before)
                yield (
                    Place(path, number),
                    bool(assigned or re.search(_AS_COMMAND, before))
                    and not before.startswith("if"),
                )


RULE = Rule(
    Explanation(
        rule="make-builtin-as-parameter",
        outcome=Standing.REFUTED,
        summary="One of Make's built-in variables is used as a parameter.",
        reason=(
            "Make sets `AS`, `CC`, `CO`, `GET`, `LINT`, `PC` and others before it reads the "
            "makefile. So `?=` gives them no default, a test for a missing value never fires, and"
            " the recipe runs with the name of a compiler in their place."
        ),
        remedy="Give the variable another name.",
        faulty={"Makefile": 'AS ?= admin\nlogin:\n\ttest "$(AS)" = admin\n'},
        sound={"Makefile": 'ROLE ?= admin\nlogin:\n\ttest "$(ROLE)" = admin\n'},
    ),
    find,
)
