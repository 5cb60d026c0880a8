"""From the runs of the scenarios to findings, measurements and a summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from refute.checks.scenarios import rules
from refute.checks.scenarios.messages import Account
from refute.checks.scenarios.series import CANNOT_FAIL, Decoy, Level, Plan, Series
from refute.core.finding import Finding, Standing, finding_id
from refute.core.outcome import Outcome
from refute.core.result import Result
from refute.core.words import counted
from refute.scenarios.internal.measure import Measure, figure
from refute.scenarios.internal.trail import DISAGREES, FAILED

_PASSES_ANYWAY = (
    "It also passes against a decoy that {}, so it would pass with the product broken. "
    "Assert on something that only the real service gives."
)
_DECOYS = {True: "answers 200 and an empty page to everything", False: "exits 0 and does nothing"}


def conclude(
    runs: Sequence[Series],
    unloaded: Mapping[str, Account],
    plan: Plan,
    withdraw: Callable[[Finding], Finding],
    *,
    is_site: bool,
) -> Result:
    findings = [
        rules.finding(
            rule, (), f"None of this file's scenarios ran.\n{message}", path, account.line
        )
        for path, account in unloaded.items()
        for rule, message in account.problems.items()
    ]
    subjects: dict[str, Any] = {}
    summary: list[str] = []
    entries, titles = [], Counter[tuple[str, str]]()
    for series in runs:
        titles[key := (series.path, series.listed.title)] += 1
        about = series.listed.title, titles[key]
        own = []
        for rule, account in series.problems.items():
            own.append(finding := withdraw(_finding(series, about, rule, account, plan, is_site)))
            lines = [*finding.message.split("\n"), "", "Every step:", *account.log]
            subjects[finding.id] = {"path": series.path, "lines": [_heading(finding), *lines]}
        findings += own
        outcome = Result(rules.NAME, 1, 1, tuple(own)).outcome
        entries.append(_entry(series, finding_id(series.path, *about), outcome, own))
        summary += _summary(series, outcome, plan)
    decided = sum(entry["outcome"] != Outcome.UNVERIFIED.value for entry in entries)
    return Result(
        rules.NAME,
        selected=len(runs) + len(unloaded),
        completed=decided,
        findings=tuple(sorted(findings, key=lambda each: each.outcome is not Standing.REFUTED)),
        measurements={
            "scenarios": entries,
            "measures": _by_name(runs),
            "max_concurrency": plan.cap,
        },
        summary=tuple(summary),
        details={"subjects": subjects},
    )


def show(details: Mapping[str, Any], identity: str, everything: bool) -> list[str]:
    heading, *lines = details["subjects"][identity]["lines"]
    return [heading, *(f"    {line}".rstrip() for line in lines)]


def _heading(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}  {finding.rule}"


def _finding(
    series: Series, about: tuple[str, int], rule: str, account: Account, plan: Plan, is_site: bool
) -> Finding:
    lines = [series.listed.title]
    if rule == CANNOT_FAIL:
        lines += [_PASSES_ANYWAY.format(_DECOYS[is_site]), *account.log[:10]]
    else:
        lines.append(account.problems[rule])
    if rule in (FAILED, DISAGREES):
        lines += _rates(series, plan)
    if rule == FAILED and series.listed.weakness:
        rule = "weakness-overstated"
        lines.insert(1, "This published weakness no longer reproduces.")
    return rules.finding(rule, about, "\n".join(lines), series.path, series.listed.line)


def _rates(series: Series, plan: Plan) -> Iterator[str]:
    if sum(level.runs for level in series.levels) == 1 and len(series.levels) == 1:
        return
    for level in series.levels:
        where = f"At {level.concurrency:,} at once" if plan.cap else "Repeated"
        undecided = f", and {level.undecided:,} told nothing" if level.undecided else ""
        share = f"{level.failures:,} of {counted(level.runs, 'run')}"
        yield f"{where}: {share} failed{undecided}."


def _summary(series: Series, outcome: Outcome, plan: Plan) -> Iterator[str]:
    listed, account = series.listed, series.shown
    known = " (a known weakness, still there)" if listed.weakness and not series.problems else ""
    yield f"{outcome.value:<10}  {listed.title}{known}"
    notes = [
        f"A burst of {each.size:,} had {each.in_flight:,} in flight at once."
        for each in account.bursts[:3]
    ]
    notes += [*map(_figures, account.measures[:10]), *_rates(series, plan)]
    if plan.cap and account.bursts:
        notes.append(f"The cap on a burst was {plan.cap:,}.")
    if series.decoy is Decoy.SKIPPED:
        notes.append(f"Not replayed against the decoy: {' '.join(str(listed.skip_decoy).split())}")
    yield from (f"{'':<12}{note}" for note in notes)


def _figures(measure: Measure) -> str:
    beside = {
        "reported": measure.reported,
        "at least": measure.at_least,
        "at most": measure.at_most,
    }
    parts = [f"{name} {figure(value)}" for name, value in beside.items() if value is not None]
    return ", ".join([f"{measure.name}: {figure(measure.observed)}", *parts])


def _entry(series: Series, identity: str, outcome: Outcome, own: list[Finding]) -> dict[str, Any]:
    listed, account = series.listed, series.shown
    return {
        "id": identity,
        "title": listed.title,
        "path": series.path,
        "line": listed.line,
        "outcome": outcome.value,
        "findings": [finding.id for finding in own],
        "weakness": listed.weakness,
        "decoy": series.decoy.value,
        "skip_decoy": listed.skip_decoy,
        "steps": account.steps,
        "seconds": round(account.seconds, 3),
        "measures": list(map(_measure, account.measures)),
        "bursts": list(map(asdict, account.bursts)),
        "levels": list(map(_level, series.levels)),
    }


def _measure(measure: Measure) -> dict[str, Any]:
    return asdict(measure) | {
        "within_bounds": measure.broken_bound is None,
        "overrun_percent": measure.overrun_percent,
        "agrees": measure.agrees,
    }


def _level(level: Level) -> dict[str, Any]:
    return asdict(level) | {"failure_rate": level.failures / level.runs}


def _by_name(runs: Sequence[Series]) -> dict[str, float | None]:
    """None for a name with two values, or from a run that the harness does not trust."""
    values: dict[str, set[float | None]] = {}
    for series in runs:
        trusted = not series.shown.problems.keys() - {FAILED, DISAGREES}
        for each in series.shown.measures:
            values.setdefault(each.name, set()).add(each.observed if trusted else None)
    return {name: seen.pop() if len(seen) == 1 else None for name, seen in values.items()}
