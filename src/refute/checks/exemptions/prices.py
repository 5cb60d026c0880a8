"""What each policy has led to: who complied, who was exempted, and the time that they take."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from refute.checks.exemptions.hatch import NAME
from refute.checks.exemptions.policy import Policy
from refute.checks.exemptions.since import Price
from refute.core.finding import Finding, Standing, finding_id
from refute.core.words import counted, duration


@dataclass(frozen=True)
class Cost:
    seconds: float | None
    trouble: str = ""
    """Why there is no time. That of a failed run would say nothing of a whole one."""


@dataclass(frozen=True)
class Account:
    policy: Policy
    since: Price | None
    costs: Mapping[str, Cost] | None

    def measurements(self) -> dict[str, Any]:
        items = self.policy.items.values()
        exempted = sum(map(self.policy.exempts, items))
        missing = sum(item.needs_at is not None and not item.markers for item in items)
        return {
            "files": len(items),
            "complied": len(items) - exempted - missing,
            "exempted": exempted,
            "missing": missing,
            "since": self.since and asdict(self.since) | {"complied": self.since.complied},
            "seconds": None
            if self.costs is None
            else {p: c.seconds for p, c in self.costs.items()},
        }

    def summary(self, ref: str | None) -> Iterator[str]:
        now = self.measurements()
        neither = f", {now['missing']:,} neither" if now["missing"] else ""
        yield (
            f"{self.policy.name}: of {counted(now['files'], 'file')}, {now['complied']:,} complied "
            f"and {now['exempted']:,} exempted{neither}."
        )
        if since := self.since:
            yield (
                f"{self.policy.name} since {ref}: {since.complied:,} complied "
                f"({since.migrated:,} migrated, {since.added:,} new), {since.exempted:,} exempted."
            )

    def findings(self) -> Iterator[Finding]:
        costs = self.costs or {}
        timed = {path: cost.seconds for path, cost in costs.items() if cost.seconds is not None}
        yield from (self._unknown(x, costs[x].trouble) for x in costs if x not in timed)
        if timed:
            total = duration(sum(timed.values()))
            lines = [f"{counted(len(timed), 'file')} exempted by {self.policy.name} took {total}."]
            dearest = sorted(timed, key=lambda path: -timed[path])
            lines += [f"  {duration(timed[path]):>8}  {path}" for path in dearest]
            identity = finding_id(NAME, "cost", self.policy.name)
            yield Finding(identity, "exemption-cost", Standing.NOTE, "\n".join(lines))

    def untimed_ids(self) -> list[str]:
        """Of the findings that only a run with `--cost` could give."""
        marked = [path for path, item in self.policy.items.items() if item.markers]
        return [self._unknown(path, "").id for path in marked] if self.costs is None else []

    def _unknown(self, path: str, trouble: str) -> Finding:
        [marker, *_] = self.policy.items[path].markers
        next = "Make it pass from the project's root, or set the policy's `cost_command`."
        return marker.finding("exemption-cost-unknown", Standing.UNVERIFIED, trouble, next)
