"""Making sure that the tests, and their children, import the scratch copy."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from refute.core.scratch import Copy
from refute.engine.project.installs import (
    Install,
    environment_folders,
    find_installs,
    is_import_root,
    is_in_tree,
    read_records,
)
from refute.engine.project.interpreter import Interpreter, user_python_path
from refute.engine.project.overlay import make_overlay
from refute.engine.project.sources import Sources


@dataclass(frozen=True)
class ImportPlan:
    """How to run `python -m pytest` in a copy so that nothing of the original is imported."""

    root: Path
    interpreter: Interpreter
    python_path: tuple[Path, ...]
    """Absolute, and as they are in the user's tree."""
    equal: tuple[Install, ...]
    stale: Mapping[str, str]
    """For each installed package that differs from the tree, the project's first such file."""
    needs_overlay: bool

    def environment(self, copy: Copy) -> dict[str, str]:
        """The variables to set, on top of refute's own."""
        commands = [os.path.dirname(self.executable(copy))] if self._owns_commands() else []
        if commands:
            commands.append(str(self.interpreter.path.parent))
        commands += [self._moved(entry, copy) for entry in os.get_exec_path()]
        variables = {"PATH": _joined(commands), "PWD": str(copy.tree)}
        if self.python_path:
            variables["PYTHONPATH"] = _joined(self._moved(str(p), copy) for p in self.python_path)
        return variables

    def redirects(self, copy: Copy) -> list[tuple[str, str]]:
        """The pairs for `refute.worker.redirect.install`. One of equal paths is an exemption."""
        pairs = [(self.root, copy.tree)]
        pairs += [(folder, folder) for folder in environment_folders(self.root, self.interpreter)]
        for install in self.equal:
            pairs.append((install.installed, copy.tree / install.source))
            pairs += [(extra, extra) for extra in install.extras]
        return [(str(real), str(moved)) for real, moved in pairs]

    def executable(self, copy: Copy) -> str:
        """The interpreter for the tests' child processes. The first call for a copy may make it."""
        if not self.needs_overlay:
            return str(self.interpreter.path)
        return str(make_overlay(copy.private / "venv", self.interpreter, self.redirects(copy)))

    def _owns_commands(self) -> bool:
        """Whether PATH should start as activating the environment would make it."""
        marks = ("pyvenv.cfg", "conda-meta")
        return self.needs_overlay or any((self.interpreter.prefix / x).exists() for x in marks)

    def _moved(self, entry: str, copy: Copy) -> str:
        real = Path(os.path.realpath(entry))
        if os.path.isabs(entry) and is_in_tree(self.root, self.interpreter, real):
            return str(copy.tree / real.relative_to(self.root))
        return entry


def plan_imports(root: Path, interpreter: Interpreter, sources: Sources) -> ImportPlan:
    root = root.resolve()
    code = [*sources.files, *sources.unasked]
    records = read_records(root, interpreter)
    installs = find_installs(root, interpreter, code, records)
    equal = tuple(install for install in installs if not install.differs)

    def own(paths: Iterable[str]) -> list[Path]:
        resolved = (Path(os.path.realpath(path)) for path in paths)
        return [path for path in resolved if is_in_tree(root, interpreter, path)]

    on_path = own(interpreter.sys_path)
    # pytest adds the working directory by itself. Only an install gives it to other processes.
    folders = {folder for name in code for folder in Path(name).parents[:-1]}
    roots = [root / folder for folder in sorted(folders) if is_import_root(root, folder)]
    roots = [folder for folder in roots if not _inside_package(root, folder)]
    roots += on_path
    roots += [
        root / install.import_root
        for install in equal
        if install.import_root is not None and is_import_root(root, install.import_root)
    ]
    behind = {root / it.import_root for it in installs if it.differs and it.import_root is not None}
    roots = [
        folder
        for folder in dict.fromkeys(roots)
        if folder not in behind and not _shadows_standard_library(folder, interpreter)
    ]
    found = own(place for places in interpreter.origins.values() for place in places)
    return ImportPlan(
        root=root,
        interpreter=interpreter,
        python_path=(*map(Path, user_python_path(root)), *roots),
        equal=equal,
        stale={str(install.installed): install.differs for install in installs if install.differs},
        needs_overlay=bool(records.editable or equal or on_path or found),
    )


def _inside_package(root: Path, folder: Path) -> bool:
    return any((up / "__init__.py").exists() for up in folder.parents if root in up.parents)


def _shadows_standard_library(folder: Path, interpreter: Interpreter) -> bool:
    """PYTHONPATH goes ahead of the standard library, where an install goes behind it."""
    return folder.is_dir() and any(
        path.suffix == ".py" or (path / "__init__.py").exists()
        for path in folder.iterdir()
        if path.name.removesuffix(".py") in interpreter.standard_names
    )


def _joined(entries: Iterable[str]) -> str:
    return os.pathsep.join(dict.fromkeys(entries))
