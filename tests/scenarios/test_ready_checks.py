"""Measurements, and the checks that come with a site."""

import itertools
import uuid
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import format_datetime

import pytest
from support.sites import site_at

from refute.scenarios.internal.trail import Trouble


@pytest.fixture
def unused():
    """A site that is asked nothing."""
    return site_at("http://127.0.0.1")


@pytest.mark.parametrize(
    ("observed", "given", "said"),
    [
        (5, {"at_most": 5, "at_least": 5, "reported": Decimal(5)}, []),
        (0.1 + 0.2, {"at_most": 0.3, "reported": 0.3}, []),
        (1.1, {"reported": 1, "tolerance": 0.1}, []),
        (20.15, {"at_most": 5}, ["x was 20.15, and should be at most 5: 303% over."]),
        (6, {"at_least": 8}, ["x was 6, and should be at least 8: 25% under."]),
        (3, {"at_most": 0}, ["x was 3, and should be at most 0: 3 over."]),
        (10001, {"at_most": 10000}, ["x was 10001, and should be at most 10000: 0.01% over."]),
        (2, {"reported": 0}, ["The service reports x as 0, and the scenario counted 2."]),
    ],
)
def test_a_measurement_is_held_to_its_bounds_and_to_the_report(unused, observed, given, said):
    site, trail = unused
    site.measure("x", observed, **given)
    assert [problem.message for problem in trail.problems] == said


@pytest.mark.parametrize(
    "given",
    [{"observed": float("nan")}, {"observed": "3"}, {"reported": None}, {"at_least": 9}],
)
def test_a_measurement_that_could_not_be_judged_is_refused(unused, given):
    with pytest.raises((TypeError, ValueError)):
        unused[0].measure("x", **{"observed": 1, "at_most": 5} | given)


def refusal(seen):
    stamp = str(uuid.uuid4())
    body = {"error": f"No order {seen.target.rpartition('/')[2]}", "at": seen.target, "ref": stamp}
    return 404, body, {"X-Request-Id": stamp}


@pytest.mark.parametrize(
    ("other", "told_by"),
    [
        (refusal, None),
        (lambda seen: (403, *refusal(seen)[1:]), "their status"),
        (lambda seen: (404, {"error": "Not yours"}, refusal(seen)[2]), "their bodies"),
        (
            lambda seen: (*refusal(seen)[:2], {"X-Request-Id": "1", "X-Owner": "b"}),
            "header x-owner",
        ),
        ("Here it is", "was not rejected"),
    ],
)
def test_rejections_may_differ_only_in_stamps_and_echoes(serve, other, told_by):
    site, _ = site_at(serve({"/orders/1": other, "*": refusal}).url)
    replies = site.get("/orders/998"), site.get("/orders/99"), site.get("/orders/1")
    if told_by is None:
        site.check_indistinguishable(*replies)
    else:
        with pytest.raises(AssertionError, match=told_by):
            site.check_indistinguishable(*replies)


def test_a_difference_can_be_ignored_by_name(serve):
    numbers = itertools.count()
    routes = {"*": lambda _: (401, f"No. Ticket {next(numbers)}", {"X-Node": next(numbers)})}
    site, _ = site_at(serve(routes).url)
    replies = site.get("/a"), site.get("/b")
    site.check_indistinguishable(*replies, ignore=["x-node", r"Ticket \d+"])
    with pytest.raises(AssertionError, match="their bodies"):
        site.check_indistinguishable(*replies, ignore="x-node")


@pytest.mark.parametrize(
    ("total", "rows", "kept_total", "fault"),
    [
        (4, [2, 4], 2, None),
        (40, [2, 4, 6, 8], 20, None),
        (4, [1, 2, 3, 4], 4, "do not match"),
        (4, [2, 4], 4, "total stays 4"),
        (4, [2, 4], 3, "2 rows, and a total of 3"),
        (4, [2, 4], 9, "raises the total"),
        (4, [], 0, "no rows, although"),
    ],
)
def test_a_filter_changes_the_rows_and_their_total(serve, total, rows, kept_total, fault):
    def listing(seen):
        found, count = (rows, kept_total) if seen.query else ([1, 2, 3, 4], total)
        return 200, {"data": {"rows": found}, "total": count}, {"X-Total": count}

    site, _ = site_at(serve({"/": listing}).url)
    for place in ("total", "X-Total"):
        given = {"rows": "data.rows", "total": place, "matches": lambda row: row % 2 == 0}
        with pytest.raises(AssertionError, match=fault) if fault else nullcontext():
            site.check_filter("/", {"even": 1}, **given)


def test_a_filter_that_is_ignored_fails_unless_every_row_matches(serve):
    site, _ = site_at(serve({"/": [2, 4], "/empty": []}).url)
    with pytest.raises(AssertionError, match="the same 2 rows"):
        site.check_filter("/", {"even": 1})
    for path in ("/", "/empty"):
        with pytest.raises(Trouble):
            site.check_filter(path, {"even": 1}, matches=lambda row: row % 2 == 0)


@pytest.mark.parametrize(
    "spell",
    [datetime.isoformat, format_datetime, datetime.timestamp, lambda when: when.timestamp() * 1000],
)
def test_fresh_data_is_neither_old_nor_from_the_future(unused, spell):
    site, now, hour = unused[0], datetime.now(UTC), timedelta(hours=1)
    site.check_fresh(spell(now - hour), within=2 * hour)
    for when, side in ((now - 3 * hour, "old"), (now + 3 * hour, "in the future")):
        with pytest.raises(AssertionError, match=side):
            site.check_fresh(spell(when), within=7200)


def test_a_time_with_no_zone_is_not_guessed_at(unused):
    with pytest.raises(ValueError, match="no time zone"):
        unused[0].check_fresh("2020-01-01T00:00:00", within=1)


def test_a_wait_outlasts_an_outage_and_is_bounded(serve):
    answers = iter([(None, b""), "", "done"])
    site, trail = site_at(
        serve({"/": lambda _: next(answers), "/never": "", "/down": (None, b"")}).url
    )
    assert site.wait_until(lambda: site.get("/").text, timeout=60, every=0) == "done"
    assert trail.problems == []
    with pytest.raises(AssertionError, match=r"not met in 0\.05 s"):
        site.wait_until(lambda: site.get("/never").text, timeout=0.05)
    with pytest.raises(Trouble):
        site.wait_until(lambda: site.get("/down"), timeout=0.05)
