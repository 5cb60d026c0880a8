"""`[gates.NAME]`."""

import re
from dataclasses import dataclass, field

from refute.core.fault import Fault
from refute.core.tables import Table
from refute.core.tables.paths import require_inside

DEFAULT_TIMEOUT = 600.0
LONGEST_TIMEOUT = 7 * 24 * 3600


@dataclass(frozen=True)
class ControlConfig(Fault):
    name: str = ""
    expect: str | None = None
    """A regular expression, or plain text, that the gate must print as it fails."""
    defence: Fault | None = None
    """The change that takes away whatever is meant to catch this fault."""

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            if self.expect is not None and re.search(self.expect, ""):
                raise ValueError("`expect` matches empty output, so it would match anything")
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(
                f"`expect` is not a regular expression: {error}. Put \\ before a sign such as ("
            ) from None

    @property
    def title(self) -> str:
        if self.name or self.delete:
            return self.name or f"{self.file} deleted"
        text = (self.append or self.replace or f"no {self.find}").strip()
        return f"{text.splitlines()[0][:40] if text else 'white space'} in {self.file}"


@dataclass(frozen=True)
class GateConfig(Table):
    run: str
    timeout: float = field(default=DEFAULT_TIMEOUT, metadata={"gt": 0, "le": LONGEST_TIMEOUT})
    """Seconds, for each run."""
    env: dict[str, str] = field(default_factory=dict)
    pass_env: list[str] = field(default_factory=list)
    """Names or globs of variables to take from refute's own environment."""
    caches: list[str] = field(default_factory=list)
    """Caches of the project, which a scratch copy leaves out, to copy after all."""
    parallel: bool = True
    min_tests: int | None = field(default=None, metadata={"ge": 0})
    junit: str | None = None
    """A path or a glob."""
    controls: list[ControlConfig] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.run.strip() or "\0" in self.run:
            raise ValueError("`run` must be a command")
        for name, value in self.env.items():
            if not name or "=" in name or "\0" in name + value:
                raise ValueError(f"`env` cannot set {name!r} to {value!r}")
        for path in self.caches:
            require_inside("caches", path)
        if self.junit is not None:
            require_inside("junit", self.junit)
        names = [control.name for control in self.controls if control.name]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two controls are named `{repeated[0]}`")
