"""Reading another program's command line."""

import re
import shlex
from collections.abc import Collection, Sequence


def split(
    words: Sequence[str], valued: Collection[str], *, stop: bool = False
) -> tuple[list[tuple[str, str]], list[str]]:
    """The options with their values, and the other words. Those in `valued` take a value.

    With `stop`, options end at the first other word.
    """
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += [*rest] if stop else [word, *rest]
        elif not word.startswith("-") or word == "-":
            operands += [word, *rest] if stop else [word]
        elif word in valued:
            options.append((word, next(rest, "")))
        elif word[:2] in valued:
            options.append((word[:2], word[2:].removeprefix("=")))
        else:
            name, _, value = word.partition("=")
            options.append((name, value))
    return options, operands


def values(options: Sequence[tuple[str, str]], *names: str) -> list[str]:
    return [value for name, value in options if name in names]


def shell_flags(words: Sequence[str]) -> dict[str, bool]:
    """What the arguments of `set`, or of a shell, turn on and off: `errexit`, `pipefail`, ..."""
    flags: dict[str, bool] = {}
    rest = iter(words)
    for word in rest:
        if word == "--":
            break
        if re.fullmatch(r"[-+][a-zA-Z]+", word):
            for letter in word[1:]:
                name = next(rest, "") if letter == "o" else letter
                flags[{"e": "errexit", "u": "nounset"}.get(name, name)] = word[0] == "-"
    return flags


def words(line: str) -> list[str]:
    """Split as programs do that start a command with no shell."""
    try:
        return shlex.split(line)
    except ValueError:
        return line.split()
