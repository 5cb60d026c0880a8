"""Running the searches, once the verdicts are in."""

import itertools
import threading
import time
from collections import defaultdict
from collections.abc import MutableMapping, Sequence

from refute.checks.mutate.findings import weight
from refute.checks.mutate.session import Session
from refute.checks.mutate.witnesses import missing
from refute.checks.mutate.witnesses.model import OUT_OF_TIME
from refute.core.context import Context
from refute.engine import pytest_args
from refute.engine.baseline import Baseline
from refute.engine.masks import between, indices_of, mask_of
from refute.engine.saved.digests import digest
from refute.engine.survey import Probed
from refute.engine.verdict import Fate
from refute.engine.witnesses.hunt import Hunt, Survivor
from refute.engine.witnesses.room import Room
from refute.worker.channel import Message
from refute.worker.mutants.source import NEWLINE

_RECORDED_SECONDS, _TESTS_A_MUTANT = 15.0, 6


def seek(
    session: Session,
    context: Context,
    audited: Sequence[Probed],
    saved: MutableMapping[str, Message],
    until: float | None,
) -> None:
    """For each survivor, and for missing code in the classes and functions of `audited`."""
    run, baseline = session.run, session.baseline
    searches, began = run.searches, time.monotonic()
    searches.made = True
    survivors = _survivors(session, context.config.mutate.witness_effort)
    names: dict[str, set[str]] = defaultdict(set)
    for probed in audited:
        names[probed.mutant.path].add(probed.mutant.function.partition(".")[0])
    if not (run.trusted and (survivors or names)):
        return
    if until is not None and began > until:
        searches.trouble, searches.broke_off = OUT_OF_TIME, bool(names)
        return

    def arguments(file: str) -> list[str]:
        project = session.workspace.project
        return [*pytest_args.limited_to(project, baseline, [file]), "-k", "", "-m", ""]

    context.progress.stage("Recording the tests' calls")
    room = Room(session.workspace, baseline, session.campaign.conditions, session.jobs)
    room.until = until
    covering = [run.verdicts[each.mutant.id].covering for each in survivors]
    if not room.record(_to_record(baseline, covering)):
        searches.trouble = "the tests' calls could not be recorded"
        return
    with room.opened(arguments) as (searches.folder, searches.trouble):
        if not searches.trouble:
            _hunt(session, context, Hunt(room, saved), survivors)
            context.progress.stage("Looking for missing code")
            missing.look(room, run, names, context.config.mutate.thread_safe)
    if len(searches.sought) < len(survivors):
        searches.trouble = searches.trouble or OUT_OF_TIME
    searches.seconds = time.monotonic() - began


def _hunt(session: Session, context: Context, hunt: Hunt, survivors: list[Survivor]) -> None:
    if not survivors:
        return
    context.progress.stage("Looking for witnesses", len(survivors))
    done, lock = itertools.count(1), threading.Lock()

    def count() -> None:
        with lock:
            context.progress.advance(next(done))

    hunt.search(sorted(survivors, key=lambda each: -weight(each.mutant)), count)
    context.progress.stage("Running the witnesses")
    session.run.searches.sought = hunt.conclude(survivors)


def _survivors(session: Session, effort: float) -> list[Survivor]:
    run = session.run
    texts = {path: digest(text) for path, text in run.texts.items()}
    found = []
    for probed in session.survey.mutants:
        mutant, verdict = probed.mutant, run.verdicts.get(probed.mutant.id)
        if verdict and verdict.fate is Fate.SURVIVED:
            tests = [run.tests[index] for index in indices_of(verdict.covering)]
            target = session.campaign.target(probed)
            basis = digest(texts[mutant.path], tests or run.tests, effort)
            line = NEWLINE.split(run.texts[mutant.path][mutant.start - mutant.column + 1 :], 1)[0]
            on_import = target.on_import or target.stored
            found.append(Survivor(mutant, target.edit, on_import, basis, line, effort))
    return found


def _to_record(baseline: Baseline, covering: Sequence[int]) -> int:
    """A few tests for each survivor, and the quickest others, which may be all."""
    chosen = 0
    for tests in covering:
        chosen |= mask_of(sorted(indices_of(tests), key=baseline.seconds_of)[:_TESTS_A_MUTANT])
    spent = baseline.cost(chosen)
    for index in sorted(indices_of(between(0, len(baseline.tests))), key=baseline.seconds_of):
        spent += baseline.seconds_of(index)
        chosen |= (spent < _RECORDED_SECONDS or not chosen) << index
    return baseline.with_writers(chosen)
