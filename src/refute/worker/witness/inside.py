"""Differences that no caller sees: in private state, in memory kept, and in work done."""

from __future__ import annotations

import dis
import re
import sys
from collections import Counter
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, NamedTuple

from . import held, literals, program
from .bench import FIRST
from .program import Kind, Program
from .running import Interpreter, Run
from .terms import Hint
from .world import World
from .writing import snake

_MOST_PARTS = 250
_SETS = (set, frozenset)
_MAKE_SETS = {dis.opmap[name] for name in ("BUILD_SET", "SET_ADD")}
_HASHING_NAMES = {"set", "frozenset", "hash"}
_MENTIONS_A_SET = re.compile(r"set\b|hash|\{[^:]*\}")

State = dict[str, list[Any]]
"""For each attribute of each object, all that it leads to."""


class Unseen(NamedTuple):
    hint: Hint
    words: str


def state_of(run: Run, ours: Callable[[type], bool]) -> State:
    state: State = {}
    roots = {id(thing): thing for thing in run.results.values() if ours(type(thing))}
    for thing in roots.values():
        for path, part in held.inside(thing, snake(type(thing).__name__), ours, _MOST_PARTS):
            plain = part if type(part) is int else literals.plain(part)
            usable = plain is not literals.NOT_PLAIN and plain == plain
            state.setdefault(path, []).append(plain if usable else type(part).__name__)
    return state


def state_difference(ours: State, theirs: State) -> Unseen | None:
    for path in ours | theirs if ours != theirs else ():
        one, other = ours.get(path, []), theirs.get(path, [])
        if len(one) < len(other) and one:
            more = len(other) - len(one)
            return Unseen(Hint.MEMORY, f"{path} keeps {more} more object{'s' * (more > 1)}")
        if one != other:
            return Unseen(Hint.STATE, f"{path} differs")
    return None


def lines_run(interpreter: Interpreter, world: World, given: Program) -> Counter[CodeType] | None:
    counts: Counter[CodeType] = Counter()
    files = interpreter.names.files

    def trace(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename not in files:
            return None
        counts[frame.f_code] += event == "line"
        return trace

    sys.settrace(trace)
    try:
        run = interpreter.run(world, given, FIRST)
    finally:
        sys.settrace(None)
    return counts if run else None


def rests_on_hashes(interpreter: Interpreter, worlds: list[World], given: Program) -> bool:
    """Whether it may meet a set, whose order changes from one process to the next."""
    nodes = list(program.nodes(given))
    if any(
        _MENTIONS_A_SET.search(str(x.data)) for x in nodes if x.kind in (Kind.COPY, Kind.COLLECTION)
    ):
        return True
    holders = [*interpreter.names.modules.values(), *interpreter.names.things.values()]
    named = {
        name for each in holders for name, x in held.namespace(each).items() if type(x) in _SETS
    }
    for world in worlds:
        run = interpreter.run(world, given, FIRST)
        state = state_of(run, interpreter.ours) if run else {}
        if any(part in ("set", "frozenset") for parts in state.values() for part in parts):
            return True
        for code in lines_run(interpreter, world, given) or ():
            if _MAKE_SETS.intersection(code.co_code[::2]) or (named | _HASHING_NAMES) & {
                *code.co_names
            }:
                return True
    return False
