"""Whether a reason is about one of the subjects that a policy admits."""

import functools
import re
from collections.abc import Iterable

from refute.checks.exemptions.phrases import PHRASES, phrase, plain, stems, whole_words

_FILLER = {"real", "actual", "liv"}


def admitted(reason: str, subjects: Iterable[str]) -> bool:
    """By all of the subject's own words or, for a common one, by any word that belongs to it."""
    text, words = plain(reason), stems(reason)
    for subject in subjects:
        if (own := stems(subject) - _FILLER) and own <= words:
            return True
        if any(phrase("subjects", known).search(text) for known in _known_as(subject)):
            return True
    return False


def describes_a_subject(reason: str) -> bool:
    """It says what must hold, or speaks of something that a policy might admit."""
    text = plain(reason)
    return bool(
        phrase("other", "describes").search(text)
        or phrase("other", "states-a-subject").search(text)
        or any(phrase("subjects", known).search(text) for known in PHRASES["subjects"])
    )


@functools.cache
def _known_as(subject: str) -> list[str]:
    name = re.sub(r"[-_]", " ", plain(subject))
    return [known for known in PHRASES["subjects"] if whole_words(known).search(name)]
