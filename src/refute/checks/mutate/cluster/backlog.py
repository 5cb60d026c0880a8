"""The mutants that wait for a worker, and how many to hand out at once."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

_MOST_LOSSES = 3
_FIRST_A_JOB = 32
# A batch ends by running its killers again, so a short one is wasteful. A long one is much to lose.
_SHORTEST, _LONGEST = 3.0, 30.0


class Backlog:
    def __init__(self, ordered: Sequence[str]) -> None:
        self._rank = {key: rank for rank, key in enumerate(ordered)}
        self._waiting = list(ordered)
        self._losses: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._waiting)

    def take(self, size: int, known: Collection[str]) -> list[str]:
        """The first that a worker has, bar those with which workers keep being lost."""
        batch: list[str] = []
        for key in self._waiting:
            if len(batch) == size:
                break
            if key in known and self._losses[key] < _MOST_LOSSES:
                batch.append(key)
        if taken := set(batch):
            self._waiting = [key for key in self._waiting if key not in taken]
        return batch

    def put_back(self, keys: Iterable[str], lost: bool = False) -> None:
        returned = set(keys)
        self._losses.update(returned if lost else ())
        self._waiting = sorted(returned.union(self._waiting), key=self._rank.__getitem__)


def batch_size(share: float, jobs: int, pace: float | None, seconds_left: float) -> int:
    """For a worker whose fair `share` of the backlog is that many, at `pace` mutants a second.

    Half of it, so that batches shrink toward the end and the workers finish together.
    """
    if pace is None:
        return max(min(math.ceil(share / 2), _FIRST_A_JOB * jobs), jobs)
    most = min(share / 2, pace * min(_LONGEST, seconds_left / 2))
    return max(math.ceil(most), math.ceil(pace * _SHORTEST), jobs)
