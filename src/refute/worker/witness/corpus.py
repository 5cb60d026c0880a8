"""What one process knows of the project for making up calls: its names, and the tests' habits."""

from __future__ import annotations

import random
from collections.abc import Collection, Sequence
from typing import Any

from . import program
from .arguments import Arguments
from .bench import FIRST
from .dictionary import Dictionary
from .habits import Habits
from .program import Kind, Node, Program
from .running import Interpreter, Run
from .scalars import Scalars
from .vary import Entry, Vary
from .world import World

_MOST_RELEVANT, _MOST_OTHERS = 150, 200


class Corpus:
    def __init__(self, interpreter: Interpreter, dictionary: Dictionary, seed: str) -> None:
        self.chance = random.Random(seed)
        self.habits = Habits(interpreter.signatures, dictionary.statement)
        scalars = Scalars(self.chance, dictionary)
        self.arguments = Arguments(self.chance, self.habits, scalars, interpreter.names)
        self.vary = Vary(self.chance, self.habits, scalars, self.arguments, interpreter.ours)
        self._interpreter = interpreter

    def load(self, seeds: Sequence[Any], world: World, relevant: Collection[int]) -> list[Entry]:
        """Learn from the seeds. Those with these indices are run, and returned."""
        others = [index for index in range(len(seeds)) if index not in relevant]
        chosen = sorted(relevant)[:_MOST_RELEVANT]
        entries = []
        self._interpreter.learning = True
        for index in [*chosen, *others[:_MOST_OTHERS]]:
            seed = program.from_wire(seeds[index]["program"])
            run = (
                self._interpreter.run(world, seed, FIRST, settle=True)
                if index in relevant
                else None
            )
            self.habits.learn(seed, run.results if run else {})
            entries += [entry_of(run)] if run else []
            setters = [
                seed.steps[at].node for at in seeds[index]["setters"] if at < len(seed.steps)
            ]
            self._note_setters(setters)
        self._interpreter.learning = False
        self.vary.relatives = entries
        return entries

    def _note_setters(self, setters: list[Node]) -> None:
        known = self.vary.setters
        known += [node for node in setters if node not in known and not program.needs(node)]


def entry_of(run: Run, length: int | None = None) -> Entry:
    """`length` leaves out the looks."""
    given: Program = run.program._replace(steps=run.program.steps[:length])
    timed = bool(run.read) or any(node.kind is Kind.CLOCK for node in program.nodes(given))
    types = {step.id: type(run.results[step.id]) for step in given.steps if step.id in run.results}
    return Entry(given, types, timed)
