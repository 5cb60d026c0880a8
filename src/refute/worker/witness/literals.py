"""Values that can be written as source text, and read back from it."""

from __future__ import annotations

import importlib
import math
import re
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

MODULES = ("datetime", "decimal", "fractions", "uuid")
"""Those that the text of a value may name."""
SIMPLE = frozenset({type(None), bool, str, bytes, date, timedelta, Fraction, UUID, range})
"""Every value of these types is plain as it is."""
NOT_PLAIN: Any = object()

_MOST_BITS = 2000
_NAMED = re.compile(rf"({'|'.join(MODULES)})\.")


def plain(value: object) -> Any:
    """The value as one of the standard library's own immutable types, or NOT_PLAIN."""
    kind = type(value)
    if kind in SIMPLE or kind is float or kind is timezone:
        return value
    if isinstance(value, int):
        return value if kind is int and value.bit_length() < _MOST_BITS else NOT_PLAIN
    if isinstance(value, complex | Decimal):
        written = kind in (complex, Decimal) and not re.search("nan|sNaN|inf", repr(value))
        return value if written else NOT_PLAIN
    if isinstance(value, datetime):
        offset = value.utcoffset()
        zone = None if offset is None else timezone(offset)
        return datetime(*value.timetuple()[:6], value.microsecond, zone)
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    return value if isinstance(value, time) and value.tzinfo is None else NOT_PLAIN


def source(value: object) -> str:
    if isinstance(value, str | bytes):
        text = repr(value)
        single = text.endswith("'") and '"' not in text
        return text.replace("'", '"') if single else text
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, int) and abs(value) >= 1_000_000:
        digits = str(value).rstrip("0")
        if (zeros := len(str(value)) - len(digits)) >= 9:
            return f"10**{zeros}" if digits == "1" else f"{digits} * 10**{zeros}"
        return f"{value:_}"
    if isinstance(value, Decimal | Fraction | UUID):
        return f"{type(value).__module__}.{value!r}".replace("'", '"')
    return repr(value)


def read(text: str) -> Any:
    named = _NAMED.match(text)
    return eval(text, {named[1]: importlib.import_module(named[1])} if named else {})


def is_number(value: object) -> bool:
    return type(value) in (int, float, Decimal, Fraction)


def is_finite(number: Any) -> bool:
    return type(number) is int or math.isfinite(number)
