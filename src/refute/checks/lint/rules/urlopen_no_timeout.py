"""`urlopen-no-timeout`."""

import ast
import re
from collections.abc import Iterator

from refute.checks.lint.python_file import PythonFile, dotted
from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.scope import is_test_data
from refute.core.explanation import Explanation
from refute.core.finding import Standing

_BOUNDED = re.compile(
    r"setdefaulttimeout|mark\.timeout|signal\.alarm|install_opener|(patch|setattr).*urlopen|vcr"
)


def find(file: PythonFile) -> Iterator[Hit]:
    if file.is_library or "urlopen" not in file.text or _BOUNDED.search(file.text):
        return
    if not file.holds_tests and is_test_data(file.path):
        return
    nodes = list(ast.walk(file.tree))
    names = {"urllib.request.urlopen"}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            whole = (
                f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            )
            if "urllib.request.urlopen.".startswith(f"{whole}."):
                names.add("urllib.request.urlopen".replace(whole, alias.asname or alias.name, 1))
    for node in nodes:
        if (
            isinstance(node, ast.Call)
            and dotted(node.func) in names
            and not isinstance(getattr(node.func, "value", None), ast.Call)
            and _waits_for_ever(node)
        ):
            yield Hit(file.place(node), "This call waits for ever if the server does not answer.")


def _waits_for_ever(call: ast.Call) -> bool:
    if any(isinstance(each, ast.Starred) for each in call.args):
        return False
    if call.args and re.search(r"(file|data):|as_uri", ast.dump(call.args[0])):
        return False
    given = call.args[2:] + [each.value for each in call.keywords if each.arg in ("timeout", None)]
    return all(isinstance(value, ast.Constant) and value.value is None for value in given)


RULE = Rule(
    Explanation(
        rule="urlopen-no-timeout",
        outcome=Standing.REFUTED,
        summary="A test or script calls `urlopen` with no timeout.",
        reason=(
            "By default it waits for ever. A server that accepts and never answers gives no "
            "failure, only a job that hangs until someone cancels it."
        ),
        remedy="Pass `timeout=`.",
        faulty={
            "probe.py": "import sys\nfrom urllib.request import urlopen\n\nurlopen(sys.argv[1])\n"
        },
        sound={
            "probe.py": (
                "import sys\n"
                "from urllib.request import urlopen\n"
                "\n"
                "urlopen(sys.argv[1], timeout=1)\n"
            )
        },
    ),
    find,
)
