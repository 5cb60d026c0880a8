import pytest
from rate_limiter import RateLimiter


class Clock:
    def __init__(self):
        self.now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def test_requests_over_the_limit_are_refused(clock):
    limiter = RateLimiter(limit=3, window=60, clock=clock)
    assert [limiter.allow("ann") for _ in range(4)] == [True, True, True, False]


def test_a_recent_request_still_counts(clock):
    limiter = RateLimiter(limit=1, window=60, clock=clock)
    assert limiter.allow("ann")
    clock.now += 10
    assert not limiter.allow("ann")


def test_old_requests_stop_counting(clock):
    limiter = RateLimiter(limit=2, window=60, clock=clock)
    assert limiter.allow("ann")
    assert limiter.allow("ann")
    clock.now += 120
    assert [limiter.allow("ann") for _ in range(3)] == [True, True, False]


def test_each_key_has_its_own_allowance(clock):
    limiter = RateLimiter(limit=1, window=60, clock=clock)
    assert limiter.allow("ann")
    assert limiter.allow("bob")
    assert not limiter.allow("ann")


@pytest.mark.parametrize(("limit", "window"), [(0, 60), (3, 0), (3, -1)])
def test_limit_and_window_must_be_positive(limit, window):
    with pytest.raises(ValueError, match="positive"):
        RateLimiter(limit, window)
