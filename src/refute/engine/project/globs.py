"""Patterns for paths relative to the project."""

import functools
import re

_PART = re.compile(r"\*\*/|\*\*|\*|\?|\[!?[^]/]+\]|.", re.DOTALL)
_MEANING = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matches(pattern: str, path: str) -> bool:
    """Whether `pattern` names `path` or a folder above it. `*` stops at a `/`; `**` does not."""
    if pattern in (".", path) or path.startswith(pattern + "/"):
        return True
    return _compiled(pattern).match(path) is not None


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile("".join(map(_translated, _PART.findall(pattern))) + r"(?:/|\Z)")
    except re.error:
        return re.compile("(?!)")


def _translated(part: str) -> str:
    if len(part) > 2 and part[0] == "[":
        negated = part[1] == "!"
        members = re.escape(part[1 + negated : -1]).replace(r"\-", "-")
        return f"[{'^/' * negated}{members}]"
    return _MEANING.get(part) or re.escape(part)
