"""The checks that there are. A new check is one package and one entry here."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from refute.core.context import Context
from refute.core.result import Result


@dataclass(frozen=True)
class Check:
    """Functions are named as `module:function`, so that only a check that runs is imported."""

    runs: str
    shows: str = ""
    """Needed only by a check whose results have `subjects` in their details."""

    def run(self, context: Context, options: object) -> Result:
        result: Result = pkgutil.resolve_name(self.runs)(context, options)
        return result

    def show(self, details: Mapping[str, Any], identity: str, everything: bool) -> list[str]:
        """Describe one of the subjects: briefly, or in full."""
        return list(pkgutil.resolve_name(self.shows)(details, identity, everything))


CHECKS: Mapping[str, Check] = {
    "exemptions": Check("refute.checks.exemptions.check:exemptions"),
    "mutate": Check("refute.checks.mutate.check:mutate", "refute.checks.mutate.details:show"),
}
