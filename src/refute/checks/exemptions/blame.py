"""Whether a reason lays the fault on a test double."""

import re

from refute.checks.exemptions.phrases import phrase, plain
from refute.checks.exemptions.subjects import describes_a_subject

DOUBLE = "[double]"
"""Stands in a reason for the name of a double."""

_SAYS_WHAT_IT_IS = re.compile(
    r"\b(?:(?:Fake|Stub|Mock|Dummy|InMemory)[A-Z]\w*|[A-Z]\w+(?:Fake|Stub|Mock|Double))\b"
)


def falls_short(reason: str) -> bool:
    return phrase("blame", "shortfall").search(plain(reason)) is not None


def is_a_contract_test(reason: str) -> bool:
    return phrase("blame", "contract-test").search(_named(reason)) is not None


def _named(reason: str) -> str:
    return plain(_SAYS_WHAT_IT_IS.sub(DOUBLE, reason))


def library_in(reason: str) -> str | None:
    """A well-known double from outside the project."""
    match = phrase("words", "library").search(plain(reason))
    return match[0] if match else None


def blames_a_double(reason: str, about_tests: bool = True) -> bool:
    """It speaks of one, and of something that it does or fails to do."""
    text, double = _named(reason), phrase("words", "double")
    if not double.search(text) and not (about_tests and phrase("words", "hardly").search(text)):
        return False
    if phrase("blame", "not-its-fault").search(text) or is_a_contract_test(reason):
        return False
    if not about_tests:
        text = phrase("blame", "of-the-code").sub("thing", text)
    for name in ("something-else", "in-use"):
        text = phrase("blame", name).sub("thing", text)
    if phrase("other", "states-a-subject").search(text):
        text = phrase("blame", "any-double").sub("nothing", text)
    if not double.search(text):
        return bool(phrase("blame", "hardly-lacks").search(text)) and not describes_a_subject(text)
    if not phrase("words", "surely").search(text) and describes_a_subject(text):
        # "The in-memory cache must be flushed on SIGTERM" is about the product.
        if phrase("other", "describes").search(text):
            return phrase("blame", "still-lacks").search(text) is not None
        return falls_short(re.sub(r"\breal\b", "", double.sub("it", text)))
    if falls_short(double.sub("it", text)):
        return True
    offered = phrase("blame", "offered").search(text)
    return bool(offered) and not phrase("other", "states-a-subject").search(text)
