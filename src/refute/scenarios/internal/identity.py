"""Who a request comes from, with the secrets taken from the environment."""

import base64
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from refute.scenarios.internal.trail import Trouble

VARIABLE = re.compile(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))")


def variables_in(template: str) -> list[str]:
    return [match[1] or match[2] for match in VARIABLE.finditer(template)]


def expanded(template: str, whose: str) -> str:
    """Raises Trouble for a variable that is unset or empty."""

    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        # A secret read from a file often ends with a newline, which no header may hold.
        if found := os.environ.get(name, "").strip():
            return found
        raise Trouble("variable-unset", f"{whose} needs ${name}, which is unset or empty.")

    return VARIABLE.sub(value, template)


@dataclass(frozen=True)
class Identity:
    headers: Mapping[str, str] = field(default_factory=dict)
    basic: str = ""
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        return variables_in(" ".join([*self.headers.values(), self.basic, *self.env.values()]))

    def filled(self, name: str) -> "Identity":
        """With its variables read, and `basic` made a header."""
        whose = f"The identity `{name}`"
        headers = {key: expanded(value, whose) for key, value in self.headers.items()}
        if self.basic:
            pair = expanded(self.basic, whose).encode()
            headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        return Identity(headers, env={key: expanded(each, whose) for key, each in self.env.items()})
