"""A figure that the scenario worked out, beside its bounds and the service's own account."""

import math
import numbers
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

Number = int | float | Decimal | Fraction


@dataclass(frozen=True)
class Measure:
    name: str
    observed: float
    reported: float | None = None
    at_most: float | None = None
    at_least: float | None = None
    tolerance: float = 0

    @property
    def broken_bound(self) -> float | None:
        for bound, sign in ((self.at_most, 1), (self.at_least, -1)):
            if bound is not None and sign * _gap(self.observed, bound) > 0:
                return bound
        return None

    @property
    def overrun_percent(self) -> float | None:
        """How far past the broken bound, as a share of it. There is no share of zero."""
        bound = self.broken_bound
        return abs(self.observed - bound) / abs(bound) * 100 if bound else None

    @property
    def agrees(self) -> bool | None:
        if self.reported is None:
            return None
        return _gap(abs(_gap(self.observed, self.reported)), self.tolerance) <= 0

    def overrun(self) -> str:
        bound = self.broken_bound
        assert bound is not None
        side, limit = ("over", "most") if self.observed > bound else ("under", "least")
        share = self.overrun_percent
        by = figure(abs(self.observed - bound)) if share is None else f"{_percent(share)}%"
        return (
            f"{self.name} was {figure(self.observed)}, and should be at {limit} "
            f"{figure(bound)}: {by} {side}."
        )

    def disagreement(self) -> str:
        assert self.reported is not None
        return (
            f"The service reports {self.name} as {figure(self.reported)}, "
            f"and the scenario counted {figure(self.observed)}."
        )


def number(value: object, what: str) -> float:
    """Raises TypeError or ValueError: no comparison with NaN or None may pass for a held bound."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"{what} must be a number, not {value!r}")
    if isinstance(value, numbers.Integral):
        return int(value)
    if not math.isfinite(value):
        raise ValueError(f"{what} must be finite, not {value!r}")
    return float(value)


def figure(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}"


def _gap(one: float, other: float) -> float:
    """Zero for floats that differ only as sums in another order do."""
    exact = isinstance(one, int) and isinstance(other, int)
    return 0 if not exact and math.isclose(one, other, rel_tol=1e-11) else one - other


def _percent(share: float) -> str:
    """A real overrun never rounds to 0%."""
    return f"{share:.1f}".removesuffix(".0") if share >= 1 else f"{share:.2g}"
