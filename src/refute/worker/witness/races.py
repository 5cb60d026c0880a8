"""Looking for a switch between two threads that gives what neither order of their calls gives."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from . import observe, program, switching
from .bench import FIRST
from .habits import Habits
from .program import Kind, Node, Program, Schedule, Step, Wrap
from .proof import Proof, after, guards_of, name_for
from .running import Interpreter, Run
from .shrink import shrink
from .surroundings import Setting
from .world import World
from .writing import Writer, bare, is_statement

_MOST_SWITCHES = {False: 40, True: 160}
_REPLAYS = 3
_ABOUT = (
    "Two threads must give what one of the two orders of their calls gives.\n\n"
    "The expected values are what the code does today. Review them before you keep this test.\n"
)

Seen = tuple[str, ...]
"""As source text: the two results, then that of each later step."""


class Race(NamedTuple):
    program: Program
    """With the schedule that shows it."""
    serial: tuple[Seen, ...]
    seen: Seen


class Races:
    def __init__(self, interpreter: Interpreter, habits: Habits, original: World, racing: World):
        """The serial orders are the original's, and the switches are made in `racing`."""
        self._interpreter, self._habits = interpreter, habits
        self._original, self._racing = original, racing
        self.is_meant: Callable[[Race], bool] = lambda _: False
        """Those that it accepts are passed over."""

    def pairings(self, given: Program, chance: random.Random) -> Iterator[Program]:
        """The program with one of its calls made together with itself, or with another."""
        calls = [
            (index, step)
            for index, step in enumerate(given.steps)
            if step.node.kind is Kind.CALL and step.wrap is Wrap.NOTHING and step.times == 1
            if not given.in_loop
        ]
        methods = [pair for pair in calls if program.receiver(pair[1].node) is not None] or calls
        for index, step in chance.sample(methods, min(len(methods), 6)):
            for other in dict.fromkeys([step, chance.choice(methods)[1]]):
                both = Node(Kind.TOGETHER, Schedule(0), (step.node, other.node))
                later = [each for each in given.steps[index + 1 :] if each is not other][:4]
                paired = given.with_steps(
                    [*given.steps[:index], Step(given.next_id(), both), *later]
                )
                if _place(paired) is not None:
                    yield paired

    def found_in(self, paired: Program, fine: bool) -> Race | None:
        run = self._interpreter.run(self._original, paired, FIRST, settle=True, look=True)
        at = _place(paired)
        if not run or at is None or self._habits.oddity(paired):
            return None
        if self._interpreter.names.private_part(paired):
            return None
        kept = [
            step
            for index, (step, outcome) in enumerate(
                zip(run.program.steps, run.outcomes, strict=True)
            )
            if outcome
            and (index < at or (not (outcome.error or outcome.warned) and step.times == 1))
            if index <= at or (observe.written(outcome.seen) and not is_statement(step.node))
        ]
        race = self._swept(run.program.with_steps([*kept, *self._attributes(run, at)]), fine)
        if not race:
            return None
        best = [race]

        def still_shows(smaller: Program) -> bool:
            found = None if self._habits.oddity(smaller) else self._swept(smaller, fine)
            best[0] = found or best[0]
            return bool(found)

        shrink(race.program, still_shows, self._habits)
        return self.replayed(best[0].program)

    def replayed(self, scheduled: Program) -> Race | None:
        """The race, if its schedule gives it every time, and a correct original never does."""
        serial = {self._serial(scheduled, Setting(seed, False)) for seed in range(8)}
        if len(serial) != 1 or not (orders := serial.pop()):
            return None
        self._interpreter.patience = switching.PATIENT
        try:
            seen = {self._seen(self._racing, scheduled, FIRST) for _ in range(_REPLAYS)}
            usual = self._seen(self._original, scheduled, FIRST)
        finally:
            self._interpreter.patience = switching.BRIEF
        if len(seen) != 1 or not (only := seen.pop()) or only in orders:
            return None
        sound = self._racing is self._original or (usual in orders and self._is_safe(scheduled))
        return Race(scheduled, orders, only) if sound else None

    def written(self, race: Race) -> Proof:
        given, at = race.program, _place(race.program)
        assert at is not None
        run, modules = self._traced(given)
        writer = Writer(given, (), self._interpreter.names.exports())
        schedule: Schedule = given.steps[at].node.data
        before = writer.statements(given.steps[:at], guards_of(run, writer), None)
        calls = [writer.as_expression(part) for part in given.steps[at].node.parts]
        lines = [f"switch_at = {schedule.switch_at}", f"seen = {writer.step(given.steps[at])}"]
        later = []
        for step in given.steps[at + 1 :]:
            if step.node.kind is Kind.WAIT:
                lines += writer.statements([step], {}, None)
            else:
                later.append(bare(writer.step(step)))
                lines.append(f"seen.append({later[-1]})")
        orders = [_listed(each) for each in race.serial]
        expected = f"== {orders[0]}" if len(orders) == 1 else f"in ({', '.join(orders)})"
        body = [*writer.opening(), *before, *lines, f"assert seen {expected}"]
        test = writer.function(f"{name_for(given)}_on_two_threads", body)
        said = (
            f"{calls[0]} and {calls[1]} on two threads{''.join(f', then {x}' for x in later)}"
            f"{',' * bool(later)} can give {_listed(race.seen)}"
            + (" with this change" if self._racing is not self._original else "")
            + f". One after the other, they give {' or '.join(orders)}."
        )
        helper = switching.helper(modules, schedule.fine)
        return Proof(given, writer.module(_ABOUT, [helper, test]), after(before) + said)

    def _is_safe(self, scheduled: Program) -> bool:
        """In the original, at every switch: once a lock is let go, either thread may run next."""
        at = _place(scheduled)
        assert at is not None
        usual = Races(self._interpreter, self._habits, self._original, self._original)
        return not usual._swept(scheduled, scheduled.steps[at].node.data.fine)

    def _attributes(self, run: Run, at: int) -> Iterator[Step]:
        """Steps that read the public attributes of the object that the threads share."""
        owner = program.receiver(run.program.steps[at].node.parts[0])
        if owner is None:
            return
        seen = observe.describe(run.results.get(owner), self._interpreter.ours)
        parts = seen.items if isinstance(seen, observe.Shape) and seen.kind == "object" else ()
        names = [name for name, each in parts if observe.written(each)]
        for number, name in enumerate(names, run.program.next_id()):
            yield Step(number, program.attribute(program.result(owner), name))

    def _traced(self, scheduled: Program) -> tuple[Run, list[str]]:
        """The original's run, and the modules in which the first thread takes steps."""
        self._interpreter.run(self._racing, _scheduled(scheduled, Schedule(0)), FIRST)
        stepped = set(self._interpreter.stepped)
        run = self._interpreter.run(self._original, _scheduled(scheduled, Schedule(0)), FIRST)
        assert run is not None
        return run, sorted(stepped.union(self._interpreter.stepped))

    def _swept(self, paired: Program, fine: bool) -> Race | None:
        if _place(paired) is None or not (orders := self._serial(paired, FIRST)):
            return None
        self._seen(self._racing, _scheduled(paired, Schedule(0, fine)), FIRST)
        for switch_at in range(2, min(len(self._interpreter.stepped), _MOST_SWITCHES[fine]) + 1):
            scheduled = _scheduled(paired, Schedule(switch_at, fine))
            seen = self._seen(self._racing, scheduled, FIRST)
            if seen is None:  # It blocks, and every other switch would cost as much.
                return None
            race = Race(scheduled, orders, seen)
            if seen and seen not in orders and not self.is_meant(race):
                return race
        return None

    def _serial(self, paired: Program, setting: Setting) -> tuple[Seen, ...]:
        orders = [
            self._seen(self._original, _scheduled(paired, Schedule(x)), setting) for x in (0, -1)
        ]
        return tuple(dict.fromkeys(filter(None, orders))) if all(orders) else ()

    def _seen(self, world: World, scheduled: Program, setting: Setting) -> Seen | None:
        """Empty if it cannot be written down."""
        run, at = self._interpreter.run(world, scheduled, setting), _place(scheduled)
        if run is None or at is None:
            return None
        pairs = zip(scheduled.steps[at:], run.outcomes[at:], strict=True)
        outcomes = [outcome for step, outcome in pairs if step.node.kind is not Kind.WAIT]
        if not all(each and not each.error for each in outcomes):
            return ()
        both, *later = (each.seen for each in outcomes if each)
        texts = [observe.written(each) for each in [*dict(both.items).values(), *later]]
        return tuple(filter(None, texts)) if all(texts) else ()


def is_threaded(given: Program) -> bool:
    return _place(given) is not None


def _place(given: Program) -> int | None:
    found = (
        i
        for i, step in enumerate(given.steps)
        if step.node.kind is Kind.TOGETHER and step.node.data
    )
    return next(found, None)


def _scheduled(paired: Program, schedule: Schedule) -> Program:
    at = _place(paired)
    assert at is not None
    return program.replaced(paired, (at,), paired.steps[at].node._replace(data=schedule))


def _listed(seen: Seen) -> str:
    return f"[{', '.join(seen)}]"
