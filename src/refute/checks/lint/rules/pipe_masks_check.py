"""`pipe-masks-check`."""

from collections.abc import Iterator

from refute.checks.lint import status
from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.shells import Shell
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.model import (
    Origin,
)


def find(script: Shell) -> Iterator[Hit]:
    for step in script.checks:
        if (loss := status.loss(script, step)) and loss.piped:
            message = f"If {shown(' '.join(step.words))} fails, {loss.how}."
            if script.script.origin is Origin.GITHUB:
                message += " GitHub turns it on only for `shell: bash`."
            yield Hit(loss.place, message)


RULE = Rule(
    Explanation(
        rule="pipe-masks-check",
        outcome=Standing.REFUTED,
        summary="A check's output is piped into a filter, which hides its failure.",
        reason=(
            "A pipe ends with the status of its last command unless `pipefail` is on. It is off "
            "in a script, in Make, and in a GitHub step that does not name `shell: bash`."
        ),
        remedy="Turn on `set -o pipefail`, or send the output to a file.",
        faulty={"ci.sh": "#!/bin/bash\nset -e\npytest | tail -n 5\n"},
        sound={"ci.sh": "#!/bin/bash\nset -eo pipefail\npytest | tail -n 5\n"},
    ),
    find,
)
