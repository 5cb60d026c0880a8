"""`refute gates`."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from refute.checks.gates.options import Options
from refute.cli.check_command import Command, check_options, project_root, run_check
from refute.cli.values import seconds
from refute.core.errors import UsageError


def pipeline_options(function: Command) -> Command:
    jobs = click.option(
        "--jobs", "-j", type=click.IntRange(1, 1024), metavar="N",
        help="How many runs go on at once. Default: one a core.",
    )  # fmt: skip
    timeout = click.option(
        "--timeout", callback=seconds, metavar="TIME",
        help="The deadline of each run, as in 20m. Default: the gate's own, or 10m.",
    )  # fmt: skip
    words = click.argument("words", nargs=-1, metavar="[-- COMMAND...]")
    return words(jobs(timeout(function)))


def as_shell(root: Path, words: tuple[str, ...]) -> str | None:
    """One word is shell text. Gates start in the root, and the user's command where the user is."""
    if not words:
        return None
    text = words[0] if len(words) == 1 and not os.path.isfile(words[0]) else shlex.join(words)
    if not text.strip():
        raise UsageError("The command after -- is empty.")
    here = Path.cwd().resolve().relative_to(root)
    return f"cd {shlex.quote(f'./{here}')}; {text}" if here.parts else text


@click.command()
@click.option(
    "--gate", "only", multiple=True, metavar="NAME", help="Run only this gate. May be repeated."
)
@pipeline_options
@check_options
def gates(
    words: tuple[str, ...],
    only: tuple[str, ...],
    jobs: int | None,
    timeout: float | None,
    **shared: Any,
) -> int:
    """Can each gate go red?

    Runs each declared gate in a scratch copy: it must pass on the tree, and fail on each of its
    controls. With a COMMAND, such as ./ci.sh or make check, it needs no configuration, and plants
    one built-in fault for each tool that the command calls.
    """
    if words and only:
        raise UsageError("Give --gate or a command, not both.")
    root = project_root()
    return run_check(root, "gates", Options(as_shell(root, words), only, jobs, timeout), **shared)
