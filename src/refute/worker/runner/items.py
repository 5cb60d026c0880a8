"""Finding the baseline's tests among those that this process collected."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..messages import stem


def match(items: Sequence[Any], ids: Sequence[str]) -> dict[int, Any]:
    """Items by the baseline's index.

    Parameters may be named after a time, a path or the mutant itself, so where the ids of a
    function's items differ from the baseline's they are matched by position.
    """
    collected: dict[str, list[Any]] = defaultdict(list)
    for item in items:
        collected[stem(item.nodeid)].append(item)
    known: dict[str, list[int]] = defaultdict(list)
    for index, test_id in enumerate(ids):
        if (name := stem(test_id)) in collected:
            known[name].append(index)

    matched: dict[int, Any] = {}
    for name, indices in known.items():
        group = collected[name]
        by_id = {item.nodeid: item for item in group}
        if len(by_id) == len(group) and all(ids[index] in by_id for index in indices):
            group = [by_id[ids[index]] for index in indices]
        matched.update(zip(indices, group, strict=False))
    return matched
