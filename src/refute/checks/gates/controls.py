"""Trying one declared control: the gate must fail on it, and for the right reason."""

import dataclasses
import functools
import shlex
from dataclasses import dataclass

from refute.checks.gates.account import Account, Place, Tried, diff_of
from refute.checks.gates.bench import Bench, Placed
from refute.checks.gates.on_the_tree import excuse
from refute.checks.gates.run import Run
from refute.core.fault import CannotPlant, Fault
from refute.core.tables.gates import ControlConfig


@dataclass(frozen=True)
class Trial:
    bench: Bench
    account: Account
    clean: Run
    """The green run on the tree."""
    control: ControlConfig
    place: Place

    def tried(self) -> Tried:
        try:
            return self._with_the_fault()
        except CannotPlant as error:
            return self._not_run(f"it could not be planted: {error}")

    def _with_the_fault(self) -> Tried:
        gate, control = self.account.gate, self.control
        run = self.bench.run(gate, [control])
        if run.timeout is None and (not self._caught(run) or self._may_be_a_collision(run)):
            run = self.bench.settled(gate, [control], run)
        if run.green and run.git_calls and (other := self._placement_that_is_caught()):
            return self._without_the_defence(other)
        if self._caught(run):
            return self._without_the_defence(Placed.COMMITTED)
        if why := excuse(self.bench, run, control.file) if run.green else run.obstacle(self.clean):
            return self._not_run(why, run)
        if run.green:
            how = "planted and committed" if run.git_calls else "planted"
            return self._found(
                "gate-cannot-fail",
                f"`{self.account.name}` stays green with {self._named} {how} in {control.file}.",
                f"Make `{gate.run.strip()}` fail on this change, then: {self._again}",
            )
        return self._found(
            "control-wrong-reason",
            f"`{self.account.name}` fails on {self._named}, but does not print "
            f"`{control.expect}`.{run.ending()}",
            f"Mend the fault so that only the rule objects to it, or `expect`. Then: {self._again}",
        )

    def _placement_that_is_caught(self) -> Placed | None:
        """A gate may look only at what is staged, or only at what is not."""
        for placed in (Placed.STAGED, Placed.UNSTAGED):
            run = functools.partial(
                self.bench.run, self.account.gate, [self.control], placed=placed, alone=True
            )
            # One that also fails as the fault is taken out objects to any uncommitted change.
            if self._caught(run()) and run(undone=True).green:
                return placed
        return None

    def _caught(self, run: Run) -> bool:
        if run.green or run.timeout is not None:
            return False
        expect = self.control.expect
        if expect is not None and not self._loose:
            return run.matches(expect)
        return not run.obstacle(self.clean) and (expect is None or run.matches(expect))

    def _may_be_a_collision(self, run: Run) -> bool:
        """Whether a busy port or a shared file would look just like this catch."""
        return run.shares and (self.control.expect is None or self._loose)

    def _without_the_defence(self, placed: Placed) -> Tried:
        control, defence = self.control, self.control.defence
        if defence is None:
            return self._caught_it()
        try:
            run = self._settled([defence, control], placed)
            if run.green:
                return dataclasses.replace(self._caught_it(), defended=True)
            if why := run.obstacle(self.clean):
                return self._not_run(f"with its defence removed, {why}", run)
            if not (alone := self._settled([defence], placed)).green:
                why = "removing its defence makes the gate fail even with no fault planted"
                return self._not_run(why, alone)
        except CannotPlant as error:
            return self._not_run(f"its defence could not be removed: {error}")
        return self._found(
            "control-vacuous",
            f"`{self.account.name}` fails on {self._named} even with its defence in "
            f"{defence.file} removed, so the control tests something else.{run.ending()}",
            f"Plant a fault that only this defence objects to, then: {self._again}",
        )

    def _settled(self, faults: list[Fault], placed: Placed) -> Run:
        run = self.bench.run(self.account.gate, faults, placed=placed)
        if run.crowded and run.timeout is None and (run.shares or not run.green):
            return self.bench.run(self.account.gate, faults, placed=placed, alone=True)
        return run

    def _caught_it(self) -> Tried:
        if not self._loose:
            return Tried(self.control.title, self.control, expect=self.control.expect)
        return self._found(
            "control-expect-loose",
            f"`{self.account.name}` prints `{self.control.expect}` when it passes too, so that "
            f"does not show why it fails on {self._named}.",
            "Have `expect` match the complaint itself.",
        )

    def _not_run(self, why: str, run: Run | None = None) -> Tried:
        return self._found(
            "gate-not-run",
            f"`{self.account.name}` was not proved on {self._named}: {why}."
            + (run.ending() if run else ""),
            f"Mend that, then: {self._again}",
        )

    def _found(self, rule: str, message: str, step: str) -> Tried:
        finding = self.place.finding(rule, message, step, diff_of(self.control, self.bench.tree))
        return Tried(self.control.title, self.control, finding, self.control.expect)

    @property
    def _loose(self) -> bool:
        return self.control.expect is not None and self.clean.matches(self.control.expect)

    @property
    def _named(self) -> str:
        return f'the control "{self.control.title}"'

    @property
    def _again(self) -> str:
        return f"refute gates --gate={shlex.quote(self.account.name)}"
