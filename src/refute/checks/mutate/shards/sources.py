"""The source state that shards must share: the project's files, less what running them leaves."""

import re
from collections.abc import Mapping
from pathlib import Path

from refute.core import git
from refute.core.source_state import SourceState

_HEAD_BYTES = 4096
_OUR_REPORT = re.compile(rb'\A\{\s*"format": \d+,\s*"outcome": |"framework": \{"name": "refute"')


def shared_files(root: Path, source: SourceState) -> dict[str, str]:
    """One shard's report, written into the project, is no change of source for the next."""
    tracked = _tracked(root)
    return {
        name: digest
        for name, digest in source.files.items()
        if name in tracked or name.endswith(".py") or not _is_report(root / name)
    }


def differing(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))


def differing_here(root: Path, source: SourceState, theirs: Mapping[str, str]) -> list[str]:
    """The job that merges has downloads and logs besides, which no shard's tests could read."""
    tracked = _tracked(root)
    names = differing(source.files, theirs)
    return [name for name in names if name in theirs or name in tracked or name.endswith(".py")]


def _tracked(root: Path) -> set[str]:
    listing = git.listing(root)
    return set(listing.tracked if listing else ())


def _is_report(path: Path) -> bool:
    if path.is_symlink():
        return False
    try:
        with path.open("rb") as file:
            return bool(_OUR_REPORT.search(file.read(_HEAD_BYTES)))
    except OSError:
        return False
