"""`[scenarios]`."""

import re
from dataclasses import dataclass, field

from refute.core.tables import POSITIVE, Table

_SECONDS = {"gt": 0, "le": 86_400}
MOST_CONCURRENCY = 10_000


@dataclass(frozen=True)
class IdentityConfig(Table):
    headers: dict[str, str] = field(default_factory=dict)
    basic: str = ""
    """`user:password`."""
    env: dict[str, str] = field(default_factory=dict)
    """For a command."""

    def __post_init__(self) -> None:
        values = [*self.headers.values(), self.basic, *self.env.values()]
        if not re.search(r"\$(\{[A-Za-z_]\w*\}|[A-Za-z_])", " ".join(values)):
            raise ValueError(
                "an identity takes its secret from the environment, "
                'as in headers = { Authorization = "Bearer ${TOKEN}" }'
            )


@dataclass(frozen=True)
class FingerprintConfig(Table):
    path: str = ""
    args: list[str] | None = None
    header: str = ""
    json: str = ""
    equals: str = ""
    contains: str = ""
    identity: str = ""

    def __post_init__(self) -> None:
        if bool(self.path) == (self.args is not None):
            raise ValueError("give `path` for a site or `args` for a command, one of the two")
        if bool(self.equals.strip()) == bool(self.contains.strip()):
            raise ValueError("give `equals` or `contains`, one of the two")
        if self.header and (self.json or not self.path):
            raise ValueError("`header` goes with `path`, and not with `json`")


@dataclass(frozen=True)
class ScenariosConfig(Table):
    url: str = ""
    command: str = ""
    start: str = ""
    ready: str = ""
    start_timeout: float = field(default=60, metadata=_SECONDS)
    timeout: float = field(default=30, metadata=_SECONDS)
    """For one request, or one run of the command."""
    deadline: float = field(default=300, metadata=_SECONDS)
    """For one run of a scenario, or the whole read-only pass."""
    max_requests: int = field(default=2000, metadata=POSITIVE)
    max_body_mb: float = field(default=10, metadata={"gt": 0, "le": 1024})
    max_concurrency: int = field(default=256, metadata={"ge": 2, "le": MOST_CONCURRENCY})
    route_lists: list[str] = field(default_factory=list)
    identities: dict[str, IdentityConfig] = field(default_factory=dict)
    fingerprint: list[FingerprintConfig] = field(default_factory=list)

    def __post_init__(self) -> None:
        for each in self.fingerprint:
            if each.identity and each.identity not in self.identities:
                raise ValueError(f"a fingerprint uses `{each.identity}`, which is no identity")
        if self.url and "$" not in self.url:
            # Imported late, since it brings in TLS.
            from refute.scenarios.internal.address import Address

            try:
                Address.parse(self.url.replace("{port}", "1"))
            except ValueError as error:
                raise ValueError(f"`url` {error}") from None
