"""What a project's files say to pytest. A broken file is pytest's to complain of."""

import configparser
import contextlib
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from refute.core import toml_file
from refute.core.errors import UsageError

FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)


def settings(name: str, text: str) -> dict[str, object]:
    """Pytest's part of the file with this name."""
    with contextlib.suppress(UsageError, configparser.Error, AttributeError, TypeError, ValueError):
        if name.endswith(".toml"):
            document = toml_file.parse(text, name)
            table = document.get("tool", document).get("pytest", {})
            return dict(table.get("ini_options", table))
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return dict(parser.items("tool:pytest" if name == "setup.cfg" else "pytest"))
    return {}


def words(root: Path, key: str) -> Iterator[str]:
    """The words of a setting, from each file that has it."""
    for name in FILES:
        with contextlib.suppress(UsageError, TypeError, ValueError):
            if (root / name).is_file() and key in (text := toml_file.read_text(root / name)):
                value = settings(name, text).get(key, "")
                yield from map(str, value) if isinstance(value, list) else shlex.split(str(value))


def added_options(root: Path) -> Iterator[str]:
    """What pytest puts before the arguments that it is given."""
    yield from words(root, "addopts")
    with contextlib.suppress(ValueError):
        yield from shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
