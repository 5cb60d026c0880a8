"""One run from the parts of it that several machines made, each with a baseline of its own."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from refute.checks.mutate.run import MutationRun
from refute.engine.masks import indices_of, mask_of
from refute.engine.verdict import Fate, Verdict
from refute.worker.messages import stem


def combine(run: MutationRun, parts: Mapping[str, MutationRun]) -> None:
    """Give `run` what the parts, by name, found out about its mutants. It may be one of them.

    Every field that is not set here stays as `run` has it, which suits whatever one machine does
    for all. A field with an entry for each mutant has to be gathered here, as the verdicts are.
    """
    tests = list(dict.fromkeys(key for part in parts.values() for key in _keys(part.tests)))
    places = {key: index for index, key in enumerate(tests)}
    flaky = list(dict.fromkeys(test for part in parts.values() for test in part.flaky))
    verdicts: dict[str, Verdict] = {}
    for part in parts.values():
        moved = _mover([places[key] for key in _keys(part.tests)])
        doubted = known_as(flaky, part.tests)
        for key, verdict in part.verdicts.items():
            if key not in verdicts or verdicts[key].fate is Fate.UNDECIDED:
                kept = _withdrawn(verdict) if verdict.killer in doubted else verdict
                verdicts[key] = dataclasses.replace(
                    kept, covering=moved(kept.covering), ran=moved(kept.ran)
                )
    controls = [
        dataclasses.replace(control, account=f"{control.account} on {name}")
        for name, part in parts.items()
        for control in part.controls
    ]
    remarks = list(dict.fromkeys(remark for part in parts.values() for remark in part.remarks))
    run.verdicts = {
        mutant.id: verdicts[mutant.id] for mutant in run.mutants if mutant.id in verdicts
    }
    run.tests, run.controls, run.remarks = [test for test, _ in tests], controls, remarks
    run.flaky = [test for test in dict.fromkeys([*run.tests, *flaky]) if test in set(flaky)]


def known_as(names: Collection[str], tests: Iterable[str]) -> set[str]:
    """Those of one machine's `tests` that other machines' `names` may mean.

    Parameters can give a test another id on each machine, so an unknown id means all its cases.
    """
    if not names:
        return set()
    here = set(tests)
    unknown = {stem(name) for name in names if name not in here}
    return {test for test in here if test in names or stem(test) in unknown}


def _withdrawn(kill: Verdict) -> Verdict:
    reason = f"{kill.killer} failed with it, but proved flaky in another part of the run"
    return dataclasses.replace(kill, fate=Fate.UNDECIDED, reason=reason, killer="", ending=None)


def _keys(tests: Sequence[str]) -> list[tuple[str, int]]:
    """A suite may hold one id twice."""
    seen: Counter[str] = Counter()
    keys = []
    for test in tests:
        keys.append((test, seen[test]))
        seen[test] += 1
    return keys


def _mover(places: list[int]) -> Callable[[int], int]:
    if places == list(range(len(places))):
        return lambda mask: mask
    return functools.cache(lambda mask: mask_of(places[index] for index in indices_of(mask)))
