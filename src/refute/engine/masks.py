"""Sets of tests, as integers with one bit for each test of the baseline."""

import functools
from collections.abc import Iterable


def mask_of(indices: Iterable[int]) -> int:
    return sum(1 << index for index in set(indices) if index >= 0)


@functools.lru_cache(256)
def indices_of(mask: int) -> tuple[int, ...]:
    return tuple(index for index, bit in enumerate(reversed(f"{mask:b}")) if bit == "1")


def between(first: int, end: int) -> int:
    """The tests from `first` up to, and without, `end`."""
    return (1 << end) - (1 << first) if end > first else 0


def first_of(mask: int) -> int:
    return (mask & -mask).bit_length() - 1
