"""Delta debugging: from a list that has some effect to a part of it from which nothing can go."""

import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

MOST_TRIES = 200
MOST_SEARCHES = 12
"""For the suspects of one run."""


def shrink(
    items: Sequence[T], has_effect: Callable[[tuple[T, ...]], bool], most: int = MOST_TRIES
) -> tuple[tuple[T, ...], bool]:
    """A part of `items`, in their order, and whether it is 1-minimal, as it is within `most` tries.

    The caller has seen that all of them have the effect, and that none of them has not.
    """
    kept, pieces = tuple(items), 2
    tried: set[tuple[T, ...]] = set()
    while len(kept) > 1:
        edges = [len(kept) * number // pieces for number in range(pieces + 1)]
        spans = list(itertools.pairwise(edges))
        candidates = [(kept[start:end], 2) for start, end in spans]
        candidates += [(kept[:start] + kept[end:], max(pieces - 1, 2)) for start, end in spans]
        for candidate, finer in candidates:
            if candidate in tried:
                continue
            if len(tried) >= most:
                return kept, False
            tried.add(candidate)
            if has_effect(candidate):
                kept, pieces = candidate, min(finer, len(candidate))
                break
        else:
            if pieces >= len(kept):
                break
            pieces = min(2 * pieces, len(kept))
    return kept, True
