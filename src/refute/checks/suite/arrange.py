"""Other orders of the tests, and shares of them for workers, within what the project declares."""

import random
from collections.abc import Sequence

from refute.checks.suite.runs import Tests, Ties, file_of
from refute.worker.messages import stem

WORKERS = 2


def reversed_order(tests: Sequence[str], ties: Ties) -> Tests:
    return _as_declared(tests[::-1], tests, ties)


def shuffled(tests: Sequence[str], ties: Ties, seed: int) -> Tests:
    """Files and classes stay whole, or each test would set up their fixtures again."""
    chance = random.Random(seed)
    ranks: dict[str, float] = {}

    def rank(test: str) -> list[float]:
        return [
            ranks.setdefault(key, chance.random()) for key in (file_of(test), _scope(test), test)
        ]

    return _as_declared(sorted(tests, key=rank), tests, ties)


def shares(tests: Sequence[str], ties: Ties) -> tuple[Tests, ...]:
    """Neighbours go to different workers, and so run at about the same time."""
    ordered_files = set(map(file_of, ties.ordered))
    unit_of = {"loadfile": file_of, "loadscope": _scope}.get(ties.split_by, str)
    workers: dict[str, int] = {}
    dealt: list[list[str]] = [[] for _ in range(WORKERS)]
    for test in tests:
        unit = "" if file_of(test) in ordered_files else ties.groups.get(test) or unit_of(test)
        dealt[workers.setdefault(unit, len(workers) % WORKERS)].append(test)
    return tuple(tuple(share) for share in dealt if share)


def _as_declared(order: Sequence[str], tests: Sequence[str], ties: Ties) -> Tests:
    marked = (test for test in tests if test in ties.ordered)
    return tuple(next(marked) if test in ties.ordered else test for test in order)


def _scope(test: str) -> str:
    return stem(test).rpartition("::")[0]
