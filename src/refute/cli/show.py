"""`refute show`."""

import click

from refute.cli.check_command import project_root, say


@click.command()
@click.argument("identity", metavar="ID")
@click.option("--all", "everything", is_flag=True, help="List every test, however many.")
def show(identity: str, everything: bool) -> int:
    """Show one finding or mutant of the last run in full. The start of its id is enough."""
    from refute.reports import terminal
    from refute.run.lookup import look_up

    found = look_up(project_root(), identity, everything)
    if found.lines:
        say("\n".join(map(terminal.styled, found.lines)))
        if found.finding and found.finding.accepted:
            say("\n".join(["", *terminal.acceptance(found.finding)]))
    elif found.finding:
        say("\n".join(terminal.finding_lines(found.finding)))
    if found.changed:
        say(terminal.harmless(f"\n{found.changed} has changed since that run."))
    return 0
