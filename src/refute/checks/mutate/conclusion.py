"""The Result of a mutation run, however its verdicts were come by."""

import functools

from refute.checks.mutate import details, findings, summary
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.teeth.report import overlooked
from refute.checks.mutate.witnesses import report as witnesses
from refute.core.finding import Finding, Standing, finding_id
from refute.core.result import Result
from refute.engine.verdict import Fate, Verdict

NAME = "mutate"
_SCORED = {"code-untested", "mutant-survived", "mutant-unproven"}
_SCORED |= {"mutant-undecided", "mutant-not-tried"}


def conclude(run: MutationRun, min_score: float | None = None) -> Result:
    _withhold_what_the_controls_refute(run)
    found = findings.of(run)
    if min_score is not None and run.score is not None:
        notes = [each.as_a_note() if each.rule in _SCORED else each for each in found]
        found = (*_below(run, min_score), *notes)
    decided = {key for key, verdict in run.verdicts.items() if verdict.fate is not Fate.UNDECIDED}
    unfinished = {mutant.path for mutant in run.mutants if mutant.id not in decided}
    unsettled = [fault for fault in run.faults if fault.fate in ("stale", "undecided")]
    unfinished |= {fault.file for fault in unsettled}
    return Result(
        NAME,
        selected=len(run.mutants) + len(run.faults),
        completed=run.decided + len(run.faults) - len(unsettled) if run.trusted else 0,
        applicable=bool(run.since is None or run.mutants or run.faults or found),
        findings=found,
        measurements=summary.measurements(run),
        summary=summary.lines(run),
        details=details.keep(run),
        looked_at=functools.partial(_looked_at, run, decided, unfinished),
        unsought=witnesses.unsought(run),
    )


def _looked_at(
    run: MutationRun, decided: set[str], unfinished: set[str], key: str, path: str | None
) -> bool:
    in_scope = (run.scope is None or path in run.scope) and not overlooked(run, path)
    return key in decided or (in_scope and not (path in unfinished if path else unfinished))


def _below(run: MutationRun, least: float) -> tuple[Finding, ...]:
    """Mutants with no verdict may go either way, so they can neither pass nor fail the gate."""
    total, open_ = len(run.mutants), len(run.mutants) - run.decided
    if 100 * run.caught >= least * total:
        return ()
    said = f"The tests caught {run.caught:,} of {total:,} mutants"
    if 100 * (run.caught + open_) < least * total:
        rule, standing = "score-below-minimum", Standing.REFUTED
        said += f", which is below the minimum of {least:g}%."
        step = "Add tests for the mutants listed."
    else:
        rule, standing = "score-uncertain", Standing.UNVERIFIED
        said += f". Whether they reach {least:g}% depends on the {open_:,} with no verdict."
        step = "Run it again with more time."
    return (Finding(finding_id(rule), rule, standing, said, next=step, acceptable=False),)


def _withhold_what_the_controls_refute(run: MutationRun) -> None:
    """A harmless change that is caught discredits the kills; a fatal one missed, the survivors."""
    for control in run.controls:
        for key, verdict in run.verdicts.items():
            if not control.behaved and verdict.fate.caught != control.must_be_caught:
                run.verdicts[key] = Verdict(Fate.UNDECIDED, "a control misbehaved")
