"""Giving each working copy the bytecode that earlier steps compiled, so none compiles again."""

import contextlib
import os
from pathlib import Path

from refute.core.scratch import Copy
from refute.worker.disk.mirror import remove_tree

_CHECKED_BY_HASH = (0b11).to_bytes(4, "little")


class Bytecode:
    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._origin = b""
        self.entries = 0
        """The size of the file in which this code notes the functions entered, if it does."""

    def gather(self, folder: Path) -> None:
        """Take the `.pyc` files under `folder`, in place of any of the same name."""
        for cache in _caches(folder):
            for file in cache.glob("*.pyc"):
                self._files[str(file.relative_to(folder))] = file.read_bytes()

    def borrow(self, root: Path, template: Path) -> None:
        """Take the tests that the user's own pytest has rewritten, where it checks them by hash."""
        for folder, _, _ in os.walk(template):
            cache = Path(folder).relative_to(template) / "__pycache__"
            with contextlib.suppress(OSError):
                for file in (root / cache).glob("*-pytest-*.pyc"):
                    if (content := file.read_bytes())[4:8] == _CHECKED_BY_HASH:
                        self._files[str(cache / file.name)] = content

    def compiled_in(self, copy: Copy) -> None:
        self.gather(copy.tree)
        self._origin = os.fsencode(copy.home)

    def install(self, copy: Copy) -> None:
        """Replace all bytecode in `copy`: a runner that was killed may have left a mutant's."""
        for cache in _caches(copy.tree):
            remove_tree(cache)
        for name, content in self._files.items():
            file = copy.tree / name
            if file.parent.parent.is_dir():
                file.parent.mkdir(exist_ok=True)
                # Older versions of pytest keep the file name that the code was compiled under.
                # All copies have paths of one length, so the name can be changed in place.
                home = os.fsencode(copy.home)
                file.write_bytes(content.replace(self._origin, home) if self._origin else content)


def _caches(folder: Path) -> list[Path]:
    return [Path(path) for path, _, _ in os.walk(folder) if path.endswith("/__pycache__")]
