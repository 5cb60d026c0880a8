"""Reading a makefile into its variables and rules."""

import glob
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from refute.pipeline.files import Files
from refute.pipeline.make_text import UNKNOWN, Expansion, arguments, find_outside
from refute.pipeline.model import Gap, Place, Unreadable, absolute, is_known

NAMES = ("GNUmakefile", "makefile", "Makefile")
BUILT_IN = {
    "AR": "ar",
    "AS": "as",
    "CC": "cc",
    "CO": "co",
    "CPP": "cc -E",
    "CXX": "g++",
    "FC": "f77",
    "GET": "get",
    "LD": "ld",
    "LEX": "lex",
    "LINT": "lint",
    "M2C": "m2c",
    "PC": "pc",
    "RM": "rm -f",
    "TEX": "tex",
    "YACC": "yacc",
    "WEAVE": "weave",
    "TANGLE": "tangle",
    "MAKEINFO": "makeinfo",
    "F77": "f77",
    "OBJC": "cc",
}
_MODIFIERS = re.compile(r"((export|override|private)\s+)+(?![:?+!]*=)")
_CONDITIONAL = re.compile(r"(else\s+)?(ifeq|ifneq|ifdef|ifndef)\b\s*(.*)|(else|endif)\b.*")


@dataclass(frozen=True)
class Line:
    """One line of a recipe, with those that continue it."""

    place: Place
    text: str
    branches: tuple[int, ...]
    """The arms of conditionals that it lies in, each by the line that opens it."""


@dataclass
class Rule:
    place: Place
    prerequisites: list[str] = field(default_factory=list)
    recipe: list[Line] = field(default_factory=list)
    double_colon: bool = False


@dataclass(frozen=True)
class Setting:
    place: Place
    name: str
    operator: str
    value: str


@dataclass
class _Arm:
    line: int
    taken: bool | None
    """None if it cannot be told."""
    settled: bool


class Makefile:
    """Rules are kept from every arm of a conditional, and variables from the likely one."""

    def __init__(self, files: Files, path: str, folder: str, given: Mapping[str, str]) -> None:
        self.path, self.folder = path, folder
        self.rules: dict[str, Rule] = {}
        self.settings: list[Setting] = []
        self.local: dict[str, dict[str, str]] = {}
        """The variables of single targets."""
        self.exported: set[str] = set()
        self.included: list[str] = []
        self.gaps: list[Gap] = []
        here = absolute(folder)
        self.variables = BUILT_IN | {"MAKE": "make", "CURDIR": here, "PWD": here, **given}
        self.variables |= {"MAKEFILE_LIST": posixpath.relpath(path, folder)}
        self._files, self._given = files, given
        self._arms: list[_Arm] = []
        self._current: list[Rule] = []
        self._read(path)

    def expand(self, text: str, target: str = "", local: Mapping[str, str] | None = None) -> str:
        if "$" not in text:
            return text
        own = self.local.get(target)
        variables = self.variables | own | dict(self._given) if own else self.variables
        return Expansion(variables, self.folder, bool(self.gaps)).of(text, local or {})

    def listed(self, special: str) -> list[str]:
        """The prerequisites of a target such as `.PHONY`."""
        return self.rules[special].prerequisites if special in self.rules else []

    def _read(self, path: str) -> None:
        self.included.append(path)
        lines = _logical_lines(self._files.text(path))
        for number, text in lines:
            place = Place(path, number)
            prefix = self.variables.get(".RECIPEPREFIX", "")[:1] or "\t"
            if text.startswith(prefix) and self._current:
                self._add(place, text[1:].replace(f"\n{prefix}", "\n"))
                continue
            plain = re.sub(r"\s*\\\n\s*", " ", text)
            bare = re.split(r"(?<!\\)#", plain, maxsplit=1)[0].strip()
            if not bare or self._conditional(bare, number):
                continue
            exports = bare.startswith("export")
            bare = _MODIFIERS.sub("", bare, count=1) if _MODIFIERS.match(bare) else bare
            self._current = []
            if match := re.fullmatch(r"define\s+(\S+?)\s*([:?+]*=)?", bare):
                self._set(Setting(place, match[1], match[2] or "=", "\n".join(_defined(lines))))
            elif match := re.fullmatch(r"(-|s)?include\s+([^=]*)", bare):
                self._include(place, match[2], optional=bool(match[1]))
            elif setting := _setting(place, bare):
                self._set(setting)
                self.exported |= {setting.name} if exports else set()
            elif (colon := find_outside(bare, ":")) >= 0:
                self._rule(place, bare[:colon], bare[colon + 1 :])
            elif exports:
                self.exported |= set(bare.split())
            elif re.search(r"\$[({]eval\b", bare):
                self.gaps.append(Gap(place, "Rules that $(eval) makes are not followed."))

    def _add(self, place: Place, text: str) -> None:
        line = Line(place, text, tuple(arm.line for arm in self._arms))
        for rule in self._current:
            rule.recipe.append(line)

    def _conditional(self, text: str, number: int) -> bool:
        if not (match := _CONDITIONAL.fullmatch(text)):
            return False
        settled = False
        if (match[1] or match[4]) and self._arms:
            before = self._arms.pop()
            settled = before.settled or before.taken is not False
        if match[4] != "endif":
            taken = False if settled else self._holds(match[2], match[3]) if match[2] else True
            self._arms.append(_Arm(number, taken, settled))
        return True

    def _holds(self, word: str, text: str) -> bool | None:
        if word.endswith("def"):
            return bool(self.variables.get(self.expand(text))) == (word == "ifdef")
        sides = [self.expand(side).strip() for side in arguments(text[1:-1], 2)]
        if len(sides) != 2 or not all(map(is_known, sides)):
            return None
        return (sides[0] == sides[1]) == (word == "ifeq")

    def _set(self, setting: Setting) -> None:
        self.settings.append(setting)
        name = self.expand(setting.name)
        skipped = any(arm.taken is False for arm in self._arms)
        if name not in self._given and not skipped:
            self.variables[name] = self._value(setting, self.variables.get(name))

    def _value(self, setting: Setting, before: str | None) -> str:
        match setting.operator:
            case "?=":
                return setting.value if before is None else before
            case "+=":
                return f"{before or ''} {setting.value}".strip()
            case "=":
                return setting.value
            case "!=":
                return "$" + UNKNOWN
        return self.expand(setting.value).replace("$", "$$")

    def _include(self, place: Place, text: str, optional: bool) -> None:
        patterns = self.expand(re.sub(r"\$\(wildcard ([^()]*)\)", r"\1", text)).split()
        here = self._files.root / self.folder
        for name in (
            each for one in patterns for each in sorted(glob.glob(one, root_dir=here)) or [one]
        ):
            path = self._files.first(self.folder, [name])
            try:
                if path and path not in self.included:
                    self._read(path)
                elif not path and not (is_known(name) and (optional or "wildcard" in text)):
                    self.gaps.append(Gap(place, f"It includes {text}, which is not found."))
            except Unreadable as error:
                self.gaps.append(error.gap)
        self._current = []

    def _rule(self, place: Place, left: str, right: str) -> None:
        targets = self.expand(left.removesuffix("&")).split()
        double_colon, right = right.startswith(":"), right.lstrip(":")
        semicolon = find_outside(right, ";")
        needs = right[:semicolon] if semicolon >= 0 else right
        if setting := _setting(place, _MODIFIERS.sub("", needs.strip(), count=1)):
            for target in targets:
                own = self.local.setdefault(target, {})
                before = own.get(setting.name, self.variables.get(setting.name))
                own[setting.name] = self._value(setting, before)
            return
        pattern, static, needed = self.expand(needs).rpartition(":")
        for target in targets:
            rule = self.rules.setdefault(target, Rule(place, double_colon=double_colon))
            rule.place = rule.place if rule.recipe else place
            found = (stem(pattern.strip(), target) or "") if static else "%"
            rule.prerequisites += [
                each.replace("%", found) for each in needed.split() if each != "|"
            ]
            self._current.append(rule)
        if semicolon >= 0:
            self._add(place, right[semicolon + 1 :])


def stem(pattern: str, target: str) -> str | None:
    start, percent, end = pattern.partition("%")
    match = percent and re.fullmatch(f"{re.escape(start)}(.+){re.escape(end)}", target)
    return match[1] if match else None


def _setting(place: Place, text: str) -> Setting | None:
    index = find_outside(text, ":=")
    if index < 0 or not (match := re.compile(r":{0,3}=").match(text, index)):
        return None
    start = index - (text[index - 1 : index] in ("?", "+", "!"))
    operator = text[start : match.end()]
    return Setting(place, text[:start].strip(), operator, text[match.end() :].strip())


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        held.append(line)
        if (len(line) - len(line.rstrip("\\"))) % 2 == 0:
            yield number - len(held) + 1, "\n".join(held)
            held = []


def _defined(lines: Iterator[tuple[int, str]]) -> Iterator[str]:
    depth = 1
    for _, text in lines:
        word = "".join(text.split()[:1])
        depth += (word == "define") - (word == "endef")
        if not depth:
            return
        yield text
