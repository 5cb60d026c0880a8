"""`refute lint`."""

from typing import Any

import click

from refute.cli.check_command import check_options, project_root, run_check


@click.command()
@check_options
def lint(**given: Any) -> int:
    """Do scripts, workflows or tests hide a failure?

    Reads CI files, makefiles, shell scripts and tests, and runs none of them. `refute explain RULE`
    gives the reason for a finding.
    """
    from refute.checks.lint.options import Options

    return run_check(project_root(), "lint", Options(), **given)
