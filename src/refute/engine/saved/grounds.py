"""What verdicts rest on within the project: some things all of them, and others each its own."""

import bisect
import functools
import os
import re
from collections import Counter
from collections.abc import Collection, Mapping

from refute.engine.baseline import Baseline
from refute.engine.masks import between, indices_of, mask_of
from refute.engine.saved.digests import digest
from refute.engine.saved.tree import Tree, is_prose
from refute.engine.survey import Outline
from refute.engine.targets import Target
from refute.engine.verdict import Verdict
from refute.worker.mutants.model import Mutant
from refute.worker.probes.entries import TRACED

_WORD = re.compile(rb"[\w\x80-\xff]+")


def traceable(baseline: Baseline) -> bool:
    """Whether probes see every function that runs, and disturb no test."""
    return baseline.observed and not baseline.unobserved and not baseline.spawned


class Grounds:
    def __init__(
        self,
        tree: Tree,
        read: Collection[str],
        baseline: Baseline,
        outlines: Mapping[str, Outline],
        loaded: Mapping[str, int],
    ) -> None:
        self._baseline, self._outlines = baseline, outlines
        self._files = [test.id.partition("::")[0] for test in baseline.tests]
        self._apart = _standing_apart(tree, set(self._files) - {*read, *outlines}, baseline)
        self._entries = tree.entries
        self._all_tests = between(0, len(baseline.tests))
        self._all_code = digest([each.bodies for each in outlines.values()])
        self._functions = [
            (number, body, baseline.reached.get(mark, 0))
            for each in outlines.values()
            for number, (body, mark) in enumerate(
                zip(each.bodies, each.marks, strict=True), each.first
            )
        ]
        self._tests = [
            digest(test.id, test.status.value, tree.entries.get(file) if file in self._apart else 0)
            for test, file in zip(baseline.tests, self._files, strict=True)
        ]
        # Hypothesis draws some of its examples from the constants in the project's source.
        drawing = {file for file in set(self._files) if _draws(tree, file)}
        self._drawing = mask_of(i for i, file in enumerate(self._files) if file in drawing)
        self._drawing |= baseline.with_examples
        self._of_tests = functools.lru_cache(1024)(self._digest_tests)

        self.common = dict(tree.entries)
        """What all verdicts rest on, by path."""
        for name in self._apart:
            del self.common[name]
        for name in filter(is_prose, () if baseline.spawned else self.common.keys() - set(read)):
            self.common[name] = "unread"
        touched = baseline.early | baseline.reached.keys()
        for path, each in outlines.items() if traceable(baseline) else ():
            # No probe shows what is done with a file that is read, or that no test imports.
            if path not in touched and loaded[path] in touched:
                pairs = zip(each.bodies, each.marks, strict=True)
                early = [mark in baseline.early and body for body, mark in pairs]
                self.common[path] = digest(tree.entries[path].split()[0], each.skeleton, early)

    def place(self, mutant: Mutant) -> str:
        """Names a mutant, wherever edits to other functions move it. Its id may pass to a twin."""
        cuts = self._outlines[mutant.path].cuts
        piece = bisect.bisect_right(cuts, mutant.start)
        start = mutant.start - (cuts[piece - 1] if piece else 0)
        return digest(mutant.path, piece, start, mutant.original, mutant.replacement)

    def seal(self, target: Target, verdict: Verdict, every_test: bool) -> str:
        """A digest of what this verdict rests on, beyond what is common to all."""
        tests, file = self._relevant(target, verdict)
        if every_test:
            tests = self._all_tests
        outline = self._outlines[target.edit.path]
        # A mutant is compiled with no entry probes: its function, or the file if that is imported.
        own = outline.bodies
        if verdict.swapped and not (target.read or target.reloaded):
            index = bisect.bisect_right(outline.cuts, target.edit.start) // 2
            own = own[index : index + 1]
        entered: object = self._all_code
        if verdict.entered & TRACED and not tests & self._drawing:
            numbers = indices_of(verdict.entered)[1:]
            entered = [self._functions[number - 1][1] for number in numbers]
        # Only where a test was passed over was it checked that the mutant had left nothing for
        # later tests to find, so only there can a new test come in unseen.
        gaps = 0 if verdict.fate.caught else tests & ~(tests >> 1) & self._all_tests >> 1
        return digest(own, entered, self._of_tests(tests, gaps), file)

    def _relevant(self, target: Target, verdict: Verdict) -> tuple[int, str | None]:
        """The tests that the verdict rests on and, for a kill, the file of the killer."""
        baseline = self._baseline
        if verdict.fate.caught:
            file = verdict.killer.partition("::")[0]
            if file not in self._entries:
                return self._all_tests, None
            state = self._entries[file] if file in self._apart else None
            return baseline.with_writers(verdict.ran), state
        if target.early or not verdict.swapped:
            return self._all_tests, None
        return baseline.with_writers(verdict.ran | target.covering), None

    def _digest_tests(self, tests: int, gaps: int) -> str:
        return digest(
            [[self._tests[index] for index in indices_of(mask)] for mask in (tests, gaps)],
            [(number, body) for number, body, entering in self._functions if entering & tests],
        )


def _standing_apart(tree: Tree, test_files: set[str], baseline: Baseline) -> set[str]:
    """The test files that matter to their own tests alone: no other file so much as names them."""
    names = {
        file: os.fsencode(os.path.basename(file).removesuffix(".py"))
        for file in test_files.intersection(tree.python).difference(baseline.setting_up)
        if b"pytest_plugins" not in tree.python[file] and os.path.basename(file) != "conftest.py"
    }
    wanted, naming, own = set(names.values()), Counter[bytes](), set()
    for file, text in tree.python.items() if names else ():
        found = wanted.intersection(_WORD.findall(text))
        naming.update(found)
        if names.get(file) in found:
            own.add(file)
    return {file for file, name in names.items() if naming[name] == (file in own)}


def _draws(tree: Tree, file: str) -> bool:
    return b"hypothesis" in tree.python.get(file, b"")
