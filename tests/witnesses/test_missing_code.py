"""Guards, leaks and races that no mutant shows, each beside a sound twin."""

import pytest

SOURCE = """
    import math
    import threading
    import time

    import settings

    class Quota:
        def __init__(self, cap: float, rate: float, weight: float = 1.0):
            if not math.isfinite(rate):
                raise ValueError("rate")
            self._cap, self._rate, self._used = cap, rate, 0

        def take(self):
            if self._used + self._rate > self._cap:
                return False
            self._used += self._rate
            return True

    class GuardedQuota(Quota):
        def __init__(self, cap: float, rate: float):
            if not (math.isfinite(cap) and math.isfinite(rate)):
                raise ValueError("both")
            super().__init__(cap + 1, rate)

    class RangedQuota(Quota):
        def __init__(self, cap: float, rate: float):
            if not 0 < rate <= 1:
                raise ValueError("rate")
            self._cap, self._rate, self._used = cap + 1, rate, 0

    def is_within(amount: float, limit: float):
        if math.isnan(limit):
            raise ValueError("limit")
        return amount + 1 <= limit

    class Visits:
        def __init__(self, life):
            self._life, self._seen = life, {}

        def visit(self, user: str):
            self._seen[user] = time.monotonic() + self._life

        def recent(self, user):
            return time.monotonic() < self._seen.get(user, -math.inf)

    class SweptVisits(Visits):
        def visit(self, user):
            now = time.monotonic()
            self._seen = {key: until for key, until in self._seen.items() if now < until}
            self._seen[user] = now + self._life

    class CappedVisits(Visits):
        def visit(self, user):
            self._seen[user] = time.monotonic() + self._life
            if len(self._seen) > settings.MOST_USERS:
                self._seen.clear()

    class RememberedVisits(Visits):
        def visit(self, user):
            self._seen[user] = time.monotonic() + self._life

        def ever(self, user):
            return user in self._seen

    class CountedVisits(Visits):
        total = 0

        def visit(self, user):
            self.total += 1
            self._seen[f"user:{user}"] = time.monotonic() + self._life

        def recent(self, user):
            return super().recent(f"user:{user}")

        def forget(self, user):
            return self._seen.pop(f"user:{user}", None) is not None

        def stats(self):
            return {"users": len(self._seen), "visits": self.total}

    class BatchedVisits(Visits):
        def evict(self):
            for user in [x for x in self._seen if not self.recent(x)][: 19 + 1]:
                del self._seen[user]

    class PurgedVisits(Visits):
        def purge(self, before):
            self._seen = {key: until for key, until in self._seen.items() if until - before > 0}

    class OptionalQuota(Quota):
        def __init__(self, cap: float, rate: float):
            "With a cap of infinity there is no limit."
            super().__init__(math.inf if math.isnan(cap) else cap + 1, rate)

    class Job:
        def __init__(self):
            self._lock = threading.Lock()

        def run(self, number):
            if not self._lock.acquire(blocking=False):
                return None
            self._lock.release()
            return number + 1

    class Bulkhead:
        def __init__(self):
            self._lock, self._inside = threading.Lock(), 0

        def run(self, number):
            with self._lock:
                if self._inside:
                    raise RuntimeError("full")
                self._inside = 1
            try:
                return number + 1
            finally:
                self._inside = 0

    class Stock:
        def __init__(self, count):
            self._count, self._lock = count, threading.Lock()

        def take(self):
            if not self._count:
                return False
            with self._lock:
                self._count -= 1
            return True

    class LockedStock(Stock):
        def take(self):
            with self._lock:
                had = self._count
                self._count -= bool(had)
                return bool(had)

    class Tally:
        def __init__(self):
            self._lock, self.total = threading.Lock(), 0

        def add(self, number):
            total = self.total + number
            self.total = total

    class Tickets:
        def __init__(self):
            self._last = 0

        def issue(self):
            number = self._last + 1
            self._last = number
            return number

    class PlainTickets(Tickets):
        def issue(self):
            return super().issue() + 100
"""
TESTS = """
    import pytest
    from kept import *

    @pytest.mark.parametrize(
        "kind, cap", [(Quota, 2), (GuardedQuota, 1), (RangedQuota, 1), (OptionalQuota, 1)]
    )
    def test_quota(kind, cap):
        quota = kind(cap, 1)
        assert [quota.take() for _ in range(3)] == [True, True, False]

    @pytest.mark.parametrize("kind", [Visits, *Visits.__subclasses__()])
    def test_visits(kind):
        visits = kind(600)
        visits.visit("ann")
        assert visits.recent("ann") and not visits.recent("bob")

    @pytest.mark.parametrize("kind", [Stock, LockedStock])
    def test_stock(kind):
        stock = kind(1)
        assert [stock.take(), stock.take()] == [True, False]

    @pytest.mark.parametrize("kind", [Job, Bulkhead])
    def test_job(kind):
        assert kind().run(1) == 2

    def test_within():
        assert is_within(1, 5) and not is_within(9, 5)

    def test_tally():
        tally = Tally()
        tally.add(2)
        assert tally.total == 2

    def test_tickets():
        assert (Tickets().issue(), PlainTickets().issue()) == (1, 101)
"""
CONFIGURATION = (
    '[mutate]\nthread_safe = ["kept.Tickets", "kept.Misspelt"]\noperators = ["arithmetic"]'
)
RULES = {"guard-missing-on-sibling", "state-grows", "race-found"}


@pytest.fixture(scope="module")
def kept(make_project):
    project = make_project(
        {
            "kept.py": SOURCE,
            "settings.py": "MOST_USERS = 5.1e3",
            "test_kept.py": TESTS,
            "refute.toml": CONFIGURATION,
        }
    )
    return project, project.mutate(operators=(), witnesses=True)


def found(run, outcome):
    return {
        (each["rule"], each["group"]): each
        for each in run.findings
        if each["rule"] in RULES and each["outcome"] == outcome
    }


def test_only_the_faulty_twins_are_refuted_each_by_a_test_that_fails(kept):
    project, run = kept
    refuted = found(run, "refuted")
    assert refuted.keys() == {
        ("guard-missing-on-sibling", "Quota"),
        ("state-grows", "Visits.visit"),
        ("state-grows", "CountedVisits.visit"),
        ("race-found", "Stock.take"),
        ("race-found", "Tally.add"),
        ("race-found", "Tickets.issue"),
    }
    assert "cap accepts nan" in refuted["guard-missing-on-sibling", "Quota"]["message"]
    assert "bytes a key" in refuted["state-grows", "Visits.visit"]["message"]
    for finding in refuted.values():
        assert not project.oracle.passes_alone(finding["test"])


@pytest.mark.parametrize(
    ("place", "faulty", "sound"),
    [
        (("guard-missing-on-sibling", "Quota"), "Quota", "GuardedQuota"),
        (("state-grows", "Visits.visit"), "Visits", "SweptVisits"),
        (("race-found", "Stock.take"), "Stock", "LockedStock"),
    ],
)
def test_that_test_passes_once_the_fault_is_mended(kept, place, faulty, sound):
    project, run = kept
    test = found(run, "refuted")[place]["test"]
    assert project.oracle.passes_alone(
        test.replace(f"import {faulty}", f"import {sound} as {faulty}")
    )


def test_a_bad_value_that_switches_nothing_off_is_a_note(kept):
    notes = found(kept[1], "note")
    assert "weight accepts nan" in notes["guard-missing-on-sibling", "Quota"]["message"]
    assert "amount accepts nan" in notes["guard-missing-on-sibling", "is_within"]["message"]
    assert "takes None" in notes["guard-missing-on-sibling", "Visits.visit"]["message"]


def test_a_thread_safe_class_that_was_not_found_is_unverified(kept):
    [finding] = [each for each in kept[1].findings if each["rule"] == "thread-safe-unexamined"]
    assert finding["outcome"] == "unverified"
    assert "kept.Misspelt" in finding["message"]


def test_no_witnesses_turns_the_searches_off_and_leaves_their_accepted_entries_be(kept):
    project, _ = kept
    with project.started("accept", "--all", "--rule=state-grows", "--reason=Known.") as accept:
        assert accept.wait() == 0
    run = project.mutate(operators=())
    assert not run.rules & {*RULES, "accepted-stale"}
    assert "witnesses" not in run.measurements
