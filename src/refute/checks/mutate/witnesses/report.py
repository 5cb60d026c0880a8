"""What the searches add to a run's findings and figures."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.witnesses.model import OUT_OF_TIME
from refute.core.finding import Finding, Standing, finding_id
from refute.core.words import counted, duration
from refute.engine.verdict import Fate
from refute.engine.witnesses.sought import Sought
from refute.worker.witness.terms import Hint

_OF_MISSING_CODE = frozenset({"guard-missing-on-sibling", "state-grows", "race-found"})
_UNFINISHED = "search-unfinished"
_FRUITLESS, _UNSOUGHT = len(Hint) + 1, len(Hint)


def survivors(run: MutationRun, unproven: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Those with a witness, one finding a test, and the rest with the most telling hint first."""
    by_test: dict[str, list[Finding]] = {}
    rest = []
    for finding in unproven:
        sought = run.searches.sought.get(finding.id)
        if sought and sought.test:
            by_test.setdefault(sought.test, []).append(_shown(finding, sought))
        else:
            said = "\n".join(filter(None, [finding.message, account(sought) if sought else ""]))
            rest.append((_rank(sought), dataclasses.replace(finding, message=said)))
    shown = [dataclasses.replace(first, also=tuple(others)) for first, *others in by_test.values()]
    return shown, [finding for _, finding in sorted(rest, key=lambda pair: pair[0])]


def account(sought: Sought) -> str:
    """Of a search that gave no witness."""
    if sought.hint:
        said = sought.words
    elif sought.words:
        said = f"There was no search for a witness, since {sought.words}."
    elif sought.tries:
        said = f"No difference showed in {counted(sought.tries, 'made-up input')}."
    else:
        said = "No made-up input reached it."
    return said + _skipped(sought.stopped)


def missing(run: MutationRun, standing: Standing) -> Iterator[Finding]:
    searches = run.searches
    yield from (each for each in searches.missing if each.outcome is standing)
    if standing is Standing.UNVERIFIED and searches.broke_off and not run.untried:
        yield Finding(
            finding_id(_UNFINISHED),
            _UNFINISHED,
            standing,
            f"The search for missing code did not finish: {searches.trouble.rstrip('.')}.",
            next="Run it again with more time, or go without the searches: --no-witnesses",
            acceptable=searches.trouble != OUT_OF_TIME,
        )


def unsought(run: MutationRun) -> frozenset[str]:
    return frozenset() if set(run.searches.audited) >= run.texts.keys() else _OF_MISSING_CODE


def measurements(run: MutationRun) -> dict[str, Any]:
    searches = run.searches
    if not searches.made:
        return {}
    sought = searches.sought.values()
    figures = {
        "witnessed": sum(bool(each.test) for each in sought),
        "tests": len({each.test for each in sought} - {""}),
        "hints": dict(Counter(each.hint for each in sought if each.hint)),
        "not_searched": run.tally()[Fate.SURVIVED] - sum(_was_searched(each) for each in sought),
        "seconds": round(searches.seconds, 2),
    }
    return {"witnesses": figures}


def lines(run: MutationRun) -> Iterator[str]:
    searches, survived = run.searches, run.tally()[Fate.SURVIVED]
    if searches.sought:
        figures = measurements(run)["witnesses"]
        tests = f", shown by {counted(figures['tests'], 'test')}" if figures["tests"] else ""
        hints = sum(figures["hints"].values())
        yield (
            f"Witnesses: {figures['witnessed']:,} of {counted(survived, 'survivor')}{tests}; "
            f"{counted(hints, 'hint')}; {duration(searches.seconds)}."
            + _skipped({each for sought in searches.sought.values() for each in sought.stopped})
        )
    if searches.folder and (searches.sought or searches.missing):
        yield f"Save their tests in {searches.folder}/, from where the project can be imported."
    if searches.trouble:
        yield f"The searches fell short: {searches.trouble.rstrip('.')}."


def _shown(finding: Finding, sought: Sought) -> Finding:
    return dataclasses.replace(
        finding,
        rule="mutant-survived",
        outcome=Standing.REFUTED,
        message=f"{sought.words}\n{finding.message}",
        next=f"refute show {finding.id} --test",
        test=sought.test,
    )


def _was_searched(sought: Sought) -> bool:
    return bool(sought.test or sought.hint or not sought.words)


def _rank(sought: Sought | None) -> int:
    if sought and sought.hint:
        return Hint(sought.hint).rank
    return _FRUITLESS if sought and sought.tries else _UNSOUGHT


def _skipped(stopped: Iterable[str]) -> str:
    tried = " or ".join(sorted(stopped))
    return f" Calls that would {tried} were skipped." if tried else ""
