"""Reading a change to test code for the tests that it may have weakened.

Uses are followed by name alone, so the answer errs toward more tests.
"""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from refute.checks.mutate.since.growth import SKIPS, only_grew, values_only_grew
from refute.checks.mutate.since.outline import Part, outline, words_in
from refute.worker.messages import stem

ANY_CLASS = "*"
# What takes effect although no test mentions it.
_IMPLICIT = re.compile(
    r"pytest_\w+|pytestmark|collect_ignore\w*|__test__|load_tests|\*"
    r"|(?i:(async)?(set_?up|tear_?down)(_?(module|class|method|function|testdata))?)"
)


@dataclass(frozen=True)
class Suspect:
    """The tests in a file or folder whose names start with these classes and this function."""

    path: str
    names: tuple[str, ...] = ()

    def matches(self, test_id: str) -> bool:
        file, *names = stem(test_id).split("::")
        if self.path not in ("", file) and not file.startswith(self.path + "/"):
            return False
        if self.names[:1] == (ANY_CLASS,):
            return len(names) > 1 and names[-1] == self.names[-1]
        return tuple(names[: len(self.names)]) == self.names


class OldSuite:
    """The test code as it was, and the tests in it that the changes given so far put in doubt."""

    def __init__(
        self,
        paths: Collection[str],
        read: Callable[[str], bytes | None],
        holds_tests: Callable[[str], bool],
    ) -> None:
        self.suspects: set[Suspect] = set()
        self.words: set[str] = set()
        """All that the parts in doubt mention."""
        self._paths, self._read, self._holds_tests = paths, read, holds_tests
        self._seen: set[Part] = set()
        self._outlines: dict[str, list[Part]] = {}

    def code_changed(self, path: str, new: bytes | None) -> None:
        before, after = _by_name(self._parts(path)), _by_name(outline(new))
        classes = {(*owner, name) for owner, names in before for name in names} | {()}
        for key, parts in before.items():
            if not self._kept(path, parts, after.get(key, [])):
                self._doubt(path, [*parts, *after.get(key, [])])
        for (owner, names), parts in after.items():
            if (owner, names) not in before and owner in classes:
                self._added(path, parts[-1])

    def data_changed(self, path: str) -> None:
        """A file that no test names may be found by any test near it."""
        name = posixpath.basename(path)
        users = [pair for pair in self._everything() if name in pair[1].asks]
        for user, part in users:
            self._doubt(user, [part])
        if not users and not name.lower().startswith(("readme", ".")):
            folder = posixpath.dirname(path)
            tests = list(filter(self._holds_tests, self._paths))
            while folder and not any(test.startswith(folder + "/") for test in tests):
                folder = posixpath.dirname(folder)
            self.suspects.add(Suspect(folder))

    def words_of(self, test_ids: Iterable[str]) -> set[str]:
        """What these tests mention, themselves or through their file and its `conftest.py`."""
        found = set(self.words)
        tests = {tuple(stem(test_id).split("::")) for test_id in test_ids}
        files = {test[0] for test in tests} & set(self._paths)
        functions = {test[-1] for test in tests}
        helpers = [path for path in self._paths if not self._holds_tests(path)]
        parts = [part for path in (*files, *helpers) for part in self._parts(path)]
        while more := [part for part in parts if part.names & (found | functions)]:
            parts = [part for part in parts if not part.names & (found | functions)]
            found.update(*(part.words for part in more))
        return found

    def _parts(self, path: str) -> list[Part]:
        if path not in self._outlines:
            self._outlines[path] = outline(self._read(path))
        return self._outlines[path]

    def _everything(self) -> Iterator[tuple[str, Part]]:
        return ((path, part) for path in self._paths for part in self._parts(path))

    @cached_property
    def _users(self) -> dict[str, list[tuple[str, Part]]]:
        users = defaultdict(list)
        for path, part in self._everything():
            for word in part.words:
                users[word].append((path, part))
        return dict(users)

    def _kept(self, path: str, old: list[Part], new: list[Part]) -> bool:
        if [part.form for part in old] == [part.form for part in new]:
            return True
        if len(old) != 1 or len(new) != 1:
            return False
        if _is_test(old[0]):
            return only_grew(old[0].node, new[0].node)
        # A list that feeds `parametrize` alone, and has more cases now.
        users = [part for part in self._parts(path) if part.words & old[0].names]
        return values_only_grew(*(getattr(x.node, "value", None) for x in (*old, *new))) and all(
            "parametrize" in part.decorations and part.decorations & old[0].names
            for part in users
            if part is not old[0]
        )

    def _added(self, path: str, part: Part) -> None:
        """Something new matters if it acts unasked, or takes the place of something old."""
        if _is_implicit(part) or any(old.names & part.names for old in self._replaced(path, part)):
            self._doubt(path, [part])
        elif "fixture" in part.decorations:
            self._note_override(path, part)
            for user, asking in self._using(path, part.names):
                if asking.asks & part.names:
                    self._doubt(user, [asking])

    def _replaced(self, path: str, part: Part) -> Iterator[Part]:
        yield from (old for old in self._parts(path) if old.owner == part.owner)
        header = next((x for x in self._parts(path) if x.names & set(part.owner[-1:])), None)
        if header and words_in(*getattr(header.node, "bases", ())) - {"unittest", "TestCase"}:
            yield from (old for _, old in self._everything() if old.owner not in ((), part.owner))

    def _doubt(self, path: str, parts: Iterable[Part]) -> None:
        waiting = [(path, part) for part in parts]
        while waiting:
            path, part = waiting.pop()
            if part not in self._seen:
                self._seen.add(part)
                self.words |= part.words
                waiting += self._consequences(path, part)

    def _consequences(self, path: str, part: Part) -> Iterator[tuple[str, Part]]:
        """Note the tests that the part is or governs, and give the other parts that rest on it."""
        self.suspects.update(Suspect(path, (*part.owner, name)) for name in part.names)
        self._note_override(path, part)
        if part.owner and _is_test(part):
            if any(isinstance(x.node, ast.ClassDef) for _, x in self._using(path, part.owner)):
                self.suspects.update(Suspect("", (ANY_CLASS, name)) for name in part.names)
        elif part.owner:
            yield from ((path, each) for each in self._parts(path) if part.owner[-1] in each.names)
        elif _is_implicit(part):
            self.suspects.add(Suspect(self._reach(path, part)))
            yield from ((path, each) for each in self._parts(path))
        else:
            yield from self._using(path, part.names)

    def _reach(self, path: str, part: Part) -> str:
        if posixpath.basename(path) in ("conftest.py", "__init__.py"):
            return posixpath.dirname(path)
        return "" if part.is_function and not self._holds_tests(path) else path

    def _using(self, path: str, names: Iterable[str]) -> Iterator[tuple[str, Part]]:
        """The parts that use these names of a file: in it, by import, or as fixtures."""
        module = posixpath.basename(path.removesuffix("/__init__.py")).removesuffix(".py")
        importers = {path} | {user for user, _ in self._users.get(module, ())}
        if module == posixpath.basename(posixpath.dirname(path)):  # As in `from . import name`.
            importers |= {user for user in self._paths if user.startswith(posixpath.dirname(path))}
        folder = posixpath.dirname(path) if module == "conftest" else ""
        shared = not self._holds_tests(path)
        for name in names:
            for user, part in self._users.get(name, ()):
                if user in importers or (shared and user.startswith(folder) and name in part.asks):
                    yield user, part

    def _note_override(self, path: str, part: Part) -> None:
        """A shared fixture that asks for a test file's own takes it to any test of that file."""
        if self._holds_tests(path) and "fixture" in part.decorations:
            users = (pair for name in part.names for pair in self._users.get(name, ()))
            if any(part.names & each.asks for user, each in users if not self._holds_tests(user)):
                self.suspects.add(Suspect(path))


def _by_name(parts: list[Part]) -> dict[tuple[tuple[str, ...], frozenset[str]], list[Part]]:
    named = defaultdict(list)
    for part in parts:
        named[part.owner, part.names].append(part)
    return dict(named)


def _is_test(part: Part) -> bool:
    named = any(name.startswith("test") for name in part.names)
    return part.is_function and named and "fixture" not in part.decorations


def _is_implicit(part: Part) -> bool:
    if not part.names or "autouse" in part.decorations or any(map(_IMPLICIT.fullmatch, part.names)):
        return True
    # A call, and not a mark: `needs_gpu = pytest.mark.skipif(...)` skips nothing by itself.
    defines = part.is_function or isinstance(part.node, (ast.ClassDef, ast.Import, ast.ImportFrom))
    return not defines and bool(part.words & SKIPS) and "mark" not in part.words
