"""Hatches as lines of a finding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refute.checks.exemptions.ages import Ages, age_in_words
from refute.checks.exemptions.hatch import NAME, Hatch
from refute.core.finding import Finding, Standing, finding_id

_REASONS, _UNDER_A_POLICY, _RULES, _FEW = 4, 20, 6, 12
_WIDEST = 160


@dataclass(frozen=True)
class Listing:
    ages: Ages
    everything: bool

    def lines(self, hatches: Sequence[Hatch]) -> Iterator[str]:
        """Oldest first. In short, a reason that is repeated takes one line, unless a policy's."""
        alike = defaultdict(list)
        for hatch in sorted(hatches, key=lambda hatch: -self.ages.get(hatch, -1)):
            alike[hatch if self.everything or hatch.policy else hatch.reason].append(hatch)
        rows = sorted(alike.values(), key=lambda row: not row[0].reason)
        if not self.everything:
            rows = rows[: _UNDER_A_POLICY if hatches[0].policy else _REASONS]
        for first, *others in rows:
            reason = first.reason or "(no reason)"
            if len(reason) > _WIDEST and not self.everything and not first.policy:
                reason = f"{reason[:_WIDEST]}..."
            also = f" and {len(others):,} more" if others else ""
            yield f"  {first.place}{self.age(first)}{also}  {reason}"
        if rest := len(hatches) - sum(map(len, rows)):
            yield f"  ... and {rest:,} more"

    def age(self, hatch: Hatch) -> str:
        return f" ({age_in_words(self.ages[hatch])})" if hatch in self.ages else ""

    def inventory(self, kind: str, hatches: Sequence[Hatch]) -> Finding:
        """All of one kind, by rule and then by reason."""
        by_rule = defaultdict(list)
        for hatch in hatches:
            for rule in hatch.rules or ("",):
                by_rule[rule].append(hatch)
        rules = sorted(by_rule, key=lambda rule: (-len(by_rule[rule]), rule))
        ages = [self.ages[hatch] for hatch in hatches if hatch in self.ages]
        oldest = f", the oldest {age_in_words(max(ages))}" if ages else ""
        lines = [f"{kind}: {len(hatches):,}{oldest}"]
        counts = [f"{rule or '(no rule)'}: {len(by_rule[rule]):,}" for rule in rules]
        if rules == [""]:
            lines += self.lines(hatches)
        elif self.everything or len(hatches) <= _FEW:
            for rule, count in zip(rules, counts, strict=True):
                lines += [f"  {count}", *(f"  {line}" for line in self.lines(by_rule[rule]))]
        else:
            lines.append(f"  {', '.join(counts[:_RULES])}{', ...' if counts[_RULES:] else ''}")
            lines += self.lines(hatches)
        identity = finding_id(NAME, "inventory", kind)
        next = "" if self.everything or len(hatches) <= _REASONS else "refute exemptions --all"
        return Finding(identity, "exemption-inventory", Standing.NOTE, "\n".join(lines), next=next)
