"""`--repeat` and `--escalate`, against a service whose failures are scripted."""

import threading

import pytest
from support.sites import by_title, checked

SOURCE = """
def reset(site):
    site.post("/reset")

@scenario("a race", reset=reset)
def _(site):
    replies = site.burst(2, "POST", "/take", each=lambda number: {"data": str(number)})
    assert site.get("/verdict", params={"size": len(replies)}).text == "fine"
"""


@pytest.fixture
def racy(serve):
    """Fine with 2 at once, every other time with 4, and never with more."""
    verdicts = {"2": ["fine"] * 9, "4": ["fine", "lost"] * 9}

    def verdict(seen):
        return verdicts.get(seen.query["size"], ["lost"]).pop(0)

    def take(seen):
        # No request is answered until the second has come, so a burst overlaps at any speed.
        if seen.body == b"1":
            second.set()
        second.wait(60)
        return ""

    second = threading.Event()
    routes = {"/verdict": lambda seen: (second.clear(), verdict(seen))[1], "/take": take}
    return serve(routes | {"/reset": ""})


def levels(result):
    [entry] = result.measurements["scenarios"]
    return [(each["concurrency"], each["runs"], each["failure_rate"]) for each in entry["levels"]]


def test_it_stops_at_the_level_where_the_failure_always_repeats(racy, tmp_path):
    result = checked(tmp_path, {"scenarios/a.py": SOURCE}, url=racy.url, escalate=True, repeat=2)
    assert levels(result) == [(2, 2, 0), (4, 2, 0.5), (8, 2, 1)]
    assert (racy.count("/reset"), racy.count("/take")) == (6, 28)
    assert "At 4 at once: 1 of 2 runs failed." in by_title(result)["a race"]["scenario-failed"]


def test_it_never_passes_its_cap_and_a_failure_that_came_once_stands(racy, tmp_path):
    files = {"scenarios/a.py": SOURCE.replace("len(replies)", "2 * (len(replies) - 1)")}
    result = checked(tmp_path, files, url=racy.url, escalate=True, repeat=3, max_concurrency=3)
    assert levels(result) == [(2, 3, 0), (3, 3, 1 / 3)]
    assert result.outcome.value == "refuted"
    assert "The cap on a burst was 3." in result.summary[-1]


def test_what_one_run_left_behind_is_not_held_against_the_product(serve, tmp_path):
    answers = {"/coupon": ["ok", "ok", "no"], "/flaky": ["ok", "no", "ok"], "/broken": ["no"] * 3}
    source = '@scenario("{0}")\ndef _(site):\n    assert site.post("{0}").text == "ok"\n'
    files = {"scenarios/a.py": "".join(map(source.format, answers))}
    server = serve({"*": lambda seen: answers[seen.target].pop(0)})
    found = by_title(checked(tmp_path, files, url=server.url, repeat=3))
    rules = [["reset-missing"], ["scenario-failed"], ["scenario-failed"]]
    assert list(map(list, found.values())) == rules


def test_one_run_resets_nothing(racy, tmp_path):
    result = checked(tmp_path, {"scenarios/a.py": SOURCE}, url=racy.url)
    assert (result.outcome.value, racy.count("/reset")) == ("held", 0)


def test_it_does_not_escalate_without_a_reset_that_works(racy, tmp_path):
    source = SOURCE.replace('"/reset"', '"/refused"') + SOURCE.replace('race", reset=reset', 'b"')
    found = by_title(checked(tmp_path, {"scenarios/a.py": source}, url=racy.url, escalate=True))
    assert [list(each) for each in found.values()] == [["reset-failed"], ["reset-missing"]]
    assert racy.count("/take") == 2
