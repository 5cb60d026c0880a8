"""What has changed since a merge base: committed or not, and in files that git does not know."""

import os
import shlex
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from refute.core import git
from refute.core.clutter import is_cache
from refute.core.errors import CannotCheck, UsageError
from refute.core.hunks import Hunk, hunks, lines_of
from refute.core.source_state import unreadable

_ALIKE = 0.5
"""The share of lines that a new file must have in common with a removed one to be its new name."""
_COMMONPLACE = 50
"""A line that is in more removed files than this says nothing of where a new one came from."""


@dataclass(frozen=True)
class FileChange:
    path: str
    """Its name now or, if it was removed, its last."""
    old_path: str
    old: bytes | None
    """None if the file is new."""
    new: bytes | None
    """None if the file was removed."""

    @cached_property
    def hunks(self) -> list[Hunk]:
        return hunks(lines_of(self.old), lines_of(self.new))

    @cached_property
    def lines(self) -> frozenset[int]:
        """The lines of today's file that are new or changed."""
        return frozenset(line for hunk in self.hunks for line in hunk.lines)


@dataclass(frozen=True)
class Changes:
    ref: str
    base: str
    """The commit at which HEAD and `ref` parted."""
    files: Mapping[str, FileChange]
    """By `path`, relative to the project."""


def changes_since(root: Path, ref: str, files: Collection[str]) -> Changes:
    """`files` are the project's, as they are now. Raises UsageError or CannotCheck."""
    base = _merge_base(root, ref)
    before = git.differing(root, base, files)
    if before is None:
        raise CannotCheck(
            "history-missing",
            f"git cannot read the files of {base[:12]}, the merge base with {ref}.",
            next="Clone without --filter, or see what `git fsck` says.",
        )
    found = {}
    for path, old in sorted(before.items()):
        new = _content(root, path) if path in files else None
        same = (old is None) == (new is None) and lines_of(old) == lines_of(new)
        if not same and not any(map(is_cache, path.split("/"))):
            found[path] = FileChange(path, path, old, new)
    for path, old_path in _renames(found.values()).items():
        found[path] = FileChange(path, old_path, found.pop(old_path).old, found[path].new)
    return Changes(ref, base, found)


def _merge_base(root: Path, ref: str) -> str:
    if git.top_level(root) is None:
        raise UsageError(f"--since needs a git repository, and {root} is in none.")
    if git.commit_named(root, "HEAD") is None:
        raise UsageError(f"--since needs a commit, and git finds none in {root}. Try `git log`.")
    commit = git.commit_named(root, ref)
    if base := commit and git.merge_base(root, commit):
        return base
    remotes = git.remotes(root)
    if ref and git.is_shallow(root):
        raise CannotCheck(
            "history-missing",
            f"This clone is shallow, and lacks {'the merge base with ' if commit else ''}{ref}. "
            "With actions/checkout, set `fetch-depth: 0`. On GitLab, set `GIT_DEPTH: 0`.",
            next=_fetch(ref, remotes, known=commit is not None),
        )
    if commit:
        raise UsageError(f"--since {ref}: it has no commit in common with HEAD.")
    remote = next((name for name in remotes if git.commit_named(root, f"{name}/{ref}")), None)
    hint = f"Did you mean {remote}/{ref}?" if remote else "Check the name, or fetch it."
    raise UsageError(f"--since {ref!r}: git knows no such branch, tag or commit. {hint}")


def _fetch(ref: str, remotes: list[str], known: bool) -> str:
    """A shallow clone follows one branch, so any other has to be asked for by name."""
    remote, _, branch = ref.partition("/")
    named = remote in remotes
    if not named:
        remote, branch = "origin" if "origin" in remotes or not remotes else remotes[0], ref
    command = ["git", "fetch", "--unshallow", "--tags", remote]
    branch = branch.partition("~")[0].partition("^")[0]
    if named and branch != "HEAD":
        return shlex.join([*command, f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}"])
    if known or branch in ("HEAD", "@"):
        return shlex.join(command)
    every_branch = shlex.join([*command, f"+refs/heads/*:refs/remotes/{remote}/*"])
    return f"{every_branch}  # A branch is then called {remote}/NAME."


def _content(root: Path, path: str) -> bytes | None:
    try:
        file = root / path
        return os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unreadable({path: error}) from error


def _renames(changes: Collection[FileChange]) -> dict[str, str]:
    """The old name of each new file that has one. Git would miss one moved with plain `mv`."""
    removed = {each.path: _telling(each.old) for each in changes if each.new is None}
    holders = defaultdict(list)
    for path, lines in removed.items():
        for line in lines:
            holders[line].append(path)
    pairs = []
    for change in changes:
        # Code that was in a file of another kind was no code then.
        if removed and change.old is None and (lines := _telling(change.new)):
            rare = (holders[line] for line in lines if len(holders[line]) <= _COMMONPLACE)
            for path in {path for paths in rare for path in paths}:
                alike = len(lines & removed[path]) / max(len(lines), len(removed[path]))
                if alike >= _ALIKE and Path(path).suffix == Path(change.path).suffix:
                    pairs.append((-alike, change.path, path))
    renames: dict[str, str] = {}
    for _, path, old_path in sorted(pairs):
        if path not in renames and old_path in removed:
            del removed[old_path]
            renames[path] = old_path
    return renames


def _telling(content: bytes | None) -> set[bytes]:
    return {line for line in lines_of(content) if line.strip()}
