"""A user's own marker, however it is spaced or capitalised."""

import re
from dataclasses import dataclass

_LEADER = re.compile(r"\s*(?:#+(?!\[)|//+|/\*+|<!--|--+|;+)")


@dataclass(frozen=True)
class Marker:
    policy: str
    pattern: re.Pattern[str]
    in_code: bool
    """Whether it may also be code, such as a decorator, having no comment sign of its own."""


def marker_for(policy: str, written: str) -> Marker:
    leader = _LEADER.match(written)
    words = re.sub(r"(?:\*/|-->)$", "", written[leader.end() if leader else 0 :].strip())
    pattern = ""
    for part in re.findall(r"[^\W_]+|[-_\s]+|.", words.strip()):
        if part.strip("-_ \t"):
            pattern += re.escape(part) if part.isalnum() else rf"\s*{re.escape(part)}"
        else:
            pattern += r"[-_\s\u2010-\u2014]*"
    pattern = pattern.removeprefix(r"\s*") + (r"(?!\w|-\w)" if words.strip()[-1].isalnum() else "")
    return Marker(policy, re.compile(pattern, re.IGNORECASE), in_code=leader is None)
