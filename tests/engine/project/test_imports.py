import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest
from small_trees import environment, write

from refute.core.scratch import Scratch
from refute.core.source_state import project_files
from refute.engine.project.imports import plan_imports
from refute.engine.project.interpreter import find_interpreter
from refute.engine.project.sources import find_sources
from refute.worker import redirect

PACKAGE = {"acme/__init__.py": "", "acme/core.py": "N = 1\n"}
FINDER = """
import sys
from importlib.util import spec_from_file_location
MAPPING = {mapping!r}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
"""


class Project:
    def __init__(self, root, stack):
        self.root, self.stack = root, stack
        self.site = environment(root / ".venv")

    def install_finder(self, name, folder):
        code = FINDER.format(mapping={name: str(self.root / folder)})
        write(self.site, {"__editable___x.py": code, "x.pth": "import __editable___x\n"})

    def record(self, *files):
        url = json.dumps({"url": self.root.as_uri(), "dir_info": {}})
        lines = "".join(f"{name},,\n" for name in files)
        write(self.site / "acme-1.dist-info", {"direct_url.json": url, "RECORD": lines})

    def prepare(self, paths=()):
        self.interpreter = find_interpreter(self.root, self.root / ".venv")
        sources = find_sources(self.root, project_files(self.root), paths)
        self.plan = plan_imports(self.root, self.interpreter, sources)
        self.copy = self.stack.enter_context(Scratch(self.root)).copy()

    def run(self, *argv, env, cwd="/"):
        return subprocess.check_output(argv, cwd=cwd, env=env, encoding="utf-8").strip()

    def as_the_worker(self, module):
        code = (
            f"import runpy; runpy.run_path({redirect.__file__!r})['install']"
            f"({self.plan.redirects(self.copy)!r}); import {module}; print({module}.__file__)"
        )
        env = self.plan.environment(self.copy)
        return Path(self.run(self.interpreter.path, "-Bc", code, env=env, cwd=self.copy.tree))

    def as_an_isolated_child(self, module):
        code = f"import pytest, {module}; print({module}.__file__)"
        return Path(self.run(self.plan.executable(self.copy), "-IBc", code, env={}))

    def imported(self, module):
        return {self.as_the_worker(module), self.as_an_isolated_child(module)}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with contextlib.ExitStack() as stack:
        yield Project(tmp_path / "my projèct", stack)


def test_roots_that_are_not_installed_import_without_an_overlay(project):
    write(project.root, ["src/space/a.py", "packages/two/src/two/__init__.py", "flat.py"])
    project.prepare(paths=["flat.py"])
    assert project.as_the_worker("space.a") == project.copy.tree / "src/space/a.py"
    assert project.as_the_worker("two").is_relative_to(project.copy.tree)
    assert project.plan.executable(project.copy) == str(project.root / ".venv/bin/python")


def test_a_pth_install_loads_from_the_copy_even_through_a_link(project, tmp_path):
    write(project.root / "lib", PACKAGE)
    (tmp_path / "alias").symlink_to(project.root)
    write(project.site, {"acme.pth": f"{tmp_path}/alias/lib\n"})
    project.prepare()
    assert project.imported("acme.core") == {project.copy.tree / "lib/acme/core.py"}
    assert project.imported("pytest") == {project.site / "pytest.py"}


def test_a_finder_that_renames_a_folder_loads_from_the_copy(project):
    write(project.root / "lib", PACKAGE)
    project.install_finder("renamed", "lib/acme")
    project.prepare()
    assert project.imported("renamed.core") == {project.copy.tree / "lib/acme/core.py"}
    (project.copy.tree / "lib/acme/__init__.py").unlink()
    with pytest.raises(subprocess.CalledProcessError):
        project.as_the_worker("renamed")


def test_an_equal_install_loads_from_the_copy_and_keeps_its_own_files(project):
    write(project.root / "src", PACKAGE)
    write(project.site, PACKAGE | {"acme/_built.py": ""})
    project.prepare()
    assert project.plan.stale == {}
    assert project.imported("acme.core") == {project.copy.tree / "src/acme/core.py"}
    assert project.imported("acme._built") == {project.site / "acme/_built.py"}


def test_an_equal_install_under_another_name_loads_from_the_copy(project):
    write(project.root, {"lib/__init__.py": "", "lib/core.py": "N = 1\n", "other/__init__.py": ""})
    write(project.site, PACKAGE)
    project.record(*PACKAGE)
    project.prepare()
    assert project.imported("acme.core") == {project.copy.tree / "lib/core.py"}


def test_a_namespace_is_shared_with_other_distributions(project):
    write(project.root / "src/space", PACKAGE)
    write(project.site / "space", PACKAGE | {"theirs.py": ""})
    project.prepare()
    assert project.imported("space.acme.core") == {project.copy.tree / "src/space/acme/core.py"}
    assert project.imported("space.theirs") == {project.site / "space/theirs.py"}


def test_a_stale_install_is_listed_and_not_hidden_by_the_tree(project):
    write(project.root / "src", PACKAGE)
    write(project.site, PACKAGE | {"acme/core.py": "N = 2\n"})
    project.prepare()
    assert project.plan.stale == {str(project.site / "acme"): "src/acme/core.py"}
    assert project.as_the_worker("acme.core") == project.site / "acme/core.py"


def test_an_inner_module_named_like_a_dependency_is_no_stale_install(project):
    write(project.root, {"app/formats/six.py": "ours"})
    write(project.site, {"six.py": "theirs"})
    project.prepare()
    assert project.plan.stale == {}


def test_a_root_that_would_shadow_the_standard_library_stays_behind_it(project):
    write(project.root / "src", PACKAGE | {"colorsys.py": ""})
    write(project.site, {"acme.pth": f"{project.root / 'src'}\n"})
    project.prepare()
    assert project.imported("colorsys") == {project.interpreter.library / "colorsys.py"}
    assert project.imported("acme.core") == {project.copy.tree / "src/acme/core.py"}


def test_the_users_search_paths_are_moved_into_the_copy(project, monkeypatch):
    write(project.root, ["lib/a.py", "bin/tool"])
    monkeypatch.setenv("PYTHONPATH", "lib:/elsewhere")
    monkeypatch.setenv("PATH", f"{project.root}/bin:{os.environ['PATH']}")
    project.prepare()
    env = project.plan.environment(project.copy)
    assert env["PYTHONPATH"] == f"{project.copy.tree}/lib:/elsewhere"
    assert f":{project.copy.tree}/bin:" in env["PATH"]


def test_a_console_script_imports_the_copy(project):
    write(project.root, PACKAGE)
    project.install_finder("acme", "acme")
    script = project.root / ".venv/bin/acme"
    script.write_text(
        f"#!/bin/sh\n'''exec' \"{script.parent}/python\" \"$0\" \"$@\"\n' '''\n"
        "import acme; print(acme.__file__)\n"
    )
    project.prepare()
    env = {"PATH": project.plan.environment(project.copy)["PATH"]}
    assert project.run("acme", env=env) == str(project.copy.tree / "acme/__init__.py")
