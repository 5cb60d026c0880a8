"""Cutting what the tests did into short programs to start a search from."""

from __future__ import annotations

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import program
from .program import Kind, Step

if TYPE_CHECKING:
    from .recording import Trace

_MOST_ALIKE, _MOST_SEEDS, _MOST_SETTERS = 60, 4000, 6


class Seeds:
    def __init__(self) -> None:
        self._by_form: dict[object, dict[str, Any]] = defaultdict(dict)

    def add(self, trace: Trace) -> None:
        for inner in trace.inner:
            self.add(inner)
        for steps in _parts(trace):
            ids = {step.id: index for index, step in enumerate(steps)}
            own = [s._replace(id=ids[s.id], node=program.renumbered(s.node, ids)) for s in steps]
            wire = program.to_wire(trace.program.with_steps(own))
            reaches = sorted(set().union(*(trace.reaches.get(step.id, ()) for step in steps)))
            setters = [ids[step] for step in sorted(trace.setters) if step in ids]
            form = *reaches, *(step.node.data for step in steps if step.node.kind is Kind.CALL)
            seed = {"program": wire, "reaches": reaches, "setters": setters}
            self._by_form[form].setdefault(json.dumps(wire), seed)

    def to_wire(self) -> list[Any]:
        """One of each form first, then a second of each, and so on."""
        chance = random.Random(0)
        ranked = [
            (rank, seed)
            for alike in self._by_form.values()
            for rank, seed in enumerate(
                chance.sample(list(alike.values()), min(len(alike), _MOST_ALIKE))
            )
        ]
        return [seed for _, seed in sorted(ranked, key=lambda pair: pair[0])][:_MOST_SEEDS]


def _parts(trace: Trace) -> Iterator[list[Step]]:
    """Steps that share no object go apart. Each part keeps the settings made before it."""
    steps = trace.program.steps
    groups: dict[int, set[int]] = {}
    for step in steps:
        group = {step.id}.union(*(groups.get(need, ()) for need in program.needs(step.node)))
        groups |= dict.fromkeys(group, group)
    place = {step.id: index for index, step in enumerate(steps)}
    for group in {id(each): each for each in groups.values()}.values():
        if not group & trace.reaches.keys():
            continue
        last = max(place[each] for each in group)
        timed = any(n.kind is Kind.CLOCK for i in group for n in program.walk(steps[place[i]].node))
        setters = [each for each in sorted(trace.setters) if place[each] < last][-_MOST_SETTERS:]
        wanted = group.union(*(groups[each] for each in setters))
        yield [
            step
            for step in steps[: last + 1]
            if step.id in wanted or (timed and step.node.kind is Kind.WAIT)
        ]
