"""The layers of a pipeline: each call of a tool, for each kind of fault that it should catch."""

import fnmatch
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from refute.checks.gates.builtin.tools import TOOLS, Tool
from refute.engine.project import pytest_config
from refute.pipeline.model import Call, Kind, Origin, Trail, is_known, resolve

_FED_FILES = {"xargs", "find", "parallel"}
_WHOLE_HOOK_RUN = "pre-commit run --all-files --verbose"
_MUFFLES = re.compile(
    r"\0(?:--exit-zero|--exit-code[=\0]0|-q+|--quiet"
    r"|--(?:format|output-format|output-file)[=\0][^\0]+)(?![^\0])"
)


@dataclass(frozen=True)
class Layer:
    call: Call
    kind: Kind

    @property
    def tool(self) -> Tool | None:
        return TOOLS.get((self.kind, self.call.tool))

    @property
    def command(self) -> str:
        words = (*(self.call.launcher or [self.call.tool]), *self.call.arguments)
        return " ".join(w if re.fullmatch(r"[\w./*?${}@=-]+", w) else shlex.quote(w) for w in words)

    @property
    def by_itself(self) -> str | None:
        """A command that runs this tool as the pipeline does, if that can be known."""
        call = self.call
        if call.origin is Origin.PRE_COMMIT:
            # Only pre-commit knows which files a hook is given. It hides what a passing one prints.
            return _WHOLE_HOOK_RUN
        if call.folder is None or not is_known(self.command) or _FED_FILES & set(call.launcher):
            return None
        known = [f"{k}={v}" for k, v in call.variables.items() if is_known(v) and "<" not in v]
        return (
            f'PATH="$PWD/{call.folder}/node_modules/.bin:$PWD/node_modules/.bin:$PATH"; '
            f"cd ./{shlex.quote(call.folder)} && {shlex.join(['env', *known])} {self.command}"
        )

    @property
    def outspoken(self) -> "Layer":
        """The same, less the options that hide the tool's complaint or waive its exit status."""
        if self.kind in (Kind.TEST, Kind.COVERAGE):
            return self
        words = _MUFFLES.sub("", "".join(f"\0{word}" for word in self.call.arguments))
        return Layer(replace(self.call, arguments=tuple(words.split("\0")[1:])), self.kind)

    def named_paths(self, tree: Path) -> list[str]:
        """What its arguments point it at. Some may be the values of options."""
        words = [word for word in self.call.arguments if not word.startswith("-")]
        if self.kind is Kind.COVERAGE:
            words = [
                f"{prefix}{word.partition('=')[2].replace('.', '/')}{suffix}"
                for word in self.call.arguments
                if word.startswith(("--cov=", "--source="))
                for prefix, suffix in (("", ""), ("", ".py"), ("src/", ""))
            ]
        paths = (resolve(self.call.folder, word.partition("::")[0]) for word in words)
        return [path for path in paths if path and ("*" in path or (tree / path).exists())]

    def seems_to_read(self, file: str, named: list[str]) -> bool:
        return any(
            path == "." or f"{file}/".startswith(f"{path}/") or fnmatch.fnmatchcase(file, path)
            for path in named or [self.call.folder or "."]
        )


def layers_of(trail: Trail, tree: Path) -> list[Layer]:
    found: dict[object, Layer] = {}
    for call in trail.commands:
        for kind in _kinds(call, tree):
            key = call.place, call.tool, call.arguments, call.folder, kind
            found.setdefault(key, Layer(call, kind))
    layers = list(found.values())
    return [layer for layer in layers if layer is _speaker(layer, layers)]


def _kinds(call: Call, tree: Path) -> Iterator[Kind]:
    kinds = set(call.kinds)
    if call.tool == "pytest" and kinds and "--no-cov" not in call.arguments:
        added = pytest_config.added_options(tree / (call.folder or "."))
        if any(word.partition("=")[0] == "--cov" for word in added):
            kinds.add(Kind.COVERAGE)
    if (call.tool, *call.arguments[:1]) == ("detect-secrets", "scan"):
        kinds.add(Kind.SECRETS)
    if call.tool == "detect-private-key":
        kinds.add(Kind.SECRETS)
    return (kind for kind in Kind if kind in kinds)


def _speaker(layer: Layer, layers: list[Layer]) -> Layer:
    """Calls that measure coverage and calls that report it are one layer, with one place."""
    if layer.kind is not Kind.COVERAGE:
        return layer
    group = [
        each for each in layers if each.kind is layer.kind and each.call.folder == layer.call.folder
    ]
    if all(Kind.TEST in each.call.kinds for each in group):
        group = [each for each in group if _measures(each) == _measures(layer)]
    return max(
        reversed(group),
        key=lambda each: (
            bool(re.search("fail-under|check-coverage", each.command)),
            "report" in each.call.arguments,
        ),
    )


def _measures(layer: Layer) -> set[str]:
    return {word for word in layer.call.arguments if word.startswith("--cov=")}
