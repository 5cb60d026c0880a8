"""Turning what the built-in faults showed of a pipeline into declared gates."""

import dataclasses
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from refute.checks.gates import variables
from refute.checks.gates.account import CAUGHT, Account, Tried
from refute.checks.gates.bench import Bench
from refute.checks.gates.builtin.faults import ONE_CALL
from refute.core import toml_file
from refute.core.config import Written
from refute.core.errors import UsageError
from refute.core.fault import CannotPlant, Fault
from refute.pipeline import make
from refute.pipeline.files import Files
from refute.pipeline.follow import follow_command
from refute.pipeline.model import Unreadable

LONGEST_CONTROL = 400
"""Lines."""
_SCRIPTS = (
    *("ci.sh", "check.sh", ".ci/run", "ci/run", "scripts/ci.sh", "scripts/check.sh"),
    *("scripts/check", "scripts/test.sh", "scripts/test", "scripts/lint.sh", "test.sh"),
)
_TARGETS = ("ci", "check", "lint", "typecheck", "format-check", "test", "coverage")
_RUNNERS = ("tox", "nox", "pre-commit run --all-files", "npm test")
_FILLERS = ("sh", "bash", "make", "run", "scripts", "python", "m")
_PACKAGE_SCRIPTS = ("npm run lint", "npm run typecheck", "npm run format:check")


def usual_commands(root: Path) -> list[str]:
    """Commands with the usual names for checking, less those that add no tool to the earlier."""
    scripts = [
        f"./{name}" if os.access(root / name, os.X_OK) else f"bash {name}"
        for name in _SCRIPTS
        if (root / name).is_file()
    ]
    chosen: list[str] = []
    known: set[object] = set()
    for command in (*scripts, *_make_commands(root), *_RUNNERS, *_PACKAGE_SCRIPTS):
        calls = follow_command(root, command).calls
        if new := {(call.tool, kind) for call in calls for kind in call.kinds} - known:
            chosen.append(command)
            known |= new
    return chosen


def _make_commands(root: Path) -> list[str]:
    files = Files(root)
    path = files.first(".", ("GNUmakefile", "makefile", "Makefile"))
    try:
        rules = make.read(files, path).rules if path else {}
    except Unreadable:
        return []
    return [f"make {target}" for target in _TARGETS if target in rules]


def worth_keeping(tried: Tried) -> bool:
    """Only a fault that its tool was seen to meet, or it would later accuse a sound gate."""
    if tried.name.startswith(ONE_CALL):
        # It would get through as soon as the arguments were edited.
        return False
    is_hole = tried.finding is not None and tried.finding.rule == "gate-cannot-fail"
    text = tried.fault and (tried.fault.append or tried.fault.replace)
    return (tried.result == CAUGHT or is_hole) and 0 < (text or "").count("\n") <= LONGEST_CONTROL


def free_name(command: str, taken: set[str]) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", command.lower()) if word not in _FILLERS]
    stem = "-".join(words[:2]) or "pipeline"
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)


def table(bench: Bench, account: Account, keys: str) -> Iterator[str]:
    """The lines of TOML that declare it, under `keys`."""
    gate = dataclasses.replace(account.gate, pass_env=[])
    yield from ("", f"[{keys}]", f"run = {_string(gate.run)}")
    if account.run and account.run.seconds * 3 > gate.timeout:
        yield f"timeout = {round(account.run.seconds * 3)}"
    scripts = {
        bench.tree / path for path, _ in follow_command(bench.tree, gate.run).reached if path
    }
    if names := variables.withheld_but_named(gate, gate.run, scripts):
        yield f"pass_env = [{', '.join(map(_string, names))}]"
    for tried in {each.name: each for each in account.controls if worth_keeping(each)}.values():
        yield from ("", f"[[{keys}.controls]]", f"name = {_string(tried.name)}")
        for key, value in (vars(tried.fault) | {"expect": tried.expect}).items():
            if isinstance(value, str):
                is_secret = "secret" in tried.name.partition(",")[0] and key == "append"
                yield f"{key} = {_disguised(value) if is_secret else _string(value)}"


def add_to(written: Written, lines: list[str]) -> None:
    """Append, so that the file keeps its comments, its encoding and its line ends."""
    text = "\n".join(lines if written.text.strip() else lines[1:]) + "\n"
    name = written.path.name
    try:
        toml_file.parse(f"{written.text}\n{text}", name)
    except UsageError:
        raise UsageError(
            f"{name} sets its gates in an inline table, to which nothing can be appended. "
            f"Add these yourself:\n{text}"
        ) from None
    if len(f"{written.text}{text}".encode(errors="replace")) > toml_file.MAX_BYTES:
        raise UsageError(f"{name} would be larger than its limit.")
    try:
        written.path.write_bytes(Fault(name, append=text).planted(written.path.parent) or b"")
    except (CannotPlant, OSError) as error:
        raise UsageError(f"Cannot write {name}: {error}.") from error


def _string(text: str) -> str:
    if text.replace("\n", "").isprintable() and "'''" not in text and not text.endswith("'"):
        if "\n" in text:
            return f"'''\n{text}'''"
        if "'" not in text and ("\\" in text or '"' in text):
            return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _disguised(text: str) -> str:
    """With escapes, or the scanner would find the dummy secret in the configuration itself."""
    return '"' + "".join(f"\\u{ord(letter):04x}" for letter in text) + '"'
