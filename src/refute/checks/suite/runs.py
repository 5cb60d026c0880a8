"""The conditions in which the suite is run, and what comes of a run."""

from dataclasses import dataclass, field

from refute.worker.suite.job import Status

Tests = tuple[str, ...]


def file_of(test: str) -> str:
    return test.partition("::")[0]


@dataclass(frozen=True)
class Conditions:
    """Runs in equal conditions differ in nothing that refute controls."""

    seed: int
    tests: Tests | None = None
    """Of all that pytest collects, only these, in this order."""
    backwards: bool = False
    """Collect the files, and so import them, in reverse."""
    collect: tuple[str, ...] = ()
    """Collect only these files, in this order."""
    named: bool = False
    """Give `tests` to pytest as its arguments, as a user would."""
    second: bool = False
    """Run twice in one copy, and take the second run."""
    shares: tuple[Tests, ...] = ()
    """The tests of each worker, if several run side by side."""
    files: tuple[str, ...] = ()
    """Taken away, as are `variables`."""
    variables: tuple[str, ...] = ()
    confined: bool = False
    """Held to the outside files and servers of the first run. A test that has lost a variable may
    fall back on a default, such as the user's own database."""

    def places(self) -> list[str]:
        """The arguments with which a user would ask for these files and tests."""
        tests = self.tests or ()
        within = ([t for t in tests if file_of(t) == file] or [file] for file in self.collect)
        return [place for places in within for place in places] or list(tests)


@dataclass(frozen=True)
class Record:
    """How one test ended, or one file that could not be collected."""

    status: Status
    words: str
    path: str
    line: int | None = None


@dataclass(frozen=True)
class Ties:
    """What the project has declared about the order and the company of its tests."""

    ordered: frozenset[str] = frozenset()
    groups: dict[str, str] = field(default_factory=dict)
    split_by: str = ""


@dataclass
class Run:
    conditions: Conditions
    tests: dict[str, Record] = field(default_factory=dict)
    uncollected: dict[str, Record] = field(default_factory=dict)
    collected: set[str] = field(default_factory=set)
    """Those that were then deselected too."""
    files: tuple[str, ...] = ()
    """In the order in which they were collected."""
    orders: list[Tests] = field(default_factory=list)
    """What each worker set out to run. Empty if pytest did not get that far."""
    ties: Ties = field(default_factory=Ties)
    flags: list[str] = field(default_factory=list)
    exit_status: int | None = None
    cut_short: str = ""
    """Why some tests have no outcome."""
    timed_out: bool = False
    printed: str = ""
    """The end of the output, if no test's record explains how the run went."""
    refused: list[str] = field(default_factory=list)
    """What the sandbox would not let a confined run do."""
    seconds: float = 0.0

    def status(self, test: str) -> Status | None:
        """None if the run ended before it could tell."""
        if record := self.tests.get(test):
            return record.status
        unreached = self.cut_short and any(test in order for order in self.orders)
        return None if unreached or (self.timed_out and not self.orders) else Status.ABSENT

    def words(self, test: str) -> str:
        """What pytest gave as the reason."""
        if record := self.tests.get(test):
            return record.words
        for place, record in self.uncollected.items():
            if test.startswith((f"{place}::", f"{place}/")):
                return record.words
        return self.printed.rpartition("\n")[2].removeprefix("E ").strip() * (not self.orders)

    def add(self, other: "Run") -> None:
        """Take in the run of another worker."""
        self.tests |= other.tests
        self.uncollected |= other.uncollected
        self.orders += other.orders
        self.cut_short = self.cut_short or other.cut_short
        self.timed_out |= other.timed_out
