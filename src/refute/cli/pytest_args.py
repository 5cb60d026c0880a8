"""Pytest's arguments on refute's command line."""

import os
from pathlib import Path

import click


class PassingOn(click.Command):
    """What follows `--` is pytest's, and is kept apart from the paths."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        ctx.params["pytest_args"] = tuple(args[split + 1 :])
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PYTEST_ARGS...]"]


def for_pytest(root: Path, argument: str) -> str:
    """Pytest runs in the project's root, and the user's paths start where the user is."""
    path, separator, test = argument.partition("::")
    whole = Path(os.path.abspath(path))
    if not path or not os.path.exists(whole) or not whole.is_relative_to(root):
        return argument
    return whole.relative_to(root).as_posix() + separator + test
