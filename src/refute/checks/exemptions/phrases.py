"""Patterns over English, which `phrases.toml` lists."""

import functools
import re
import tomllib
from importlib import resources

PHRASES: dict[str, dict[str, list[str]]] = tomllib.loads(
    resources.files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8")
)
_SMALL = frozenset({"a", "an", "the", "of", "on", "in", "to", "and", "or", "is", "it", "its"})


@functools.cache
def phrase(table: str, name: str) -> re.Pattern[str]:
    """To be looked for in what `plain` gives."""
    return whole_words(*PHRASES[table][name])


def whole_words(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9]){_expanded(*alternatives)}(?![a-z0-9])")


def _expanded(*alternatives: str) -> str:
    pattern = re.sub(r"(?<!\\)\((?!\?)", "(?:", f"({'|'.join(alternatives)})")
    pattern = re.sub(r" ~(\d) ", lambda gap: rf"[,:;]?(?: \S+){{0,{gap[1]}}}? ", pattern)
    return re.sub(r"<([a-z]+)>", lambda name: _expanded(*PHRASES["words"][name[1]]), pattern)


def plain(reason: str) -> str:
    """In lower case, with `not` spelled out, and no addresses or quotes."""
    text = re.sub(r"https?://\S+", "[link]", reason.lower().replace("\u2019", "'"))
    text = re.sub(r"\b(?:can'?t|cannot)\b", "can not", text).replace("won't", "will not")
    text = re.sub(r"n't\b|(?<=does)nt\b|(?<=\bis)nt\b|(?<=\bdo)nt\b", " not", text)
    return " ".join(re.sub(r"[`\"]", "", text).split())


def stems(text: str) -> set[str]:
    """The words that carry meaning, without their endings. `FakeStore` is two."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", text).lower())
    return {_stem(word) for word in words if word not in _SMALL}


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$", "", word)
