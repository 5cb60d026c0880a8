"""Finding the Python that runs the project's tests, and what it would import."""

import ast
import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from refute.core import child
from refute.core.clutter import is_cache, is_environment
from refute.core.errors import CannotCheck, UsageError
from refute.engine.project.django import advised

OLDEST = (3, 10)
_DEADLINE = 60.0
_MARK = "refute-probe:"

# Any Python must get as far as saying its version. No module is imported that is not loaded at
# start-up already, since the project may have one of that name on its PYTHONPATH.
_PROBE = """
import sys
if sys.path and not sys.path[0]:
    del sys.path[0]
answer = {"version": tuple(sys.version_info[:3])}
if answer["version"] >= OLDEST:
    import os, site

    # The hooks of meson-python and scikit-build-core may start a build when asked for a name.
    builders = ("Mesonpy", "ScikitBuild", "Distutils")
    finders = [f for f in sys.meta_path if not type(f).__name__.startswith(builders)]

    def places(name):
        for finder in finders:
            try:
                spec = finder.find_spec(name, None)
            except Exception:
                continue
            if spec is not None:
                folders = list(spec.submodule_search_locations or ())
                found = folders or [spec.origin] * spec.has_location
                return [os.path.realpath(place) for place in found if os.path.exists(place)]
        return []

    names = set(os.fsdecode(sys.stdin.buffer.read()).split())
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            names.update(key.partition(".")[0] for key in getattr(module, "MAPPING", ()))
    sites = {os.path.realpath(p) for p in [*site.getsitepackages(), site.getusersitepackages()]}
    answer.update(
        executable=sys.executable,
        prefix=sys.prefix,
        base_executable=getattr(sys, "_base_executable", sys.executable),
        library=os.path.dirname(os.__file__),
        sys_path=sys.path,
        site_folders=[p for p in sys.path if os.path.realpath(p) in sites],
        standard=sorted(sys.stdlib_module_names),
        has_pytest=bool(places("pytest")),
        packages=[n for n in ("django", "pytest_django", "psycopg", "psycopg2") if places(n)],
        origins={name: places(name) for name in names - sys.stdlib_module_names},
    )
text = repr(answer).encode("ascii", "backslashreplace").decode("ascii")
sys.stdout.write("\\n" + MARK + text + "\\n")
"""


@dataclass(frozen=True)
class Interpreter:
    path: Path
    """As found, with a virtual environment's link unresolved."""
    version: tuple[int, int, int]
    has_pytest: bool
    sys_path: tuple[str, ...]
    origins: Mapping[str, tuple[str, ...]]
    """For each top-level name of the project that imports from another working directory: its
    resolved module file or package folders."""
    prefix: Path
    base_executable: Path
    library: Path
    """The folder of the standard library."""
    site_folders: tuple[str, ...]
    standard_names: frozenset[str]
    packages: frozenset[str] = frozenset()
    """Which of Django, its pytest plugin and its PostgreSQL drivers are installed."""


def interpreter_path(root: Path, given: Path | None = None) -> Path:
    """The first of `--python`, `$VIRTUAL_ENV`, `.venv`, `venv`, `$CONDA_PREFIX` and our own."""
    return _discovered(root) if given is None else _given(given)


def find_interpreter(
    root: Path, given: Path | None = None, *, needs_pytest: bool = True
) -> Interpreter:
    """The one at `interpreter_path`, which must run and have pytest."""
    path = interpreter_path(root, given)
    try:
        interpreter = _probe(path, root)
    except _NotPython as error:
        if given is not None:
            raise UsageError(f"--python {given}: {error}") from None
        raise CannotCheck(
            "interpreter-unusable",
            f"The project's interpreter, {path}, {error}",
            next="Make the environment again, or name another with --python.",
        ) from None
    if needs_pytest and not interpreter.has_pytest:
        missing = CannotCheck(
            "pytest-missing",
            f"pytest is not installed for {path}.",
            next="Install pytest there, or name the project's interpreter with --python.",
        )
        raise advised(missing, root, path, interpreter.packages)
    return interpreter


def user_python_path(root: Path) -> list[str]:
    """The entries of `$PYTHONPATH`, made absolute as pytest run in the project would take them."""
    value = os.environ.get("PYTHONPATH", "")
    base = Path.cwd() if Path.cwd().is_relative_to(root.resolve()) else root.resolve()
    return [os.path.normpath(base / entry) for entry in value.split(os.pathsep)] if value else []


class _NotPython(Exception):
    pass


def _given(given: Path) -> Path:
    path = given.expanduser()
    if os.path.isdir(path) and (python := _python_in(path)):
        return python
    if os.path.isfile(path):
        return Path(os.path.abspath(path))
    if len(path.parts) == 1 and (found := shutil.which(path)):
        return Path(os.path.abspath(found))
    raise UsageError(
        f"--python {given}: not an interpreter, a virtual environment or a command on PATH."
    )


def _discovered(root: Path) -> Path:
    env = os.environ
    for folder in (env.get("VIRTUAL_ENV"), root / ".venv", root / "venv", env.get("CONDA_PREFIX")):
        if folder and (python := _python_in(Path(folder))):
            return python
    return Path(sys.executable)


def _python_in(folder: Path) -> Path | None:
    # A link to a Python since removed still counts: passing over it would test the wrong packages.
    paths = (Path(os.path.abspath(folder / "bin" / name)) for name in ("python", "python3"))
    return next((path for path in paths if os.path.lexists(path)), None)


def _probe(path: Path, root: Path) -> Interpreter:
    code = f"OLDEST, MARK = {OLDEST!r}, {_MARK!r}{_PROBE}"
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(user_python_path(root))}
    names = os.fsencode(" ".join(_top_level_names(str(root), depth=4)))
    try:
        # The working directory is the project's because version managers choose by it.
        done = child.run(
            [str(path), "-B", "-c", code],
            cwd=root,
            env=env,
            deadline=_DEADLINE,
            input=names,
            trusted=True,
        )
    except OSError as error:
        raise _NotPython(f"cannot be started: {error.strerror}.") from error
    if done.timed_out:
        raise _NotPython(f"did not answer in {_DEADLINE:.0f} seconds.")
    try:
        _, _, reply = done.stdout.decode("ascii", "replace").rpartition(f"\n{_MARK}")
        answer = ast.literal_eval(reply.partition("\n")[0])
        version = tuple(answer["version"])
    except (SyntaxError, ValueError, TypeError, KeyError):
        said = done.stderr.decode(errors="replace").strip()[-400:]
        raise _NotPython(f"did not answer as Python does. {said}".strip()) from None
    if version < OLDEST:
        raise CannotCheck(
            "python-too-old",
            f"{path} is Python {version[0]}.{version[1]}, and refute needs 3.10 or later.",
            next="Name a newer interpreter with --python.",
        )
    return Interpreter(
        # A version manager's shim is a script that chooses anew in each folder.
        path=Path(answer["executable"] or path),
        version=version,
        has_pytest=answer["has_pytest"],
        sys_path=tuple(answer["sys_path"]),
        origins={name: tuple(found) for name, found in answer["origins"].items() if found},
        prefix=Path(answer["prefix"]),
        base_executable=Path(answer["base_executable"]),
        library=Path(answer["library"]),
        site_folders=tuple(dict.fromkeys(answer["site_folders"])),
        standard_names=frozenset(answer["standard"]),
        packages=frozenset(answer["packages"]),
    )


def _top_level_names(folder: str, depth: int) -> set[str]:
    """Names that could be top-level modules, from `folder` down to where packages begin."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return set()
    names = set()
    for entry in entries:
        if entry.name.endswith(".py"):
            names.add(entry.name[:-3])
        elif entry.is_dir(follow_symlinks=False) and entry.name[0] != ".":
            if is_cache(entry.name) or is_environment(entry.path):
                continue
            names.add(entry.name)
            if depth and not os.path.exists(os.path.join(entry.path, "__init__.py")):
                names |= _top_level_names(entry.path, depth - 1)
    return {name for name in names if name.isidentifier() and not name.startswith("__")}
