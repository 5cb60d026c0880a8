"""The gates of the configuration."""

from collections.abc import Sequence

from refute.checks.gates.account import Account, Place, Tried
from refute.checks.gates.bench import Bench
from refute.checks.gates.controls import Trial
from refute.checks.gates.on_the_tree import try_gate
from refute.core.config import Written
from refute.core.context import Context
from refute.core.tables.evidence import NotRun


def accounts(context: Context, written: Written) -> list[Account]:
    """One for each gate, with nothing run yet."""
    return [
        Account(
            name,
            gate,
            Place(written.path.name, written.line_of("gates", name, "run"), (name,)),
            is_for_tests="test" in name,
            controls=[Tried(c.title, c, expect=c.expect, ran=False) for c in gate.controls],
        )
        for name, gate in context.config.gates.items()
    ]


def planted_files(asked: Sequence[Account]) -> list[str]:
    controls = [control for account in asked for control in account.gate.controls]
    return [fault.file for each in controls for fault in (each, each.defence) if fault]


def prove(bench: Bench, asked: Sequence[Account], written: Written) -> None:
    bench.each("Running gates", lambda account: try_gate(bench, account), asked)
    trials = [trial for account in asked for trial in _trials(bench, account, written)]
    results = bench.each("Trying controls", Trial.tried, trials)
    for trial, tried in zip(trials, results, strict=True):
        account = trial.account
        account.controls[[each.ran for each in account.controls].index(False)] = tried
        if tried.finding and tried.finding.rule == "gate-not-run":
            reason = tried.finding.message.partition("\n")[0]
            account.not_run.append(NotRun(f"control {tried.name}", "unavailable", reason))
    for account in asked:
        if account.state == "green" and not account.controls:
            account.findings.append(
                account.place.finding(
                    "gate-unproven",
                    f"`{account.name}` is green, but has no control, so it was never seen to fail.",
                    "Add a fault that it must catch, under `controls`.",
                )
            )


def _trials(bench: Bench, account: Account, written: Written) -> list[Trial]:
    if account.run is None or not account.run.green:
        return []
    trials = []
    for index, control in enumerate(account.gate.controls):
        line = written.line_of("gates", account.name, "controls", index)
        place = Place(written.path.name, line, (account.name, control.name or repr(control)))
        trials.append(Trial(bench, account, account.run, control, place))
    return trials
