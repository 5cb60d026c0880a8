"""What the user asked of `refute suite`, over what the configuration says."""

import enum
from dataclasses import dataclass


class Part(enum.StrEnum):
    REPEAT = "repeat"
    ORDER = "order"
    PARALLEL = "parallel"
    CHECKOUT = "checkout"
    ENVIRONMENT = "environment"
    SKIPS = "skips"
    WRITES = "writes"
    IMPORTS = "imports"
    STUBS = "stubs"


@dataclass(frozen=True)
class Options:
    pytest_args: tuple[str, ...] = ()
    seed: int | None = None
    only: tuple[Part, ...] = ()
    """Empty means every part."""
