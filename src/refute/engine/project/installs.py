"""Finding installed copies of the project's code, and whether each still equals the tree."""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from refute.engine.project.interpreter import Interpreter


@dataclass(frozen=True)
class Install:
    """A module or regular package outside the tree that goes by the name of one inside."""

    installed: Path
    source: Path
    """Relative to the project, as is `import_root`."""
    import_root: Path | None
    """The folder from which `source` has that name. None if the build renames it."""
    differs: str | None
    """The project's first file that the install has in another version."""
    extras: tuple[Path, ...]
    """What only the install has."""


@dataclass(frozen=True)
class Records:
    """What the installer noted of distributions that came from the project's folder."""

    editable: bool
    names: frozenset[str]
    """Top-level names of those that were copied."""


def read_records(root: Path, interpreter: Interpreter) -> Records:
    editable, names = False, set()
    for site in interpreter.site_folders:
        for path in Path(site).glob("*.dist-info/direct_url.json"):
            try:
                record = json.loads(path.read_bytes())
                source = Path(os.path.realpath(unquote(record["url"].removeprefix("file://"))))
                if not record["url"].startswith("file:") or not source.is_relative_to(root):
                    continue
                if record.get("dir_info", {}).get("editable"):
                    editable = True
                    continue
                lines = path.with_name("RECORD").read_text(encoding="utf-8").splitlines()
            except (OSError, ValueError, LookupError, AttributeError, TypeError):
                continue
            names |= {line.split(",")[0].split("/")[0].removesuffix(".py") for line in lines}
    return Records(editable, frozenset(filter(str.isidentifier, names)))


def find_installs(
    root: Path, interpreter: Interpreter, code: Collection[str], records: Records
) -> list[Install]:
    """The installs of `code`, the project's source files."""
    tops = sorted({top for name in code for top in _tops(root, Path(name))})
    installs = []
    for top in tops:
        name = top.name.removesuffix(".py")
        for origin in map(Path, interpreter.origins.get(name, ())):
            if is_in_tree(root, interpreter, origin):
                continue
            for install in _compared(root, top, origin, top.parent):
                # A namespace package may well hold a `yaml.py` that is no copy of PyYAML.
                if is_import_root(root, top.parent) or name in records.names or not install.differs:
                    installs.append(install)
    for name in records.names - {top.name.removesuffix(".py") for top in tops}:
        installs += _renamed(root, interpreter, name, tops)
    # An install that equals one folder of the tree is no stale copy of another.
    by_place = {each.installed: each for each in sorted(installs, key=lambda it: not it.differs)}
    return list(by_place.values())


def is_in_tree(root: Path, interpreter: Interpreter, path: Path) -> bool:
    """Whether the resolved `path` is the project's own, as its environment is not."""
    return path.is_relative_to(root) and not any(
        path.is_relative_to(folder) for folder in environment_folders(root, interpreter)
    )


def environment_folders(root: Path, interpreter: Interpreter) -> list[Path]:
    """The interpreter's own folders that lie inside the project."""
    folders = [interpreter.prefix, interpreter.library, interpreter.path.parent]
    folders += map(Path, interpreter.site_folders)
    return [folder for folder in map(Path.resolve, folders) if root in folder.parents]


def is_import_root(root: Path, folder: Path) -> bool:
    """Whether convention alone says that `folder` holds top-level modules."""
    return not folder.parts or (folder.name == "src" and not _is_package(root / folder))


def _tops(root: Path, file: Path) -> Iterator[Path]:
    """Each of `file` and its folders that could be imported by a top-level name."""
    for top in (*reversed(file.parents[:-1]), file):
        yield top
        if _is_package(root / top):
            return


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")


def _compared(root: Path, source: Path, installed: Path, base: Path | None) -> Iterator[Install]:
    ours = root / source
    if ours.is_dir() and not _is_package(ours) and not _is_package(installed):
        # Other distributions share a namespace package, so each part is judged by itself.
        if installed.is_dir():
            for name in sorted(set(os.listdir(ours)) & set(os.listdir(installed))):
                if name.removesuffix(".py").isidentifier() and name != "__pycache__":
                    yield from _compared(root, source / name, installed / name, base)
    elif ours.is_file():
        if installed.suffix == ".py" and ours.suffix == ".py":
            differs = None if _same(ours, installed) else source.as_posix()
            yield Install(installed, source, base, differs, ())
    elif _is_package(installed):
        shared, extras = _listed(ours, installed)
        changed = [name for name in shared if not _same(ours / name, installed / name)]
        if changed:
            yield Install(installed, source, base, (source / changed[0]).as_posix(), ())
        elif shared:
            yield Install(installed, source, base, None, tuple(installed / x for x in extras))


def _renamed(root: Path, interpreter: Interpreter, name: str, tops: list[Path]) -> list[Install]:
    packages = [top for top in tops if _is_package(root / top)]
    for installed in (Path(site, name).resolve() for site in interpreter.site_folders):
        if packages and _is_package(installed):
            shared = {top: _listed(root / top, installed)[0] for top in packages}
            likeliest = max(
                packages,
                key=lambda top: sum(1 + _same(root / top / x, installed / x) for x in shared[top]),
            )
            return list(_compared(root, likeliest, installed, None))
    return []


def _listed(ours: Path, installed: Path) -> tuple[list[Path], list[Path]]:
    """The Python files in both folders, and the files and folders that only the install has."""
    shared, extras = [], []
    for folder, folders, files in os.walk(installed):
        inner = Path(folder).relative_to(installed)
        names = [name for name in (*files, *folders) if name != "__pycache__"]
        both = {name for name in names if os.path.exists(ours / inner / name)}
        shared += [inner / name for name in files if name in both and name.endswith(".py")]
        extras += [inner / name for name in names if name not in both]
        folders[:] = [name for name in folders if name in both]
    return sorted(shared), sorted(extras)


def _same(one: Path, other: Path) -> bool:
    try:
        return one.read_bytes() == other.read_bytes()
    except OSError:
        return False
