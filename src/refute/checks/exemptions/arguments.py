"""The shapes that an excuse takes. Two reasons of one shape may have no word in common."""

import enum
import functools
import re

from refute.checks.exemptions.blame import blames_a_double, is_a_contract_test
from refute.checks.exemptions.phrases import PHRASES, phrase, plain
from refute.checks.exemptions.subjects import describes_a_subject


class Argument(enum.StrEnum):
    DOUBLE = "double"
    REAL_TOOL = "real-tool"
    FLAKY = "flaky"
    SLOW = "slow"
    TEMPORARY = "temporary"
    CHECKER = "checker-wrong"
    UPSTREAM = "upstream"
    ELSEWHERE = "tested-elsewhere"
    UNREACHABLE = "unreachable"
    PLATFORM = "platform"
    VERSION = "version"
    UNAVAILABLE = "unavailable"


CLAIMS = {
    Argument.DOUBLE: ("a test double cannot do it", "Extend the double once, for all of them."),
    Argument.REAL_TOOL: (
        "it is checked against the real tool",
        "Pin what the tool does in one contract test, and let the others use a double.",
    ),
    Argument.FLAKY: ("it is flaky", "Look for one cause: a clock, an order or a shared resource."),
    Argument.SLOW: (
        "it is too slow",
        "Make the slow part cheap, or give these a job of their own.",
    ),
    Argument.TEMPORARY: ("it is temporary", "Go through them, oldest first."),
    Argument.CHECKER: ("the checker is wrong", "Upgrade it, or set the rule once in its settings."),
    Argument.UPSTREAM: ("the bug is someone else's", "See which are fixed by now."),
    Argument.ELSEWHERE: ("it is tested elsewhere", "Make sure that those tests run in CI."),
    Argument.UNREACHABLE: ("it cannot happen", "Delete the code, or assert that it cannot."),
    Argument.PLATFORM: ("it depends on the platform", "Make sure that CI runs each somewhere."),
    Argument.VERSION: ("it depends on a version", "Drop those for versions no longer supported."),
    Argument.UNAVAILABLE: ("something is not there", "Make sure that one CI job has it all."),
}
"""What each says, and what to do when many say it."""

_ABOUT_TESTS = ("skip", "xfail", "no-cover", "no-mutate", "continue-on-error", "allow-failure")
_TOOL = re.compile(
    r"\b(?:real|actual|genuine|live|installed|stock|official) "
    r"(?:(?:output|behaviou?r|copy|version|build|instance) of (?:the )?)?([a-z][\w+.-]*\w)"
    r"|([a-z][\w+.-]*\w) (?:really|actually|itself|is the oracle|as the oracle)\b"
    r"|\b(?:against|what|how) (?!the |an? |our |real |actual |what )([a-z][\w+.-]*\w)"
)
_NO_TOOL = frozenset(
    {"we", "this", "tool", "thing", "one", "binary", "output", "it", "cli", "command", "program"}
)


@functools.lru_cache(maxsize=1 << 16)
def argument_of(reason: str, about_tests: bool = True, marked: bool = False) -> Argument | None:
    """The first that fits, from the most telling: "flaky on Windows" is about flakiness.

    A reason that is `marked` under a policy may describe its subject in the words of an excuse.
    """
    if blames_a_double(reason, about_tests):
        return Argument.DOUBLE
    text = phrase("other", "denied").sub("", plain(reason))
    if is_a_contract_test(reason) or phrase("other", "states-a-subject").search(text):
        return None
    if marked and describes_a_subject(reason):
        text = phrase("other", "of-the-subject").sub("thing", text)
    fitting = (name for name in PHRASES["arguments"] if phrase("arguments", name).search(text))
    if marked and phrase("other", "requires").search(text):
        plainly = phrase("other", "plainly").search(text)
        fitting = (name for name in fitting if plainly or name == Argument.REAL_TOOL)
    return next(map(Argument, fitting), None)


def is_about_tests(kind: str) -> bool:
    return kind in _ABOUT_TESTS or kind.startswith("refute-")


def explains(comment: str) -> bool:
    """Whether a comment says why, and not only what."""
    return bool(
        comment and (phrase("other", "explains").search(plain(comment)) or argument_of(comment))
    )


def tools_in(reason: str) -> set[str]:
    """What a reason calls real."""
    named = {word for words in _TOOL.findall(plain(reason)) for word in words if word} - _NO_TOOL
    return {word for word in named if not phrase("words", "thing").fullmatch(word)}
