"""`refute init`: finding the project's gates, trying them, and declaring them."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from refute.checks.gates import init
from refute.checks.gates.account import CAUGHT, NAME
from refute.checks.gates.bench import open_bench
from refute.checks.gates.builtin import pipeline
from refute.core.config import load_config, read_config
from refute.core.context import Context, Progress
from refute.core.errors import CannotCheck
from refute.core.source_state import source_state
from refute.core.tables.gates import DEFAULT_TIMEOUT
from refute.core.words import counted
from refute.run.last_run import last_runs


@dataclass(frozen=True)
class Done:
    lines: list[str]
    complete: bool
    """False if a command was left out because it did not pass."""


def write_gates(
    root: Path,
    command: str | None,
    python: Path | None,
    jobs: int | None,
    timeout: float | None,
    progress: Progress,
) -> Done:
    config, written = load_config(root), read_config(root)
    if written.table is None:
        written = dataclasses.replace(written, path=root / "refute.toml", text="", prefix=[])
    commands = [command] if command else _last_command(root) or init.usual_commands(root)
    if not commands:
        raise CannotCheck(
            "gate-not-run",
            "None of the usual commands calls a known tool. Name yours: refute init -- COMMAND",
        )
    declared = {gate.run: name for name, gate in config.gates.items()}
    said = [
        f"`{each}` is the gate {declared[each]} already." for each in commands if each in declared
    ]
    lines: list[str] = []
    complete = True
    with open_bench(Context(root, config, source_state(root), python, progress), (), jobs) as bench:
        for each in [each for each in commands if each not in declared]:
            progress.stage(f"Trying {each}")
            account = pipeline.prove(bench, each, timeout or DEFAULT_TIMEOUT)
            if account.state != "green":
                said += f"Left out: {account.findings[0].message}".split("\n")
                complete = False
                continue
            name = declared[each] = init.free_name(each, {*config.gates, *declared.values()})
            lines += init.table(bench, account, ".".join([*written.prefix, "gates", name]))
            kept = [tried for tried in account.controls if init.worth_keeping(tried)]
            said.append(f"Gate {name}: `{each}`, with {counted(len(kept), 'control')}.")
            said += [
                f"  {tried.result}{'' if tried in kept else ', and left out'}: {tried.name}"
                for tried in account.controls
                if tried not in kept or tried.result != CAUGHT
            ]
    if lines:
        init.add_to(written, lines)
        said.append(f"Wrote {written.path.name}. Next: refute gates")
    return Done(said, complete)


def _last_command(root: Path) -> list[str]:
    commands = [run.details.get("command") for run in last_runs(root) if run.check == NAME]
    return [command for command in commands if isinstance(command, str)]
