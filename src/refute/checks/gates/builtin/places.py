"""Where a layer's fault might go, likeliest first. Only a run shows that the tool reads there."""

import posixpath
import re
from collections.abc import Sequence

from refute.checks.gates.bench import Bench
from refute.checks.gates.builtin.layers import Layer
from refute.checks.gates.builtin.tools import Language
from refute.checks.gates.run import Run
from refute.core.texts import Texts
from refute.engine.project.roles import Roles
from refute.pipeline.model import Kind

_TEST_NAME = re.compile(r"(^|/)(tests?|__tests__|spec)/|[._-](test|spec)\.\w+$|(^|/)test[._-]")
_NOT_CODE = re.compile(r"(^|/)\.|\.(config|d|min)\.\w+$|(^|/)(dist|build|vendor|target)/")


def places(
    bench: Bench, layer: Layer, language: Language, siblings: Sequence[Layer], clean: Run
) -> dict[str, str]:
    """Each file with its text."""
    texts = Texts(bench.tree, bench.context.source.files)
    files = {
        path: text
        for path in texts.paths
        if path.endswith(language.value) and (text := texts.read(path) or "").strip()
    }
    roles = Roles(bench.tree, files)
    tests = {path for path in files if _is_test(path, roles)}
    if layer.kind is Kind.COVERAGE:
        files = {path: text for path, text in files.items() if path not in tests}
    elif layer.kind is Kind.TEST and language is not Language.RUST:
        named = layer.named_paths(bench.tree)
        files = {path: text for path, text in files.items() if path in tests or path in named}
    scopes = {id(each): each.named_paths(bench.tree) for each in (layer, *siblings)}
    named_by_tests = set(re.findall(r"\w+", " ".join(texts.read(path) or "" for path in tests)))

    def rank(path: str) -> tuple[object, ...]:
        stem = posixpath.splitext(path.removesuffix("/__init__.py"))[0].rpartition("/")[2]
        apart = bool(_NOT_CODE.search(path)) or (path.endswith(".py") and any(roles.reasons(path)))
        return (
            not layer.seems_to_read(path, scopes[id(layer)]),
            any(each.seems_to_read(path, scopes[id(each)]) for each in siblings),
            layer.kind is not Kind.TEST and (apart or path in tests),
            path not in clean.measured,
            stem not in named_by_tests and layer.kind is not Kind.TEST,
            # After a last line that imports, a sorter of imports has views on blank lines.
            not re.search(r"^\s*(def|class|function|func|fn) ", files[path], re.MULTILINE),
            path.count("/"),
            len(files[path]),
        )

    return {path: files[path] for path in sorted(files, key=rank)}


def _is_test(path: str, roles: Roles) -> bool:
    if not path.endswith(".py"):
        return bool(_TEST_NAME.search(path))
    name = posixpath.basename(path)
    return name != "conftest.py" and (roles.named_as_test(path) or name.startswith("test"))
