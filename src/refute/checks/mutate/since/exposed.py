"""The mutants that weakened or removed tests used to guard."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from refute.checks.mutate.session import Session
from refute.checks.mutate.since.source_names import SourceNames
from refute.checks.mutate.since.suspects import Suspect
from refute.checks.mutate.since.weakened import Weakened
from refute.core.words import counted
from refute.engine.baseline import Baseline, Status
from refute.engine.masks import indices_of, mask_of
from refute.engine.survey import Probed
from refute.worker.messages import stem


@dataclass
class Exposed:
    ids: set[str] = field(default_factory=set)
    tests: list[str] = field(default_factory=list)
    """The weakened and removed tests, without their parameters."""
    widened: str = ""
    """Why more was selected than they were seen to cover, if it was."""


def exposed_by(weakened: Weakened, session: Session) -> Exposed:
    """Runs the old tests once, on today's code."""
    today, mutants = session.baseline, session.survey.mutants
    old, uncollected = session.first_run.observe(weakened.files, 2 * today.limit)

    def now(test_id: str) -> str:
        file, separator, name = stem(test_id).partition("::")
        return weakened.renamed.get(file, file) + separator + name

    suspects = weakened.suite.suspects
    ran = [(i, t) for i, t in enumerate(old.tests if old else ()) if t.status is not Status.SKIPPED]
    still = Counter(stem(test.id) for test in today.tests if test.status is not Status.SKIPPED)
    fewer = Counter(now(test.id) for _, test in ran) - still
    named = {
        name for name in {stem(t.id) for _, t in ran} if any(s.matches(name) for s in suspects)
    }
    lost = {i: test for i, test in ran if now(test.id) in fewer or stem(test.id) in named}

    failed = {now(test.id) for test in lost.values() if test.status is Status.FAILED}
    unseen = suspects if old is None else _within(suspects, uncollected)
    for suspect in unseen:
        moved = Suspect(weakened.renamed.get(suspect.path, suspect.path), suspect.names)
        matching = set(filter(moved.matches, still))
        is_a_test = not suspect.names or suspect.names[-1].lower().startswith("test")
        failed |= matching or ({"::".join([moved.path, *moved.names])} if is_a_test else set())
    found = Exposed(tests=sorted({now(test.id) for test in lost.values()} | failed))

    gone = sorted(failed - still.keys())
    guarded = _guarded_then(gone, now, weakened, session) if gone else set()
    if guarded is None or (old is None and weakened.selection_changed):
        what = f"{_some(gone)} cannot" if gone else "The old tests cannot"
        found.widened = (
            f"{what} run as before, so what was covered is not known, and every mutant is selected."
        )
        found.ids = {probed.mutant.id for probed in mutants}
        return found

    tests = set(found.tests)
    masks = [(today, mask_of(i for i, test in enumerate(today.tests) if stem(test.id) in tests))]
    masks += [(old, mask_of(lost))] if old else []
    covered = {p.mutant.id for p in mutants if any(_reaches(*pair, p) for pair in masks)}
    # What an import or an earlier test computed is checked by tests that never run it.
    writers = [(run, run.writers(mask)) for run, mask in masks]
    ahead = {
        probed.mutant.id
        for probed in mutants
        if probed.mark in today.early or any(_reaches(*pair, probed) for pair in writers)
    }
    names = SourceNames(session)
    words = weakened.suite.words_of([*tests, *(test.id for test in lost.values())])
    found.ids = covered | (ahead & names.led_to(words, covered, among=ahead) if tests else set())
    found.ids |= guarded
    if failed := failed.difference(gone):
        mask = mask_of(i for i in indices_of(masks[0][1]) if stem(today.tests[i].id) in failed)
        files = {probed.mutant.path for probed in mutants if _reaches(today, mask, probed)}
        found.ids.update(probed.mutant.id for probed in mutants if probed.mutant.path in files)
        found.ids |= names.led_to(weakened.suite.words_of(failed), set())
        found.widened = (
            f"{_some(sorted(failed))} cannot run as before on today's code, so more is selected: "
            f"the {counted(len(files), 'file')} reached now, and the code that was named."
        )
    return found


def _guarded_then(
    gone: list[str], now: Callable[[str], str], weakened: Weakened, session: Session
) -> set[str] | None:
    """What these tests covered in the old code, or None if they cannot run on that either.

    A file that has changed has no probes in its old form, so there the names must tell.
    """
    files = weakened.files | weakened.old_code
    then, _ = session.first_run.observe(files, 2 * session.baseline.limit)
    suspects = [Suspect(name.split("::")[0], tuple(name.split("::")[1:])) for name in gone]
    tests = {
        index: test
        for index, test in enumerate(then.tests if then else ())
        if any(suspect.matches(now(test.id)) for suspect in suspects)
    }
    ran = all(any(each.matches(now(t.id)) for t in tests.values()) for each in suspects)
    if then is None or not ran or any(t.status is Status.FAILED for t in tests.values()):
        return None
    changed = {p.mutant.id for p in session.survey.mutants if p.mutant.path in weakened.old_code}
    unseen = changed | {p.mutant.id for p in session.survey.mutants if p.mark in then.early}
    mask = then.with_writers(mask_of(tests))
    covered = {p.mutant.id for p in session.survey.mutants if _reaches(then, mask, p)} - changed
    words = {*weakened.suite.words_of([test.id for test in tests.values()]), *weakened.lost_words}
    return covered | unseen & SourceNames(session).led_to(words, covered)


def _within(suspects: Iterable[Suspect], uncollected: Collection[str]) -> set[Suspect]:
    """The suspects as far as they lie in these files or folders."""
    found = set()
    for path in uncollected:
        for suspect in suspects:
            if Suspect(path).matches(suspect.path):
                found.add(suspect)
            elif Suspect(suspect.path).matches(path):
                found.add(Suspect(path, suspect.names))
    return found


def _reaches(run: Baseline, tests: int, probed: Probed) -> bool:
    if tests and (not run.observed or tests & run.unobserved):
        return True
    touches = probed.mark, probed.mutant.path, probed.signature or ""
    return any(run.reached.get(touch, 0) & tests for touch in touches)


def _some(tests: list[str]) -> str:
    return tests[0] + (f" and {len(tests) - 1} more" if len(tests) > 1 else "")
