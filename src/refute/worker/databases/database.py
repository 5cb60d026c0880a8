"""What the runner needs of one test database, whichever kind it is."""

from __future__ import annotations

import os
from typing import Any, Protocol

Contents = dict[str, str]
"""A digest for each table, sequence or other part, equal in two lanes when the part is."""


class Database(Protocol):
    wrapper: Any
    """Django's `DatabaseWrapper`."""

    def contents(self) -> Contents | None:
        """What a later test would find, or None if that cannot be read."""

    def replaceable(self, wrapper: Any) -> bool:
        """Whether a new connection would serve the tests just as this open one does."""

    def held_by(self, wrapper: Any) -> list[os.stat_result]:
        """The files or socket that this connection has open."""

    def save_image(self) -> None:
        """Keep a copy, for every lane of the run."""

    def load_image(self) -> None:
        """Become that copy."""


def in_test_case(wrapper: Any) -> bool:
    """Whether the open transaction is a `TestCase` class's, which takes all of it back."""
    blocks = getattr(wrapper, "atomic_blocks", [])
    return bool(blocks) and getattr(blocks[0], "_from_testcase", False)
