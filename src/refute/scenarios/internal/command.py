"""Running a command-line product, and seeing what it did to its folder."""

import hashlib
import os
import stat
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Launcher = Callable[[Sequence[str], Path, Mapping[str, str], bytes, float], tuple[int, str, str]]
"""From arguments, folder, more variables, input and timeout to status, output and error output."""


@dataclass(frozen=True, repr=False)
class Ran:
    """One run of the command. Files are named from the scenario's folder, with `/`, in order."""

    args: tuple[str, ...]
    status: int
    """Negative for a signal."""
    stdout: str
    stderr: str
    created: list[str]
    changed: list[str]
    deleted: list[str]
    _env: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    _input: bytes = field(default=b"", kw_only=True)

    def __repr__(self) -> str:
        return f"<status {self.status} from run({', '.join(map(repr, self.args))})>"


def run(
    launch: Launcher,
    args: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    input: bytes,
    timeout: float,
) -> Ran:
    before = _files(folder)
    status, stdout, stderr = launch(args, folder, env, input, timeout)
    after = _files(folder)
    return Ran(
        tuple(args),
        status,
        stdout,
        stderr,
        created=sorted(after.keys() - before),
        changed=sorted(name for name in after.keys() & before if after[name] != before[name]),
        deleted=sorted(before.keys() - after),
        _env=env,
        _input=input,
    )


def _files(top: Path) -> dict[str, tuple[int, str]]:
    """The mode and content of each file, since a time stamp misses a quick rewrite."""
    found = {}
    for folder, folders, files in os.walk(top):
        for path in (Path(folder, name) for name in (*files, *folders)):
            mode, content = path.lstat().st_mode, ""
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode) and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").hexdigest()
            if not stat.S_ISDIR(mode):
                found[path.relative_to(top).as_posix()] = mode, content
    return found
