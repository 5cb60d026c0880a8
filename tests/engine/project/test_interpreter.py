import sys
from pathlib import Path

import pytest
from small_trees import contents, environment, write

from refute.core.errors import CannotCheck, UsageError
from refute.engine.project.interpreter import find_interpreter


@pytest.fixture(autouse=True)
def nothing_active(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)


def test_each_way_to_name_an_interpreter_outranks_the_one_before(tmp_path, monkeypatch):
    assert find_interpreter(tmp_path, None).path == Path(sys.executable)
    variables = {"conda": "CONDA_PREFIX", "active": "VIRTUAL_ENV"}
    for name in ("conda", "venv", ".venv", "active"):
        environment(tmp_path / name)
        if name in variables:
            monkeypatch.setenv(variables[name], str(tmp_path / name))
        assert find_interpreter(tmp_path, None).path == tmp_path / name / "bin/python"
    python = tmp_path / "venv/bin/python"
    monkeypatch.setenv("PATH", str(python.parent))
    for given in (python, tmp_path / "venv", Path("python")):
        assert find_interpreter(tmp_path, given).path == python


def test_the_probe_finds_the_project_without_running_or_compiling_it(tmp_path):
    site = environment(tmp_path / ".venv")
    write(site, {"acme.pth": f"{tmp_path / 'src'}\nimport pytest\n"})
    write(tmp_path, dict.fromkeys(["src/acme/__init__.py", "json.py"], "raise SystemExit(1)"))
    before = contents(tmp_path)
    found = find_interpreter(tmp_path, None)
    assert found.origins == {"acme": (str(tmp_path / "src/acme"),)}
    assert found.version == sys.version_info[:3]
    assert contents(tmp_path) == before


@pytest.mark.parametrize("given", ["missing", "folder", "not-executable", "not-python"])
def test_a_wrong_python_option_is_a_usage_error(tmp_path, given):
    write(tmp_path, {"folder/x": "", "not-executable": "", "not-python": "#!/bin/sh\necho 5"})
    (tmp_path / "not-python").chmod(0o755)
    with pytest.raises(UsageError, match=f"--python .*{given}"):
        find_interpreter(tmp_path, tmp_path / given)


def test_an_environment_that_cannot_run_the_tests_says_why(tmp_path):
    site = environment(tmp_path / ".venv")
    (site / "pytest.py").unlink()
    with pytest.raises(CannotCheck, match="pytest is not installed"):
        find_interpreter(tmp_path, None)
    write(site, {"old.pth": "import sys; sys.version_info = (3, 9, 1)\n"})
    with pytest.raises(CannotCheck, match=r"is Python 3\.9"):
        find_interpreter(tmp_path, None)
    (tmp_path / ".venv/bin/python").unlink()
    (tmp_path / ".venv/bin/python").symlink_to("removed")
    with pytest.raises(CannotCheck, match="cannot be started"):
        find_interpreter(tmp_path, None)
