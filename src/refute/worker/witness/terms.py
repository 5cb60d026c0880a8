"""What refute and the worker both say of a search. Both import this, so it stays light."""

from __future__ import annotations

import enum

TEST_FILE = "test_refute_witness.py"
PLACEHOLDER = "test_search"
"""The test inside which a search runs, so that it meets what a witness will."""
PASSED = "passed"
"""How a test ended. Otherwise that is the name of its exception."""


class Abandoned(BaseException):
    """A made-up call takes too long, or may not go on."""


class Hint(enum.Enum):
    """A difference that makes no witness. The values are public, and the most telling is first."""

    UNCONFIRMED = "unconfirmed"
    """A test was written, and real pytest did not bear it out."""
    ODD = "odd-input"
    PRIVATE = "private-interface"
    UNSTEADY = "unsteady"
    MEMORY = "memory"
    STATE = "private-state"
    MESSAGE = "message"
    ORDER = "order"
    WORK = "work"

    @property
    def rank(self) -> int:
        return list(Hint).index(self)
