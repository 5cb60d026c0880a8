import pytest
from support.suite import replay, suite

from refute.core.finding import Standing

BROKEN = {
    "src/app/circular.py": "import app.other\nX = 1",
    "src/app/gone.py": "import app.removed",
    "src/app/mac.py": "from app.old import removed",
    "src/report.py": "import logging\nlogging.basicConfig()\n1 / 0",
}
NOTES = {
    "src/app/optional.py": "import not_installed",
    "src/app/advice.py": "try:\n  import absent.x\nexcept ImportError:\n  raise OSError('Get it')",
    "src/app/console.py": "import sys\nassert sys.platform == 'win32'",
    "src/app/win32.py": "from app.compat import handle",
    "src/app/fast.py": "from app._speed import f",
    "space/relative.py": "from . import neighbour\nimport lacking",
}
UNCHECKED = {
    "src/app/required.py": "import needed_thing",
    "src/app/templates/page.py": "{% if x %}",
}
SOUND = {
    "src/app/__init__.py": "",
    "src/app/__main__.py": "1 / 0",
    "src/app/_speed.pyx": "",
    "src/app/other.py": "from app.circular import X",
    "src/app/old.py": "import warnings\nwarnings.warn('old')",
    "src/app/models.py": "import builtins\nX = builtins.configured",
    "src/app/tool.py": "import sys\nname = sys.argv[99]",
    "src/app/compat.py": "import os\nif os.name == 'nt':\n  handle = 1\ndef f():\n  import report",
    "src/job.py": "rows = open('input.csv').read()",
    "src/app/excluded.py": "1 / 0",
    "space/neighbour.py": "",
    "deploy.py": "#!/usr/bin/env python\n1 / 0",
    "corpus/sample.py": "1 / 0",
    "test_it.py": "import deploy\nimport space.neighbour",
    "conftest.py": "def pytest_configure():\n  import builtins\n  builtins.configured = True",
    "pyproject.toml": """
        [project]
        dependencies = ["needed-thing>=1"]
        [tool.pytest.ini_options]
        filterwarnings = ["error"]
        [tool.refute.suite]
        exclude_modules = ["excluded.py"]
    """,
}


@pytest.fixture(scope="module")
def imported(make_project):
    project = make_project(BROKEN | NOTES | UNCHECKED | SOUND)
    return project, suite(project, "imports")


def test_only_what_is_broken_is_refuted(imported):
    assert {it.path: (it.rule, it.outcome) for it in imported[1].findings} == {
        **dict.fromkeys(BROKEN, ("import-fails", Standing.REFUTED)),
        **dict.fromkeys(NOTES, ("import-optional", Standing.NOTE)),
        **dict.fromkeys(UNCHECKED, ("import-unchecked", Standing.UNVERIFIED)),
    }


def test_a_failed_import_is_replayed(imported):
    project, result = imported
    again = replay(project, result.findings[0])
    assert again.returncode == 1
    assert "src/app/circular.py:1  import-fails" in again.stdout
