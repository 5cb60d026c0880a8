"""The oracle is only worth asking if it can say no."""

import pytest
from support.oracle import mutated
from support.samples import SHOP, SHOP_OPERATORS


def edit(line, start, end, replacement):
    location = {"start": {"line": line, "column": start}, "end": {"line": line, "column": end}}
    return {"location": location, "replacement": replacement}


def test_it_disagrees_with_a_false_kill_a_false_survivor_and_no_verdict(make_project):
    run = make_project(SHOP).mutate(operators=SHOP_OPERATORS)
    for text, lie in [(">= 50", "Killed"), ("* count", "Survived"), ("* count", "RuntimeError")]:
        with pytest.raises(AssertionError, match="plain pytest disagrees"):
            run.confirmed(run.mutant(text) | {"status": lie})


def test_it_refuses_a_suite_that_is_red_already(make_project):
    project = make_project(SHOP | {"test_red.py": "def test_red(): assert False"})
    with pytest.raises(AssertionError, match="fails with no mutant"):
        project.oracle.catches("shop.py", edit(2, 18, 19, "+"))


def test_it_counts_columns_in_characters_and_keeps_the_encoding():
    original = "\ufeffa = 1\r\né = 2\r\n".encode()
    assert mutated(original, edit(2, 5, 6, "3")) == "\ufeffa = 1\r\né = 3\r\n".encode()
