"""Finding the project's root and its configuration."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refute.core import git, toml_file
from refute.core.errors import UsageError
from refute.core.settings import Config
from refute.core.tables.mutate import MutateConfig

__all__ = ["Config", "MutateConfig", "Written", "find_root", "load_config", "read_config"]

FILES = ("refute.toml", "pyproject.toml")
_ROOT_MARKERS = (*FILES, "setup.py", "setup.cfg", "pytest.ini", "tox.ini")


@dataclass(frozen=True)
class Written:
    """The configuration as it stands in its file, under the keys `prefix`. Not validated."""

    path: Path
    text: str
    prefix: list[str]
    table: Any
    """None if there is no configuration."""

    def line_of(self, *location: str | int) -> int:
        return toml_file.line_of(self.text, [*self.prefix, *location])


def find_root(start: Path) -> Path:
    """The nearest folder upward that looks like a project, within the git working tree."""
    start = start.resolve()
    top = git.top_level(start)
    for folder in (start, *start.parents):
        if folder == top or any((folder / name).is_file() for name in _ROOT_MARKERS):
            return folder
    return start


def load_config(root: Path) -> Config:
    """Read `refute.toml`, or `[tool.refute]` in `pyproject.toml`. Raises `UsageError`."""
    written = read_config(root)
    if written.table is None or written.table == {}:
        return Config()

    from refute.core.config_check import Origin, validated

    return validated(written.table, Origin(written.path, written.text, written.prefix))


def read_config(root: Path) -> Written:
    own, shared = root / "refute.toml", root / "pyproject.toml"
    text = toml_file.read_text(shared) if shared.is_file() else ""
    # A pyproject.toml that never names us is not ours to parse, or to complain of.
    tools = toml_file.parse(text, shared.name).get("tool") if "refute" in text else None
    table = tools.get("refute") if isinstance(tools, dict) else None
    path, prefix = shared, ["tool", "refute"]
    if own.exists() or own.is_symlink():
        if table is not None:
            raise UsageError(
                f"{shared.name}:{toml_file.line_of(text, prefix)}: refute is configured both "
                f"here and in {own.name}. Keep one of the two."
            )
        text = toml_file.read_text(own)
        path, prefix, table = own, [], toml_file.parse(text, own.name)
    return Written(path, text, prefix, table)
