"""Trying a whole pipeline with the built-in faults, and saying what came of each."""

import dataclasses
import shlex

from refute.checks.gates.account import Account, Place, Tried, diff_of
from refute.checks.gates.bench import Bench
from refute.checks.gates.builtin.attempt import REWRITES, Attempts, Ending, Fate
from refute.checks.gates.builtin.layers import Layer, layers_of
from refute.checks.gates.builtin.search import settle
from refute.checks.gates.builtin.tools import is_named_in
from refute.checks.gates.on_the_tree import try_gate
from refute.core.tables.evidence import NotRun
from refute.core.tables.gates import GateConfig
from refute.pipeline.follow import follow_command
from refute.pipeline.model import Gap, Kind

_INSTALL = "Install it, or name the project's environment with --python."
_OWN_CONTROL = "Declare the gate in refute.toml, with a control of your own for this tool."


def prove(bench: Bench, command: str, timeout: float) -> Account:
    # The user typed the command in their own shell, and has no other way to give it variables.
    gate = GateConfig(command, timeout, pass_env=["*"])
    trail = follow_command(bench.tree, command)
    layers = layers_of(trail, bench.tree)
    tests = [_place(layer) for layer in layers if layer.kind is Kind.TEST]
    account = Account(command, gate, Place(None, None, (command,)), is_for_tests=bool(tests))
    bench.each("Running the pipeline", lambda each: try_gate(bench, each), [account])
    clean = account.run
    if clean is None or not clean.green:
        account.controls = [Tried(_title(layer), None, ran=False) for layer in layers]
        return account
    gate = account.gate
    if tests:
        path, line = tests[0].path, tests[0].line
        account.findings = [
            dataclasses.replace(each, path=path, line=line) for each in account.findings
        ]

    def tried(layer: Layer) -> Tried:
        if layer.tool is None:
            message = f"There is no built-in fault for `{layer.command}`, so it was not tried."
            finding = _place(layer).finding("gate-unproven", message, _OWN_CONTROL)
            return Tried(_title(layer), None, finding)
        return _said(bench, account, layer, settle(Attempts(bench, gate, clean, layer, layers)))

    account.controls = bench.each("Planting faults", tried, layers)
    for gap in trail.gaps:
        _note_gap(account, gap)
    if not layers:
        message = f"`{command}` is green, but calls no tool for which there is a built-in fault."
        step = "Declare it as a gate in refute.toml, with a control of your own."
        account.findings.append(account.place.finding("gate-unproven", message, step))
    return account


def _note_gap(account: Account, gap: Gap) -> None:
    path, line = gap.place.path or None, gap.place.line if gap.place.path else None
    account.not_run.append(
        NotRun(f"{path}:{line}" if path else "the command", "unavailable", gap.why)
    )
    # A program of the project's own is like any other that is no known tool, unless it names one.
    if gap.text is not None and "is not shell" in gap.why and not is_named_in(gap.text):
        account.remarks.append(f"not followed: {gap.why}")
    else:
        message = f"{gap.why} Any tool that is called from here was not tried."
        place = Place(path, line, (path, gap.why))
        account.findings.append(place.finding("gate-unproven", message, _OWN_CONTROL))


def _said(bench: Bench, account: Account, layer: Layer, ending: Ending) -> Tried:
    plant, tool = ending.plant, f"`{layer.command}`"
    title, finding = _title(layer), None
    if plant is None:
        message = f"{tool} noticed no built-in fault in any file that was tried."
        if ending.why:
            return Tried(title, None, _place(layer).finding("gate-not-run", ending.why, _INSTALL))
        step = f"See which files it reads. {_OWN_CONTROL}"
        return Tried(title, None, _place(layer).finding("gate-unproven", message, step))
    what = f"{plant.name} in {plant.fault.file}"
    again = f"refute gates -- {_typed(account.gate.run)}"
    said = {
        Fate.THROUGH: (
            "gate-cannot-fail",
            f"`{account.name}` stays green with {what}, which {tool} should have caught: "
            f"{ending.why}.",
            f"{_remedy(layer, ending)}, then: {again}",
        ),
        Fate.MASKED: (
            "gate-unproven",
            f"It is not known whether {tool} can fail. With {what}, {ending.why}.",
            _OWN_CONTROL,
        ),
        Fate.SKIPPED: (
            "gate-unproven",
            f"{tool} objects to {what}, but is under a condition, and gave no sign of running.",
            "Run refute with the arguments and variables under which this line is reached.",
        ),
        Fate.BLOCKED: (
            "gate-not-run",
            f"{tool} was not proved on {what}: {ending.why}.",
            f"Mend that, then: {again}",
        ),
    }
    if ending.fate in said:
        finding = _place(layer).finding(*said[ending.fate], diff_of(plant.fault, bench.tree))
    # Without a complaint to expect, a declared control could be caught by any other layer.
    expects = layer.tool and (ending.shown or (finding and layer.kind is Kind.COVERAGE))
    expect = layer.tool.complaint if layer.tool and expects else None
    return Tried(f"{plant.name}, for {title}", plant.fault, finding, expect)


def _remedy(layer: Layer, ending: Ending) -> str:
    if layer.kind is Kind.COVERAGE:
        return "Give it a minimum, such as --cov-fail-under, and let a miss fail the run"
    if layer.call.writes or ending.why == REWRITES:
        return "Have it check the files and not mend them"
    return "Have it exit non-zero on this, and let that status fail the run"


def _typed(command: str) -> str:
    return (
        command if command == " ".join(map(shlex.quote, command.split())) else shlex.quote(command)
    )


def _title(layer: Layer) -> str:
    place = layer.call.place
    return layer.command + (f" in {place.path}" if place.path else "")


def _place(layer: Layer) -> Place:
    path, line = layer.call.place.path, layer.call.place.line
    return Place(path or None, line if path else None, (path, layer.command, layer.kind.value))
