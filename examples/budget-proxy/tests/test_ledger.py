from concurrent.futures import ThreadPoolExecutor

import pytest
from budget_proxy.ledger import MemoryLedger, SqliteLedger


@pytest.fixture(params=["memory", "sqlite"])
def ledger(request, tmp_path):
    if request.param == "memory":
        return MemoryLedger(100)
    return SqliteLedger(100, tmp_path / "ledger.sqlite")


def test_an_account_may_spend_its_ceiling_and_not_a_cent_more(ledger):
    assert [ledger.charge("ann", cents) for cents in (60, 41, 40, 1)] == [True, False, True, False]
    assert ledger.spent("ann") == 100


def test_each_account_has_its_own_budget(ledger):
    assert ledger.charge("ann", 100)
    assert ledger.spent("bob") == 0
    assert ledger.charge("bob", 100)


def test_the_ceiling_holds_among_threads(ledger):
    with ThreadPoolExecutor(16) as pool:
        admitted = sum(pool.map(lambda _: ledger.charge("ann", 10), range(48)))
    assert (admitted, ledger.spent("ann")) == (10, 100)
