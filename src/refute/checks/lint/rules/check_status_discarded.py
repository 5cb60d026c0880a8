"""`check-status-discarded`."""

import re
from collections.abc import Iterator, Sequence

from refute.checks.lint import status
from refute.checks.lint.rule import Hit, Rule, shown
from refute.checks.lint.shells import Shell
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.walk import Step
from refute.pipeline.wrappers import program, unwrap

_EXITS_ZERO = re.compile(r"(?<!\S)(--exit-zero|--(issues-)?exit-code[= ]0)(?!\S)")
_REPORT = re.compile(r"sarif|codeclimate|gitlab")
_AGAIN = ("--lf", "--last-failed", "--onlyFailures", "--rerun-failed")
_ASIDE = ("--install-types", "--statistics")
"""Such a run prepares or sums up, if another run of the tool decides."""


def find(script: Shell) -> Iterator[Hit]:
    losses = [(step, status.loss(script, step)) for step in script.checks]
    # A second try, whose status is kept, decides in place of the first.
    retried = {_attempt(step): index for index, (step, loss) in enumerate(losses) if not loss}
    deciding = [step for step, loss in losses if not loss and not _told_to_pass(step)]
    for index, (step, loss) in enumerate(losses):
        if (loss or _told_to_pass(step)) and _is_aside(script, step, deciding):
            continue
        command = shown(" ".join(step.words))
        if how := _told_to_pass(step):
            yield Hit(step.script.place(step.node.row), f"{command} cannot fail: {how}.")
        elif loss and not loss.piped and not _shows_a_report(script):
            tries = _attempt(step), (step.folder, unwrap(step.words).words[0])
            if all(retried.get(each, -1) < index for each in tries):
                yield Hit(loss.place, f"If {command} fails, {loss.how}.")


def _is_aside(script: Shell, step: Step, deciding: Sequence[Step]) -> bool:
    """As in GitHub's starter workflow, where flake8 gates on some rules and then lists the rest."""
    tool = unwrap(step.words).words[0]
    if program(tool) == "pre-commit":
        asks = re.compile(r"git diff.* --(exit-code|quiet)")
        return any(each.row > step.node.row and asks.match(each.source) for each in script.commands)
    aside = any(flag in step.words for flag in _ASIDE)
    return (aside or "--exit-zero" in step.words) and any(
        (aside or "--select" in other.node.source) and unwrap(other.words).words[0] == tool
        for other in deciding
    )


def _shows_a_report(script: Shell) -> bool:
    """A script that ends in a browser is for a person, who wants the report on a failure too."""
    return unwrap(script.steps[-1].words).words[0] in ("webbrowser", "xdg-open", "open")


def _told_to_pass(step: Step) -> str | None:
    found = unwrap(step.words)
    line = " ".join(found.words)
    # A report for a service that judges it is not meant to stop the run.
    if (match := _EXITS_ZERO.search(line)) and not _REPORT.search(line):
        return f"`{match[0]}` makes it exit 0 whatever it finds"
    if "find" in found.wrappers and ";" in found.words:
        return "`find` takes no notice of the status of `-exec ... ;`"
    if program(found.words[0]) == "make" and {"-i", "--ignore-errors"} & set(found.words):
        return "Make is told to ignore errors"
    return None


def _attempt(step: Step) -> tuple[str | None, ...]:
    """What it tries. A run of the failed tests alone stands for any run of its tool."""
    if any(flag in step.words for flag in _AGAIN):
        return step.folder, unwrap(step.words).words[0]
    return step.folder, "", *step.words


RULE = Rule(
    Explanation(
        rule="check-status-discarded",
        outcome=Standing.REFUTED,
        summary="A check runs, and nothing comes of its failure.",
        reason=(
            "The log shows the check at work, so it is trusted. But `|| true`, Make's or tox's "
            "`-`, `continue-on-error`, `allow_failure`, `--exit-zero`, a loop, a script without "
            "`-e`, `! cmd` and `&` each leave the run green whatever it finds."
        ),
        remedy="Let the failure end the run, or keep the status and exit with it.",
        faulty={"ci.sh": "#!/bin/sh\nset -e\nmypy src || true\necho finished\n"},
        sound={
            "ci.sh": "#!/bin/sh\nset -e\nmypy src || failed=1\necho finished\nexit ${failed:-0}\n"
        },
    ),
    find,
)
