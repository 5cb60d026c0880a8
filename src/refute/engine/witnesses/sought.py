"""What came of looking for one survivor's witness."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Sought:
    test: str = ""
    words: str = ""
    """What the test shows, or else the hint, or else why there was no search."""
    hint: str = ""
    tries: int = 0
    """Made-up inputs that reached the mutant."""
    stopped: Sequence[str] = ()
    """What other made-up inputs tried, and so were skipped."""
