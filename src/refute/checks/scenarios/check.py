"""`refute scenarios`, from the project as found to a Result."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from refute.checks.scenarios import files, fingerprint, harness_faults, rules, target
from refute.checks.scenarios.conclusion import conclude
from refute.checks.scenarios.messages import FOLDER, Account, Load, Target
from refute.checks.scenarios.options import Options
from refute.checks.scenarios.runner import Runner
from refute.checks.scenarios.secrets import Secrets
from refute.checks.scenarios.series import Plan, run_series
from refute.checks.scenarios.tour import tour
from refute.core.context import Context
from refute.core.errors import CannotCheck, UsageError
from refute.core.result import Result, could_not_run
from refute.core.scratch import temporary_folder
from refute.scenarios.internal.trail import Trouble

_RUNS_A_LEVEL = 5


def scenarios(context: Context, options: Options) -> Result:
    config = context.config.scenarios
    recorded = harness_faults.read(context.root)
    sources = files.read_sources(context.root)
    chosen = files.chosen(sources, options.paths)
    given = (
        options.url is not None or options.command or config.url or config.start or config.command
    )
    if not (given or chosen or options.required):
        hint = f"Set `url` under [scenarios], or write scenarios in {FOLDER}/."
        return Result(rules.NAME, applicable=False, summary=(hint,))
    bare = target.configured(config, sources.values())
    secrets = Secrets(bare.secret_names)
    try:
        with target.opened(bare, context, options) as found:
            result = _on_target(found, chosen, context, options, secrets)
    except Trouble as trouble:
        step = rules.next_step(trouble.rule)
        error = CannotCheck(trouble.rule, secrets.hide(str(trouble)), next=step)
        result = could_not_run(rules.NAME, error)
    return harness_faults.tallied(result, recorded)


def _on_target(
    found: Target, chosen: Sequence[str], context: Context, options: Options, secrets: Secrets
) -> Result:
    if not found.address and not found.program:
        raise Trouble("target-missing", "There is no site or command to test.")
    matched = fingerprint.confirm(context.config.scenarios.fingerprint, found, secrets)
    if chosen:
        result = _run_files(found, chosen, context, options)
    elif options.only or options.repeat or options.escalate:
        raise UsageError(f"--only, --repeat and --escalate need scenarios, and {FOLDER}/ has none.")
    elif found.address:
        result = tour(found, secrets, context.progress)
    else:
        raise Trouble("nothing-to-check", f"There is a command, and no scenario in {FOLDER}/.")
    url = secrets.hide(found.address.url) if found.address else None
    command = secrets.hide(found.program.shown) if found.program else None
    where = " and ".join(filter(None, [url, command and f"`{command}`"]))
    return replace(
        result,
        measurements={
            "url": url,
            "command": command,
            "fingerprint": matched,
            **result.measurements,
        },
        summary=(f"Against {', where '.join([where, *matched[:1]])}.", *result.summary),
    )


def _run_files(found: Target, chosen: Sequence[str], context: Context, options: Options) -> Result:
    cap = options.max_concurrency or context.config.scenarios.max_concurrency
    plan = (
        Plan(options.repeat or _RUNS_A_LEVEL, cap)
        if options.escalate
        else Plan(options.repeat or 1)
    )
    product = files.product_of(context.root.resolve(), context.source.files)
    wanted = [text.casefold() for text in options.only] or [""]
    runs, unloaded = [], {}
    context.progress.stage("Running scenario files", len(chosen))
    with temporary_folder() as home:
        for done, path in enumerate(chosen, 1):
            with (
                contextlib.closing(Runner(Load(path, product, found, False), home)) as real,
                contextlib.closing(Runner(Load(path, product, found, True), home)) as decoy,
            ):
                if isinstance(listed := real.listed(), Account):
                    unloaded[path] = listed
                else:
                    runs += [
                        run_series(path, number, each, real, decoy, plan)
                        for number, each in enumerate(listed)
                        if any(text in each.title.casefold() for text in wanted)
                    ]
            context.progress.advance(done)
    if not runs and not unloaded:
        if options.only:
            raise UsageError(
                f"No scenario has {' or '.join(map(repr, options.only))} in its title."
            )
        raise Trouble("nothing-to-check", f"No function in {', '.join(chosen[:5])} has @scenario.")

    def looked_at(identity: str, path: str | None) -> bool:
        within = map(PurePosixPath(path or "").is_relative_to, options.paths or [FOLDER])
        return not options.only and path not in unloaded and any(within)

    withdraw = harness_faults.withdrawing(harness_faults.read(context.root), context.source.files)
    result = conclude(runs, unloaded, plan, withdraw, is_site=found.address is not None)
    return replace(result, looked_at=looked_at)
