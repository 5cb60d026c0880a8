"""Finding the baseline's tests among those that this process collected."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..messages import stem


class Items:
    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self._indices: dict[str, list[int]] = defaultdict(list)
        for index, test_id in enumerate(ids):
            self._indices[stem(test_id)].append(index)

    def match(self, items: Sequence[Any]) -> dict[int, Any]:
        """Items by the baseline's index.

        Parameters may be named after a time, a path or the mutant itself, so where the ids of a
        function's items differ from the baseline's they are matched by position.
        """
        collected: dict[str, list[Any]] = defaultdict(list)
        for item in items:
            collected[stem(item.nodeid)].append(item)
        matched: dict[int, Any] = {}
        for name, group in collected.items():
            indices, by_id = self._indices.get(name, []), {item.nodeid: item for item in group}
            same = len(by_id) == len(group) and all(self._ids[i] in by_id for i in indices)
            found = [by_id[self._ids[index]] for index in indices] if same else group
            matched.update(zip(indices, found, strict=False))
        return matched
