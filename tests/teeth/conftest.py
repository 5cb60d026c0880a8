import pytest

WITHOUT_THE_SEARCH = """
from refute.checks.mutate.witnesses import seek
from refute.cli.main import main

seek.seek = lambda *_: None
main()
"""


@pytest.fixture
def make_examined(make_project):
    """A project whose runs skip the search for witnesses, which would take most of their time."""

    def make(*arguments, **options):
        project = make_project(*arguments, **options)
        project.entry = ("-c", WITHOUT_THE_SEARCH)
        return project

    return make
