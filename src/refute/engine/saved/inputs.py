"""What the suite reads, sorted into the project's own files and those that no copy holds."""

import itertools
import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from refute.core.clutter import is_environment
from refute.core.git import FOLDER
from refute.engine.baseline import Baseline
from refute.engine.first_run import FirstRun
from refute.engine.saved.digests import digest, files_under, fingerprint, stamp
from refute.engine.saved.tree import Tree
from refute.engine.workspace import Project, Workspace

MOST_FILES = 200_000
_NO_FILES = ("/proc/", "/sys/", "/dev/")
# Before a path, these say that all below it counts: every file, or the modules.
_ALL, _CODE = "all:", "code:"
_MODULES = (".py", ".so")


class Unknowable(Exception):
    """The verdicts rest on something that cannot be compared with a later state of it."""


@dataclass(frozen=True)
class Inputs:
    own: frozenset[str]
    """Relative paths. Pytest's own loading of a Python file does not count."""
    outside: dict[str, str]
    """The state of each thing outside, for `changed`."""
    uses_git: bool


def inputs_of(
    workspace: Workspace, first_run: FirstRun, baseline: Baseline, tree: Tree, began: float
) -> Inputs:
    """Raises Unknowable, also if anything outside has been written since the time `began`."""
    if servers := baseline.allowance.addresses:
        raise Unknowable(f"the tests use the server at {servers[0]}")
    project, scratch = workspace.project, workspace.scratch
    root, folder = str(project.root), f"{scratch.folder}/"
    own, outside = set(), set()
    for path in first_run.inputs | first_run.modules:
        real = _source_of(os.path.realpath(path) if path.startswith(folder) else path)
        if real.startswith(folder):
            _, top, name = [*real.removeprefix(folder).split("/", 2), "", ""][:3]
            if top == scratch.template.name and path in first_run.inputs:
                own.add(name)
        # The names in the project's folders are part of the tree.
        elif real != root and tree.entries.get(real.removeprefix(root + "/")) != "folder":
            outside.add(real)
    outside |= {f"{root}/{name}" for name in own & tree.outputs}
    outside.update(tree.leads_to)
    outside = {path for path in outside if path.startswith("/") and not path.startswith(_NO_FILES)}
    outside |= {_ALL + path for path in outside.intersection(tree.leads_to) if os.path.isdir(path)}
    outside |= {_CODE + path for path in _developed_elsewhere(project)}
    for path in (f"{root}/{name}" for name in scratch.linked):
        if not is_environment(path) or (baseline.spawned and path.endswith("/node_modules")):
            outside.add(_ALL + path)
    if baseline.spawned:
        outside |= {_CODE + site for site in project.interpreter.site_folders}
    return Inputs(
        frozenset(own),
        {entry: _state(entry, began) for entry in sorted(outside)},
        baseline.spawned or any(FOLDER in name.split("/") for name in own),
    )


def changed(outside: Mapping[str, str], known: dict[str, str] | None = None) -> str | None:
    """The first path that is not as it was. `known` keeps what was looked at, for the next call."""
    known = {} if known is None else known
    for entry, state in outside.items():
        try:
            now = known[entry] = known.get(entry) or _state(entry)
        except Unknowable:
            now = ""
        if now != state:
            return entry[entry.index("/") :]
    return None


def _state(entry: str, began: float | None = None) -> str:
    kind, path = entry[: entry.index("/")], entry[entry.index("/") :]
    if not kind:
        state = fingerprint(path)
        files = list(files_under(path)) if began and os.path.isfile(path) else []
    else:
        files = list(itertools.islice(files_under(path), MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise Unknowable(f"{path} holds more than {MOST_FILES:,} files")
        if kind == _CODE:
            # Installers share files by hard links, and each new link changes the ctime.
            files = [(name, found) for name, found in files if name.endswith(_MODULES)]
            state = digest([(name, found.st_size, found.st_mtime_ns) for name, found in files])
        else:
            state = digest([(name, stamp(found)) for name, found in files])
    now = time.time()
    for name, found in files:
        if began and began <= found.st_mtime <= now:
            raise Unknowable(f"{name} changed while the tests ran")
    return state


def _source_of(path: str) -> str:
    folder, name = os.path.split(path)
    if os.path.basename(folder) != "__pycache__":
        return path
    return f"{os.path.dirname(folder)}/{name.partition('.')[0]}.py"


def _developed_elsewhere(project: Project) -> Iterator[str]:
    """Editable installs and PYTHONPATH: code that changes with no installer taking note."""
    interpreter = project.interpreter
    fixed = (project.root, interpreter.library.resolve(), *_resolved(interpreter.site_folders))
    for place in _resolved([*interpreter.sys_path, *_editable(interpreter.site_folders)]):
        if not any(map(place.is_relative_to, fixed)):
            yield str(place)


def _editable(sites: Iterable[str]) -> Iterator[str]:
    for site in map(Path, sites):
        for path in site.glob("*.dist-info/direct_url.json"):
            try:
                record = json.loads(path.read_bytes())
                if record["dir_info"]["editable"]:
                    yield unquote(record["url"].removeprefix("file://"))
            except (OSError, ValueError, LookupError, AttributeError, TypeError):
                continue


def _resolved(paths: Iterable[str]) -> list[Path]:
    return [Path(os.path.realpath(path)) for path in paths]
