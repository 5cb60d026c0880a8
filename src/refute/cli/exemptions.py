"""`refute exemptions`."""

from typing import Any

import click

from refute.checks.exemptions.options import Options
from refute.cli.check_command import check_options, project_root, run_check


@click.command()
@click.option(
    "--since", metavar="REF",
    help="Fail on a bare hatch added since the merge base with REF, and count who complied.",
)  # fmt: skip
@click.option(
    "--cost", is_flag=True,
    help="Run each file that a policy exempts, in a scratch copy, and time it.",
)  # fmt: skip
@check_options
def exemptions(since: str | None, cost: bool, **shared: Any) -> int:
    """Read all at once, what do the escape hatches say?

    Lists every noqa, skip, suppression and marker of your own, groups the reasons that make the
    same argument, and applies the policies under [exemptions]. Without --cost it runs nothing.
    """
    options = Options(since=since, cost=cost, everything=shared["everything"])
    return run_check(project_root(), "exemptions", options, **shared)
