"""`@scenario`, and the list of what it has been put on."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from refute.scenarios.internal.site import Site

Body = Callable[[Site], object]
Function = TypeVar("Function", bound=Body)


@dataclass(frozen=True)
class Declared:
    title: str
    function: Body
    weakness: bool
    skip_decoy: str | None
    reset: Body | None
    file: str
    """The module whose import declared it, even if by calling a helper."""
    line: int


DECLARED: list[Declared] = []


def scenario(
    title: str,
    *,
    weakness: bool = False,
    skip_decoy: str | None = None,
    reset: Body | None = None,
) -> Callable[[Function], Function]:
    """Make a function of one `Site` a scenario, titled in a person's words.

    `weakness` marks a published limitation or a baseline: the function asserts that it is still
    there. `skip_decoy` is the reason why it cannot be replayed against the decoy. `reset` puts the
    service back before each run under `--repeat` and `--escalate`.
    """
    if not isinstance(title, str) or not title.strip():
        raise TypeError('give the scenario a title, as in @scenario("A visitor checks out")')
    if skip_decoy is not None and not (
        isinstance(skip_decoy, str) and any(map(str.isalnum, skip_decoy))
    ):
        raise TypeError("skip_decoy takes the reason, in words")
    if reset is not None and not callable(reset):
        raise TypeError("reset takes a function, which is given the site")

    def declare(function: Function) -> Function:
        frame = sys._getframe(1)
        while frame.f_code.co_name != "<module>" and frame.f_back:
            frame = frame.f_back
        place = frame.f_code.co_filename, frame.f_lineno
        words = " ".join(title.split())
        DECLARED.append(Declared(words, function, bool(weakness), skip_decoy, reset, *place))
        return function

    return declare
