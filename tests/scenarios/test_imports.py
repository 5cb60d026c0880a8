"""A scenario can import its helpers and what is installed, and never the product."""

import ast
import codecs

import pytest
from support.sites import IMPORT, by_title, checked, serving, write_project

from refute.checks.scenarios.child import asserts

WAYS_IN = {
    "by name": "import shop",
    "through a helper": "import _peek",
    "through the project's test helper": "from tests import kit",
    "after extending the path": "sys.path.insert(0, ROOT + '/src'); import shop.prices",
    "as an editable install": "import tools",
    "as an installed copy": "import ledger",
    "by its file": "runpy.run_path(ROOT + '/src/shop/prices.py')",
    "by its text": "exec(open(ROOT + '/src/shop/prices.py').read())",
    "with a fallback": "with contextlib.suppress(ImportError): import shop",
    "through a link": "import _linked",
}
WAYS_ROUND = {
    "a helper": "import _own, scenarios._own; from . import _own as again",
    "a package named like a folder of the project": "import yaml, email.message",
    "a package in the project's environment": "import extra",
    "its own data": "open('scenarios/data.txt').close()",
}


def scenario(title, statement):
    body = f"    {statement}\n    assert 'Welcome' in site.text('/')\n"
    return f"@scenario({title!r})\ndef _(site):\n{body}"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    root = tmp_path_factory.mktemp("a café")
    installed = write_project(tmp_path_factory.mktemp("installed"), {"ledger/__init__.py": ""})
    start = f"import contextlib, runpy, sys\nROOT = {str(root)!r}\n"
    sound = IMPORT + scenario("saved on Windows, déjà", "pass")
    files = dict.fromkeys(
        ["src/shop/__init__.py", "src/shop/prices.py", "src/ledger/__init__.py", "lib/tools.py"], ""
    )
    files |= dict.fromkeys(
        ["tests/kit.py", "docs/yaml/make.py", ".venv/pyvenv.cfg", ".venv/lib/extra.py"], ""
    )
    files |= {
        "scenarios/all.py": start
        + "".join(map(scenario, *zip(*(WAYS_IN | WAYS_ROUND).items(), strict=True))),
        "scenarios/_peek.py": "import shop",
        "scenarios/_own.py": "",
        "scenarios/data.txt": "",
        "scenarios/email.py": codecs.BOM_UTF8 + sound.replace("\n", "\r\n").encode(),
        "scenarios/deep er/top-level.py": "import os\nimport shop\n" + scenario("a", "pass"),
        "scenarios/typo.py": "\n\n@scenario('a'\ndef",
        "scenarios/untitled.py": "@scenario\ndef a(site): pass",
        "scenarios/needs.py": "import not_installed_here\n" + scenario("a", "pass"),
    }
    write_project(root, files)
    (root / "scenarios/_linked.py").symlink_to("../src/shop/prices.py")
    with serving({"/": "Welcome"}) as server, pytest.MonkeyPatch.context() as patch:
        for folder in (root / "lib", root / ".venv/lib", installed):
            patch.syspath_prepend(folder)
        yield checked(root, url=server.url)
    assert not list(root.rglob("__pycache__"))


@pytest.mark.parametrize("way", WAYS_IN)
def test_the_product_cannot_be_imported(result, way):
    assert list(by_title(result)[way]) == ["scenario-imports-product"]


@pytest.mark.parametrize("way", [*WAYS_ROUND, "saved on Windows, déjà"])
def test_what_is_not_the_product_can_be(result, way):
    assert by_title(result)[way] == {}


def test_a_file_that_cannot_be_imported_is_named_with_its_line(result):
    others = {each.path: each for each in result.findings if each.path != "scenarios/all.py"}
    assert {path: (each.rule, each.line) for path, each in others.items()} == {
        "scenarios/deep er/top-level.py": ("scenario-imports-product", 3),
        "scenarios/needs.py": ("scenario-crashed", 2),
        "scenarios/typo.py": ("scenario-crashed", 2),
        "scenarios/untitled.py": ("scenario-crashed", 2),
    }
    assert "refute's own environment" in others["scenarios/needs.py"].message


@pytest.mark.parametrize(
    "test",
    [
        "note(0) and note(1)",
        "note(1) or note(2)",
        "note(1) < note(0) < note(2)",
        "(n := note(2)) and note(n)",
        "all(note(x) for x in [note(1), 0, 3])",
        "[*note([1])][note(0) :] == [note(1)], note('unused')",
        "note({**note({}), 'a': f'{note(1):>{note(2)}}'}) is None, note('said')",
        "(lambda: note(0))() if note(value=1) else note(2)",
    ],
)
def test_a_rewritten_assert_does_what_python_does(test):
    def outcome(rewrite):
        calls = []
        names = {"note": lambda value: (calls.append(value), value)[1]}
        code = compile(rewrite(ast.parse(f"assert {test}")), "", "exec", optimize=0)
        try:
            exec(code, names | {asserts.FACTORY: asserts.Watch})
        except AssertionError as error:
            return calls, error.args
        return calls, None

    assert outcome(asserts.rewritten) == outcome(lambda tree: tree)
