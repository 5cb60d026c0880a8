"""Reading tox's configuration, from INI or TOML, into the settings of each environment."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from refute.core import toml_file
from refute.pipeline.files import Files
from refute.pipeline.request import quoted

NAMES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
MAX_ENVIRONMENTS = 2000
_SYNONYMS = {"envlist": "env_list", "changedir": "change_dir", "setenv": "set_env"}
_CONDITION = re.compile(r"((?:[\w.!-]|,\s*|\{[\w.,!\s-]*\})+):(?:\s+|$)")

Value = list[tuple[int, str]]
"""Lines of text, each with its number."""


@dataclass
class ToxFile:
    sections: dict[str, dict[str, Value]] = field(default_factory=dict)

    def listed(self) -> list[str]:
        lines = self.sections.get("tox", {}).get("env_list", [])
        return names(",".join(text.partition("#")[0] for _, text in lines))

    def named(self) -> list[str]:
        return [name[8:] for name in self.sections if name.startswith("testenv:")]

    def value(self, environment: str, key: str) -> Value:
        """The lines that apply to this environment."""
        own = self.sections.get(f"testenv:{environment}", {})
        lines = own[key] if key in own else self.sections.get("testenv", {}).get(key, [])
        return list(self._applying(lines, environment, 0))

    def _applying(self, lines: Value, environment: str, depth: int) -> Iterator[tuple[int, str]]:
        factors = set(environment.split("-"))
        for number, text in lines:
            if match := _CONDITION.match(text):
                if not any(_holds(choice, factors) for choice in names(match[1])):
                    continue
                text = text[match.end() :]  # noqa: PLW2901 - the rest of the line is its value
            if (other := re.fullmatch(r"\{\[([^]]+)\]([\w-]+)\}", text)) and depth < 4:
                found = self.sections.get(other[1], {}).get(_SYNONYMS.get(other[2], other[2]), [])
                yield from self._applying(found, environment, depth + 1)
            elif text:
                yield number, text


def _holds(choice: str, factors: set[str]) -> bool:
    return all((each.lstrip("!") in factors) != each.startswith("!") for each in choice.split("-"))


def names(text: str) -> list[str]:
    """`py{38,39}-a, b` is three names."""
    pending = re.findall(r"(?:\{[^{}]*\}|[^,{}])+", text)[::-1]
    found: list[str] = []
    while pending and len(found) < MAX_ENVIRONMENTS:
        name = pending.pop().strip()
        if match := re.search(r"\{([^{}]*)\}", name):
            choices = reversed(match[1].split(","))
            pending += [
                name[: match.start()] + one.strip() + name[match.end() :] for one in choices
            ]
        elif name:
            found.append(name)
    return found


def read(files: Files, path: str) -> ToxFile:
    """It has no sections if the file does not configure tox."""
    text = files.text(path)
    if not path.endswith(".toml"):
        found = _ini(text, 0)
        if path.endswith("setup.cfg") and "tox" not in found.sections:
            return ToxFile()
        return found
    if path.endswith("pyproject.toml") and "tool.tox" not in text:
        return ToxFile()
    prefix = ["tool", "tox"] if path.endswith("pyproject.toml") else []
    table: Any = files.toml(path)
    for key in prefix:
        table = _table(table).get(key)
    table = _table(table)
    if isinstance(legacy := table.get("legacy_tox_ini"), str):
        return _ini(legacy, toml_file.line_of(text, [*prefix, "legacy_tox_ini"]))
    tables = {
        "tox": (prefix, table),
        "testenv": ([*prefix, "env_run_base"], table.get("env_run_base")),
    }
    for name, own in _table(table.get("env")).items():
        tables[f"testenv:{name}"] = [*prefix, "env", name], own
    return ToxFile({name: _settings(text, at, _table(own)) for name, (at, own) in tables.items()})


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _settings(text: str, at: list[str], table: dict[str, Any]) -> dict[str, Value]:
    settings: dict[str, Value] = {}
    lines = text.split("\n")
    for key, value in table.items():
        if key.startswith("commands") and isinstance(value, list):
            number = start = toml_file.line_of(text, [*at, key])
            settings[key] = []
            for command in (each for each in value if isinstance(each, list) and each):
                shape = re.compile(rf"""["']{re.escape(str(command[0]))}["']""")
                later = range(start, len(lines) + 1)
                number = next((n for n in later if shape.search(lines[n - 1])), number)
                start = number + 1 if lines[number - 1].count("],") < 2 else number
                settings[key].append((number, " ".join(map(_argument, command))))
        elif (name := _SYNONYMS.get(key, key)) in ("env_list", "change_dir", "ignore_outcome"):
            values = value if isinstance(value, list) else [value]
            settings[name] = [(toml_file.line_of(text, [*at, key]), str(each)) for each in values]
    return settings


def _argument(value: object) -> str:
    if isinstance(value, dict) and value.get("replace") == "posargs":
        default = value.get("default")
        return f"{{posargs:{quoted(map(str, default)) if isinstance(default, list) else ''}}}"
    if isinstance(value, str):
        return value if value.startswith("{posargs") else quoted([value])
    return "${tox}"


def _ini(text: str, offset: int) -> ToxFile:
    """configparser keeps no line numbers."""
    found = ToxFile()
    section: dict[str, Value] = {}
    value: Value = []
    indent = -1
    for number, line in enumerate(text.split("\n"), offset + 1):
        bare, depth = re.sub(r"\s+#.*", "", line.strip()), len(line) - len(line.lstrip())
        if not bare or bare[0] in "#;":
            continue
        if 0 <= indent < depth:
            if value and value[-1][1].endswith("\\"):
                value[-1] = value[-1][0], f"{value[-1][1][:-1]} {bare}"
            else:
                value.append((number, bare))
        elif match := re.fullmatch(r"\[(.*)\]", bare):
            section, indent = {}, -1
            kind, _, rest = match[1].partition(":")
            own = [f"testenv:{name}" for name in names(rest)] if kind == "testenv" else []
            found.sections |= dict.fromkeys(own or [match[1].removeprefix("tox:")], section)
        elif match := re.match(r"([^=:]+?)\s*[=:]\s*(.*)", bare):
            value, indent = [(number, match[2])] if match[2] else [], depth
            section[_SYNONYMS.get(match[1], match[1])] = value
    return found
