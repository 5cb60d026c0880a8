"""The search for one survivor: replay the tests' calls, steer them, and vary them."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from . import inside, steer
from .bench import FEW, FIRST, MANY, Bench, Shown
from .corpus import Corpus, entry_of
from .gauges import SITE, Gauges
from .program import Kind, Program, Step
from .proof import Proof, after, guards_of
from .races import Races, is_threaded
from .running import Run
from .shrink import shrink
from .terms import Hint
from .vary import Entry
from .world import World
from .writing import Writer

EFFORT = 32_000
"""In steps of programs."""
MOST_SECONDS = 8.0
"""Of processor time. Only a search of slow code ends by this, and then it may not repeat."""
_MOST_DOUBTFUL, _MOST_UNSTEADY, _MOST_REPEATS = 6, 12, 400
_STEER_EVERY, _WEIGHED, _ALWAYS_INSIDE = 150, 25, 200
_CUT_DOWN, _SHORT = 6, 6
_MORE_WORK, _LEAST_WORK = 1.2, 5
_OPENINGS = {
    Hint.ODD: "It differs on an odd input ({})",
    Hint.PRIVATE: "It differs through {}, which is not public",
    Hint.UNSTEADY: "It differs, but so does the original from run to run or from day to day",
    Hint.MESSAGE: "Only a message or the kind of error differs",
    Hint.ORDER: "Only the order of equals differs",
    Hint.MEMORY: "It keeps more in memory",
    Hint.STATE: "Only private state differs",
    Hint.WORK: "Only the work done differs",
}


class Clue(NamedTuple):
    hint: Hint
    words: str
    program: Program


class _Over(Exception):
    pass


class Search:
    def __init__(self, bench: Bench, corpus: Corpus, gauges: Gauges, gauged: World | None) -> None:
        """With a `gauged` original, a program that does not reach the mutant is passed over."""
        self.proof: Proof | None = None
        self.clue: Clue | None = None
        self.tries = self.reached = 0
        self._bench, self._corpus, self._gauges, self._gauged = bench, corpus, gauges, gauged
        self._interpreter, self._chance = bench.interpreter, corpus.chance
        self._races = Races(bench.interpreter, bench.habits, bench.original, bench.mutant)
        self._reaching: list[Entry] = []
        self._infected: list[Entry] = []
        self._others: list[Entry] = []
        self._to_steer: list[tuple[Entry, list[int]]] = []
        self._features: set[object] = set()
        self._explained: Counter[Hint] = Counter()
        self._tried: set[int] = set()
        self._doubtful = self._unsteady = self._repeats = 0
        self._until = self._interpreter.cost + EFFORT, time.process_time() + MOST_SECONDS

    def retry(self, programs: Sequence[Program]) -> None:
        """Those that an earlier search found."""
        with contextlib.suppress(_Over):
            for given in programs:
                if not is_threaded(given):
                    self._attempt(given)
                elif race := self._races.replayed(given):
                    self._finish(self._races.written(race))
            self._weigh(programs)

    def run(self, seeds: Sequence[Entry], subjects: Sequence[Any], of_a_lock: bool) -> None:
        """`subjects` are functions and classes to make up calls of."""
        with contextlib.suppress(_Over):
            for entry in seeds:
                self._attempt(entry.program, keep=True)
            for entry in self._chance.sample(self._reaching, min(len(self._reaching), _CUT_DOWN)):
                self._cut_down(entry.program)
            for subject in itertools.islice(itertools.cycle(subjects), 12 * len(subjects)):
                if node := self._corpus.arguments.call_of(subject):
                    self._attempt(Program((Step(0, node),)), keep=not self._others)
            for turn in itertools.count() if self._reaching or self._others else ():
                if of_a_lock and turn % 10 == 0 and self._reaching:
                    self._race(turn // 10)
                if turn % _STEER_EVERY == 0 and self._to_steer:
                    self._steer(*self._to_steer.pop(0))
                self._attempt(self._corpus.vary.of(self._parent()))
        if not self.proof:
            self._weigh([entry.program for entry in self._reaching[:_WEIGHED]])

    def _cut_down(self, given: Program) -> None:
        """Most steps of a long test have no bearing on the mutant, and only slow the search."""
        size = len(given.steps) // 2
        while size and len(given.steps) > _SHORT and self._gauged:
            for at in reversed(range(0, len(given.steps), size)):
                shorter = given.with_steps([*given.steps[:at], *given.steps[at + size :]])
                self._gauges.reset()
                run = shorter.steps and self._interpreter.run(self._gauged, shorter, FIRST, True)
                given = shorter if run and SITE in self._gauges.blocks else given
            size //= 2
        self._attempt(given, keep=True)

    def _parent(self) -> Entry:
        groups = [self._reaching, self._infected, self._others]
        weights = [weight * bool(group) for weight, group in zip((6, 4, 1), groups, strict=True)]
        group = self._chance.choices(groups, weights)[0]
        return min(self._chance.choices(group, k=2), key=lambda entry: len(entry.program.steps))

    def _attempt(self, given: Program, keep: bool = False) -> None:
        interpreter = self._interpreter
        spent = interpreter.cost > self._until[0] or time.process_time() > self._until[1]
        if spent or self._repeats > _MOST_REPEATS:
            raise _Over
        self._gauges.reset()
        if (key := hash(repr(given) if keep else given)) in self._tried or not given.steps:
            self._repeats += 1
            interpreter.cost += 1
            return
        self._tried.add(key)
        self._repeats = 0
        self._compare(given, keep)

    def _compare(self, given: Program, keep: bool = False) -> None:
        interpreter, gauges = self._interpreter, self._gauges
        gauges.reset()
        self.tries += 1
        ours = interpreter.run(self._gauged or self._bench.original, given, FIRST, True, look=True)
        if ours is None:
            return
        reached = SITE in gauges.blocks or not self._gauged
        entry = self._note(ours, len(given.steps), reached, keep)
        if not reached:
            return
        self.reached += 1
        looks_inside = self.reached < _ALWAYS_INSIDE or self.reached % 4 == 0
        state = inside.state_of(ours, interpreter.ours) if looks_inside else {}
        theirs = interpreter.run(self._bench.mutant, ours.program, FIRST)
        if theirs is None:
            return
        if ours.outcomes != theirs.outcomes and (shown := self._bench.difference(ours, theirs)):
            self._consider(shown)
        elif state and (
            unseen := inside.state_difference(state, inside.state_of(theirs, interpreter.ours))
        ):
            entry = entry or entry_of(ours, len(given.steps))
            self._keep_infected(entry)
            if self._improves(unseen.hint) and self._explained[unseen.hint] < _MOST_DOUBTFUL:
                self._explained[unseen.hint] += 1
                self._note_state(entry.program, unseen.hint)

    def _note(self, ours: Run, length: int, reached: bool, keep: bool) -> Entry | None:
        """Keep it to be varied, if it did something new."""
        features = {(reached, each) for each in self._gauges.features()}
        if not self._gauged:
            features = {
                tuple(step.node.data for step in ours.program.steps[-3:] if step.node.parts)
            }
        crashed = any(each and each.error and not each.error.deliberate for each in ours.outcomes)
        if not keep and (
            crashed or features <= self._features or self._bench.habits.oddity(ours.program)
        ):
            return None
        novel = not features <= self._features
        self._features |= features
        entry = entry_of(ours, length)
        (self._reaching if reached else self._others).append(entry)
        gaps = self._gauges.gaps
        if novel and gaps:
            aims = [x for x in self._gauges.at_site if x in gaps] or list(gaps)[-2:]
            self._to_steer.append((entry, aims))
            self._to_steer.sort(key=lambda each: each[1][0] not in self._gauges.at_site)
        return entry

    def _keep_infected(self, entry: Entry) -> None:
        infected = self._infected
        if not self._bench.habits.oddity(entry.program):
            if len(infected) >= 30:
                del infected[self._chance.randrange(len(infected))]
            infected.append(entry)

    def _steer(self, entry: Entry, aims: list[int]) -> None:
        dials = list(steer.dials(entry.program, self._bench.habits))
        for dial in self._chance.sample(dials, min(len(dials), 6)):
            for aim in aims[:3]:

                def gap_of(given: Program, aim: int = aim) -> float | None:
                    self._tried.discard(hash(given))
                    self._attempt(given)
                    return self._gauges.gaps.get(aim)

                steer.steer(dial, gap_of)

    def _race(self, turn: int) -> None:
        entry = self._reaching[turn] if turn < min(len(self._reaching), 8) else self._parent()
        given = entry.program if turn < 8 else self._corpus.vary.of(entry)
        for paired in self._races.pairings(given, self._chance):
            for fine in (False, True) if turn % 3 == 0 else (False,):
                if self._interpreter.cost > self._until[0]:
                    raise _Over
                if race := self._races.found_in(paired, fine):
                    self._finish(self._races.written(race))

    def _consider(self, shown: Shown) -> None:
        bench, doubt = self._bench, shown.claim.doubt
        if doubt:
            # What makes it doubtful may have nothing to do with the difference.
            self._doubtful += 1
            curable = doubt in (Hint.ODD, Hint.PRIVATE) and self._doubtful < _MOST_DOUBTFUL
            if not (curable or self._improves(doubt)):
                return
            if (again := bench.once(shown.run.program)) is None:
                return
            shown = bench.shrunk(again, steadily=False)
        if shown.claim.doubt is None and self._unsteady < _MOST_UNSTEADY:
            steady = bench.steady(shown.run.program, FEW)
            if steady is None:  # An earlier step may be the unsteady part.
                shown = bench.shrunk(shown, steadily=False)
                steady = bench.steady(shown.run.program, FEW)
            if steady and not steady.claim.doubt:
                steady = bench.steady(bench.shrunk(steady, steadily=True).run.program, MANY)
            if steady and not steady.claim.doubt:
                self._finish(bench.written(steady))
            self._unsteady += 1
        hint = shown.claim.doubt or Hint.UNSTEADY
        if self._improves(hint) and (hint is not Hint.UNSTEADY or self._differs_twice(shown)):
            timed = any(step.node.kind is Kind.WAIT for step in shown.run.program.steps)
            patched = frozenset(shown.run.read - {"?"} if timed else ())
            line = bench.written(shown._replace(patched=patched)).line
            self._hint(hint, shown.run.program, line, shown.why)

    def _differs_twice(self, shown: Shown) -> bool:
        """Whether the original agrees with itself, given the same date and random numbers."""
        again = self._bench.once(shown.run.program)
        return bool(again and again.claim == shown.claim)

    def _note_state(self, given: Program, hint: Hint) -> None:
        best: list[tuple[Run, str]] = []

        def still_shows(smaller: Program) -> bool:
            runs = [self._interpreter.run(x, smaller, FIRST, True) for x in self._thrice()]
            states = [inside.state_of(run, self._interpreter.ours) for run in runs if run]
            if len(states) < len(runs) or states[0] != states[1]:
                return False
            unseen = inside.state_difference(states[0], states[2])
            if unseen and unseen.hint is hint and runs[0] and all(runs[0].outcomes):
                best.append((runs[0], unseen.words))
                return True
            return False

        if still_shows(given):
            shrink(given, still_shows, self._bench.habits)
            run, words = best[-1]
            self._hint(hint, run.program, f"{self._after(run)}{words} with this change.")

    def _thrice(self) -> Iterator[World]:
        yield from (self._bench.original, self._bench.original, self._bench.mutant)

    def _weigh(self, programs: Sequence[Program]) -> None:
        for given in sorted(programs, key=lambda each: len(each.steps)) if not self.clue else ():
            counts = [inside.lines_run(self._interpreter, x, given) for x in self._thrice()]
            _, ours, theirs = (each.total() if each else 0 for each in counts)
            least, most = sorted([ours, theirs])
            run = self._interpreter.run(self._bench.original, given, FIRST, True)
            if (
                least
                and most >= max(least * _MORE_WORK, least + _LEAST_WORK)
                and run
                and all(run.outcomes)
            ):
                words = (
                    f"{self._after(run)}{ours:,} lines have run, and {theirs:,} with this change."
                )
                return self._hint(Hint.WORK, given, words)
        return None

    def _after(self, run: Run) -> str:
        writer = Writer(run.program, run.read - {"?"}, self._interpreter.names.exports())
        return after(writer.statements(run.program.steps, guards_of(run, writer), None))

    def _improves(self, hint: Hint) -> bool:
        return self.clue is None or hint.rank < self.clue.hint.rank

    def _hint(self, hint: Hint, given: Program, line: str, why: str = "") -> None:
        line = line.replace("After `", "after `", 1) if line.startswith("After `") else line
        self.clue = Clue(hint, f"{_OPENINGS[hint].format(why)}: {line}", given)

    def _finish(self, proof: Proof) -> None:
        self.proof = proof
        raise _Over
