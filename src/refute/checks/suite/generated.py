"""Telling which files the package's build makes, from its configuration. The build is not run."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from refute.core import toml_file
from refute.core.errors import UsageError
from refute.engine.project.globs import matches
from refute.engine.project.roles import Roles, Skip

_SCRIPTS = (
    *("setup.py", "hatch_build.py", "pdm_build.py", "build.py"),
    *("meson.build", "CMakeLists.txt"),
)
_OUTPUT_KEYS = ("version_file", "version-file", "write_to", "write-to", "artifacts")
_EXTENSIONS = (".so", ".pyd", ".dylib", ".dll")
_COMPILED_FROM = (".pyx", ".c", ".cpp", ".cc", ".rs", ".pyi")
_CATALOGUE_TOOLS = re.compile("msgfmt|compile_catalog|compilemessages|gettext|babel")


class Generated:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._scripts = "\n".join(_text(root / name) for name in _SCRIPTS)
        text = _text(root / "pyproject.toml")
        self.pyproject: dict[str, Any] = {}
        with contextlib.suppress(UsageError):
            self.pyproject = toml_file.parse(text, "pyproject.toml")
        self._builds = bool(
            self._scripts.strip() or {"build-system", "project"} & {*self.pyproject}
        )
        self._tools = f"{self._scripts}\n{self.pyproject.get('build-system')}".lower()
        self._outputs = list(_outputs(self.pyproject.get("tool"), depth=8))
        self._roles = Roles(root, ())

    def covers(self, name: str, ignored: bool = True) -> bool:
        """What git does not ignore may just have been forgotten, so there a guess is not enough."""
        if any(part.endswith((".egg-info", ".dist-info")) for part in name.split("/")):
            return True
        if any(matches(pattern, name) for pattern in self._outputs):
            return True
        if not self._builds:
            return False
        if name.endswith(_EXTENSIONS) or (Skip.VERSION, name) in self._roles.reasons(name):
            return True
        stem, suffix = os.path.splitext(name)
        named = re.search(rf"(?<![\w.-]){re.escape(os.path.basename(name))}['\"]", self._scripts)
        return ignored and bool(
            named
            or name.partition("/")[0] == "build"
            or (suffix in (".c", ".cpp") and self._has(stem, ".pyx"))
            or (suffix == ".mo" and self._has(stem, ".po") and _CATALOGUE_TOOLS.search(self._tools))
            or ("_pb2" in stem and "proto" in self._tools)
        )

    def covers_module(self, stem: str) -> bool:
        """`stem` is the path, less its suffix, of a module that is not there."""
        compiled = self._builds and any(self._has(stem, suffix) for suffix in _COMPILED_FROM)
        return compiled or self.covers(f"{stem}.py")

    def _has(self, stem: str, suffix: str) -> bool:
        return os.path.exists(self._root / f"{stem}{suffix}")


def _outputs(table: object, depth: int) -> Iterator[str]:
    """As setuptools-scm, Hatch and PDM name them."""
    if not isinstance(table, dict) or not depth:
        return
    for key, value in table.items():
        if key not in _OUTPUT_KEYS:
            yield from _outputs(value, depth - 1)
            continue
        for pattern in value if isinstance(value, list) else [value]:
            if isinstance(pattern, str) and pattern.strip("/") and not pattern.startswith("!"):
                yield ("" if pattern.startswith("/") else "**/") + pattern.strip("/")


def _text(path: Path) -> str:
    with contextlib.suppress(UsageError):
        return toml_file.read_text(path)
    return ""
