"""A race in a class that is meant to be shared between threads."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterator

from .. import held, program
from ..corpus import entry_of
from ..program import Kind, Program, Wrap
from ..races import Races
from ..vary import Entry
from .material import Fault, Material
from .overlap import Overlap

RULE = "race-found"
_LOCKS = (type(threading.Lock()), type(threading.RLock()), threading.Condition)
_EFFORT, _MOST_TURNS = 25_000, 150


def unguarded(material: Material, named: bool) -> Iterator[Fault]:
    """`named` if the configuration calls it thread-safe."""
    entries = material.entries()
    if not entries or not (named or _holds_a_lock(material, entries[0].program)):
        return
    interpreter, corpus = material.interpreter, material.corpus
    races = Races(interpreter, corpus.habits, material.world, material.world)
    races.is_meant = Overlap(material.definitions()).is_meant
    until, tried = interpreter.cost + _EFFORT, set()
    for turn, entry in enumerate(itertools.islice(_candidates(material, entries), _MOST_TURNS)):
        for paired in races.pairings(entry.program, corpus.chance):
            both = next(step.node for step in paired.steps if step.node.kind is Kind.TOGETHER)
            methods = [material.name_of(part, entry) for part in both.parts]
            if interpreter.cost > until:
                return
            if (
                not all(methods)
                or len({program.receiver(x) for x in both.parts}) > 1
                or paired in tried
            ):
                continue
            tried.add(paired)
            for fine in (False, True) if turn < len(entries) or turn % 3 == 0 else (False,):
                if race := races.found_in(paired, fine):
                    proof = races.written(race)
                    yield material.fault(RULE, methods[0] or "", "", proof.line, proof.test)
                    return


def _candidates(material: Material, entries: list[Entry]) -> Iterator[Entry]:
    entries = [_own_part(material, each) if each.program.in_loop else each for each in entries]
    yield from entries[:10]
    for entry in itertools.islice(itertools.cycle(entries), 4 * _MOST_TURNS):
        if run := material.run(material.corpus.vary.of(entry)):
            yield entry_of(run)


def _own_part(material: Material, entry: Entry) -> Entry:
    """Of a test that runs an event loop: the calls of this class that need none."""
    steps, wanted = entry.program.steps, set[int]()
    for step in reversed(steps):
        own = material.name_of(step.node, entry) is not None and step.wrap is Wrap.NOTHING
        if own or step.id in wanted or step.node.kind is Kind.WAIT:
            wanted.update([step.id, *program.needs(step.node)])
    part = entry.program.with_steps([step for step in steps if step.id in wanted])
    run = material.run(part._replace(in_loop=False)) if part.steps else None
    return entry_of(run) if run else entry


def _holds_a_lock(material: Material, given: Program) -> bool:
    run = material.run(given)
    holders = [*(material.objects(run) if run else ()), *material.thing.__mro__]
    return any(isinstance(part, _LOCKS) for each in holders for part in held.held_by(each).values())
