"""Tests that did not run, with the reasons that they gave."""

from collections.abc import Iterator, Sequence

from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions
from refute.checks.suite.telling import Teller, by_function, subject
from refute.core.finding import Finding, Standing
from refute.worker.messages import stem
from refute.worker.suite.job import Status


def is_listed(test: str, listed: Sequence[str]) -> bool:
    """A class or a file does not stand for its tests, or it would hide each new skip in it."""
    names = {test, stem(test)}
    names |= {name.partition("::")[2] for name in names} | {stem(test).rpartition("::")[2]}
    return any(name.removeprefix("./") in names for name in listed)


def listed_ones(lab: Lab) -> dict[str, str]:
    """With the reason for each."""
    records = lab.baseline.uncollected | lab.baseline.tests
    return {
        test: record.words
        for test, record in records.items()
        if record.status is Status.SKIPPED and is_listed(test, lab.bench.config.skips)
    }


def findings(lab: Lab, teller: Teller) -> Iterator[Finding]:
    baseline, listed = lab.baseline, lab.bench.config.skips
    records = baseline.uncollected | baseline.tests
    skipped = [test for test, record in records.items() if record.status is Status.SKIPPED]
    for cases in by_function(test for test in skipped if not is_listed(test, listed)):
        test = cases[0]
        reasons = "; ".join(dict.fromkeys(records[each].words or "no reason" for each in cases))
        message = (
            f"{subject(cases)} is skipped: {reasons}\n"
            f"If that is meant, list {stem(test)} in `skips` under `[suite]`."
        )
        alone = Conditions(baseline.conditions.seed, (stem(test),))
        replay = teller.plain(alone, "-rsx") or teller.replays.of(Part.SKIPS)
        yield teller.finding("suite-skipped", test, message, replay, Standing.UNVERIFIED)
