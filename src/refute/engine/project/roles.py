"""Telling the code that a project ships from the Python files that lie around it."""

import enum
import fnmatch
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from refute.engine.project import pytest_config


class Skip(enum.StrEnum):
    """Why a Python file is not mutated."""

    TEST = "test"
    DOCUMENTATION = "documentation or example"
    BENCHMARK = "benchmark"
    TOOLING = "script or tooling"
    BUILD = "build output"
    INSTALLED = "installed package"
    HIDDEN = "hidden"
    VERSION = "generated version file"
    SYMLINK = "symbolic link"
    MIGRATION = "migration"
    SETTINGS = "settings module"
    ENTRY_POINT = "setup or server entry point"
    EXCLUDED = "excluded"


_TEST_FOLDERS = {
    "test",
    "tests",
    "testing",
    "fixtures",
    "testdata",
    "test_data",
    "e2e",
    "unittests",
}
_FOLDERS_OUTSIDE_PACKAGES = {
    **dict.fromkeys(("doc", "docs", "example", "examples", "samples"), Skip.DOCUMENTATION),
    **dict.fromkeys(("demo", "demos", "docs_src", "notebooks"), Skip.DOCUMENTATION),
    **dict.fromkeys(("bench", "benches", "benchmark", "benchmarks"), Skip.BENCHMARK),
    **dict.fromkeys(("scripts", "script", "tools", "bin", "ci"), Skip.TOOLING),
    **dict.fromkeys(("build", "dist", "_build", "mutants"), Skip.BUILD),
}
_TOOLING = {"noxfile.py", "toxfile.py", "dodo.py", "fabfile.py", "pavement.py", "locustfile.py"}
_TOOLING |= {"versioneer.py", "hatch_build.py", "pdm_build.py", "conanfile.py", "ez_setup.py"}
_TOOLING |= {"gunicorn.conf.py", "runtests.py", "run_tests.py", "mutmut_config.py"}
_VERSION_FILES = {"_version.py", "version.py", "__version__.py", "__about__.py"}
_GENERATED = (
    rb"(?i)generated (by|file)|auto-?generated|versioneer|setuptools.scm|don.?o?t (edit|ch)"
)
_DJANGO = rb"(?m)^\s*(INSTALLED_APPS|ROOT_URLCONF|DATABASES|MIDDLEWARE|ALLOWED_HOSTS)\s*[+:=]"
_MIGRATION_FOLDERS = ("migrations", "alembic", "versions")
_MIGRATES = rb"(?m)^(class Migration\b|down_revision\b|from alembic import .*\b(context|op)\b)"


class Roles:
    def __init__(self, root: Path, files: Collection[str]) -> None:
        self._root = root
        self._packages = {os.path.dirname(name) for name in files if name.endswith("/__init__.py")}
        patterns = ["test_*.py", "*_test.py", "tests.py", "conftest.py"]
        patterns += pytest_config.words(root, "python_files")
        # `python_files = *.py` goes with `testpaths`, and does not make the whole project a test.
        patterns = [pattern for pattern in patterns if pattern.strip("*") not in ("", ".py")]
        self._test_name = re.compile("|".join(fnmatch.translate(f"*/{p}") for p in patterns))
        self._test_path = [p for p in patterns if "/" in p]
        self._holds_tests = {
            str(folder)
            for name in files
            if name.endswith(".py") and self.named_as_test(name)
            for folder in Path(name).parents
        }
        self._has_scenarios = any(
            name.startswith("scenarios/") and self._holds(name, rb"\brefute\.scenarios\b")
            for name in files
        )
        self._settings = {
            os.path.dirname(name)
            for name in files
            if name.endswith(".py")
            and Path(name).parent.name == "settings"
            and self._holds(name, _DJANGO)
        }

    def reasons(self, name: str) -> Iterator[tuple[Skip, str]]:
        """Each reason to leave out the file `name`, with the file or folder that it is about."""
        *folders, base = name.split("/")
        in_package = False
        for depth, part in enumerate(folders):
            folder = "/".join(folders[: depth + 1])
            under_src = "src" in folders[:depth]
            if reason := self._folder_reason(folder, part, in_package or under_src):
                yield reason, folder
            in_package = in_package or folder in self._packages
        if self.named_as_test(name):
            yield Skip.TEST, name
        if base.startswith("."):
            yield Skip.HIDDEN, name
        if os.path.dirname(name) in self._settings:
            yield Skip.SETTINGS, os.path.dirname(name)
        above = [depth for depth, part in enumerate(folders) if part in _MIGRATION_FOLDERS]
        if above and self._holds(name, _MIGRATES):
            yield Skip.MIGRATION, "/".join(folders[: above[0] + 1])
        if reason := self._file_reason(name, base, in_package or "src" in folders):
            yield reason, name

    def _folder_reason(self, folder: str, part: str, shipped: bool) -> Skip | None:
        if part.startswith("."):
            return Skip.HIDDEN
        if part in ("site-packages", "node_modules") or part.endswith((".egg", ".egg-info")):
            return Skip.INSTALLED
        if folder == "scenarios" and self._has_scenarios:
            return Skip.TEST
        if part in _TEST_FOLDERS or part.endswith(("_tests", "-tests")) or part[:6] == "tests_":
            # `numpy.testing` and `django.test` are shipped code. `numpy.tests` is not.
            if not shipped or part == "tests" or folder in self._holds_tests:
                return Skip.TEST
        elif not shipped and (reason := _FOLDERS_OUTSIDE_PACKAGES.get(part)):
            # A package may be called `tools` or `build`. One called `examples` is still examples.
            is_code = folder in self._packages and reason in (Skip.TOOLING, Skip.BUILD)
            return None if is_code or (part == "demo" and folder in self._packages) else reason
        return None

    def _file_reason(self, name: str, base: str, shipped: bool) -> Skip | None:
        if not shipped and base in _TOOLING:
            return Skip.TOOLING
        if base == "tasks.py" and self._holds(name, rb"(?m)^(from|import) invoke\b"):
            return Skip.TOOLING
        if base in ("setup.py", "manage.py") and (
            not shipped or self._holds(name, rb"setuptools|distutils|execute_from_command_line")
        ):
            return Skip.ENTRY_POINT
        if base in ("wsgi.py", "asgi.py") and self._holds(name, rb"(?m)^app(lication)? *="):
            return Skip.ENTRY_POINT
        if base in _VERSION_FILES and self._holds(name, _GENERATED, within=600):
            return Skip.VERSION
        if "settings" in base and self._holds(name, _DJANGO):
            return Skip.SETTINGS
        return None

    def named_as_test(self, name: str) -> bool:
        if self._test_name.match("/" + os.path.basename(name)):
            return True
        return any(fnmatch.fnmatchcase("/" + name, f"*/{pattern}") for pattern in self._test_path)

    def _holds(self, name: str, pattern: bytes, within: int = 1 << 18) -> bool:
        try:
            with (self._root / name).open("rb") as file:
                return re.search(pattern, file.read(within)) is not None
        except OSError:
            return False
