"""Finds the mutants that need no test run: invalid, or compiled to code already seen."""

from __future__ import annotations

import ast
import dis
import warnings
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator
from types import CodeType

from .model import LeftOut, Mutant, Operator
from .source import Source
from .unit import Unit, Units

# Compiling a table of data once for each of its entries takes quadratic time, to learn nothing:
# there, a changed literal is always valid and always a change.
_TABLE_CHARACTERS = 5_000
_LITERALS = {Operator.NUMBER, Operator.STRING, Operator.BOOLEAN}

_IDLE = {dis.opmap[name] for name in ("NOP", "CACHE", "NOT_TAKEN") if name in dis.opmap}
_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_CONSTANTS = set(dis.hasconst)


def redundant(source: Source, mutants: Iterable[Mutant]) -> dict[str, LeftOut]:
    """The ids of the mutants to leave out, with the reason. Of duplicates, the first is kept."""
    units = Units(source)
    by_unit: dict[Unit, list[Mutant]] = {}
    for mutant in mutants:
        unit = units.enclosing(mutant.start, mutant.end)
        if not (mutant.operator in _LITERALS and _is_table(unit)):
            by_unit.setdefault(unit, []).append(mutant)
    found: dict[str, LeftOut] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for unit, group in by_unit.items():
            found.update(_redundant_in(unit, group, units.flags))
    return found


def _is_table(unit: Unit) -> bool:
    assignment = isinstance(unit.node, (ast.Assign, ast.AnnAssign))
    return assignment and unit.end - unit.start > _TABLE_CHARACTERS


def _redundant_in(unit: Unit, mutants: list[Mutant], flags: int) -> Iterator[tuple[str, LeftOut]]:
    def compiled(text: str) -> CodeType:
        code: CodeType = compile(text, "<unit>", "exec", flags, dont_inherit=True, optimize=0)
        return code

    original = compiled(unit.text())
    # Decoding jumps is slow and differs by version, so it is left to `dis`, and done only for code
    # that is equal in every other way.
    seen = {_shape(original): [original]}
    for mutant in mutants:
        try:
            code = compiled(unit.text(mutant.start, mutant.end, mutant.replacement))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            yield mutant.id, LeftOut.INVALID
            continue
        alike = seen.setdefault(_shape(code), [])
        twin = next((other for other in alike if _flow(other) == _flow(code)), None)
        if twin is None:
            alike.append(code)
        else:
            yield mutant.id, LeftOut.UNCHANGED if twin is original else LeftOut.DUPLICATE


def _instructions(code: CodeType) -> Iterator[tuple[int, int, int]]:
    """The offset, opcode and argument of each instruction that does something."""
    raw = code.co_code
    extension = 0
    for offset in range(0, len(raw), 2):
        opcode = raw[offset]
        if opcode == dis.EXTENDED_ARG:
            extension = (extension | raw[offset + 1]) << 8
            continue
        if opcode not in _IDLE:
            yield offset, opcode, extension | raw[offset + 1] if opcode >= dis.HAVE_ARGUMENT else 0
        extension = 0


def _shape(code: CodeType) -> Hashable:
    """Everything about compiled code but its positions and where its jumps lead."""
    constants = [_constant(value) for value in code.co_consts]
    steps: list[Hashable] = []
    for _, opcode, argument in _instructions(code):
        steps.append(opcode)
        if opcode not in _JUMPS:
            steps.append(constants[argument] if opcode in _CONSTANTS else argument)
    # No instruction loads a function's docstring: it is the first constant.
    docstring = constants[0] if constants and isinstance(code.co_consts[0], str) else None
    names = code.co_name, code.co_names, code.co_varnames, code.co_cellvars, code.co_freevars
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    return tuple(steps), docstring, names, signature


def _constant(value: object) -> Hashable:
    """A key that tells 1 from True and 1.0, and 0.0 from -0.0."""
    if isinstance(value, CodeType):
        return _shape(value)
    if isinstance(value, tuple):
        return tuple, tuple(map(_constant, value))
    if isinstance(value, frozenset):
        return frozenset, frozenset(map(_constant, value))
    if isinstance(value, slice):
        return slice, _constant((value.start, value.stop, value.step))
    return type(value), repr(value) if isinstance(value, (float, complex)) else value


def _flow(code: CodeType) -> list[object]:
    """Where each jump and exception handler leads, counted in instructions that do something."""
    instructions = list(_instructions(code))
    offsets = [offset for offset, _, _ in instructions]
    bytecode = dis.Bytecode(code)
    flow: list[object] = [
        bisect_left(offsets, step.argval) for step in bytecode if step.opcode in _JUMPS
    ]
    for entry in getattr(bytecode, "exception_entries", ()):
        places = [bisect_left(offsets, at) for at in (entry.start, entry.end, entry.target)]
        flow.append((places, entry.depth, entry.lasti))
    for _, opcode, argument in instructions:
        if opcode in _CONSTANTS and isinstance(inner := code.co_consts[argument], CodeType):
            flow.append(_flow(inner))
    return flow
