"""The search for one survivor: replay the tests' calls, steer them, and vary them."""

from __future__ import annotations

import contextlib
import itertools
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

from . import inside, steer
from .bench import FIRST, Bench, Shown
from .corpus import Corpus, entry_of
from .gauges import SITE, Gauges
from .notebook import Notebook
from .program import Kind, Program, Step, slots
from .races import Races, is_threaded
from .running import Run
from .vary import Entry
from .world import World

EFFORT = 32_000
"""In steps of programs."""
MOST_SECONDS = 8.0
"""Of processor time. Only a search of slow code ends by this, and then it may not repeat."""
_MOST_REPEATS = 400
_STEER_EVERY, _WEIGHED, _ALWAYS_INSIDE = 150, 25, 200
_CUT_DOWN, _SHORT = 6, 6
_SLOW, _LARGE = 0.02, 5000


class _Over(Exception):
    pass


class Search:
    def __init__(
        self, bench: Bench, corpus: Corpus, gauges: Gauges, gauged: World | None, effort: float
    ) -> None:
        """With a `gauged` original, a program that does not reach the mutant is passed over."""
        self.notebook = Notebook(bench)
        self.reached = 0
        self._bench, self._corpus, self._gauges, self._gauged = bench, corpus, gauges, gauged
        self._interpreter, self._chance = bench.interpreter, corpus.chance
        self._races = Races(bench.interpreter, bench.habits, bench.original, bench.mutant)
        self._reaching: list[Entry] = []
        self._infected: list[Entry] = []
        self._others: list[Entry] = []
        self._to_steer: list[tuple[Entry, list[int]]] = []
        self._features: set[object] = set()
        self._ceilings: dict[tuple[str, str], float] = {}
        """For each parameter, the size from which calls have been seen to take long."""
        self._tried: set[int] = set()
        self._repeats = 0
        self._effort = EFFORT * effort
        seconds = MOST_SECONDS * max(effort, 1)
        self._until = self._interpreter.cost + self._effort, time.process_time() + seconds

    def retry(self, programs: Sequence[Program]) -> None:
        """Those that an earlier search found."""
        with contextlib.suppress(_Over):
            for given in programs:
                if not is_threaded(given):
                    self._attempt(given)
                elif race := self._races.replayed(given):
                    self.notebook.proof = self._races.written(race)
                    raise _Over
            self.notebook.weigh(programs)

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
        if not self.notebook.proof:
            self.notebook.weigh([entry.program for entry in self._reaching[:_WEIGHED]])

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
        if self._ceilings and any(
            size >= self._ceilings.get(x, math.inf) for x, size in _large(given)
        ):
            return
        began = time.process_time()
        shown = self._compare(given, keep)
        if time.process_time() - began > _SLOW and not keep:
            self._ceilings |= {place: size / 10 for place, size in _large(given)}
        if shown:
            self.notebook.consider(shown)
        if self.notebook.proof and not self.notebook.improvable:
            raise _Over
        if self.notebook.proof:
            self._until = min(self._until[0], interpreter.cost + self._effort / 4), self._until[1]

    def _compare(self, given: Program, keep: bool) -> Shown | None:
        interpreter, gauges = self._interpreter, self._gauges
        ours = interpreter.run(self._gauged or self._bench.original, given, FIRST, True, look=True)
        if ours is None:
            return None
        reached = SITE in gauges.blocks or not self._gauged
        entry = self._note(ours, len(given.steps), reached, keep)
        if not reached:
            return None
        self.reached += 1
        looks_inside = self.reached < _ALWAYS_INSIDE or self.reached % 4 == 0
        state = inside.state_of(ours, interpreter.ours) if looks_inside else {}
        theirs = interpreter.run(self._bench.mutant, ours.program, FIRST)
        if theirs is None:
            return None
        if ours.outcomes != theirs.outcomes and (shown := self._bench.difference(ours, theirs)):
            return shown
        if state and (
            unseen := inside.state_difference(state, inside.state_of(theirs, interpreter.ours))
        ):
            entry = entry or entry_of(ours, len(given.steps))
            self._keep_infected(entry)
            self.notebook.note_state(entry.program, unseen.hint)
        return None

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
        dials += steer.pauses(entry.program) if entry.timed else ()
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
                    self.notebook.proof = self._races.written(race)
                    raise _Over


def _large(given: Program) -> Iterator[tuple[tuple[str, str], float]]:
    for _, node, key, parameter in slots(given):
        if (
            key
            and type(node.data) in (int, float)
            and node.kind is Kind.VALUE
            and abs(node.data) > _LARGE
        ):
            yield (key, parameter), abs(node.data)
