"""`refute explain`."""

import click

from refute.cli.check_command import project_root, say


@click.command()
@click.argument("rule")
def explain(rule: str) -> int:
    """Say why a rule exists, with a faulty example and a sound one."""
    from refute.run import explain

    say("\n".join(explain.explain(project_root(), rule.strip().lower())))
    return 0
