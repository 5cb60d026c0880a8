"""The first copy of a project: what is copied, what is linked and what is left behind."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from refute.core import git
from refute.core.clutter import is_cache, is_environment
from refute.core.source_state import project_files, unreadable
from refute.worker.disk.mirror import copy_file, stamp

LARGE_BYTES = 32 << 20
LARGE_FILES = 2000


def make_template(root: Path, template: Path, needed: Iterable[str] = ()) -> list[str]:
    """Copy the project at `root`, a resolved path, and list the folders linked instead.

    No folder is linked that holds a file of the project, or one of `needed`.
    """
    held = {""}
    for name in (*project_files(root), *needed):
        folder = os.path.dirname(name)
        while folder not in held:
            held.add(folder)
            folder = os.path.dirname(folder)
    copier = _Copier(str(root), str(template), held)
    copier.copy("")
    if copier.errors:
        raise unreadable(copier.errors)
    if not (template / git.FOLDER).exists() and git.listing(root):
        git.lend_repository(root, template)
    git.ignore(template, copier.linked)
    return sorted(copier.linked)


class _Copier:
    def __init__(self, root: str, template: str, held: set[str]) -> None:
        self._root = root
        self._template = template
        self._held = held
        self.linked: list[str] = []
        self.errors: dict[str, OSError] = {}

    def copy(self, name: str) -> None:
        source, target = os.path.join(self._root, name), os.path.join(self._template, name)
        try:
            found = os.lstat(source)
            if stat.S_ISREG(found.st_mode):
                copy_file(source, target, found)
            elif stat.S_ISLNK(found.st_mode):
                os.symlink(self._link_target(name), target)
            elif stat.S_ISDIR(found.st_mode):
                self._copy_folder(name, source, target, found)
        except FileNotFoundError:
            # Editors make and remove files all the time.
            pass
        except PermissionError as error:
            self.errors[name or "."] = error

    def _copy_folder(self, name: str, source: str, target: str, found: os.stat_result) -> None:
        if name not in self._held and (is_environment(source) or _is_large(source)):
            os.symlink(source, target)
            self.linked.append(name)
            return
        children = os.listdir(source)
        os.mkdir(target)
        for child in children:
            path = os.path.join(name, child)
            if child == git.FOLDER:
                if git.top_level(Path(source)) == Path(source):
                    git.lend_repository(Path(source), Path(target))
            elif not is_cache(child) or path in self._held:
                self.copy(path)
        stamp(target, found)
        # The copy is ours to change, even where the project was checked out read-only.
        os.chmod(target, stat.S_IMODE(found.st_mode) | 0o700)

    def _link_target(self, name: str) -> str:
        """A target that means the same in every copy, and is never a file of the user's tree."""
        link = os.path.join(self._root, name)
        folder, text = os.path.dirname(link), os.readlink(link)
        resolved = os.path.realpath(link)
        if not Path(resolved).is_relative_to(self._root):
            return text if os.path.isabs(text) else resolved
        direct = os.path.relpath(resolved, folder)
        # A relative link that only descends, after any climb within the project, stays as written.
        climbs_out = os.path.normpath(os.path.join(os.path.dirname(name), text)).startswith("../")
        if os.path.isabs(text) or climbs_out or text != os.path.normpath(text):
            return direct
        return text if self._stays_inside(os.path.join(folder, text)) else direct

    def _stays_inside(self, path: str) -> bool:
        """Whether no step of `path` below the root is a link that leaves the project."""
        steps = Path(os.path.normpath(path))
        return all(
            Path(os.path.realpath(step)).is_relative_to(self._root)
            for step in (steps, *steps.parents)
            if step.is_relative_to(self._root)
        )


def _is_large(top: str) -> bool:
    size = count = 0
    pending = [top]
    while pending:
        try:
            entries = list(os.scandir(pending.pop()))
            size += sum(entry.stat(follow_symlinks=False).st_size for entry in entries)
        except OSError:
            continue
        count += len(entries)
        if size > LARGE_BYTES or count > LARGE_FILES:
            return True
        pending += [
            entry.path
            for entry in entries
            if entry.is_dir(follow_symlinks=False) and not is_cache(entry.name)
        ]
    return False
