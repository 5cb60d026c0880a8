"""A thin virtual environment over the project's own, in which imports go to a scratch copy.

A child started with `-I` or an empty environment ignores PYTHONPATH, but it cannot ignore the
site folder of the interpreter that it runs on.
"""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from refute.engine.project.interpreter import Interpreter
from refute.worker import redirect

_PYTHON_NAME = re.compile(r"(python|pypy)[\d.]*t?")
# The second form is what installers write when a path is long or holds a space.
_SHEBANG = re.compile(
    rb"#!/bin/sh\n'''exec' (?P<quoted>[^\n]*) \"\$0\" \"\$@\"\n' '''\n|#!(?P<plain>[^\n]*)\n"
)


def make_overlay(folder: Path, interpreter: Interpreter, pairs: Sequence[tuple[str, str]]) -> Path:
    """Make the environment in `folder`, unless it is there, and give its interpreter."""
    python = folder / "bin" / interpreter.path.name
    config = folder / "pyvenv.cfg"
    if config.exists():
        return python
    site = folder / "lib" / interpreter.library.name / "site-packages"
    site.mkdir(parents=True, exist_ok=True)
    (site / "_refute_redirect.py").write_bytes(Path(redirect.__file__).read_bytes())
    # Redirects come first, for a .pth file that imports the project, and again last, to get
    # ahead of the finders that .pth files add. A module runs once, though `site` reads twice.
    (site / "_refute_overlay.py").write_text(
        "import site, _refute_redirect\n"
        f"pairs = {list(pairs)!a}\n"
        "_refute_redirect.install(pairs)\n"
        f"for folder in {interpreter.site_folders!a}:\n"
        "    site.addsitedir(folder)\n"
        "_refute_redirect.install(pairs)\n",
        encoding="ascii",
    )
    (site / "_refute_overlay.pth").write_text("import _refute_overlay\n", encoding="ascii")
    for name in ("etc", "include", "share"):
        if (interpreter.prefix / name).is_dir():
            (folder / name).symlink_to(interpreter.prefix / name)

    base = interpreter.path.resolve()
    python.parent.mkdir()
    for name in {python.name, "python", "python3", "python{}.{}".format(*interpreter.version)}:
        python.with_name(name).symlink_to(base)
    _add_commands(interpreter, python)
    home = interpreter.base_executable.resolve().parent
    config.write_bytes(b"home = %s\ninclude-system-site-packages = false\n" % bytes(home))
    return python


def _add_commands(interpreter: Interpreter, python: Path) -> None:
    launcher = f"#!/bin/sh\n'''exec' {shlex.quote(str(python))} \"$0\" \"$@\"\n' '''\n"
    simple = len(bytes(python)) < 120 and not re.search(r"\s", str(python))
    shebang = os.fsencode(f"#!{python}\n" if simple else launcher)
    is_virtual = (interpreter.prefix / "pyvenv.cfg").exists()
    for command in interpreter.path.parent.iterdir():
        target = python.with_name(command.name)
        if os.path.lexists(target) or _PYTHON_NAME.fullmatch(command.name):
            continue
        if (body := _script_body(command)) is not None:
            target.write_bytes(shebang + body)
            target.chmod(0o755)
        elif is_virtual:
            # Tests look for commands beside `sys.executable`. For a system's Python that would
            # be all of /usr/bin, moved to the front of PATH.
            target.symlink_to(command)


def _script_body(command: Path) -> bytes | None:
    """What follows the shebang, if `command` is a script for the Python in its own folder."""
    try:
        if not command.is_file():
            return None
        with command.open("rb") as file:
            start = file.read(4096)
            match = _SHEBANG.match(start)
            line = (match["quoted"] or match["plain"] or b"") if match else b""
            beside = bytes(command.parent) + b"/py" in line or b"dirname" in line
            return start[match.end() :] + file.read() if match and beside else None
    except OSError:
        return None
