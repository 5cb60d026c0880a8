"""The checks that there are. A new check is one package and one entry here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from refute.checks.mutate import check as mutate
from refute.checks.mutate import conclusion
from refute.checks.mutate import details as mutate_details
from refute.core.context import Context
from refute.core.result import Result


@dataclass(frozen=True)
class Check:
    run: Callable[[Context, Any], Result]
    """Takes the check's own options."""
    show: Callable[[Mapping[str, Any], str, bool], list[str]]
    """Describes one of the `subjects` in a result's details: briefly, or in full."""


CHECKS: Mapping[str, Check] = {conclusion.NAME: Check(mutate.mutate, mutate_details.show)}
