"""`test-circular`: looking for the mutants that move both sides of an assertion at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from refute.checks.mutate.budget import most_telling_first
from refute.checks.mutate.teeth.bench import Bench
from refute.checks.mutate.teeth.hollow import MOST_MUTANTS
from refute.checks.mutate.teeth.model import Circle
from refute.checks.mutate.teeth.report import pins
from refute.checks.mutate.teeth.written import Written, contrasted, differ
from refute.core.finding import Finding
from refute.engine.masks import indices_of, mask_of
from refute.engine.survey import Probed
from refute.engine.verdict import Fate, Verdict
from refute.worker.teeth.facts import DATA, Ask, End, Mirror, Seen, Source

_SOURCES = {
    Source.CONSTANT: "takes its expected value from {}, which is part of the code under test",
    Source.SAME_CALL: "compares one call of {} with another just like it",
    Source.OTHER_CALL: "takes its expected value from {}(), which is part of the code under test",
}
_MOST_CASES = 8
_NOTHING = f"{DATA}None"


@dataclass(eq=False)
class _Lead:
    test: Written
    mirror: Mirror
    cases: int
    candidates: list[Probed] = field(default_factory=list)
    moves: dict[str, Finding] = field(default_factory=dict)

    @property
    def strict(self) -> bool:
        """A function that is pinned in part is a fair thing to state another's result by."""
        return self.mirror.source == Source.OTHER_CALL


class Search:
    def __init__(self, bench: Bench, all_operators: bool, sharded: bool) -> None:
        """If `sharded`, a mutant of the run that has no verdict here gets one elsewhere."""
        self._bench, self._all_operators, self._sharded = bench, all_operators, sharded
        self._run = run = bench.session.run
        self._selected = {mutant.id for mutant in run.mutants}
        self._by_path: dict[str, list[Probed]] = {}
        for probed in bench.session.survey.mutants:
            self._by_path.setdefault(probed.mutant.path, []).append(probed)
        self._usual: dict[int, Seen] = {}

    def circles(self, tests: Sequence[Written]) -> Iterator[Circle]:
        leads = [lead for test in tests for lead in self._leads(test)]
        leads = [lead for lead in leads if any(map(self._may_survive, lead.candidates))]
        self._usual = self._bench.each(_union(lead.cases for lead in leads), Ask.SIDES)
        self._try(leads, surviving=True)
        self._try([lead for lead in leads if lead.strict and lead.moves], surviving=False)
        return (Circle(lead.moves, lead.strict) for lead in leads if lead.moves)

    def _leads(self, test: Written) -> list[_Lead]:
        leads: dict[tuple[str, str], _Lead] = {}
        for reading in test.readings:
            for mirror in reading.mirrors:
                lead = leads.setdefault((mirror.key, mirror.name), _Lead(test, mirror, 0))
                lead.cases |= mask_of(reading.cases) & test.cases
        for lead in leads.values():
            candidates = self._candidates(lead)
            if not lead.strict or (self._all_operators and len(candidates) <= MOST_MUTANTS):
                lead.candidates = candidates[:MOST_MUTANTS]
        return list(leads.values())

    def _candidates(self, lead: _Lead) -> list[Probed]:
        bench, mirror = self._bench, lead.mirror
        if mirror.source == Source.SAME_CALL:
            return bench.covered_by(lead.cases, bench.session.survey.mutants)
        inside = {
            each.mutant.id: each
            for path, first, last in mirror.spans
            for each in self._by_path.get(path, ())
            if first <= each.mutant.line <= last
        }
        if mirror.source == Source.CONSTANT:
            return most_telling_first(list(inside.values()))
        return bench.covered_by(lead.cases, inside.values())

    def _verdict(self, probed: Probed) -> Verdict | None:
        return self._run.verdicts.get(probed.mutant.id)

    def _may_survive(self, probed: Probed) -> bool:
        if verdict := self._verdict(probed):
            return verdict.fate is Fate.SURVIVED
        return self._sharded and probed.mutant.id in self._selected

    def _try(self, leads: Sequence[_Lead], surviving: bool) -> None:
        """First the mutants that could accuse a test, and then those that could clear it."""
        waiting: dict[str, tuple[Probed, list[_Lead]]] = {}
        for lead in leads:
            for probed in lead.candidates:
                verdict = self._verdict(probed)
                clears = not self._may_survive(probed) and pins(verdict)
                if self._may_survive(probed) if surviving else clears:
                    waiting.setdefault(probed.mutant.id, (probed, []))[1].append(lead)
        order = sorted((each for each, _ in waiting.values()), key=_place)
        for probed in self._bench.in_turn(order):
            wanted = [x for x in waiting[probed.mutant.id][1] if not self._settled(x, surviving)]
            self._try_one(probed, wanted)

    def _settled(self, lead: _Lead, surviving: bool) -> bool:
        """Whether no other mutant could change what is said of it."""
        verdicts = [self._run.verdicts.get(key) for key in lead.moves]
        if not surviving:
            return any(map(pins, verdicts))
        survived = any(each and each.fate is Fate.SURVIVED for each in verdicts)
        return survived and not (lead.strict and self._sharded)

    def _try_one(self, probed: Probed, leads: Sequence[_Lead]) -> None:
        bench, target = self._bench, self._bench.target(probed)
        cases = {
            lead: indices_of(lead.cases if target.early else lead.cases & target.covering)
            for lead in leads
        }
        tests = mask_of(case for some in cases.values() for case in some[:_MOST_CASES])
        first = bench.each(tests, Ask.SIDES, probed)
        if not any(self._moved(lead, self._usual, first) for lead in leads):
            return
        # A value that rests on the clock or on chance moves with no mutant too.
        again = bench.each(tests, Ask.SIDES, probed)
        control = bench.control(tests, Ask.SIDES, probed)
        for lead in leads:
            moved = self._moved(lead, self._usual, first)
            if moved and moved == self._moved(lead, control, again):
                lead.moves[probed.mutant.id] = self._finding(lead, probed, *moved)

    def _moved(
        self, lead: _Lead, usual: dict[int, Seen], mutated: dict[int, Seen]
    ) -> tuple[str, str] | None:
        """A value that the assertion compares and what it becomes, if the other side follows."""
        key, of_a_constant = lead.mirror.key, lead.mirror.source == Source.CONSTANT
        for case in indices_of(lead.cases & mask_of(usual) & mask_of(mutated)):
            if not usual[case].end == mutated[case].end == End.PASSED:
                continue
            pairs = [_pairs(each[case].sides.get(key, [])) for each in (usual, mutated)]
            for before, after in zip(*pairs, strict=False):
                # Comparing two of the project's objects is a test of their `__eq__`.
                plain = of_a_constant or all(each.startswith(DATA) for each in before)
                broken = lead.strict and _NOTHING in after
                if all(map(differ, before, after)) and plain and not broken:
                    return before[1][1:], after[1][1:]
        return None

    def _finding(self, lead: _Lead, probed: Probed, before: str, after: str) -> Finding:
        mirror, mutant = lead.mirror, probed.mutant
        before, after = contrasted(before, after)
        message = (
            f"Its assertion at {mirror.path}:{mirror.line} "
            f"{_SOURCES[Source(mirror.source)].format(mirror.name)}. "
            f"With this change to {mutant.path}:{mutant.line}, both sides go from {before} to "
            f"{after}, and no test notices. Write the value out, here or in one other test."
        )
        return lead.test.accusation("test-circular", message, self._bench.session, mutant, None)


def _place(probed: Probed) -> tuple[bool, str, int, str]:
    """One that leaves a value, and only a wrong one, makes the plainer case."""
    mutant = probed.mutant
    return mutant.statement or "None" in mutant.replacement, mutant.path, mutant.start, mutant.id


def _pairs(values: list[str]) -> list[tuple[str, str]]:
    return list(zip(values[::2], values[1::2], strict=False))


def _union(masks: Iterator[int]) -> int:
    return mask_of(index for mask in masks for index in indices_of(mask))
