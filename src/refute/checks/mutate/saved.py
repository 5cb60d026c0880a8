"""Doing only new work: a whole run again if nothing changed, or else each verdict that stands."""

import contextlib
import dataclasses
import time
from collections.abc import Iterator
from typing import Any

from refute.checks.mutate.options import Options
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.session import Session, operators
from refute.checks.mutate.wire import run_from_json, run_to_json
from refute.checks.mutate.witnesses.model import OUT_OF_TIME
from refute.core.context import Context
from refute.core.errors import CannotCheck
from refute.engine.judge import BY_CHANCE
from refute.engine.saved.digests import digest
from refute.engine.saved.grounds import Grounds, traceable
from refute.engine.saved.inputs import Inputs, Unknowable, changed, inputs_of
from refute.engine.saved.keeper import Keeper
from refute.engine.saved.store import Store
from refute.engine.saved.surroundings import surroundings, variables
from refute.engine.saved.tree import Tree
from refute.engine.verdict import Fate
from refute.engine.workspace import Project

_MOST_NAMED = 3
_MOST_SEARCHES = 10_000


class Saved:
    """Under `--no-cache` it does nothing."""

    def __init__(
        self, run: MutationRun, project: Project, context: Context, options: Options
    ) -> None:
        self._run, self._project, self._context, self._options = run, project, context, options
        self._began = time.time()
        self._store = Store(project.root)
        self._surroundings = self._look_around() if options.cache else {}
        chosen = [operator.value for operator in operators(context, options)]
        self._whole = not (options.by_layer or options.shard or options.cluster)
        """Whether all that the run reports is found here, in this session."""
        asked = chosen, project.sources, options.paths, run.since, options.witnesses
        self._key = digest(self._surroundings, *asked)

    def replay(self) -> bool:
        """Fill the run with no session, if the same was asked before and nothing has changed."""
        kept = self._store.note("run", self._key) if self._options.cache and self._whole else None
        if kept is None or not self._unchanged(kept):
            return False
        run = self._run
        vars(run).update(vars(run_from_json(kept["run"])) | {"scope": run.scope})
        run.reused = run.decided
        run.remarks.append("Nothing has changed since they were saved, so no test ran.")
        return True

    @contextlib.contextmanager
    def during(self, session: Session) -> Iterator[None]:
        """Whatever the session judges meanwhile is reused where it can be, and saved."""
        if not self._options.cache:
            yield
            return
        scratch = session.workspace.scratch
        # The template is what the tests get, whatever the user has edited since.
        tree = Tree(str(scratch.template), str(self._project.root), scratch.linked)
        try:
            inputs = inputs_of(
                session.workspace, session.first_run, session.baseline, tree, self._began
            )
        except Unknowable as why:
            yield
            self._run.remarks.append(f"No verdict was saved or reused, since {why}.")
        else:
            with self._keeping(session, tree, inputs):
                yield
        self._run.remarks += self._store.notices

    @contextlib.contextmanager
    def searches(self) -> Iterator[dict[str, Any]]:
        """Each survivor's last search for a witness, by id. What it found is always run again."""
        key = digest(self._surroundings)
        earlier = (self._store.note("searches", key) if self._options.cache else None) or {}
        try:
            yield earlier
        finally:
            if self._options.cache:
                newest = list(earlier.copy().items())[-_MOST_SEARCHES:]
                self._store.put_note("searches", key, dict(newest))

    @contextlib.contextmanager
    def _keeping(self, session: Session, tree: Tree, inputs: Inputs) -> Iterator[None]:
        store, survey, baseline = self._store, session.survey, session.baseline
        if traceable(baseline):
            session.first_run.bytecode.gather(survey.traced)
            session.first_run.bytecode.entries = 1 + sum(
                len(each.bodies) for each in survey.outlines.values()
            )
        grounds = Grounds(tree, inputs.own, baseline, survey.outlines, survey.loaded)
        beyond = self._beyond(tree, inputs.uses_git)
        common = self._surroundings | beyond | {f"./{k}": v for k, v in grounds.common.items()}
        ground = digest(sorted(common.items()))
        keeper = Keeper(store, session.campaign, baseline, grounds, ground, inputs.outside)
        keeper.recall(survey.mutants)
        before = store.note("common", "")
        store.put_note("common", "", common)
        try:
            with keeper:
                yield
        except CannotCheck:
            store.discredit(ground=ground)
            raise
        finally:
            store.prune(len(survey.mutants))
        run = self._run
        run.reused = keeper.reused if keeper.trusted else 0
        whole = run_to_json(dataclasses.replace(run, remarks=list(run.remarks)))
        if not run.reused and (why := _differences(before, common) or keeper.changed_outside):
            run.remarks.append(f"No saved verdict was reused, because of changes to {why}.")
        if moved := changed(inputs.outside) or _differences(
            self._surroundings, self._look_around()
        ):
            store.discredit(ground=ground)
            run.remarks.append(f"No verdict was saved, because of changes to {moved} meanwhile.")
        elif self._whole and keeper.trusted and _is_final(run):
            kept = {
                "state": digest(tree.digest(), beyond),
                "linked": session.workspace.scratch.linked,
                "uses_git": inputs.uses_git,
                "outside": inputs.outside,
                "run": whole,
            }
            store.put_note("run", self._key, kept)

    def _unchanged(self, kept: dict[str, Any]) -> bool:
        root = str(self._project.root)
        try:
            tree = Tree(root, root, kept["linked"])
        except OSError:  # Making the copy will say what is wrong.
            return False
        state = digest(tree.digest(), self._beyond(tree, kept["uses_git"]))
        return state == kept["state"] and not changed(kept["outside"])

    def _beyond(self, tree: Tree, uses_git: bool) -> dict[str, str]:
        commit = {"the commit": str(self._context.source.commit)} if uses_git else {}
        return variables(tree) | commit

    def _look_around(self) -> dict[str, str]:
        config = self._context.config.mutate
        return surroundings(
            self._project, self._options.whole_suite, config.whole_suite, config.fork
        )


def _is_final(run: MutationRun) -> bool:
    """Whether another run could decide no more."""
    open_ = {verdict.reason for _, verdict in run.judged(Fate.UNDECIDED)} - {BY_CHANCE}
    open_ |= {run.searches.trouble} & {OUT_OF_TIME}
    open_ |= {run.teeth.unfinished} - {""}
    return not (open_ or run.untried or any(each.fate == "undecided" for each in run.faults))


def _differences(before: dict[str, str] | None, now: dict[str, str]) -> str:
    if before is None:
        return ""
    names = [name.removeprefix("./") for name in now | before if before.get(name) != now.get(name)]
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
