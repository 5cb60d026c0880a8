"""What the user asked of `refute gates`, over what the configuration says."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    command: str | None = None
    """Shell text: a pipeline to try with the built-in faults, in place of the declared gates."""
    only: tuple[str, ...] = ()
    """Names of declared gates. Empty means all."""
    jobs: int | None = None
    timeout: float | None = None
    """Seconds for each run, whatever a gate says."""
