"""Callers that claim success although a command of theirs failed, did nothing, or hung."""

import contextlib
import enum
import os
import re
import shlex
import shutil
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from refute.checks.suite import shell
from refute.checks.suite.bench import Bench
from refute.checks.suite.runs import Conditions
from refute.core import config, toml_file
from refute.core.errors import UsageError
from refute.core.finding import Finding, Standing, finding_id
from refute.core.scratch import Copy
from refute.core.source_state import file_digest
from refute.core.tables.suite import StubConfig
from refute.core.words import duration
from refute.engine.workspace import journal
from refute.worker.disk.mirror import remove_tree
from refute.worker.sandbox.journal import Allowance, Event, Journal

_CALLED, _MADE, _STAMP = "stub-called", "stub-made", "stub-stamp"
_SPARE_SECONDS = 60


class _Kind(enum.Enum):
    """The rule for a caller that claims success, what the stub does, and its script."""

    FAILS = "stub-failure-ignored", "fails", "echo 'This stub fails.' >&2; exit 1"
    # A writer that met a closed pipe would fail by luck, and not because it had noticed.
    LIES = (
        "stub-lie-accepted",
        "exits 0 and does nothing",
        "[ -p /dev/stdin ] && {cat} >/dev/null; :",
    )
    HANGS = "stub-hang-ignored", "hangs", "exec {sleep} 999999"


@dataclass(frozen=True)
class _Ended:
    status: int | None
    """None if it ran out of time."""
    called: bool
    printed: str
    seconds: float
    events: list[Event]
    before: Mapping[str, str | None]
    after: Mapping[str, str | None]
    """Digests of the files that the real command writes."""


class Trial:
    """One entry of `[[suite.stubs]]`."""

    def __init__(self, bench: Bench, number: int, seed: int, replay: str) -> None:
        self.completed = False
        self._bench, self._number, self._seed, self._replay = bench, number, seed, replay
        self._stub: StubConfig = bench.config.stubs[number]
        self._root = bench.workspace.project.root

    def findings(self) -> Iterator[Finding]:
        stub = self._stub
        real = self._run(None, None)
        if real.status != 0:
            how = "ran out of time" if real.status is None else f"exits {real.status}"
            message = f"`{stub.run}` {how} with the real `{stub.replace}`.\n{real.printed}"
            yield self._finding("stub-not-run", Standing.UNVERIFIED, message.strip())
        if real.status is None:
            return
        for kind in _Kind:
            ended = self._run(kind, real)
            if not ended.called:
                message = (
                    f"`{stub.run}` never called the stub for `{stub.replace}`. "
                    "It may be a shell builtin, or be called by its path, or not at all."
                )
                yield self._finding("stub-not-called", Standing.UNVERIFIED, message)
                return
            yield from self._judge(kind, ended, real)
        self.completed = True

    def _judge(self, kind: _Kind, ended: _Ended, real: _Ended) -> Iterator[Finding]:
        (rule, does, _), stub = kind.value, self._stub
        when = f"when `{stub.replace}` {does}"
        denied = {event for event in ended.events if event.denied} - set(real.events)
        if ended.status is None:
            message = (
                f"`{stub.run}` was still waiting after {duration(ended.seconds)}, {when}. "
                "Give it a timeout, or if it has a longer one, raise the entry's `wait`."
            )
            yield self._finding("stub-still-waiting", Standing.UNVERIFIED, message, does)
        elif ended.status and denied:
            refused = min(event.describe() for event in denied)
            message = (
                f"`{stub.run}` fails {when}, perhaps only as refute would not let it {refused}."
            )
            yield self._finding("stub-not-run", Standing.UNVERIFIED, message, does)
        # A caller that falls back on something else, and gets the same files, has told the truth.
        elif not ended.status and not (ended.after == real.after != ended.before):
            message = f"`{stub.run}` exits 0 {when}. The stub was called."
            if said := ended.printed.rpartition("\n")[2]:
                message += f"\nThe last that it printed: {said}"
            yield self._finding(rule, Standing.REFUTED, message)

    def _run(self, kind: _Kind | None, real: _Ended | None) -> _Ended:
        bench, stub = self._bench, self._stub
        with bench.prepared(Conditions(self._seed)) as (copy, usual):
            env = self._plant(copy, usual, kind)
            made = list(real.after) if real else []
            # What an earlier run of the user's left there would pass for this run's work.
            for name in made:
                if real and file_digest(copy.tree / name) == real.after[name]:
                    remove_tree(copy.tree / name)
            before = _digests(copy, made)
            events = Journal(journal(copy))
            events.read_new()
            # A script may do harm with the empty answer of a stub, so it is held to the real run.
            allowance = Allowance.from_events(real.events) if real else None
            patience = stub.wait + 2 * real.seconds if real else bench.config.timeout
            deadline = patience + _SPARE_SECONDS * bool(real)
            began = time.monotonic()
            # A stub that was started in the background needs a moment to leave its mark.
            called = shlex.quote(str(copy.home / _CALLED))
            grace = f"[ -e {called} ] || {_tool('sleep')} 0.3"
            command = f"(\n{stub.run}\n)\nstatus=$?; {grace}; exit $status"
            with shell.start(bench.workspace, copy, command, env, deadline, allowance) as child:
                while kind is _Kind.HANGS and child.wait(0.02) is None:
                    if (copy.home / _CALLED).exists():
                        break
                status = child.wait(patience if kind is _Kind.HANGS else None)
            return _Ended(
                None if child.timed_out else status,
                (copy.home / _CALLED).exists(),
                bench.printed(copy),
                time.monotonic() - began,
                events.read_new(),
                before,
                _digests(copy, made if real else _made(copy)),
            )

    def _plant(self, copy: Copy, env: dict[str, str], kind: _Kind | None) -> dict[str, str]:
        """With no `kind`, the real command, in a wrapper that lists the files that it writes."""
        name, home = self._stub.replace, copy.home
        file = copy.tree / name if "/" in name else home / "stubs" / name
        if "/" in name and not file.parent.resolve().is_relative_to(copy.tree):
            return env
        real = shutil.which(name, path=env["PATH"])
        if "/" in name:
            real = str(file.with_name(f".real-{file.name}")) if file.is_file() else None
        if kind:
            body = re.sub(r"{(\w+)}", lambda tool: _tool(tool[1]), kind.value[2])
        elif real:
            tree, stamp, made = (
                shlex.quote(str(p)) for p in (copy.tree, home / _STAMP, home / _MADE)
            )
            body = (
                f": >{stamp}; {_tool('sleep')} 0.02\n"
                f'{shlex.quote(real)} "$@"; status=$?\n'
                f"{_tool('find')} {tree} -type f -cnewer {stamp} -print0 >>{made}; exit $status"
            )
            if "/" in name:
                file.rename(real)
        else:
            return env
        file.parent.mkdir(parents=True, exist_ok=True)
        remove_tree(file)
        file.write_bytes(
            os.fsencode(f"#!/bin/sh\n: >>{shlex.quote(str(home / _CALLED))}\n{body}\n")
        )
        file.chmod(0o755)
        return env if "/" in name else env | {"PATH": f"{file.parent}{os.pathsep}{env['PATH']}"}

    def _finding(self, rule: str, standing: Standing, message: str, detail: str = "") -> Finding:
        identity = finding_id("suite", rule, self._stub.run, self._stub.replace, detail)
        return Finding(identity, rule, standing, message, *self._place(), next=self._replay)

    def _place(self) -> tuple[str | None, int | None]:
        """The line of the script that names the command, or else the entry."""
        name = re.escape(self._stub.replace.removeprefix("./"))
        call = re.compile(rf"[^#]*(?<![\w.-]){name}(?![\w./-])")
        with contextlib.suppress(ValueError, UsageError):
            for word in map(os.path.normpath, shlex.split(self._stub.run)[:2]):
                if not word.startswith(("/", "..")) and os.path.isfile(self._root / word):
                    lines = toml_file.read_text(self._root / word).split("\n")
                    for number, line in enumerate(lines, 1):
                        if call.match(line):
                            return word, number
        for file, prefix in zip(config.FILES, ([], ["tool", "refute"]), strict=True):
            if (self._root / file).is_file():
                text = toml_file.read_text(self._root / file)
                return file, toml_file.line_of(text, [*prefix, "suite", "stubs", self._number])
        return None, None


def _made(copy: Copy) -> list[str]:
    with contextlib.suppress(OSError):
        paths = map(Path, os.fsdecode((copy.home / _MADE).read_bytes()).split("\0")[:-1])
        return [str(path.relative_to(copy.tree)) for path in paths if path.exists()]
    return []


def _digests(copy: Copy, names: list[str]) -> dict[str, str | None]:
    return {name: file_digest(copy.tree / name) for name in names}


def _tool(name: str) -> str:
    """By its path, since it may be the very command that is replaced."""
    return shlex.quote(shutil.which(name) or f"/bin/{name}")
