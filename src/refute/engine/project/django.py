"""Telling those who run `manage.py test` how to run the same tests through pytest."""

import os
import re
import shlex
from collections.abc import Collection, Iterable
from pathlib import Path

from refute.core.errors import CannotCheck

_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["']\s*[\],=\s]+["']([\w.]+)["']""")
_UNCONFIGURED = re.compile("settings are not configured|AppRegistryNotReady|no Django settings")
_NO_TESTS = re.compile("pytest (found|ran) no test")
_PYTHON_FILES = "python_files = tests.py test_*.py tests_*.py *_test.py"
_LONGEST_SCRIPT = 1 << 16


def advised(error: CannotCheck, root: Path, python: Path, packages: Collection[str]) -> CannotCheck:
    """`error`, with the way out if it is one that a project set up only for Django would meet."""
    if error.rule not in ("pytest-missing", "baseline-red", "baseline-empty"):
        return error
    has_plugin, said = "pytest_django" in packages, str(error)
    if has_plugin and not (_UNCONFIGURED.search(said) or _NO_TESTS.match(said)):
        return error
    if "django" not in packages or not (script := _manage_py(root)):
        return error
    path, text = script
    settings = named[1] if (named := _SETTINGS.search(text)) else "your_project.settings"
    lines = ["[pytest]", f"DJANGO_SETTINGS_MODULE = {settings}", _PYTHON_FILES]
    if path.parent != root:
        lines.append(f"pythonpath = {shlex.quote(path.parent.relative_to(root).as_posix())}")
    install = shlex.join([str(python), "-m", "pip", "install", "pytest-django"])
    return CannotCheck(
        error.rule,
        f"{said}\n\nrefute runs tests through pytest. With pytest-django, pytest runs the tests of "
        "`manage.py test` as they are. It needs these settings, in pytest.ini or wherever you "
        "configure pytest:\n" + "\n".join(f"    {line}" for line in lines),
        next="Add those settings." if has_plugin else f"Add those settings, and run {install}",
        path=error.path,
    )


def uncollected(root: Path, skipped: Iterable[str], tests: Iterable[str]) -> list[str]:
    """A remark, if pytest passes over a `tests.py` with tests that `manage.py test` would run."""
    collected = {test.partition("::")[0] for test in tests}
    missed = [
        name
        for name in skipped
        if os.path.basename(name) == "tests.py" and "def test" in _start_of(root / name)
    ]
    if not missed or any(name.endswith("tests.py") for name in collected) or not _manage_py(root):
        return []
    return [
        f"pytest did not run {missed[0]}, which `manage.py test` would. "
        f"To include such files, configure pytest with `{_PYTHON_FILES}`."
    ]


def _manage_py(root: Path) -> tuple[Path, str] | None:
    for path in (root / "manage.py", *sorted(root.glob("*/manage.py"))):
        if "django" in (text := _start_of(path)).lower():
            return path, text
    return None


def _start_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(_LONGEST_SCRIPT)
    except OSError:
        return ""
