"""Guessing which tests will kill a mutant. A bad guess costs time, and never changes a verdict."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from refute.engine.baseline import Baseline, Status
from refute.engine.masks import between, indices_of, mask_of
from refute.engine.targets import Target
from refute.worker.messages import Edit, stem

_MOST_GUESSES = 12
_SECONDS = 0.02
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+")


class Ranking:
    def __init__(self, baseline: Baseline, targets: Iterable[Target]) -> None:
        self._baseline, self._tests = baseline, baseline.tests
        self._stems = [stem(test.id) for test in baseline.tests]
        self._words = {name: _words(name) for name in set(self._stems)}
        cases = (test.id.partition("[")[2].lower() for test in baseline.tests)
        self._cases = [(index, case) for index, case in enumerate(cases) if case]
        self._passing = mask_of(i for i, t in enumerate(self._tests) if t.status is Status.PASSED)
        self._kills: dict[tuple[object, ...], Counter[int]] = defaultdict(Counter)
        self.hints: dict[Edit, int] = {}
        """The test that killed a mutant in an earlier run."""
        self._orders: dict[tuple[int, str], list[int]] = {}
        self._near: dict[tuple[object, ...], int] = defaultdict(int)
        for target in targets:
            for place in _places(target)[1:]:
                self._near[place] |= target.covering

    def killed(self, target: Target, test: int) -> None:
        for place in _places(target):
            # Replaced, not changed: other lanes are reading it.
            self._kills[place] = self._kills[place] + Counter([test])

    def rounds(self, target: Target, without: int, first: int) -> Iterator[list[int]]:
        """Lists of tests to try, for as long as the earlier ones pass."""
        yield list(tried := self._guesses(target, without, first))
        # What a test file makes with the mutant as it is imported, its own tests use.
        tests = target.importers & self._passing & ~(without | self._baseline.slow | mask_of(tried))
        if tests and self._baseline.cost(tests) < self._baseline.seconds / 4:
            yield list(indices_of(tests))

    def _guesses(self, target: Target, without: int, first: int) -> list[int]:
        """A few tests, likeliest killer first, for a trial that starts at the test `first`."""
        chosen: list[int] = []
        seconds, budget = 0.0, max(_SECONDS, self._baseline.startup / 8)
        for test in self._candidates(target, self._passing & ~without):
            if test in chosen:
                continue
            seconds += self._tests[test].seconds
            if len(chosen) == _MOST_GUESSES or (chosen and seconds > budget):
                break
            chosen.append(test)
        # A kill by a test that rests on what earlier ones leave behind costs a second trial.
        writers = self._baseline.writers
        return sorted(chosen, key=lambda test: bool(writers(1 << test) & between(first, test)))

    def _candidates(self, target: Target, usable: int) -> Iterator[int]:
        line, function, file = _places(target)
        pool = target.covering
        if target.early:
            pool = pool or self._near[function] or self._near[file] or between(0, len(self._tests))
        hint = self.hints.get(target.edit)
        if hint is not None and usable >> hint & 1 and (target.early or pool >> hint & 1):
            yield hint
        pool &= usable
        for place in (line, function):
            ranked = self._kills[place].most_common()
            yield from [test for test, _ in ranked if pool >> test & 1][:4]
        if target.early:
            yield from self._named_in(target.text, usable)
            # An imported mutant's control is a process of its own, which an old killer has had.
            yield from [test for test, _ in self._kills[file].most_common() if pool >> test & 1][:1]
        key = pool, target.function
        if key not in self._orders:
            self._orders[key] = self._in_order(pool, target.function)[:_MOST_GUESSES]
        yield from self._orders[key]

    def _named_in(self, text: str, usable: int) -> list[int]:
        """An entry of a table is best tried on the tests whose parameters spell the same word."""
        found: Counter[int] = Counter()
        for word in sorted(_words(text))[:_MOST_GUESSES]:
            tests = [test for test, case in self._cases if word in case and usable >> test & 1]
            found.update({test: 1000 // len(tests) for test in tests})
        return [test for test, _ in found.most_common(_MOST_GUESSES * 2 // 3)]

    def _in_order(self, pool: int, function: str) -> list[int]:
        """Tests named after the function, then quick ones; one case of each before a second."""
        words, seen = _words(function), Counter[str]()

        def promise(test: int) -> tuple[float, ...]:
            name = self._stems[test].rpartition("::")[2]
            seen[name] += 1
            shared = len(words & self._words[self._stems[test]])
            about = self._tests[test]
            # These need more runs to confirm a kill, tend to stall, or spoil the process.
            dear = about.seconds > _SECONDS or about.random or about.threads or bool(about.trace)
            return dear, seen[name], -shared

        def likeness(test: int) -> tuple[float, ...]:
            return -len(words & self._words[self._stems[test]]), self._tests[test].seconds

        return sorted(sorted(indices_of(pool), key=likeness), key=promise)


def _places(target: Target) -> list[tuple[object, ...]]:
    path = target.edit.path
    return [(path, target.line), (path, target.function), (path,)]


def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name)) - {"test", "tests", "py"}
