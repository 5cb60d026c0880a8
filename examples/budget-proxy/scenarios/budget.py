import uuid

from refute.scenarios import Site, scenario

# From the price list, as a customer reads it.
PRICE_CENTS, CEILING_CENTS = 10, 100


# Each run opens an account of its own, so there is nothing to put back between runs.
@scenario("A runaway loop burns through its budget overnight", reset=lambda site: None)
def runaway(site: Site) -> None:
    account = {"X-Account": uuid.uuid4().hex}
    replies = site.burst(48, "POST", "/complete", json={"prompt": "Again."}, headers=account)
    assert {reply.status_code for reply in replies} <= {200, 429}

    billed = PRICE_CENTS * sum(reply.status_code == 200 for reply in replies)
    reported = site.get("/spend", headers=account).json()["cents"]
    site.measure("spend", billed, reported=reported, at_least=PRICE_CENTS, at_most=CEILING_CENTS)
