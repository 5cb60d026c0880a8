"""The project's files, each read and parsed at most once."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from refute.core import toml_file
from refute.core.errors import UsageError
from refute.core.texts import decoded
from refute.pipeline.model import Unreadable, resolve

MAX_BYTES = 2 << 20
Parsed = TypeVar("Parsed")


class Files:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._parsed: dict[tuple[object, str], Any] = {}

    def exists(self, path: str) -> bool:
        return os.path.isfile(f"{self.root}/{path}")

    def first(self, folder: str | None, names: Iterable[str]) -> str | None:
        """The path of the first of these that is a file in `folder`."""
        paths = (resolve(folder, name) for name in names)
        return next((path for path in paths if path and self.exists(path)), None)

    def nearest(self, folder: str | None, names: Iterable[str]) -> str | None:
        """The same, looking in each folder from `folder` up to the project's."""
        names = tuple(names)
        while folder is not None and not self.first(folder, names):
            folder = resolve(folder, "..")
        return self.first(folder, names)

    def text(self, path: str) -> str:
        """With `\\n` line ends. Raises Unreadable."""
        return self.parsed(_text, path)

    def toml(self, path: str) -> dict[str, Any]:
        return self.parsed(_toml, path)

    def parsed(self, parse: Callable[["Files", str], Parsed], path: str) -> Parsed:
        if (parse, path) not in self._parsed:
            try:
                self._parsed[parse, path] = parse(self, path)
            except Unreadable as error:
                self._parsed[parse, path] = error
            except RecursionError:
                self._parsed[parse, path] = Unreadable(path, 1, "It is nested too deeply.")
        found: Parsed = self._parsed[parse, path]
        if isinstance(found, Unreadable):
            raise found
        return found


def _text(files: Files, path: str) -> str:
    try:
        with open(f"{files.root}/{path}", "rb") as file:
            data = file.read(min(MAX_BYTES, os.fstat(file.fileno()).st_size) + 1)
    except OSError as error:
        raise Unreadable(path, 1, f"It cannot be read: {error.strerror}.") from None
    if (text := decoded(data, path)) is None:
        raise Unreadable(path, 1, "It is not text.")
    if len(data) > MAX_BYTES:
        raise Unreadable(path, 1, f"It is larger than the limit of {MAX_BYTES >> 20} MB.")
    return text


def _toml(files: Files, path: str) -> dict[str, Any]:
    try:
        return toml_file.parse(files.text(path), "")
    except UsageError as error:
        line, _, why = str(error)[1:].partition(": ")
        raise Unreadable(path, int(line) if line.isdigit() else 1, f"It is {why.strip()}") from None
