"""Dealing mutants to shards and batches to workers, and putting the parts together again."""

import math
import random
from collections import Counter

import click
import pytest

from refute.checks.mutate.cluster.backlog import Backlog, batch_size
from refute.checks.mutate.combine import combine
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.shards.deal import deal
from refute.cli import values
from refute.engine.verdict import Fate, Verdict
from refute.worker.mutants.model import Mutant, Need, Operator


def mutant(key, start=0, need=Need.NOTHING):
    place = start, start + 1, 1, 1, 1, 2
    return Mutant(key, "a.py", Operator.NUMBER, "f", *place, "1", "2", "", need=need)


@pytest.mark.parametrize("seed", range(20))
def test_the_deal_is_even_and_ignores_the_order_that_it_is_given(seed):
    chance = random.Random(seed)
    count = chance.randint(1, 9)
    mutants = [
        mutant(str(n), chance.randrange(20), chance.choice([Need.NOTHING, Need.NUMBER]))
        for n in range(chance.randrange(60))
    ]
    owners = deal(mutants, count)
    assert owners == deal(chance.sample(mutants, len(mutants)), count)
    for kept in mutants, [each for each in mutants if each.need is Need.NOTHING]:
        held = Counter(owners[each.id] for each in kept)
        sizes = [held[number] for number in range(1, count + 1)]
        assert (sum(sizes), max(sizes) - min(sizes) <= 1) == (len(kept), True)


def combined(**parts):
    run = MutationRun(mutants=[mutant("m")])
    combine(run, parts)
    return run


def test_masks_name_the_same_tests_after_combining():
    verdict = Verdict(Fate.SURVIVED, covering=0b0111, ran=0b1000)
    run = combined(
        one=MutationRun(tests=["a", "b", "b", "c"]),
        two=MutationRun(tests=["new", "b", "b", "a"], verdicts={"m": verdict}),
    )
    assert run.tests == ["a", "b", "b", "c", "new"]
    assert (run.verdicts["m"].covering, run.verdicts["m"].ran) == (0b10110, 0b00001)


@pytest.mark.parametrize(
    ("flaky", "fate"),
    [("t::a[1]", Fate.UNDECIDED), ("t::a[2]", Fate.KILLED), ("t::a[0x7f]", Fate.UNDECIDED)],
)
def test_a_flaky_case_under_an_unknown_id_may_be_any_case_of_its_test(flaky, fate):
    kill = Verdict(Fate.KILLED, killer="t::a[1]")
    run = combined(
        one=MutationRun(tests=["t::a[1]", "t::a[2]"], verdicts={"m": kill}),
        two=MutationRun(tests=[flaky], flaky=[flaky]),
    )
    assert run.verdicts["m"].fate is fate


def test_a_lost_batch_goes_back_in_its_place_until_it_has_cost_three_workers():
    backlog = Backlog(list("dcba"))
    for _ in range(3):
        assert backlog.take(2, known="abcd") == ["d", "c"]
        backlog.put_back("cd", lost=True)
    assert backlog.take(9, known="acd") == ["a"]
    assert len(backlog) == 3


def test_batches_fit_the_backlog_the_pace_and_the_time_left():
    assert batch_size(10_000, 2, None, math.inf) == 64
    assert batch_size(10_000, 2, 10, math.inf) == 300
    assert batch_size(10_000, 2, 10, 20) == 100
    assert batch_size(100, 2, 10, math.inf) == 50
    assert batch_size(0.3, 2, 10, math.inf) == 30


@pytest.mark.parametrize("text", ["", "3", "0/3", "4/3", "1/0", "-1/3", "1/3/5", "1/99999", "a/b"])
def test_what_is_no_shard_is_refused(text):
    with pytest.raises(click.BadParameter, match="no shard"):
        values.shard(None, None, text)


@pytest.mark.parametrize("text", ["", "name", "tcp://name", "tcp://:1", "name:0", "name:99999"])
def test_an_address_needs_a_host_and_a_port(text):
    with pytest.raises(click.BadParameter, match="no scheduler's address"):
        values.address(None, None, text)
