"""Handing a campaign the saved verdicts that still stand, and saving its own as they come."""

import dataclasses
import functools
import queue
import threading
from collections.abc import Sequence
from typing import Any, Self

from refute.engine.baseline import Baseline
from refute.engine.campaign import Campaign
from refute.engine.masks import indices_of, mask_of
from refute.engine.saved.digests import digest
from refute.engine.saved.grounds import Grounds
from refute.engine.saved.inputs import changed
from refute.engine.saved.store import Row, Store
from refute.engine.survey import Probed
from refute.engine.targets import Target
from refute.engine.verdict import Fate, Verdict

_EVERY = 0.2


class Keeper:
    """A context manager. A saved verdict names its setting: the tests, and the files outside."""

    def __init__(
        self,
        store: Store,
        campaign: Campaign,
        baseline: Baseline,
        grounds: Grounds,
        ground: str,
        outside: dict[str, str],
    ) -> None:
        """`ground` is a digest of what all verdicts rest on, apart from `outside`."""
        self.changed_outside: str | None = None
        self._store, self._campaign = store, campaign
        self._grounds, self._ground = grounds, ground
        self._ids = [test.id for test in baseline.tests]
        self._index = {name: index for index, name in enumerate(self._ids)}
        self._outside, self._known = outside, dict(outside)
        self._setting = digest(self._ids, outside)
        self._tests_of = functools.cache(self._read_setting)
        self._recalled: dict[str, Verdict] = {}
        self._on_every_test: dict[str, bool] = {}
        self._waiting: queue.SimpleQueue[tuple[Probed, Verdict]] = queue.SimpleQueue()
        self._flaky = 0
        self._over = threading.Event()
        self._writer = threading.Thread(target=self._write_now_and_then, daemon=True)

    def __enter__(self) -> Self:
        self._store.put_note("setting", self._setting, [self._ids, self._outside])
        self._campaign.keep = lambda *pair: self._waiting.put(pair)
        self._writer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._writer.join()
        self._write()

    @property
    def trusted(self) -> bool:
        return all(control.satisfied_by(verdict) for control, verdict in self._campaign.controls)

    @property
    def reused(self) -> int:
        verdicts = self._campaign.verdicts
        return sum(verdicts.get(key) is verdict for key, verdict in self._recalled.items())

    def recall(self, mutants: Sequence[Probed]) -> None:
        campaign, rows = self._campaign, self._store.verdicts(self._ground)
        killers = self._store.killers()
        for probed in mutants if rows or killers else ():
            target, key = campaign.target(probed), probed.mutant.id
            if not (target.covering or target.early):
                continue
            row = rows.get(self._grounds.place(probed.mutant))
            if row and (verdict := self._standing(row, target)):
                self._recalled[key] = verdict
                self._on_every_test[key] = row["every_test"]
            elif killers.get(key) in self._index:
                campaign.try_first(target, self._index[killers[key]])
        campaign.recalled = dict(self._recalled)

    def _standing(self, row: dict[str, Any], target: Target) -> Verdict | None:
        if (ids := self._tests_of(row["setting"])) is None:
            return None
        saved = Verdict.from_wire(row["verdict"])
        ran = saved.ran
        if ids is not self._ids:
            names = [ids[index] for index in indices_of(ran)]
            ran = mask_of(self._index.get(name, -1) for name in names)
            if ran.bit_count() != len(names):
                return None
        verdict = dataclasses.replace(
            saved, ran=ran, covering=target.reaching, on_import=target.on_import
        )
        if not verdict.fate.caught and self._campaign.flaky & (ran | target.covering):
            return None
        seal = self._grounds.seal(target, verdict, row["every_test"])
        return verdict if seal == row["seal"] else None

    def _read_setting(self, key: str) -> list[str] | None:
        """The tests of an earlier run, unless something outside has changed since."""
        if key == self._setting:
            return self._ids
        if (setting := self._store.note("setting", key)) is None:
            return None
        ids, outside = setting
        if path := changed(outside, self._known):
            self.changed_outside = path
            return None
        return self._ids if ids == self._ids else ids

    def _write_now_and_then(self) -> None:
        while not self._over.wait(_EVERY):
            self._write()

    def _write(self) -> None:
        pairs = [self._waiting.get() for _ in range(self._waiting.qsize())]
        if not self.trusted:
            self._store.discredit(ground=self._ground)
            return
        flaky = self._campaign.flaky
        names = {self._ids[index] for index in indices_of(flaky)}
        if flaky != self._flaky:
            self._flaky = flaky
            self._store.discredit(killers=names)
        rows = [self._row(*pair, flaky) for pair in pairs if pair[1].killer not in names]
        if kept := [row for row in rows if row]:
            self._store.put(self._ground, kept)

    def _row(self, probed: Probed, verdict: Verdict, flaky: int) -> Row | None:
        target, caught = self._campaign.target(probed), verdict.fate.caught
        if verdict.fate is Fate.UNDECIDED or not (target.covering or target.early):
            return None
        if not caught and flaky & target.covering:
            return None
        # A test that needs all before it, or one that was set aside, hides what it rests on.
        every_test = bool(self._campaign.dependent & verdict.ran or (flaky and not caught))
        every_test |= self._on_every_test.get(probed.mutant.id, False)
        data = {
            "verdict": dataclasses.replace(verdict, covering=0).to_wire(),
            "setting": self._setting,
            "every_test": every_test,
            "seal": self._grounds.seal(target, verdict, every_test),
        }
        return Row(self._grounds.place(probed.mutant), probed.mutant.id, verdict.killer, data)
