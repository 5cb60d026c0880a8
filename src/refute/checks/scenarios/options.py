"""What the user asked of `refute scenarios`, over what the configuration says."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    url: str | None = None
    command: str | None = None
    paths: tuple[str, ...] = ()
    """Relative to the project."""
    only: tuple[str, ...] = ()
    repeat: int | None = None
    escalate: bool = False
    max_concurrency: int | None = None
    start: bool = True
    required: bool = False
    """Asked for by name, so that having nothing to do is `unverified`."""
