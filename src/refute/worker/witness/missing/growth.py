"""An object that lets keys expire, and yet keeps something for each of them for ever."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .. import held, literals, members, program
from ..program import Kind, Node, Program, Step
from ..running import Run
from ..writing import Writer, indented, snake
from .material import Fault, Material, Use

RULE = "state-grows"
_FEW, _LEAST, _MOST = 200, 5000, 50_000
_OFTEN, _MONTH = 1000, 30 * 86400
_FIRST_NUMBER = 10**9
_BYTES_A_KEY = 16
_TIDIES_LATER = re.compile(r"Thread\(|Timer\(|create_task|call_later|call_at|ensure_future")
_MAY_BE_BOUNDED = re.compile(r"len\(|max_?(len|size)|capacity")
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
        numbers = [*material.dictionary.numbers, *_numbers_in(material, run)]
        later = max([_MONTH, *(10 * int(each) for each in numbers if each < _FIRST_NUMBER)])
        if not _expires(material, writing, calls, later) or _can_sweep(material, writing, later):
            continue
        # Any of those numbers might be a cap on its size, or a count of calls between sweeps.
        count = max([_LEAST, *(2 * x for x in numbers if type(x) is int and 2 * x <= _MOST)])
        run = material.run(_loading(writing, count, later))
        keys, size = _kept(material, run, writing, count) if run else (0, 0)
        if run and keys > 0.9 * count:
            capped = any(type(x) is int and 2 * x > _MOST for x in numbers if x < _FIRST_NUMBER)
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
    plain = {part for part in parts.values() if type(part) in (str, int)}
    return len(plain & set(map(writing.key, range(count)))), sum(map(sys.getsizeof, parts.values()))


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

    def answer(question: Node, times: int, seconds: int) -> object:
        given = writing.use.up_to(
            *[writing.call(key)] * bool(times), program.wait(seconds), question
        )
        steps = list(given.steps)
        steps[-3:-2] = [step._replace(times=times or step.times) for step in steps[-3:-2]]
        run = material.run(given._replace(steps=tuple(steps)))
        return run and run.outcomes[-1]

    cases = list(itertools.product(asking, (1, _OFTEN)))
    return any(
        answer(question, times, 0) != answer(question, 0, 0) for question, times in cases
    ) and all(
        answer(question, times, later) == answer(question, 0, later)
        or _only_counts(question, answer, later)
        for question, times in cases
    )


def _only_counts(question: Node, answer: Any, later: int) -> bool:
    """A method such as `size` shows that keys are kept, and not that anybody needs them."""
    one, none = answer(question, 1, later), answer(question, 0, later)
    many = answer(question, _OFTEN, later)
    return (
        len(question.parts) == 1
        and bool(one and none and many)
        and (one.seen, many.seen, none.seen) == (1, 1, 0)
    )


def _can_sweep(material: Material, writing: Keyed, later: int) -> bool:
    """Whether some method frees what has expired, and only that."""
    owner = writing.use.node.parts[0].parts[0].data
    methods, properties = members.of(material.thing)
    calls = [
        material.corpus.arguments.filled(*members.unfilled(owner, material.thing, x))
        for x in methods
    ]
    for call in [*calls, *(program.attribute(program.result(owner), x) for x in properties)]:
        runs = [material.run(_loading(writing, _FEW, seconds, call)) for seconds in (later, 0)]
        old, fresh = (_kept(material, run, writing, _FEW)[0] if run else 0 for run in runs)
        if old < _FEW / 2 < fresh:
            return True
    return False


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
