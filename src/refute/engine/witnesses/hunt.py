"""From survivors to the fewest tests that show them, each run on both versions."""

import dataclasses
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass

from refute.engine.lane import Lane
from refute.engine.witnesses.room import Room
from refute.engine.witnesses.sought import Sought
from refute.worker.channel import Message
from refute.worker.messages import Edit
from refute.worker.mutants.model import Mutant, Operator
from refute.worker.witness.terms import PASSED, Hint

_LOCKS = (Operator.LOCK_REMOVED, Operator.LOCK_NARROWED)
_SWAPS = (Operator.SIBLINGS_SWAPPED, Operator.UNPACKING_SWAPPED, Operator.LOOK_ALIKE)
_ORDERS = re.compile(r"sort|revers|insert|append|move_to_end|rank|order_by|key=|::")
_AT_ONCE, _MOST_CROSSED = 8, 150
_HASH_SEEDS = range(1, 8)
_NO_FAILURE = (None, PASSED, "Skipped", "XFailed", "Abandoned")


@dataclass(frozen=True)
class Survivor:
    mutant: Mutant
    edit: Edit
    """As it is swapped in."""
    on_import: bool
    basis: str
    """A digest of what a fruitless search rests on."""

    line: str
    """The text of the line on which it starts."""
    effort: float

    @property
    def about_order(self) -> bool:
        """Otherwise another order of the same results is taken for another order of equals."""
        operator = self.mutant.operator
        orders = operator in _SWAPS or _ORDERS.search(self.line + self.mutant.original)
        return bool(orders) and operator is not Operator.COMPARISON_BOUNDARY

    def to_wire(self) -> Message:
        mutant = self.mutant
        return {
            "id": mutant.id,
            "edit": vars(self.edit),
            "function": mutant.function,
            "on_import": self.on_import,
            "effort": self.effort,
            "lock": mutant.operator in _LOCKS,
            "by_ties": not self.about_order,
        }


class Hunt:
    def __init__(self, room: Room, saved: MutableMapping[str, Message]) -> None:
        """`saved` has earlier answers by mutant id, and is given the new ones."""
        self._room, self._saved = room, saved
        self._answers: dict[str, Message] = {}

    def search(self, survivors: Sequence[Survivor], on_each: Callable[[], None]) -> None:
        def work(lane: Lane, survivor: Survivor) -> None:
            self._answers[survivor.mutant.id] = self._search(lane, survivor)
            on_each()

        self._room.each(survivors, work)

    def conclude(self, survivors: Sequence[Survivor]) -> dict[str, Sought]:
        """For each that was searched."""
        searched = [each for each in survivors if each.mutant.id in self._answers]
        proofs = [self._answers[each.mutant.id].get("proof") for each in searched]
        by_test = {proof["test"]: proof for proof in proofs if proof}
        shows = self._crossed(searched, by_test)
        self._drop_what_rests_on_hashes(searched, by_test, shows)
        chosen = self._borne_out({each.mutant.id: each for each in searched}, shows)
        return {
            each.mutant.id: _sought(self._answers[each.mutant.id], each.mutant.id, chosen, shows)
            for each in searched
        }

    def _search(self, lane: Lane, survivor: Survivor) -> Message:
        earlier = self._saved.get(survivor.mutant.id, {})
        programs = [earlier[key]["program"] for key in ("proof", "clue") if key in earlier]
        exhausted = earlier.get("basis") == survivor.basis and "proof" not in earlier
        if exhausted and not programs:
            return earlier
        saved = {"programs": programs, "exhausted": exhausted}
        answer = self._room.ask(lane, {"search": survivor.to_wire(), "saved": saved})
        if exhausted and "trouble" not in answer:
            answer |= {key: earlier[key] for key in ("reached", "stopped")}
        if "trouble" not in answer:
            self._saved[survivor.mutant.id] = answer | {"basis": survivor.basis}
        return answer

    def _crossed(
        self, survivors: Sequence[Survivor], by_test: Mapping[str, Message]
    ) -> dict[str, dict[str, str]]:
        """For each test, the survivors that it seems to show, each with the line that says how."""
        shows: dict[str, dict[str, str]] = defaultdict(dict)
        in_file: dict[str, dict[str, int]] = defaultdict(dict)
        for each in survivors:
            if proof := self._answers[each.mutant.id].get("proof"):
                shows[proof["test"]][each.mutant.id] = proof["line"]
                in_file[each.mutant.path].setdefault(proof["test"], each.mutant.line)
        pairs = []
        for each in survivors:
            lines = in_file[each.mutant.path]
            others = [test for test in lines if each.mutant.id not in shows[test]]
            others.sort(key=lambda test: abs(lines[test] - each.mutant.line))
            if others and "trouble" not in self._answers[each.mutant.id]:
                pairs.append((each, others[:_MOST_CROSSED]))
        batches = _batches(pairs)
        work = functools.partial(_cross, by_test, self._room.ask)
        for found in self._room.each(batches, work):
            for test, key, line in found or ():
                shows[test][key] = line
        return shows

    def _drop_what_rests_on_hashes(
        self,
        survivors: Sequence[Survivor],
        by_test: Mapping[str, Message],
        shows: dict[str, dict[str, str]],
    ) -> None:
        """The order of a set is one here, and another each time that the user runs the test."""
        doubtful = [test for test in shows if by_test[test]["hashing"]]
        pairs = [(x, [test for test in doubtful if x.mutant.id in shows[test]]) for x in survivors]
        pairs = [pair for pair in pairs if pair[1]]

        def work(lane: Lane, seed: int) -> set[tuple[str, str]]:
            def ask(lane: Lane, task: Message) -> Message:
                return self._room.ask_with_hash_seed(lane, seed, task)

            return {(test, key) for test, key, _ in _cross(by_test, ask, lane, pairs)}

        for holding in self._room.each(_HASH_SEEDS if pairs else (), work):
            for test in doubtful:
                shows[test] = {x: y for x, y in shows[test].items() if (test, x) in (holding or ())}

    def _borne_out(
        self, survivors: Mapping[str, Survivor], shows: dict[str, dict[str, str]]
    ) -> dict[str, str]:
        """The test of each survivor that has one."""
        sound: set[tuple[str, str | None]] = set()

        def work(lane: Lane, run: tuple[str, str | None]) -> bool:
            test, key = run
            edit = dataclasses.replace(survivors[key].edit, padding="") if key else None
            ending = self._room.ending_of(lane, test, edit)
            return ending not in _NO_FAILURE if key else ending == PASSED

        while True:
            chosen = _fewest(shows)
            runs = [run for key, test in chosen.items() for run in ((test, None), (test, key))]
            runs = [run for run in dict.fromkeys(runs) if run not in sound]
            if not runs:
                return chosen
            for (test, key), good in zip(runs, self._room.each(runs, work, False), strict=True):
                if good:
                    sound.add((test, key))
                else:
                    shows[test] = {x: y for x, y in shows[test].items() if key not in (None, x)}


def _batches(pairs: list[tuple[Survivor, list[str]]]) -> list[list[tuple[Survivor, list[str]]]]:
    return [pairs[start : start + _AT_ONCE] for start in range(0, len(pairs), _AT_ONCE)]


def _cross(
    by_test: Mapping[str, Message],
    ask: Callable[[Lane, Message], Message],
    lane: Lane,
    pairs: Sequence[tuple[Survivor, list[str]]],
) -> list[tuple[str, str, str]]:
    """Each test that fails with its survivor, that survivor's id, and the line."""
    task = [[each.to_wire(), [by_test[test] for test in tests]] for each, tests in pairs]
    failing = ask(lane, {"cross": task}).get("failing") or itertools.repeat({})
    return [
        (tests[int(index)], each.mutant.id, line)
        for (each, tests), lines in zip(pairs, failing, strict=False)
        for index, line in lines.items()
    ]


def _fewest(shows: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """A test for each survivor: first the one that shows the most, and of those the shortest."""
    left = {test: set(keys) for test, keys in shows.items() if keys}
    chosen: dict[str, str] = {}
    while left:
        best = min(left, key=lambda test: (-len(left[test]), len(test), test))
        chosen |= dict.fromkeys(sorted(taken := left[best]), best)
        left = {test: keys - taken for test, keys in left.items() if keys - taken}
    return chosen


def _sought(
    answer: Message, key: str, chosen: Mapping[str, str], shows: Mapping[str, Mapping[str, str]]
) -> Sought:
    sought = Sought(tries=answer.get("reached", 0), stopped=answer.get("stopped", []))
    if test := chosen.get(key):
        return dataclasses.replace(sought, test=test, words=shows[test][key])
    if proof := answer.get("proof"):
        words = f"It seemed to differ, but not in every new run of pytest: {proof['line']}"
        return dataclasses.replace(sought, hint=Hint.UNCONFIRMED.value, words=words)
    if clue := answer.get("clue"):
        return dataclasses.replace(sought, hint=clue["hint"], words=clue["words"])
    return dataclasses.replace(sought, words=answer.get("trouble", ""))
