"""Which files are read, and as what."""

import enum
import posixpath
import re

from refute.pipeline import github, gitlab, makefile, nox, package, precommit
from refute.pipeline.follow import shebang

_SHELLS = ("sh", "bash", "dash", "ksh", "ash")
_TEST_DATA = re.compile(
    r"(^|/)(fixtures?|test_?data|__snapshots__"
    r"|(tests?|testing)/(.*/)?(data|resources|targets|samples?|examples?|demo\w*))/"
)


class Form(enum.Enum):
    GITHUB = "GitHub"
    GITLAB = "GitLab"
    MAKE = "Make"
    TOX = "tox"
    NOX = "nox"
    PRE_COMMIT = "pre-commit"
    PACKAGE = "package.json"
    SHELL = "shell"
    SYSTEMD = "systemd"
    PYTHON = "Python"
    YAML = "YAML"
    TEXT = "other text"


def is_test_data(path: str) -> bool:
    """What tests take as their input is often faulty on purpose."""
    return bool(_TEST_DATA.search(path))


def form_of(path: str, text: str) -> Form:
    name = posixpath.basename(path)
    if name.endswith((".yml", ".yaml")):
        if not path.startswith(".git") and re.search(r"(?m)^\{%", text):
            return Form.YAML
        if github.is_workflow(path):
            return Form.GITHUB
        if gitlab.is_pipeline(path):
            return Form.GITLAB
        return Form.PRE_COMMIT if name in precommit.NAMES else Form.YAML
    if name.endswith(".py"):
        return Form.NOX if name == nox.NAME else Form.PYTHON
    if name in makefile.NAMES or name.endswith((".mk", ".make")):
        return Form.MAKE
    if name in ("tox.ini", "tox.toml") or (
        name in ("setup.cfg", "pyproject.toml") and re.search(r"(?m)^\[(tool\.tox|tox:tox)", text)
    ):
        return Form.TOX
    if name == package.NAME:
        return Form.PACKAGE
    if name.endswith((".service", ".service.in")) and "[Service]" in text:
        return Form.SYSTEMD
    interpreter = "".join(shebang(text)[:1])
    if interpreter == "python":
        return Form.PYTHON
    by_name = not interpreter and name.endswith((".sh", ".bash"))
    template = name.endswith((".in", ".j2", ".jinja", ".tmpl", ".tpl", ".template"))
    return Form.SHELL if by_name or (interpreter in _SHELLS and not template) else Form.TEXT
