"""`refute suite`."""

from typing import Any

import click

from refute.checks.suite.options import Options, Part
from refute.cli.check_command import check_options, project_root, run_check
from refute.cli.pytest_args import PassingOn, for_pytest
from refute.core.tables.suite import LARGEST_SEED

_PARTS = [part.value for part in Part]


@click.command(cls=PassingOn)
@click.option(
    "--seed", type=click.IntRange(0, LARGEST_SEED), metavar="N",
    help="Decides the shuffled order and the hash seeds. Default: 1.",
)  # fmt: skip
@click.option(
    "--only", multiple=True, type=click.Choice(_PARTS), metavar="PART",
    help=f"Do only this part. May be repeated. The parts: {', '.join(_PARTS)}.",
)  # fmt: skip
@check_options
def suite(
    seed: int | None, only: tuple[str, ...], pytest_args: tuple[str, ...], **shared: Any
) -> int:
    """Is the suite green only in this order, on this machine, in this checkout?

    Runs the tests in scratch copies: again, in other orders, in parallel, and as a stranger would
    have them. Then finds the test, file or variable behind each outcome that differs.
    """
    root = project_root()
    arguments = tuple(for_pytest(root, argument) for argument in pytest_args)
    return run_check(root, "suite", Options(arguments, seed, tuple(map(Part, only))), **shared)
