"""What a change did to the tests, as far as reading it shows."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from refute.checks.mutate.since.growth import SKIPS
from refute.checks.mutate.since.outline import FUNCTIONS, parse, words_in
from refute.checks.mutate.since.suspects import OldSuite, Suspect
from refute.core.changes import Changes, FileChange
from refute.core.hunks import lines_of
from refute.engine.project import pytest_config
from refute.engine.project.roles import Roles, Skip
from refute.engine.workspace import Project

_EXAMPLE = re.compile(rb"(?m)^[ \t]*>>>.*(?:\n(?![ \t]*(?:>>>|$|\"\"\"|''')).*)*")


@dataclass
class Weakened:
    suite: OldSuite
    files: dict[str, bytes | None] = field(default_factory=dict)
    """What to write, or with None to delete, to have the tests as they were."""
    old_code: dict[str, bytes | None] = field(default_factory=dict)
    """Likewise, to have the rest of the Python code as it was."""
    lost_words: set[str] = field(default_factory=set)
    """The names on the lines that this code lost."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Today's name of each file, by its old one."""
    selection_changed: bool = False
    """Pytest may collect other tests now, which only a run can show."""
    doctested: set[str] = field(default_factory=set)
    """Source files that lost a doctest. Their old tests cannot be had without their old code."""

    @property
    def needs_old_run(self) -> bool:
        return bool(self.suite.suspects) or self.selection_changed


def weakened_by(changes: Changes, project: Project, files: Collection[str]) -> Weakened:
    """`files` are all of the project's, as they are now."""
    root, sources = project.root, {*project.sources.files, *project.sources.unasked}
    old = {each.old_path: each.old for each in changes.files.values()}
    names = {*(name for name in files if name not in changes.files), *old}
    roles = Roles(root, sorted(name for name in {*names, *files} if name.endswith(".py")))

    def of_tests(path: str) -> bool:
        return path not in sources and any(why is Skip.TEST for why, _ in roles.reasons(path))

    def holds_tests(path: str) -> bool:
        return roles.named_as_test(path) and posixpath.basename(path) != "conftest.py"

    code = sorted(name for name in names if name.endswith(".py") and of_tests(name))
    suite = OldSuite(
        code, lambda path: old[path] if path in old else _read(root, path), holds_tests
    )
    found = Weakened(suite)
    for change in changes.files.values():
        path = change.old_path
        if path.endswith(".py") and not of_tests(path):
            found.old_code |= {change.path: None} | {path: change.old}
            removed = b"\n".join(line for hunk in change.hunks for line in hunk.removed)
            found.lost_words.update(re.findall(r"\w+", removed.decode("utf-8", "replace")))
        if path in pytest_config.FILES or change.path in pytest_config.FILES:
            if _pytest_settings(path, change.old) == _pytest_settings(change.path, change.new):
                continue
            found.selection_changed = True
        elif _lost_a_doctest(change) and _runs_doctests(project, path):
            if change.path in sources:
                found.doctested.add(change.path)
            suite.suspects.add(Suspect(path))
        elif not of_tests(path):
            continue
        elif path.endswith(".py"):
            if change.old is not None or not holds_tests(path):
                suite.code_changed(path, change.new)
            found.selection_changed |= change.path != path
        elif any(hunk.removed for hunk in change.hunks):
            suite.data_changed(path)
        if change.path != path:
            found.renamed[path] = change.path
        if change.path not in sources:
            found.files |= _put_back(change, holds_tests(path))
    return found


def _put_back(change: FileChange, holds_tests: bool) -> dict[str, bytes | None]:
    # A new test file is emptied, since pytest's arguments may name it.
    old = _running_on(change.old or b"") if holds_tests else change.old
    return {change.path: None} | {change.old_path: old}


def _running_on(content: bytes) -> bytes:
    """A test file whose tests go on past a failed assertion, as they must with today's code."""
    if (tree := parse(content)) is None:
        return content
    for node in ast.walk(tree):
        is_test = isinstance(node, FUNCTIONS) and node.name.startswith("test")
        if is_test and not SKIPS & words_in(*getattr(node, "decorator_list", ())):
            _Forgiving().generic_visit(node)
    return ast.unparse(tree).encode("utf-8", "backslashreplace")


class _Forgiving(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Assert():
                pass
            case ast.Expr(ast.Call(ast.Attribute(attr=name))) if name.startswith("assert"):
                pass
            case ast.For() | ast.AsyncFor() | ast.If() | ast.With() | ast.AsyncWith():
                expects = "AssertionError" in words_in(*getattr(node, "items", ()))
                return node if expects else self.generic_visit(node)
            case _:
                return node
        handler = ast.ExceptHandler(ast.Name("AssertionError", ast.Load()), None, [ast.Pass()])
        return ast.Try([node], [handler], [], [])


def _lost_a_doctest(change: FileChange) -> bool:
    old, new = (_examples(lines_of(each)) for each in (change.old, change.new))
    remaining = iter(new)
    return not all(example in remaining for example in old)


def _examples(lines: Iterable[bytes]) -> list[bytes]:
    return [b" ".join(found.split()) for found in _EXAMPLE.findall(b"\n".join(lines))]


def _runs_doctests(project: Project, path: str) -> bool:
    options = [*project.pytest_args, *pytest_config.added_options(project.root)]
    if path.endswith(".py"):
        return "--doctest-modules" in options and path in project.sources.files
    by_default = re.fullmatch(r"test.*\.txt", posixpath.basename(path))
    return bool(by_default) or any(option.startswith("--doctest-glob") for option in options)


def _pytest_settings(name: str, content: bytes | None) -> dict[str, object]:
    return pytest_config.settings(name, b"\n".join(lines_of(content)).decode("utf-8", "replace"))


def _read(root: Path, path: str) -> bytes | None:
    try:
        return (root / path).read_bytes()
    except OSError:
        return None
