"""Programs that only start another: `uv run`, `python -m`, `timeout`, `npx`."""

import functools
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from refute.pipeline import options

_UV = (
    "--with --with-editable --with-requirements --python -p --group --only-group --no-group "
    "--extra --no-extra --package --project --directory --env-file --from --index --index-url "
    "--extra-index-url --default-index --resolution --prerelease --exclude-newer --config-file "
    "--cache-dir --color --constraints -c -w --python-preference --link-mode --upgrade-package -P "
    "--reinstall-package --refresh-package --find-links -f"
)
_CONDA = "-n --name -p --prefix --cwd"
_WRAPPERS = {
    tuple(name.split()): frozenset(valued.split())
    for names, valued in {
        "uv run|uvx|uv tool run": _UV,
        "poetry run|pdm run|pipenv run|rye run|hatch run": "-C --directory -p --project",
        "pixi run": "-e --environment --manifest-path",
        "pipx run": "--spec --python --pip-args",
        "conda run|mamba run|micromamba run": _CONDA,
        "coverage run": "--source --include --omit --rcfile --data-file --context --concurrency",
        "npx|bunx|pnpx|npm exec|pnpm exec|pnpm dlx|yarn exec|yarn dlx": "-p --package",
        "bundle exec|cross-env|nohup|builtin|chronic|unbuffer|retry|command": "",
        "nyc|c8": "-r --reporter -x --exclude -n --include --lines --branches --functions",
        "env": "-u --unset -C --chdir",
        "sudo": "-u -g --user",
        "exec": "-a",
        "time": "-f -o",
        "nice": "-n",
        "stdbuf": "-i -o -e",
        "timeout": "-k -s --kill-after --signal",
        "xvfb-run": "-s -n -f -e --server-args",
        "xargs": "-n -P -I -L -d -a -s -E",
    }.items()
    for name in names.split("|")
}
_FIRST_WORDS = {name[0] for name in _WRAPPERS}
_FOLDER_OPTIONS = ("--directory", "--cwd", "--chdir", "-C")
_PYTHON = re.compile(r"(python|pypy)[\d.]*[tw]?|py|\$\{\w*(PYTHON|PY|python)\w*\}")
_ALIASES = {"py.test": "pytest", "gmake": "make", "pre_commit": "pre-commit", "prek": "pre-commit"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


@dataclass
class Unwrapped:
    words: list[str]
    """The program, and its arguments."""
    launcher: list[str] = field(default_factory=list)
    wrappers: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)


@functools.lru_cache(maxsize=4096)
def program(word: str) -> str:
    """The usual name of what `word` starts."""
    name = posixpath.basename(word).removesuffix(".exe")
    if _PYTHON.fullmatch(name):
        return "python"
    name = re.sub(r"^(\$\{\w+\})+(?=[a-z])|(?<=\w)(@|==)[\w.]+$", "", name)
    return _ALIASES.get(name, name)


def unwrap(words: Sequence[str]) -> Unwrapped:
    found = Unwrapped(list(words))
    while rest := _inner(found):
        found.launcher += found.words[: len(found.words) - len(rest)]
        found.words = rest
    return found


def _inner(found: Unwrapped) -> list[str]:
    name, rest = program(found.words[0]), found.words[1:]
    if name == "python" or (name.startswith("$") and rest[:1] == ["-m"]):
        flags, operands = options.split(rest, ("-W", "-X"), stop=True)
        module = any(re.fullmatch(r"-[A-Za-z]*m", flag) for flag, _ in flags)
        return operands if module else []
    if name == "find":
        start = next((i for i, word in enumerate(rest) if word in ("-exec", "-execdir")), None)
        found.wrappers += [] if start is None else [name]
        return [] if start is None else rest[start + 1 :]
    if name not in _FIRST_WORDS:
        return []
    for length in (3, 2, 1):
        wrapper = (name, *rest[: length - 1])
        if (valued := _WRAPPERS.get(wrapper)) is not None:
            break
    else:
        return []
    flags, operands = options.split(rest[len(wrapper) - 1 :], valued, stop=True)
    if name == "command" and options.values(flags, "-v", "-V"):
        return []
    if name in ("nyc", "c8") and operands[:1] in (["report"], ["check-coverage"]):
        return []
    if name == "timeout":
        operands = operands[1:]
    while operands and _ASSIGNMENT.match(operands[0]):
        key, _, value = operands.pop(0).partition("=")
        found.variables[key] = value
    if operands:
        found.wrappers.append(name)
        found.folders += options.values(flags, *_FOLDER_OPTIONS)
    return operands
