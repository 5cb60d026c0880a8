"""Whether a quotation, or the passage of a `#:~:text=` link, is in a page's text."""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

from refute.scenarios.internal.page import plain

_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_GAP = re.compile(r"\[[^\]]*\]|\u2026|\.\s?\.\s?\.")
# A letter or digit of a script that puts spaces between words.
_SPACED = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\U0010ffff]"
_BOUNDARY = rf"(?:(?<!{_SPACED})|(?!{_SPACED}))"


def directives(link: str) -> list[str]:
    """What follows each `text=` in a link."""
    listed = link.partition("#")[2].partition(":~:")[2].split("&")
    return [each.removeprefix("text=") for each in listed if each.startswith("text=")]


def missing(link: str, quote: str | None, text: str) -> Iterator[str]:
    """Each passage that the link or the quotation names and the text lacks."""
    yield from (unquote(each) for each in directives(link) if not has_fragment(text, each))
    if quote is not None and not has_quote(text, quote):
        yield plain(quote)


def has_fragment(text: str, directive: str) -> bool:
    """`[prefix-,]start[,end][,-suffix]`: whole words, in any case, with or without accents."""
    terms = directive.split(",")
    prefix = terms.pop(0)[:-1] if terms[0].endswith("-") else ""
    suffix = terms.pop()[1:] if terms and terms[-1].startswith("-") else ""
    prefix, suffix, *terms = (
        re.escape(_folded(unquote(each))) for each in (prefix, suffix, *terms)
    )
    if len(terms) not in (1, 2) or not all(terms):
        return False
    before = _BOUNDARY + (f"{prefix} ?" if prefix else "")
    after = (f" ?{suffix}" if suffix else "") + _BOUNDARY
    text = _folded(text)
    if len(terms) == 1:
        return bool(re.search(before + terms[0] + after, text))
    start = re.search(before + terms[0] + _BOUNDARY, text)
    return bool(start and re.compile(_BOUNDARY + terms[1] + after).search(text, start.end()))


def has_quote(text: str, quote: str) -> bool:
    """The same words in order, whatever the case and punctuation. `...` and `[x]` are gaps."""
    words, position = _words(text), 0
    parts = [part for part in map(_words, _GAP.split(quote)) if part]
    for part in parts:
        found = re.compile(_BOUNDARY + re.escape(part) + _BOUNDARY).search(words, position)
        if not found:
            return False
        position = found.end()
    return bool(parts)


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", plain(text).casefold().translate(_STRAIGHT))
    return re.sub("[\u0300-\u036f]", "", letters)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", _folded(text)))
