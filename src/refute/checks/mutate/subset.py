"""Making a run about some of a session's mutants only."""

from collections import Counter
from collections.abc import Sequence

from refute.checks.mutate.findings import untested_stretches
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.session import Session
from refute.engine.survey import Probed
from refute.engine.targets import Targets
from refute.engine.verdict import Fate, Verdict


def narrow(session: Session, chosen: Sequence[Probed]) -> None:
    """Untested code keeps the id that a whole run gives it, so what was accepted stays so."""
    run, survey = session.run, session.survey
    targets = Targets(session.baseline, survey, swap=False, fork=False)
    whole = MutationRun(mutants=[probed.mutant for probed in survey.mutants])
    for probed in survey.mutants:
        if not ((target := targets.of(probed)).reaching or target.on_import):
            whole.verdicts[probed.mutant.id] = Verdict(Fate.UNTESTED)
    run.mutants = [probed.mutant for probed in chosen]
    ids, paths = {each.id for each in run.mutants}, {each.path for each in run.mutants}
    run.stretches = {
        mutant.id: identity
        for identity, stretch in untested_stretches(whole).items()
        for mutant in stretch
        if mutant.id in ids
    }
    run.texts = {path: text for path, text in run.texts.items() if path in paths}
    # These count what whole files hold.
    run.left_out, run.skipped_files, run.scope = Counter(), {}, []
