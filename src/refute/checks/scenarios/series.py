"""All the runs of one scenario: once, repeated or escalated, and then against the decoy."""

import enum
from dataclasses import dataclass, field, replace

from refute.checks.scenarios.messages import (
    CRASHED,
    IMPORTS_PRODUCT,
    NOT_REPLAYED,
    OVERDUE,
    Account,
    Attempt,
    Listed,
)
from refute.checks.scenarios.runner import Runner
from refute.scenarios.internal.burst import NO_OVERLAP
from refute.scenarios.internal.trail import DISAGREES, FAILED, INCONCLUSIVE
from refute.scenarios.internal.transport import UNREACHABLE

CANNOT_FAIL = "scenario-cannot-fail"
RESET_MISSING = "reset-missing"

_FAILURES = frozenset({FAILED, DISAGREES})
_SPOIL_A_REPLAY = frozenset({NOT_REPLAYED, NO_OVERLAP, OVERDUE, IMPORTS_PRODUCT, *UNREACHABLE})


class Decoy(enum.Enum):
    NOT_RUN = "not-run"
    SKIPPED = "skipped"
    FAILED = "failed"
    PASSED = "passed"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Plan:
    repeat: int = 1
    cap: int | None = None
    """The largest burst, if they are to be escalated."""


@dataclass
class Level:
    concurrency: int = 0
    runs: int = 0
    failures: int = 0
    undecided: int = 0
    in_flight: int = 0


@dataclass
class Series:
    path: str
    listed: Listed
    levels: list[Level] = field(default_factory=list)
    problems: dict[str, Account] = field(default_factory=dict)
    """For each rule, the latest run that broke it."""
    shown: Account = field(default_factory=Account)
    """The latest run that failed, or else the last."""
    decoy: Decoy = Decoy.NOT_RUN
    failed: list[bool] = field(default_factory=list)
    """For each run, in order."""


def run_series(
    path: str, number: int, listed: Listed, real: Runner, decoy: Runner, plan: Plan
) -> Series:
    series = Series(path, listed)
    resets = listed.has_reset and (plan.repeat > 1 or plan.cap is not None)
    attempt = Attempt(number, resets, cap=plan.cap or 0)
    while _run_level(series, real, attempt, plan):
        # What a smaller burst left open, a larger one may settle.
        series.problems.pop(NO_OVERLAP, None)
        attempt = replace(attempt, factor=attempt.factor * 2)
    if not resets:
        _doubt_leftovers(series)
    if listed.skip_decoy:
        series.decoy = Decoy.SKIPPED
    elif not any(series.failed) and not series.problems.keys() - {RESET_MISSING}:
        _replay(series, decoy.run(Attempt(number), listed))
    return series


def _run_level(series: Series, real: Runner, attempt: Attempt, plan: Plan) -> bool:
    """Says whether to go on to the next level."""
    series.levels.append(level := Level())
    for _ in range(plan.repeat):
        account = real.run(attempt, series.listed)
        rules = account.problems.keys()
        series.problems |= dict.fromkeys(rules, account)
        if rules & _FAILURES or not series.problems.keys() & _FAILURES:
            series.shown = account
        series.failed.append(bool(rules & _FAILURES))
        level.runs += 1
        level.failures += bool(rules & _FAILURES)
        level.undecided += bool(rules and not rules & _FAILURES)
        level.concurrency = max([level.concurrency, *(each.size for each in account.bursts)])
        level.in_flight = max([level.in_flight, *(each.in_flight for each in account.bursts)])
        # Once the harness is in trouble, more runs would only spend more.
        if rules - _FAILURES - {NO_OVERLAP} or (plan.cap and not account.bursts):
            return False
        if plan.cap and not attempt.reset:
            message = "It was run once and not escalated: one run's leftovers would fail the next."
            series.problems[RESET_MISSING] = Account({RESET_MISSING: message})
            return False
    if plan.cap is None or level.failures == level.runs:
        return False
    return max(level.concurrency, attempt.factor) < plan.cap


def _doubt_leftovers(series: Series) -> None:
    """A coupon that is spent, or a budget, fails every run after some that passed."""
    failed = series.failed
    if failed[0] or not failed[-1] or failed != sorted(failed):
        return
    accusations = [
        series.problems.pop(rule).problems[rule] for rule in sorted(_FAILURES & {*series.problems})
    ]
    message = (
        f"It failed from run {failed.index(True) + 1:,} on, and nothing put the service back "
        f"between runs, so their leftovers may be the cause.\n{accusations[0]}"
    )
    series.shown = replace(series.shown, problems={RESET_MISSING: message})
    series.problems[RESET_MISSING] = series.shown


def _replay(series: Series, account: Account) -> None:
    problems = account.problems
    # A crash on an empty page is a failure. One before the first request tells nothing.
    spoilt = problems.keys() & (_SPOIL_A_REPLAY | (set() if account.steps else {CRASHED}))
    if spoilt:
        message = (
            f"It passed, but its replay against the decoy tells nothing.\n{problems[min(spoilt)]}"
        )
        series.decoy = Decoy.UNDECIDED
        series.problems[NOT_REPLAYED] = replace(account, problems={NOT_REPLAYED: message})
    elif CRASHED in problems and not series.shown.checked:
        message = (
            "It passed without checking anything, as when each `assert` is in a loop over no rows, "
            "or is given a tuple."
        )
        series.decoy = Decoy.UNDECIDED
        series.problems[INCONCLUSIVE] = replace(series.shown, problems={INCONCLUSIVE: message})
    elif problems:
        series.decoy = Decoy.FAILED
    else:
        series.decoy = Decoy.PASSED
        series.problems[CANNOT_FAIL] = series.shown
