"""One accepted finding, and what makes an entry valid."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from refute.core.finding import Finding

KEYS = ("id", "check", "rule", "path", "function", "what", "reason")
BY_NAME = "Each entry names one finding by its id, as `refute accept` writes it."

_REQUIRED = ("id", "check", "rule", "reason")
_COUNTS = re.compile(r"count|max|limit|total|threshold|number", re.IGNORECASE)
_WIDEST = 100
# A survivor is the same one whether or not a run searches for its witness, or finds it.
_SAME_AS = {"mutant-survived": "mutant-unproven"}

Key = tuple[str, str, str]
"""A check, an id and a rule."""


@dataclass(frozen=True)
class Entry:
    id: str
    check: str
    rule: str
    reason: str
    path: str = ""
    function: str = ""
    what: str = ""

    @property
    def key(self) -> Key:
        return self.check, self.id, _SAME_AS.get(self.rule, self.rule)

    @property
    def order(self) -> tuple[str, ...]:
        """By place, so that work on different code touches different parts of the file."""
        return self.path, self.function, self.check, self.rule, self.id


class BadEntry(Exception):
    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def key_of(check: str, finding: Finding) -> Key:
    return check, finding.id, _SAME_AS.get(finding.rule, finding.rule)


def is_reason(text: str) -> bool:
    """Punctuation is as blank as spaces are, and `...` is what the suggested command holds."""
    return any(character.isalnum() for character in text)


def entry_for(check: str, finding: Finding, reason: str) -> Entry:
    # A file may really have a star in its name, which would be read back as a wildcard.
    path = (finding.path or "").replace("*", "\\x2a")
    texts = reason.strip(), path, finding.group, _what(finding)
    return Entry(finding.id, check, finding.rule, *map(_encodable, texts))


def entry_from(table: Mapping[str, Any], checks: Collection[str]) -> Entry:
    """Raises BadEntry."""
    for key, value in table.items():
        if key not in KEYS:
            raise BadEntry(key, unknown_key(key, KEYS))
        if not isinstance(value, str):
            raise BadEntry(key, f"`{key}` must be one piece of text, in quotes.")
        if key in ("id", "check", "rule", "path") and "*" in value:
            raise BadEntry(key, f"`{key}` holds a wildcard. {BY_NAME}")
    for key in _REQUIRED:
        if not table.get(key, "").strip():
            advice = "Say why the finding may stay." if key == "reason" else BY_NAME
            raise BadEntry(key, f"this entry has no `{key}`. {advice}")
    entry = Entry(
        **{key: value.strip() for key, value in table.items()} | {"id": table["id"].strip().lower()}
    )
    if not is_reason(entry.reason):
        raise BadEntry("reason", "`reason` holds no words. Say why the finding may stay.")
    if not re.fullmatch("[0-9a-f]+", entry.id):
        raise BadEntry("id", f"{entry.id!r} is not an id, and a wildcard is not allowed. {BY_NAME}")
    if not re.fullmatch("[a-z0-9-]+", entry.rule):
        raise BadEntry("rule", f"{entry.rule!r} is not the name of one rule. {BY_NAME}")
    if entry.check not in checks:
        raise BadEntry("check", f"there is no check {entry.check!r}, only {', '.join(checks)}.")
    return entry


def unknown_key(key: str, known: Collection[str]) -> str:
    if _COUNTS.search(key):
        return f"`{key}`: a count cannot stand in for the list. {BY_NAME}"
    return f"unknown key `{key}`. The keys here are {', '.join(known)}."


def _what(finding: Finding) -> str:
    """The change if there is one, since a message may hold line numbers and counts that churn."""
    old, new = (
        " ".join(word for line in finding.diff if line[:1] == sign for word in line[1:].split())
        for sign in "-+"
    )
    if not old and not new:
        return _cut(" ".join(finding.message.split()), 2 * _WIDEST)
    alike = next((i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)
    if max(len(old), len(new)) > _WIDEST and (skip := alike - _WIDEST // 2) > 0:
        old, new = f"...{old[skip:]}", f"...{new[skip:]}"
    return f"{_cut(old, _WIDEST) or '(nothing)'}  ->  {_cut(new, _WIDEST) or '(nothing)'}"


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]}..."


def _encodable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
