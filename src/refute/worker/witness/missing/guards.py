"""A bad value that one parameter refuses on purpose, and that its sibling lets through."""

from __future__ import annotations

import ast
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from .. import held, literals, observe, program
from ..compare import Claim, Form
from ..program import Kind, Node, Program, Step
from ..proof import after, checked
from ..running import Error, Outcome, Run
from ..signatures import MANY
from ..writing import Writer, indented, snake, title_of
from .material import Fault, Material, Use

RULE = "guard-missing-on-sibling"
_BAD: dict[str, dict[str, Any]] = {
    "number": {"nan": math.nan, "inf": math.inf, "a bool": True, "a string": "1"},
    "text": {"a number": 1},
}
_TESTS_FOR_IT = {
    "nan": re.compile(r"isnan|is_nan|is_?finite|(\b[\w.]+) != \1\b|< \S*\binf\b"),
    "inf": re.compile(r"isinf|is_infinite|is_?finite|\binf\b"),
}
# Code that singles the value out in the parameter NAME.
_PROVIDES_FOR_IT = {
    "nan": r"is_?nan\(NAME\)|NAME\.is_nan|NAME != NAME",
    "inf": r"is_?(inf|finite)\(NAME\)|NAME\.is_(in)?finite|NAME [!=]= \S*\binf\b",
}
_PERMITS = re.compile(
    r"(?i)(is_|can_|may_)?(within|valid|allow|permit|accept|fits|ok|in_range)|can_"
)
_MAKERS = ("__init__", "__new__", "__post_init__")
_MOST_ENTRIES, _OFTEN, _LATER = 6, 1000, 10**8
_VALUE = "returns a value"
_ABOUT = "This fails while a bad value is accepted, and switches off what the code usually does."


class Parameter(NamedTuple):
    method: str
    name: str
    kind: str
    use: Use


def guards(material: Material) -> Iterator[Fault]:
    parameters = list(_parameters(material))
    for kind, bad_values in _BAD.items():
        siblings = [each for each in parameters if each.kind == kind]
        errors = {
            (each[:2], bad): _error(material, each, value)
            for each in siblings * (len(siblings) > 1)
            for bad, value in bad_values.items()
        }
        refusing = {
            bad: [x for x in siblings if _on_purpose(material, x, bad, errors.get((x[:2], bad)))]
            for bad in bad_values
        }
        for sibling in siblings:
            faults = [
                _fault(material, sibling, refusing, bad, errors[refusing[bad][0][:2], bad])
                for bad, value in bad_values.items()
                if refusing[bad] and errors[sibling[:2], bad] is None
                if not (_is_meant(material, sibling, value) or _provides(material, sibling, bad))
            ]
            yield from sorted(faults, key=lambda fault: not fault.test)[:1]
    yield from filter(None, (_none_as_a_key(material, each) for each in parameters))


def _parameters(material: Material) -> Iterator[Parameter]:
    for method, uses in material.uses.items():
        found: dict[str, Parameter] = {}
        for use in uses:
            given = dict(zip(use.node.data.parameters, use.node.parts[1:], strict=True))
            for taken in material.interpreter.signatures.get(use.node.data.key, ()):
                node = given.get(taken.name, program.value(taken.default))
                value = node.data if node.kind is Kind.VALUE and taken.by_name else None
                text = type(value) is str and taken.words <= {"str"}
                kind = "text" if text else "number" * literals.is_number(value)
                if kind and taken.name != MANY:
                    found.setdefault(taken.name, Parameter(method, taken.name, kind, use))
        yield from found.values()


def _passing(call: Node, name: str, value: object) -> Node:
    positional, named = program.arguments(call)
    if name in dict(positional):
        positional = [(x, program.value(value) if x == name else node) for x, node in positional]
    else:
        named = list((dict(named) | {name: program.value(value)}).items())
    return program.call(call.parts[0], call.data.key, positional, named)


def _error(material: Material, parameter: Parameter, value: object) -> Any:
    """The Error that the call gives with this value, None if it takes it, and False if unknown."""
    use = parameter.use
    run = material.run(use.up_to(_passing(use.node, parameter.name, value)))
    return run.outcomes[-1].error if run and run.outcomes[-1] else False


def _on_purpose(material: Material, parameter: Parameter, bad: str, error: Error | None) -> bool:
    """As against a check of its range, which some such values fail by the way."""
    if not (error and error.deliberate):
        return False
    if bad in _TESTS_FOR_IT:
        ordinary = bad == "nan" or _error(material, parameter, 1e300) is None
        return ordinary and bool(_TESTS_FOR_IT[bad].search(error.raised_in))
    if bad == "a bool":
        return _error(material, parameter, 1) is None
    return bool(re.search(r"isinstance\(|type\(", error.raised_in))


def _is_meant(material: Material, parameter: Parameter, value: object) -> bool:
    """Whether the tests pass such a value, or the signature offers it."""
    key = parameter.use.node.data.key
    taken = material.corpus.habits.taken(key, parameter.name)
    given = [
        dict(zip(use.node.data.parameters, use.node.parts[1:], strict=True)).get(parameter.name)
        for use in material.uses[parameter.method]
    ]
    values = [
        *(node.data for node in given if node and node.kind is Kind.VALUE),
        taken and taken.default,
    ]
    if isinstance(value, float):
        return any(type(each) is float and repr(each) == repr(value) for each in values)
    return type(value) in map(type, values) or bool(taken and type(value).__name__ in taken.words)


def _provides(material: Material, parameter: Parameter, bad: str) -> bool:
    """Whether the function that takes the value looks for it, or a docstring offers it."""
    if bad not in _PROVIDES_FOR_IT:
        return False
    name, wanted = rf"\b(self\._?)?{parameter.name}\b", (parameter.method,)
    whole = material.definitions()
    parts = [
        part
        for each in whole
        for part in (each.body if isinstance(each, ast.ClassDef) else [each])
        if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef)
        if part is each or part.name in (wanted if parameter.method else _MAKERS)
    ]
    code = "\n".join(map(ast.unparse, parts))
    prose = "\n".join(ast.get_docstring(each) or "" for each in [*whole, *parts])
    return bool(re.search(_PROVIDES_FOR_IT[bad].replace("NAME", name), code)) or any(
        re.search(name, line) and re.search(r"(?i)\binf(inity|inite)?\b", line)
        for line in prose.splitlines() * (bad == "inf")
    )


def _fault(
    material: Material,
    sibling: Parameter,
    refusing: dict[str, list[Parameter]],
    bad: str,
    error: Error,
) -> Fault:
    other = refusing[bad][0]
    place = f" of {other.method or material.title}" * (other.method != sibling.method)
    said = f"{sibling.name} accepts {bad}, which {other.name}{place} rejects on purpose."
    # True is only 1. And whoever refuses NaN and not infinity may mean it as no limit.
    harmless = bad == "a bool" or (bad == "inf" and any(x is sibling for x in refusing["nan"]))
    off = None if harmless else _switched_off(material, sibling, _BAD[sibling.kind][bad])
    if off is None:
        return material.fault(RULE, sibling.method, sibling.name, said)
    run, usual = off
    instead, last = _verdict(run.outcomes[-1]), len(run.outcomes) - 1
    fact = None if usual.error else next(iter(observe.facts(usual.seen).values()))[0]
    claim = Claim(last, Form.RAISES if usual.error else Form.GIVES, fact, "", "")
    writer = Writer(run.program, run.read - {"?"}, material.interpreter.names.exports())
    before, lines, subject = checked(Run(run.program, [*run.outcomes[:-1], usual]), claim, writer)
    body = ["try:", *indented([*before, *lines]), f"except {writer.name(*error.name)}:"]
    body.append(f"    pass  # To reject it, as {other.name} does, is right too.")
    name = f"{snake(material.title)}_with_{bad.split()[-1]}_for_{sibling.name}"
    test = writer.module(_ABOUT, [writer.function(name, [*writer.opening(), *body])])
    said += (
        f" {after(before)}{subject} {instead}, as it did every time."
        f" With an ordinary {sibling.name} it {_verdict(usual)}."
    )
    return material.fault(RULE, sibling.method, sibling.name, said, test)


def _switched_off(
    material: Material, sibling: Parameter, value: object
) -> tuple[Run, Outcome] | None:
    """A run with the value whose last step always gives one answer, and its usual, other answer."""
    key = sibling.use.node.data.key
    usual: dict[str, list[str]] = defaultdict(list)
    spoilt: dict[str, set[str]] = defaultdict(set)
    shown: dict[str, list[tuple[Run, Outcome]]] = defaultdict(list)
    for given in _pressing(material, sibling):
        steps = [
            step._replace(node=_passing(step.node, sibling.name, value))
            if step.node.kind is Kind.CALL and step.node.data.key == key
            else step
            for step in given.steps
        ]
        ours, theirs = material.run(given), material.run(given.with_steps(steps))
        if not (ours and theirs):
            continue
        for at, (step, one, other) in enumerate(
            zip(steps, ours.outcomes, theirs.outcomes, strict=True)
        ):
            if step.node.kind is Kind.CALL and step.times == 1 and one and other:
                called = step.node.data.key
                usual[called].append(_verdict(one))
                spoilt[called].add(_verdict(other))
                if _verdict(one) not in (_verdict(other), _VALUE) and not other.error:
                    cut = theirs.program._replace(steps=theirs.program.steps[: at + 1])
                    shown[called].append(
                        (Run(cut, theirs.outcomes[: at + 1], read=theirs.read), one)
                    )
    for called, runs in shown.items():
        of_an_object = program.receiver(runs[0][0].program.steps[-1].node) is not None
        never_trips = {usual[called][0]} if of_an_object else set(usual[called])
        # To answer "not allowed" to a bad value is a way to reject it.
        permits = _PERMITS.match(title_of(runs[0][0].program.steps[-1].node))
        never_trips -= {"returns False"} if permits else set()
        if len(spoilt[called]) == 1 and spoilt[called] <= never_trips:
            meant = [
                x for x in runs if all(x[0].outcomes) and (not x[1].error or x[1].error.deliberate)
            ]
            pressed = [x for x in meant if any(step.times > 1 for step in x[0].program.steps)]
            if meant:
                return min(pressed or meant, key=lambda each: len(each[0].outcomes))
    return None


def _pressing(material: Material, sibling: Parameter) -> Iterator[Program]:
    """The tests' programs, and each of their calls made very often, or very much later."""
    entries = {id(use.entry): use.entry for use in material.uses[sibling.method]}
    for entry in sorted(entries.values(), key=lambda each: -len(each.program.steps))[
        :_MOST_ENTRIES
    ]:
        given, pressed = entry.program, set()
        yield given
        for at, step in enumerate(given.steps):
            if (name := material.name_of(step.node, entry)) and name not in pressed:
                pressed.add(name)
                head, fresh = given.steps[:at], given.next_id()
                yield given.with_steps([*head, step._replace(id=fresh, times=_OFTEN), step])
                if entry.timed:
                    yield given.with_steps([*head, Step(fresh, program.wait(_LATER)), step])


def _verdict(outcome: Outcome | None) -> str:
    if outcome and outcome.error:
        return f"raises {outcome.error.name[1]}"
    plain = outcome and (outcome.seen is None or isinstance(outcome.seen, bool))
    return f"returns {outcome.seen}" if outcome and plain else _VALUE


def _none_as_a_key(material: Material, parameter: Parameter) -> Fault | None:
    use, ours = parameter.use, material.interpreter.ours
    taken = material.corpus.habits.taken(use.node.data.key, parameter.name)
    if not (parameter.method and taken and taken.words and taken.words <= {"str", "int", "bytes"}):
        return None

    def keeps_none(call: Node) -> bool:
        run = material.run(use.up_to(call))
        taken_it = run and run.outcomes[-1] and not run.outcomes[-1].error
        things = material.objects(run) if run and taken_it else ()
        parts = (part for thing in things for _, part in held.inside(thing, "", ours, 500))
        return any(isinstance(part, dict | set) and None in part for part in parts)

    if taken.default is None or keeps_none(use.node):
        return None
    if not keeps_none(_passing(use.node, parameter.name, None)):
        return None
    said = (
        f"{parameter.name} is annotated {' | '.join(sorted(taken.words))}, yet takes None and keeps"
        " it as a key, which all callers that lack one would share."
    )
    return material.fault(RULE, parameter.method, f"{parameter.name} is None", said)
