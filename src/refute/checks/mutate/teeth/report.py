"""The findings about tests, once the verdicts of the whole run are in."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.teeth.model import Circle
from refute.core.finding import Finding, Standing, finding_id
from refute.engine.masks import indices_of
from refute.engine.project.roles import Skip
from refute.engine.verdict import Fate, Verdict
from refute.worker.messages import Ending


def accusations(run: MutationRun) -> Iterator[Finding]:
    yield from (each for each in run.teeth.findings if each.outcome is Standing.REFUTED)
    circular = filter(None, (_circular(run, circle) for circle in run.teeth.circles))
    yield from reversed({each.id: each for each in reversed(list(circular))}.values())


def remainder(run: MutationRun) -> Iterator[Finding]:
    teeth = run.teeth
    if teeth.unfinished and not run.untried:
        yield Finding(
            finding_id("tests-not-examined"),
            "tests-not-examined",
            Standing.UNVERIFIED,
            f"The search for hollow and circular tests did not finish, since {teeth.unfinished}.",
            next="Run it again with more time, or go without this search: --no-witnesses",
            acceptable=False,
        )
    yield from (each for each in teeth.findings if each.outcome is Standing.NOTE)
    yield from sorted(teeth.rates, key=lambda each: (each.path, each.line, each.id))


def overlooked(run: MutationRun, path: str | None) -> bool:
    """Whether the path is of test code, about which another run could have found more."""
    if path is None or path in run.texts:
        return False
    is_test = (
        run.skipped_files.get(path) == Skip.TEST
        or not {"test", "tests"}.isdisjoint(PurePosixPath(path).parts)
        or any(test.startswith(f"{path}::") for test in run.tests)
    )
    return is_test and not (run.teeth.whole and run.decided == len(run.mutants))


def pins(verdict: Verdict | None) -> bool:
    """Whether, for all that this verdict says, a test may assert what its mutant moves."""
    return not verdict or verdict.fate is Fate.UNDECIDED or verdict.ending is Ending.ASSERTION


def _circular(run: MutationRun, circle: Circle) -> Finding | None:
    verdicts = {key: run.verdicts.get(key) for key in circle.moves}
    if circle.strict and any(map(pins, verdicts.values())):
        return None
    flaky = set(run.flaky)
    for key, verdict in verdicts.items():
        if verdict and verdict.fate is Fate.SURVIVED:
            # A test that was set aside as flaky may be the one that pins it.
            tests = (
                run.tests
                if verdict.on_import
                else [run.tests[i] for i in indices_of(verdict.covering)]
            )
            if flaky.isdisjoint(tests):
                return circle.moves[key]
    return None
