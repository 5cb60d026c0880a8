"""An object that lets keys expire, and yet keeps something for each of them for ever."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from .. import held, literals, members, program
from ..program import Kind, Node, Program, Step
from ..running import Run
from ..writing import Writer, indented, snake
from .material import Fault, Material, Use

RULE = "state-grows"
_FEW, _LEAST, _MOST = 200, 5000, 50_000
_OFTEN, _DAY = 1000, 86400
_MONTH = 30 * _DAY
_FIRST_NUMBER = 10**9
_BYTES_A_KEY, _RAREST = 16, 1e-8
_TIDIES_LATER = re.compile(r"Thread\(|Timer\(|create_task|call_later|call_at|ensure_future")
_MAY_BE_BOUNDED = re.compile(r"len\(|max_?(len|size)|capacity|random")
_KEY = re.compile(r"(?i)key-\d+|1\d{9}")
# What a method that sweeps might take: the greatest age, or a time.
_CUTOFFS = (
    0,
    10**15,
    timedelta(0),
    datetime(9000, 1, 1),
    datetime(9000, 1, 1, tzinfo=timezone.utc),
)
_ABOUT = "This fails while memory is kept for keys that expired long ago."


class Keyed(NamedTuple):
    """A recorded call, and which of its arguments is a key."""

    method: str
    use: Use
    part: int

    def key(self, number: int) -> Any:
        return (
            f"key-{number}"
            if type(self.use.node.parts[self.part].data) is str
            else _FIRST_NUMBER + number
        )

    def call(self, key: Node, on: Node | None = None) -> Node:
        parts = list(self.use.node.parts)
        parts[self.part] = key
        parts[0] = parts[0]._replace(parts=(on,)) if on else parts[0]
        return self.use.node._replace(parts=tuple(parts))


def growth(material: Material) -> Iterator[Fault]:
    calls = list(_keyed(material))
    if not calls or _TIDIES_LATER.search(material.text()):
        return
    for writing in calls:
        run = material.run(_loading(writing, 1, 0))
        if not (run and _kept(material, run, writing, 1)[0]):
            continue
        numbers = [*_numbers_of(material), *_numbers_in(material, run)]
        later = max([_MONTH, *(10 * int(each) for each in numbers if each < _FIRST_NUMBER)])
        if not _expires(material, writing, calls, later) or _can_sweep(material, writing, later):
            continue
        # Any of those numbers might be a cap on its size, or a count of calls between sweeps.
        count = max([_LEAST, *(2 * x for x in numbers if type(x) is int and 2 * x <= _MOST)])
        run = material.run(_loading(writing, count, later))
        keys, size = _kept(material, run, writing, count) if run else (0, 0)
        if run and keys > 0.9 * count:
            capped = any(
                type(x) is int and _MOST / 2 < x < _FIRST_NUMBER and x % _DAY for x in numbers
            )
            said = (
                f"{material.title} lets keys expire, yet keeps them. After {writing.method} with"
                f" {count:,} keys, and the clock {later:,} seconds on after each, it holds {keys:,}"
                f" of them in {size // 1000:,} kB: {size // count:,} bytes a key."
            )
            if capped and _MAY_BE_BOUNDED.search(material.text()):
                yield material.fault(RULE, writing.method, "", f"{said} It may have a higher cap.")
            else:
                yield material.fault(
                    RULE, writing.method, "", said, _test(material, writing, run, count, later)
                )
            return


def _keyed(material: Material) -> Iterator[Keyed]:
    for method, uses in material.uses.items():
        use = next((each for each in uses if each.entry.timed), None) if method else None
        for part, node in enumerate(use.node.parts) if use else ():
            if use and node.kind is Kind.VALUE and type(node.data) in (str, int):
                yield Keyed(method, use, part)


def _loading(writing: Keyed, count: int, later: int, *then: Node) -> Program:
    pause = [program.wait(later)] * bool(later)
    calls = ([writing.call(program.value(writing.key(n))), *pause] for n in range(count))
    return writing.use.up_to(*itertools.chain.from_iterable(calls), *then)


def _kept(material: Material, run: Run, writing: Keyed, count: int) -> tuple[int, int]:
    """How many of the keys it still holds, and its size in bytes."""
    if not all(each and not each.error for each in run.outcomes[:-1]):
        return 0, 0
    ours = material.interpreter.ours
    walks = (held.inside(thing, "", ours, 200 * count + 1000) for thing in material.objects(run))
    parts = {id(part): part for walk in walks for _, part in walk}
    # A key may be kept with a prefix, in another case, or as bytes.
    plain = " ".join(repr(part) for part in parts.values() if type(part) in (str, bytes, int))
    keys = set(_KEY.findall(plain.lower())) & {str(writing.key(n)) for n in range(count)}
    return len(keys), sum(map(sys.getsizeof, parts.values()))


def _numbers_of(material: Material) -> Iterator[Any]:
    """Those in its source, and the project's constants that it names, which may all be counts."""
    text, laboratory = material.text(), material.laboratory
    found = [x for _, path in material.homes() for x in laboratory.dictionary(path, 0).numbers]
    words = set(re.findall(r"\w+", text))
    scopes = [held.namespace(each) for each in material.interpreter.names.modules.values()]
    holders = [scope[word] for scope in scopes for word in words.intersection(scope)]
    for scope in [*scopes, *map(held.held_by, holders)]:
        found += [scope[word] for word in words.intersection(scope)]
    for each in found:
        if literals.is_number(each) and literals.is_finite(each):
            yield int(each) if each == int(each) else each
            if _RAREST < each < 1 and "random" in words:  # It may be the chance of a sweep.
                yield int(5 / each)


def _numbers_in(material: Material, run: Run) -> Iterator[Any]:
    for thing in material.objects(run):
        for _, part in held.inside(thing, "", material.interpreter.ours, 500):
            for each in (
                part,
                getattr(part, "maxlen", None) if type(part).__name__ == "deque" else None,
            ):
                seconds = each.total_seconds() if type(each).__name__ == "timedelta" else each  # type: ignore[union-attr]
                if literals.is_number(seconds) and literals.is_finite(seconds):
                    yield seconds


def _expires(material: Material, writing: Keyed, calls: Sequence[Keyed], later: int) -> bool:
    """Whether a key makes a difference at first, and none to any call once time has passed."""
    key, on = program.value(writing.key(0)), writing.use.node.parts[0].parts[0]
    firsts = {each.method: each for each in reversed(calls) if each.key(0) == key.data}
    asking = [each.call(key, on) for each in (firsts | {writing.method: writing}).values()]
    methods, properties = members.of(material.thing)
    # A caller who can still ask after old keys, by a method that no test calls, may need them.
    for name in methods:
        call = material.corpus.arguments.filled(*members.unfilled(on.data, material.thing, name))
        if name not in firsts and len(call.parts) > 1:
            asking.append(call._replace(parts=(call.parts[0], key, *call.parts[2:])))
        elif name not in firsts and name[:1] != "_":
            asking.append(call)
    asking += [program.attribute(on, name) for name in properties]

    def asked(question: Node, times: int, seconds: int, number: int) -> Run | None:
        written = writing.call(program.value(writing.key(number)))
        given = writing.use.up_to(written, program.wait(seconds), question)
        *making, call, pause, last = given.steps
        return material.run(given.with_steps([*making, call._replace(times=times), pause, last]))

    def tells(question: Node, times: int, seconds: int) -> bool:
        """This key from another. A count shows that keys are kept, not that anybody needs them."""
        runs = [asked(question, times, seconds, number) for number in (0, 1)]
        one, other = (run and run.outcomes[-1] for run in runs)
        # Nor does a method that deletes the key, and says that it was there.
        deletes = (
            runs[0] and one and one.seen is True and not _kept(material, runs[0], writing, 1)[0]
        )
        return one != other and not (seconds and deletes)

    cases = list(itertools.product(asking, (1, _OFTEN)))
    at_first = any(tells(question, times, 0) for question, times in cases)
    return at_first and not any(tells(question, times, later) for question, times in cases)


def _can_sweep(material: Material, writing: Keyed, later: int) -> bool:
    """Whether some method frees just what has expired, or what is older than it is told."""
    owner = writing.use.node.parts[0].parts[0].data
    methods, properties = members.of(material.thing)
    calls = [
        material.corpus.arguments.filled(*members.unfilled(owner, material.thing, x))
        for x in methods
    ]
    for call in [*calls, *(program.attribute(program.result(owner), x) for x in properties)]:
        runs = [material.run(_loading(writing, _FEW, seconds, call)) for seconds in (later, 0)]
        old, fresh = (_kept(material, run, writing, _FEW)[0] if run else 0 for run in runs)
        if old < fresh > _FEW / 2:
            return True
    return any(
        _kept(material, run, writing, _FEW)[0] < _FEW / 2
        for call in calls
        if len(call.parts) == 2 and call.parts[0].data != writing.method
        for cutoff in map(program.value, _CUTOFFS)
        if (
            run := material.run(
                _loading(writing, _FEW, later, call._replace(parts=(call.parts[0], cutoff)))
            )
        )
    )


def _test(material: Material, writing: Keyed, run: Run, count: int, later: int) -> str:
    text = 'f"key-{number}"' if type(writing.key(0)) is str else f"{_FIRST_NUMBER:_} + number"
    given = writing.use.up_to(writing.call(Node(Kind.COPY, (text, ""))), program.wait(later))
    *making, call, pause = given.steps
    call = Step(call.id, call.node, wrap=run.program.steps[len(making)].wrap)
    writer = Writer(given, run.read - {"?"}, material.interpreter.names.exports())
    lines = [*writer.opening(), *writer.statements(making, {}, None), "tracemalloc.start()"]
    lines += [
        f"for number in range({count}):",
        *indented(writer.statements([call, pause], {}, None)),
    ]
    lines += ["kept, _ = tracemalloc.get_traced_memory()", "tracemalloc.stop()"]
    lines.append(f"assert kept < {count} * {_BYTES_A_KEY}")
    return writer.module(
        _ABOUT, [writer.function(f"{snake(material.title)}_forgets_old_keys", lines)]
    )
