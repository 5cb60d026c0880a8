"""Which files hold scenarios, and which code is the product."""

import fnmatch
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from refute.checks.scenarios.messages import FOLDER, Product
from refute.core.clutter import is_cache, is_environment
from refute.core.errors import UsageError
from refute.core.source_state import unreadable

MAX_BYTES = 1 << 20
_BORROWED = frozenset({"vendor", "vendored", "third_party", "tests", "test", "docs", "examples"})


def read_sources(root: Path) -> dict[str, bytes]:
    """Every Python file in `scenarios/`, or none if that folder has nothing to do with refute."""

    def fail(error: OSError) -> None:
        raise error

    sources = {}
    try:
        top = root / FOLDER
        for folder, folders, files in os.walk(top, onerror=fail) if top.is_dir() else ():
            folders[:] = [
                name
                for name in folders
                if name[0] != "." and not is_cache(name) and not is_environment(f"{folder}/{name}")
            ]
            for path in (Path(folder, name) for name in fnmatch.filter(files, "[!.]*.py")):
                with path.open("rb") as file:
                    sources[path.relative_to(root).as_posix()] = data = file.read(MAX_BYTES + 1)
                if len(data) > MAX_BYTES:
                    raise OSError(0, f"larger than the limit of {MAX_BYTES >> 20} MB", str(path))
    except OSError as error:
        raise unreadable({os.path.relpath(error.filename, root): error}) from error
    marks = (b"refute", b"@scenario")
    ours = any(mark in data.replace(b"\0", b"") for data in sources.values() for mark in marks)
    return dict(sorted(sources.items())) if ours else {}


def chosen(sources: Mapping[str, bytes], paths: Sequence[str]) -> list[str]:
    """A file whose name starts with `_` is a helper, unless it declares a scenario."""
    files = [
        name
        for name, data in sources.items()
        if not PurePosixPath(name).name.startswith("_") or b"\n@scenario" in data
    ]
    for path in paths:
        if not any(PurePosixPath(name).is_relative_to(path) for name in files):
            raise UsageError(f"{path} holds no scenario file. They belong in {FOLDER}/.")
    return [name for name in files if any(map(PurePosixPath(name).is_relative_to, paths or ["."]))]


def product_of(root: Path, files: Iterable[str]) -> Product:
    modules = {
        PurePosixPath(name).with_suffix("").parts
        for name in files
        if name.endswith((".py", ".pyx")) and not name.startswith(f"{FOLDER}/")
    }
    packages = set()
    for *folders, stem in modules:
        if folders in ([], ["src"]):
            packages.add(stem)
        elif folders[0] == "src" and ("src", "__init__") not in modules:
            packages.add(folders[1])
        elif stem == "__init__" and not _BORROWED & set(folders):
            outermost = (*folders[:-1], "__init__") not in modules
            packages |= {folders[-1]} if outermost else set()
    return Product(root, frozenset(packages), frozenset(part for each in modules for part in each))
