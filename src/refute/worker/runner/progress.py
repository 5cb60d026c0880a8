"""Where a trial has got to, kept in shared memory so that it outlives a crash."""

from __future__ import annotations

import mmap
import struct

from ..messages import UNKNOWN
from .clock import now

_HEAD = struct.Struct("iiddi?")
_IDLING = 63
_NAME = 1024
_MOST_TESTS = 1_000_000
_TESTS_AT = 64 + _NAME
_INDEX = struct.Struct("i")


class Progress:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _TESTS_AT + _MOST_TESTS * _INDEX.size)

    def reset(self, usual: float) -> None:
        self._count = 0
        self.reached = False
        self.step(UNKNOWN, "", usual)

    def step(self, index: int, name: str, usual: float, is_test: bool = False) -> None:
        """Begin a test, or some other stretch that usually takes `usual` seconds."""
        if is_test and self._count < _MOST_TESTS:
            _INDEX.pack_into(self._memory, _TESTS_AT + self._count * _INDEX.size, index)
            self._count += 1
        self._memory[_IDLING] = 0
        encoded = name.encode("utf-8", "backslashreplace")[:_NAME]
        self._memory[64 : 64 + len(encoded)] = encoded
        _HEAD.pack_into(
            self._memory, 0, self._count, index, now(), usual, len(encoded), self.reached
        )

    def allow(self, seconds: float) -> None:
        """The present step has more to do than it had in the baseline."""
        count, index, began, usual, *rest = _HEAD.unpack_from(self._memory)
        _HEAD.pack_into(self._memory, 0, count, index, began, usual + seconds, *rest)

    def current(self) -> tuple[int, str, float, float]:
        """The index and name of the present step, when it began, and how long it usually takes."""
        _, index, began, usual, length, _ = _HEAD.unpack_from(self._memory)
        return index, self._memory[64 : 64 + length].decode("utf-8", "replace"), began, usual

    def idling(self) -> None:
        """Some thread of the present step is using the processor, and getting nowhere."""
        self._memory[_IDLING] = 1

    def is_idling(self) -> bool:
        return bool(self._memory[_IDLING])

    def was_reached(self) -> bool:
        return bool(_HEAD.unpack_from(self._memory)[-1])

    def tests(self) -> tuple[int, ...]:
        return struct.unpack_from(f"{_HEAD.unpack_from(self._memory)[0]}i", self._memory, _TESTS_AT)
