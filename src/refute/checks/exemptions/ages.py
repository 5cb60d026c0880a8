"""How long each hatch has been there, by git."""

import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from refute.checks.exemptions.hatch import Hatch
from refute.core import git
from refute.core.errors import CannotCheck
from refute.core.words import counted

SECONDS = 4.0
"""git takes one process a file. After this long the rest go undated."""
_FEW_FILES = 40
_COMMITS = 2000
_DAY = 86_400

Ages = dict[Hatch, int]
"""In whole days."""


def ages_of(root: Path, hatches: Iterable[Hatch], patient: bool) -> tuple[Ages, str]:
    """Earlier hatches are dated first. Also gives a sentence on those that were not, if any."""
    by_file = defaultdict(list)
    for hatch in hatches:
        by_file[hatch.path].append(hatch)
    if not by_file:
        return {}, ""
    listing = git.listing(root)
    if listing is None or git.commit_named(root, "HEAD") is None:
        return {}, "There is no git history, so none has an age."
    if git.is_partial(root):
        return {}, "None has an age: in a partial clone, git would have to fetch the history."
    now, shallow = int(time.time()), git.is_shallow(root)
    whole = dict.fromkeys(listing.untracked, now)
    deadline = time.monotonic() + SECONDS
    late = []

    def times(path: str) -> dict[int, int]:
        if not patient and time.monotonic() > deadline:
            late.append(path)
            return {}
        return git.line_times(root, path, {hatch.line for hatch in by_file[path]}, shallow)

    pool = ThreadPoolExecutor(2)
    try:
        if len(by_file) > _FEW_FILES and not shallow:
            whole |= git.untouched_since_added(root, _COMMITS)
        edited = [path for path in by_file if path not in whole]
        by_line = dict(zip(edited, pool.map(times, edited), strict=True))
    except CannotCheck as error:
        return {}, f"None has an age: {error}"
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    ages, undated = {}, 0
    for path, own in by_file.items():
        for hatch in own:
            if (written := whole.get(path, by_line.get(path, {}).get(hatch.line))) is None:
                undated += 1
            else:
                ages[hatch] = max(now - written, 0) // _DAY
    why = "the clone is shallow" if shallow else "git has no history of them"
    why = "--all waits for git to date them" if late else why
    return ages, f"No age for {undated:,} of them: {why}." if undated else ""


def age_in_words(days: int) -> str:
    if days < 60:
        return f"{counted(days, 'day')} old" if days else "from today"
    return f"{counted(days // 30, 'month') if days < 730 else counted(days // 365, 'year')} old"
