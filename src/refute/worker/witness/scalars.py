"""Another plain value of the same type, likely to sit on or beside some boundary in the code."""

from __future__ import annotations

import contextlib
import random
import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any

from . import literals, patterns
from .dictionary import Dictionary

_UNITS = (1e-6, 1e-3, 1, 1, 60, 3600, 86400, 86400, 86400 * 365)
_NUDGES = (0.5, 0.1, 0.4, 0.01, 0.001, 0.0001, 0.25)
_CHARACTERS = "aXZ0 -_.,/é"
_SPECIAL = frozenset("\\[(|$^*+?")
_LONGEST = 3000


class Scalars:
    def __init__(self, chance: random.Random, dictionary: Dictionary) -> None:
        self._chance, self._dictionary = chance, dictionary

    def changed(self, old: Any, others: Sequence[Any], fractions: bool, extreme: bool) -> Any:
        """`others` are the program's other values. An int may become a float if `fractions`."""
        with contextlib.suppress(ArithmeticError, ValueError):
            return self._changed(old, others, fractions, extreme)
        return old

    def _changed(self, old: Any, others: Sequence[Any], fractions: bool, extreme: bool) -> Any:
        chance, kind = self._chance, type(old)
        if kind is bool:
            return not old
        if literals.is_number(old):
            fractions |= kind is not int
            return as_type(self.number(old, others, fractions, extreme), kind, fractions)
        if kind is str:
            return self._text(old, others)[:_LONGEST]
        if kind is bytes:
            texts = [each.decode("latin-1") for each in others if type(each) is bytes]
            return self._text(old.decode("latin-1"), texts).encode("latin-1", "replace")[:_LONGEST]
        if kind is timedelta:
            return timedelta(seconds=self.seconds(old.total_seconds(), others))
        if kind is datetime and chance.random() < 0.15:
            zone = chance.choice(
                [None, timezone.utc, timezone(timedelta(hours=chance.choice([9, -5])))]
            )
            return old.replace(tzinfo=zone)
        if isinstance(old, date):
            start = chance.choice([old, *(each for each in others if type(each) is kind)])
            moved = timedelta(seconds=self.seconds(0, others)) * chance.choice([1, -1])
            return start + (moved if kind is datetime else timedelta(moved.days))
        return old

    def number(
        self, old: Any, others: Sequence[Any], fractions: bool, extreme: bool = False
    ) -> Any:
        chance, dictionary = self._chance, self._dictionary
        old = _real(old) if literals.is_finite(old) else 1
        peers = [_real(x) for x in others if literals.is_number(x) and literals.is_finite(x)]
        way = chance.randrange(20)
        if way < 6:
            new = dictionary.number(chance)
        elif way < 9:
            new = chance.randint(-1, 12)
        elif way < 12 and peers:
            new = chance.choice(peers) + chance.choice([0, 0, 0, chance.choice(peers), -old])
        elif way < 15:
            new = old * chance.choice([1, 1, 1, 2, 0.5, 10, 0.1, 1.25, 1000, -1])
        elif way < 17:
            new = chance.randint(0, chance.choice([30, 130, 1100, 100_000]))
        elif way < 19:
            power = chance.randint(*((-36, 40) if extreme else (-3, 9)))
            new = chance.choice([1, 1, 2, 5, 9.996, 9.9996, 1.5, 1.234]) * 10**power
        else:
            new = dictionary.number(chance) * chance.choice([dictionary.number(chance), 1.25, -1])
        if (roll := chance.random()) < 0.3:
            new += chance.choice([1, -1])
        elif roll < 0.45 and fractions:
            new += chance.choice(_NUDGES) * chance.choice([1, -1, -1])
        return tidy(new)

    def seconds(self, old: float, others: Sequence[Any]) -> float:
        """A length of time, in whatever unit the code may count it."""
        chance = self._chance
        peers = [each.total_seconds() if type(each) is timedelta else each for each in others]
        if chance.random() < 0.3:
            return float(self.number(old, peers, fractions=True))
        total = old if chance.random() < 0.25 else 0
        for _ in range(chance.choice([1, 1, 1, 2])):
            total += self.number(0, (), fractions=False) * chance.choice(_UNITS)
        if chance.random() < 0.25:
            total -= chance.choice(_UNITS) * chance.choice(_NUDGES)
        return round(float(total), 6)

    def _text(self, old: str, others: Sequence[Any]) -> Any:
        chance = self._chance
        with contextlib.suppress(ValueError):
            if chance.random() < 0.7:
                whole = old.lstrip("-").isdigit()
                return str(as_type(self.number(float(old), others, not whole), int, not whole))
        if (digits := list(re.finditer(r"\d", old))) and chance.random() < 0.4:
            at = chance.choice(digits).start()
            return f"{old[:at]}{chance.randrange(10)}{old[at + 1 :]}"
        peers = [each for each in others if type(each) is str]
        way, at = chance.randrange(22), chance.randint(0, len(old))
        if way < 6:
            return self._word()
        if way < 9:
            pieces = [old[:at], self._word() * chance.choice([1, 1, 2]), old[at:]]
            return "".join(chance.choice([pieces, [old, pieces[1]], [pieces[1], old]]))
        if way < 14:
            base = chance.choice([old, old, *peers, self._word()])
            return str(chance.choice([str.upper, str.title, str.lower, str.capitalize])(base))
        if way < 15:
            return chance.choice([" {}", "{} "]).format(chance.choice([old, *peers]))
        if way < 16 and peers:
            return chance.choice(peers)
        if way < 18:
            put = chance.choice([*_CHARACTERS, *old])
            return old[:at] + put * chance.choice([1, 1, 2]) + old[at + chance.randrange(2) :]
        if way < 20:
            return chance.choice([old[:at], old[at:], old[:at] + old[at + 1 :], old[:-1], ""])
        length = min(abs(int(self.number(len(old), others, fractions=False))), _LONGEST)
        return resized(old, length)

    def _word(self) -> str:
        word = self._dictionary.text(self._chance)
        if _SPECIAL.isdisjoint(word) or self._chance.random() < 0.1:
            return word
        return patterns.example(word, self._chance) or word


def resized(text: Any, length: int) -> Any:
    filler = text or (b"a" if isinstance(text, bytes) else "a")
    return (filler * (length // len(filler) + 1))[:length]


def tidy(number: Any) -> Any:
    """Without the noise that binary fractions leave."""
    return float(f"{number:.13g}") if isinstance(number, float) else number


def as_type(number: Any, kind: type, fractions: bool) -> Any:
    if kind in (Decimal, Fraction):
        return kind(str(number))
    whole = number == int(number) and (kind is int or not fractions)
    return int(Decimal(str(number))) if whole or not fractions else float(number)


def _real(number: Any) -> Any:
    return number if type(number) is int else float(number)
