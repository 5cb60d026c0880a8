"""What a search has found so far: a witness, or else the most telling hint."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import inside
from .bench import FEW, FIRST, MANY, Bench, Shown
from .program import Kind, Program
from .proof import Proof, after, guards_of
from .running import Run
from .shrink import shrink
from .terms import Hint
from .world import World
from .writing import Writer

_MOST_DOUBTFUL, _MOST_UNSTEADY = 6, 12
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


class Notebook:
    def __init__(self, bench: Bench) -> None:
        self.proof: Proof | None = None
        self.improvable = False
        """The witness needs an object that was made with a zero, and a plainer one may turn up."""
        self.clue: Clue | None = None
        self._bench, self._interpreter = bench, bench.interpreter
        self._explained: Counter[Hint] = Counter()
        self._doubtful = self._unsteady = 0

    def consider(self, shown: Shown) -> None:
        bench, doubt = self._bench, shown.claim.doubt
        if self.proof and (doubt or bench.habits.is_degenerate(shown.run.program)):
            return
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
                self.proof = bench.written(steady)
                self.improvable = bench.habits.is_degenerate(steady.run.program)
                return
            self._unsteady += 1
        steadily = shown.claim.doubt and bench.steady(shown.run.program, 3 * FEW)
        hint = (steadily and shown.claim.doubt) or Hint.UNSTEADY
        if self._improves(hint) and (hint is not Hint.UNSTEADY or self._differs_twice(shown)):
            timed = any(step.node.kind is Kind.WAIT for step in shown.run.program.steps)
            patched = frozenset(shown.run.read - {"?"} if timed else ())
            line = bench.written(shown._replace(patched=patched)).line
            self._hint(hint, shown.run.program, line, shown.why)

    def _differs_twice(self, shown: Shown) -> bool:
        """Whether the original agrees with itself, given the same date and random numbers."""
        again = self._bench.once(shown.run.program)
        return bool(again and again.claim == shown.claim)

    def note_state(self, given: Program, hint: Hint) -> None:
        if self._improves(hint) and self._explained[hint] < _MOST_DOUBTFUL:
            self._explained[hint] += 1
            self._explain_state(given, hint)

    def _explain_state(self, given: Program, hint: Hint) -> None:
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

    def weigh(self, programs: Sequence[Program]) -> None:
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
