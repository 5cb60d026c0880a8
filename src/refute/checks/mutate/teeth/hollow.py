"""`test-hollow`: a test that is handed a wrong result, and fails only where something crashes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from refute.checks.mutate.teeth.bench import Bench
from refute.checks.mutate.teeth.written import Written, clipped, contrasted, differ
from refute.core.finding import Finding
from refute.core.words import counted
from refute.engine.masks import indices_of, mask_of
from refute.engine.survey import Probed
from refute.worker.teeth.facts import LEAVES, PRINTS, RETURNS, YIELDS, Ask, End, Seen

MOST_MUTANTS = 60
_MOST_COVERED, _MOST_DOUBTFUL = 500, 4
_PREFERRED = (RETURNS, YIELDS, PRINTS, LEAVES)


@dataclass(eq=False)
class Suspect:
    """A test that was seen to run no assertion that could fail it."""

    test: Written
    seen: dict[int, Seen]
    """Unmutated, by case."""
    usual: dict[int, dict[str, str]] = field(default_factory=dict)
    """By case, the results that a mutant could be seen to change."""
    covered: list[Probed] = field(default_factory=list)
    crashed: int = 0
    refused: bool = False
    """With some mutant, the project's code raises on purpose."""
    noticed: bool = False
    wrong: list[tuple[Probed, int, Seen]] = field(default_factory=list)
    """The mutants with which a case was given something else, and passed."""

    @property
    def aside(self) -> bool:
        return any(each.asserted_aside for each in self.seen.values())

    @property
    def cleared(self) -> bool:
        """It noticed a mutant, or it means just "this does not raise", as any two signs show."""
        signs = (
            self.refused,
            any(each.expects_no_error for each in self.test.readings),
            not any(each.given_a_value for each in self.seen.values()),
        )
        plainly = any(
            each.guards_against_a_crash or (each.names_a_case and self.refused)
            for each in self.test.readings
        )
        tries_to_assert = self.aside or any(each.misfires for each in self.seen.values())
        return self.noticed or ((plainly or sum(signs) >= 2) and not tries_to_assert)


def suspect(bench: Bench, test: Written, seen: dict[int, Seen]) -> Suspect | None:
    """`seen` has every case of the test."""
    baseline, cases = bench.session.baseline, seen.values()
    if any(each.excused for each in test.readings) or test.cases & baseline.spawning:
        return None
    if any(each.asserted or each.guarded or each.idle or each.unrun for each in cases):
        return None
    # With Hypothesis, a test that asserts nothing is a search for a crash.
    if test.cases & baseline.with_examples and not any(each.toothless for each in cases):
        return None
    found = Suspect(test, seen)
    return found if any(each.files for each in cases) and not found.cleared else None


def accuse(bench: Bench, suspects: Sequence[Suspect]) -> Iterator[Finding]:
    again = bench.each(mask_of(case for x in suspects for case in x.seen), Ask.RESULTS)
    for each in suspects:
        each.usual = {case: _steady(seen, again.get(case)) for case, seen in each.seen.items()}
        each.covered = bench.covered_by(each.test.cases, bench.session.survey.mutants)
    hopeful = [x for x in suspects if any(x.usual.values()) and len(x.covered) <= _MOST_COVERED]
    # A few cheap mutants show whether there is a wrong value to miss. If so, all have their say.
    first = {
        x: (list(filter(bench.is_cheap, x.covered)) or x.covered)[:MOST_MUTANTS] for x in hopeful
    }
    _try_all(bench, first)
    _try_all(bench, {x: [p for p in x.covered if p not in first[x]] for x in hopeful if x.wrong})
    for each in hopeful:
        if not each.cleared and (finding := _accusation(bench, each)):
            yield finding


def _steady(seen: Seen, again: Seen | None) -> dict[str, str]:
    """The results that two unmutated runs agree on, as they would not on a time or an address."""
    keys = (key for key in seen.telling if key in seen.results)
    same = {x: seen.results[x] for x in keys if again and again.results.get(x) == seen.results[x]}
    return {key: value for key, value in same.items() if (key, value) != (PRINTS, "''")}


def _try_all(bench: Bench, mutants: Mapping[Suspect, Sequence[Probed]]) -> None:
    by_mutant: dict[str, tuple[Probed, list[Suspect]]] = {}
    for each, some in mutants.items():
        for probed in some:
            by_mutant.setdefault(probed.mutant.id, (probed, []))[1].append(each)
    for probed in bench.in_turn(probed for probed, _ in by_mutant.values()):
        _try(bench, probed, [each for each in by_mutant[probed.mutant.id][1] if not each.cleared])


def _try(bench: Bench, probed: Probed, suspects: Sequence[Suspect]) -> None:
    covering = bench.target(probed).covering
    cases = {each: indices_of(each.test.cases & covering) for each in suspects}
    answers = bench.each(mask_of(i for some in cases.values() for i in some), Ask.RESULTS, probed)
    for each, some in cases.items():
        ends = {answers[case].end if case in answers else End.CRASHED for case in some}
        each.noticed |= End.NOTICED in ends
        each.refused |= End.REFUSED in ends
        each.crashed += not ends.isdisjoint((End.CRASHED, End.REFUSED))
        for case in some if ends == {End.PASSED} else ():
            ignored = not each.aside or _died_asserting(answers[case])
            if ignored and _differing(each.usual[case], answers[case].results):
                each.wrong.append((probed, case, answers[case]))
                break


def _accusation(bench: Bench, suspect: Suspect) -> Finding | None:
    def promise(wrong: tuple[Probed, int, Seen]) -> tuple[int, bool, int]:
        key = _differing(suspect.usual[wrong[1]], wrong[2].results)[0]
        kind, nothing = key.partition("\n")[0], wrong[2].results[key] == "None"
        return _PREFERRED.index(kind), nothing, wrong[0].mutant.end_line - wrong[0].mutant.line

    for probed, case, first in sorted(suspect.wrong, key=promise)[:_MOST_DOUBTFUL]:
        # A result that rests on the clock or on chance differs with no mutant too.
        again = bench.each(1 << case, Ask.RESULTS, probed).get(case)
        control = bench.control(1 << case, Ask.RESULTS, probed).get(case)
        if not (again and control and again.end == control.end == End.PASSED):
            continue
        usual = suspect.usual[case]
        for key in _differing(usual, first.results):
            before, after = usual[key], first.results[key]
            if (control.results.get(key), again.results.get(key)) == (before, after):
                mutant = probed.mutant
                message = (
                    f"{_why(suspect)} With this change to {mutant.path}:{mutant.line}, "
                    f"{_change(key, before, after)}, and the test passes. {_tally(suspect)}"
                )
                return suspect.test.accusation("test-hollow", message, bench.session, mutant, case)
    return None


def _differing(usual: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Best first: a test's last call is mostly the one that it is about."""
    keys = [key for key in reversed(list(usual)) if key in now and differ(usual[key], now[key])]
    return sorted(keys, key=lambda key: _PREFERRED.index(key.partition("\n")[0]))


def _died_asserting(seen: Seen) -> bool:
    return any(death.startswith("AssertionError") for death in seen.deaths)


def _why(suspect: Suspect) -> str:
    if suspect.aside:
        return "It asserts only in another thread, where a failure does not fail the test."
    faults = list(dict.fromkeys(x for each in suspect.seen.values() for x in each.toothless))
    if not faults:
        return "It asserts nothing."
    more = f", and {counted(len(faults) - 1, 'other')} would not fail it either" * (len(faults) > 1)
    return f"Its assertion {faults[0]}{more}."


def _change(key: str, before: str, after: str) -> str:
    kind, *about = key.split("\n")
    before, after = contrasted(before, after)
    if kind == PRINTS:
        return f"it prints {after} and not {before}"
    what = f"{LEAVES} {about[-1]} as" if kind == LEAVES else kind
    return f"{clipped(about[0])} {what} {after} and not {before}"


def _tally(suspect: Suspect) -> str:
    failed = f"{suspect.crashed:,}, by a crash or a hang" if suspect.crashed else "none"
    return f"Of the {counted(len(suspect.covered), 'mutant')} that it covers, it fails on {failed}."
