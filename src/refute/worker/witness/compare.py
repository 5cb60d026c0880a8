"""How two runs of one program differ, and how much each difference says."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import NamedTuple

from . import literals, observe
from .observe import Fact
from .running import Outcome, Run
from .terms import Hint

_WORDING = (".message", ".msg", ".reason", ".detail", ".description")


class Form(enum.Enum):
    """What a test would check of a step."""

    GIVES = "gives"
    RAISES = "raises"
    """With a fact, of the exception."""
    WARNS = "warns"
    PRINTS = "prints"


class Claim(NamedTuple):
    """Something that holds of the original at one step, and not of the mutant."""

    step: int
    """Its index."""
    form: Form
    fact: Fact | None
    usual: str
    """What the original does, in words."""
    instead: str
    doubt: Hint | None = None
    """Why it makes no witness."""

    @property
    def identity(self) -> tuple[object, ...]:
        return self[:4]


def claims(ours: Run, theirs: Run, by_ties: bool) -> Iterator[Claim]:
    """`by_ties` if the mutant can change only the order of equals."""
    for index, (one, other) in enumerate(zip(ours.outcomes, theirs.outcomes, strict=True)):
        if one and other and one != other:
            yield from (
                _of_errors(index, one, other) if one.error else _of(index, one, other, by_ties)
            )


def _of(index: int, one: Outcome, other: Outcome, by_ties: bool) -> Iterator[Claim]:
    if other.error:
        for fact, _ in observe.facts(one.seen).values():
            yield Claim(index, Form.GIVES, fact, _said(fact), f"raises {other.error.name[1]}")
        return
    doubt = Hint.ORDER if by_ties and observe.is_reordering(one.seen, other.seen) else None
    for fact, instead in observe.differing(one.seen, other.seen):
        yield Claim(index, Form.GIVES, fact, _said(fact), instead, doubt)
    if one.printed != other.printed:
        usual, instead = (literals.source(each.printed) for each in (one, other))
        yield Claim(index, Form.PRINTS, Fact("", "", "==", usual), f"prints {usual}", instead)
    if one.warned and one.warned[0] not in other.warned:
        yield Claim(
            index, Form.WARNS, None, f"gives {observe.with_article(one.warned[0][1])}", "does not"
        )
    elif other.warned != one.warned:
        yield Claim(index, Form.WARNS, None, "is quiet", "gives a warning", Hint.MESSAGE)


def _of_errors(index: int, one: Outcome, other: Outcome) -> Iterator[Claim]:
    ours, theirs = one.error, other.error
    assert ours is not None
    usual, doubt = f"raises {ours.name[1]}", None if ours.deliberate else Hint.ODD
    if theirs is None:
        yield Claim(
            index, Form.RAISES, None, usual, f"returns {observe.in_words(other.seen)}", doubt
        )
    elif ours.name[1].rpartition(".")[2] not in theirs.lineage:
        # If both are meant, the input has two faults, and either may fairly be reported first.
        doubt = doubt or (Hint.MESSAGE if theirs.deliberate else None)
        yield Claim(index, Form.RAISES, None, usual, f"raises {theirs.name[1]}", doubt)
    elif ours.deliberate:
        for fact, instead in (
            observe.differing(one.seen, other.seen) if ours[:2] == theirs[:2] else ()
        ):
            if fact.after.count(".") > 1 or fact.before == "type(":
                continue  # What an error holds of another is not for callers to rely on.
            wording = fact.after.startswith(_WORDING) or fact.expected[1:-1] == ours.message
            said = f"{usual} where {fact.before}error{fact.after} {_said(fact)}"
            yield Claim(index, Form.RAISES, fact, said, instead, Hint.MESSAGE if wording else None)
        if ours[:3] != theirs[:3]:
            texts = [f"{each.name[1]}({literals.source(each.message)})" for each in (ours, theirs)]
            yield Claim(index, Form.RAISES, None, f"raises {texts[0]}", texts[1], Hint.MESSAGE)


def _said(fact: Fact) -> str:
    return f"is not {fact.expected}" if fact.relation == "is not" else f"is {fact.expected}"
