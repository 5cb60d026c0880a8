"""What this machine has and a stranger's would not: untracked files, and variables."""

import fnmatch
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from refute.checks.suite.generated import Generated
from refute.core import git
from refute.core.clutter import is_environment
from refute.engine.project.globs import matches

# What every shell has, what starts this Python, and what stands for pytest's arguments.
_KEPT = (
    *("PATH", "HOME", "PWD", "USER", "LOGNAME", "SHELL", "TMPDIR"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_*", "LD_LIBRARY_PATH", "DYLD_*"),
    *("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONDONTWRITEBYTECODE"),
    *("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"),
)


def variables(declared: Sequence[str]) -> tuple[str, ...]:
    kept = (*_KEPT, *declared)
    return tuple(
        name
        for name in sorted(os.environ)
        if not any(fnmatch.fnmatchcase(name, pattern) for pattern in kept)
    )


def untracked(
    root: Path, template: Path, declared: Sequence[str], generated: Generated
) -> tuple[str, ...] | None:
    """The fewest paths to take from a copy to make it a clean checkout. None if git cannot tell.

    Edits to tracked files stay, and so do environments, declared files and what the build makes.
    """
    listing = git.listing(root)
    if listing is None or not listing.tracked:
        return None
    tracked = set(listing.tracked)
    loose = [name for name in _leaves(template, "") if name not in tracked]
    ignored = git.ignored(root, loose)
    kept = tracked | {
        name
        for name in loose
        if os.path.basename(name) == git.FOLDER
        or is_environment(str(template / name))
        or any(holds(pattern, name) for pattern in declared)
        or generated.covers(name, name in ignored)
    }
    staying = kept | {str(folder) for name in kept for folder in Path(name).parents}
    tops = (
        next(str(step) for step in (*Path(name).parents[::-1], name) if str(step) not in staying)
        for name in loose
        if name not in staying
    )
    return tuple(dict.fromkeys(tops))


def holds(pattern: str, name: str) -> bool:
    """Whether a pattern from the configuration is about the path, or about something in it."""
    pattern = os.path.normpath(pattern.replace("\\", "/"))
    anywhere = "/" not in pattern and matches(f"**/{pattern}", name)
    return anywhere or matches(pattern, name) or pattern.startswith(f"{name}/")


def _leaves(template: Path, folder: str) -> Iterator[str]:
    """Files, links and empty folders."""
    entries = sorted(os.scandir(template / folder), key=lambda entry: entry.name)
    if folder and not entries:
        yield folder
    for entry in entries:
        name = os.path.join(folder, entry.name)
        if entry.is_dir(follow_symlinks=False) and entry.name != git.FOLDER:
            yield from _leaves(template, name)
        else:
            yield name
