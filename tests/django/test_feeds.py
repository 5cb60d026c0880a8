"""Which imports of a migration leave the imported module free to be mutated."""

import ast

import pytest

from refute.worker.databases.feeds import _lent_functions


@pytest.mark.parametrize(
    ("migration", "lent"),
    [
        ("import json\nField(default=json.dumps)", {"json"}),
        ("import json\nField(default=json.dumps(1))", set()),
        ("import json\nField(default=json.__name__)", set()),
        ("import json\nField(encoder=json.JSONEncoder, default=json.dumps)", set()),
        ("import json\nField(default=json.dumps.__doc__)", set()),
        ("import json\nuse(json)", set()),
        ("import json as other\nField(default=other.dumps)", set()),
        ("import json\nfrom json import JSONEncoder\nField(default=json.dumps)", set()),
    ],
)
def test_only_a_function_that_is_named_and_not_called_is_lent(migration, lent):
    assert _lent_functions(ast.parse(migration)) == lent
