"""Whose fault a failure is: one run of many scenarios, each with a known verdict."""

import pytest
from support.sites import by_title, checked, serving, sitemap, together

SCENARIOS = """
import asyncio, os, socket, sys, threading
from helpers import expect_welcome

@scenario("sound")
def _(site):
    site.post("/pay")
    assert "Welcome" in site.text("/")

@scenario("async and sound")
async def _(site):
    assert "Welcome" in site.text("/")

@scenario("wrong price")
def wrong_price(site):
    price, calls = site.get("/price").json(), iter([7, 8])
    print("a clue")
    assert price["cents"] + 1 == next(calls), "the list says 7"

@scenario("wrong in a helper")
def _(site):
    expect_welcome(site.text("/price"))

@scenario("asks for a status only")
def _(site):
    assert site.get("/").status_code == 200

@scenario("loops over nothing")
def _(site):
    for link in site.get("/").text.split("href=")[9:]:
        assert "x" in link

@scenario("opts out", skip_decoy="Only the status is promised.")
def _(site):
    assert site.get("/").status_code == 200

@scenario("weakness still there", weakness=True)
def _(site):
    assert "cents" in site.get("/price").text

@scenario("weakness gone", weakness=True)
def _(site):
    assert "/srv" in site.get("/price").text

@scenario("guesses")
def _(site):
    assert site.get("/guess").status_code != 404

@scenario("guesses, then crashes")
def _(site):
    site.get("/guess").json()

@scenario("guesses, then measures")
def _(site):
    site.measure("size", len(site.get("/guess").text), at_most=1, reported=0)

@scenario("404 in the sitemap")
def _(site):
    assert site.get("/listed").status_code == 200

@scenario("404 in OpenAPI")
def _(site):
    assert site.get("/items/3").status_code == 200

@scenario("404 behind a link")
def _(site):
    assert site.get("/linked?x=1").status_code == 200

@scenario("404 at a location")
def _(site):
    assert site.get(site.post("/make").headers["Location"]).status_code == 200

@scenario("expects a 404, then fails")
def _(site):
    assert site.get("/guess").status_code == 404
    assert "Goodbye" in site.text("/")

@scenario("tells 403 from 404")
def _(site):
    site.check_indistinguishable(site.get("/private"), site.get("/guess"))

@scenario("overruns, then crashes")
def _(site):
    site.measure("price", site.get("/price").json()["cents"], at_most=2)
    {}["oops"]

@scenario("swallows a lost connection")
def _(site):
    try:
        text = site.get("/drop").text
    except Exception:
        text = ""
    assert text

@scenario("fails before asking")
def _(site):
    assert os.environ.get("NOT_SET_ANYWHERE")

@scenario("yields")
def _(site):
    yield

@scenario("exits")
def _(site):
    sys.exit(0)

@scenario("dies")
def _(site):
    os._exit(0)

@scenario("bursts")
def _(site):
    assert {reply.text for reply in site.burst(5, "GET", "/crowd")} == {"together"}

@scenario("bursts alone")
def _(site):
    assert 429 in [reply.status_code for reply in site.burst(1, "GET", "/")]

@scenario("goes round the site")
def _(site):
    socket.create_connection(("127.0.0.1", PORT)).close()
    assert "Welcome" in site.text("/")

@scenario("waits")
def _(site):
    site.wait_until(lambda: "Welcome" in site.text("/"), timeout=200)

@scenario("has no command")
def _(site):
    site.run("--help")

@scenario("guesses, and is redirected")
def _(site):
    assert "Projects" in site.text("/projects")

@scenario("404 behind a link and a redirect")
def _(site):
    assert "Offers" in site.text("/offers")

@scenario("allows a 404, then reads it")
def _(site):
    reply = site.get("/guess")
    assert reply.status_code in (200, 404)
    assert "404" not in reply.text
    assert "Projects" in reply.text

@scenario("reads a page that has moved to another host")
def _(site):
    assert "Welcome" in site.text("/away")

@scenario("quotes a page that has moved to another host")
def _(site):
    site.check_passage("/away", "Welcome")

@scenario("reads a page that scripts draw")
def _(site):
    assert "Welcome" in site.text("/app")

@scenario("asks for a status only, by a whole URL")
def _(site):
    assert site.get("http://127.0.0.1:PORT/").status_code == 200

@scenario("fails in a thread")
def _(site):
    thread = threading.Thread(target=expect_welcome, args=[site.text("/price")])
    thread.start()
    thread.join()
    assert "Welcome" in site.text("/")

@scenario("fails in a group of tasks")
async def _(site):
    async with asyncio.TaskGroup() as group:
        group.create_task(asyncio.to_thread(expect_welcome, site.text("/price")))

@scenario("returns its verdict")
def _(site):
    assert "Welcome" in site.text("/")
    return "Goodbye" in site.text("/")

@scenario("waits for a coroutine")
def _(site):
    site.wait_until(lambda: asyncio.sleep(0, False), timeout=0)

@scenario("loops over no rows")
def _(site):
    for row in site.get("/rows").json():
        assert row["cents"] > 0

@scenario("asserts a tuple")
def _(site):
    assert (site.get("/price").json()["cents"] == 7, "the list says 7")

@scenario("only measures")
def _(site):
    site.measure("cents", site.get("/price").json()["cents"])

@scenario("only checks")
def _(site):
    site.check_fresh(site.get("/price").json()["cents"], within=1e10)
"""
RAISING = """
@scenario("raises for itself")
def _(site):
    if site.get("/price").json()["cents"] != 5:
        raise AssertionError
"""
ROUTES = {
    "/": '<h1>Welcome</h1><a href="/linked">On</a><a href="/offers">Offers</a>',
    "/sitemap.xml": sitemap("https://shop.invalid/", "https://shop.invalid/listed"),
    "/openapi.json": {"openapi": "3.0.0", "paths": {"/items/{id}": {"get": {}}}},
    "/price": {"cents": 5},
    "/pay": "paid",
    "/make": (201, "", {"Location": "/made/1"}),
    "/private": (403, "Nothing here."),
    "/drop": (None, b""),
    "/crowd": together(5),
    "/projects": (308, "", {"Location": "/en/projects"}),
    "/offers": (308, "", {"Location": "/en/offers"}),
    "/away": (301, "", {"Location": "https://shop.invalid/"}),
    "/app": '<div id="root"></div><script src="/app.js"></script>',
    "/rows": [],
}
VERDICTS = {
    "sound": [],
    "async and sound": [],
    "wrong price": ["scenario-failed"],
    "wrong in a helper": ["scenario-failed"],
    "asks for a status only": ["scenario-cannot-fail"],
    "loops over nothing": ["scenario-cannot-fail"],
    "opts out": [],
    "weakness still there": [],
    "weakness gone": ["weakness-overstated"],
    "guesses": ["scenario-invents-route"],
    "guesses, then crashes": ["scenario-invents-route"],
    "guesses, then measures": ["scenario-invents-route"],
    "404 in the sitemap": ["scenario-failed"],
    "404 in OpenAPI": ["scenario-failed"],
    "404 behind a link": ["scenario-failed"],
    "404 at a location": ["scenario-failed"],
    "expects a 404, then fails": ["scenario-failed"],
    "tells 403 from 404": ["scenario-failed"],
    "overruns, then crashes": ["scenario-failed", "scenario-crashed"],
    "swallows a lost connection": ["connection-failed"],
    "fails before asking": ["scenario-crashed"],
    "yields": ["scenario-crashed"],
    "exits": ["scenario-crashed"],
    "dies": ["scenario-crashed"],
    "bursts": [],
    "bursts alone": ["burst-no-overlap"],
    "goes round the site": ["scenario-not-replayed"],
    "waits": [],
    "has no command": ["target-missing"],
    "guesses, and is redirected": ["scenario-invents-route"],
    "404 behind a link and a redirect": ["scenario-failed"],
    "allows a 404, then reads it": ["scenario-invents-route"],
    "reads a page that has moved to another host": ["scenario-leaves-site"],
    "quotes a page that has moved to another host": ["scenario-leaves-site"],
    "reads a page that scripts draw": ["scenario-inconclusive"],
    "asks for a status only, by a whole URL": ["scenario-cannot-fail"],
    "fails in a thread": ["scenario-failed"],
    "fails in a group of tasks": ["scenario-failed"],
    "returns its verdict": ["scenario-crashed"],
    "waits for a coroutine": ["scenario-crashed"],
    "loops over no rows": ["scenario-inconclusive"],
    "asserts a tuple": ["scenario-inconclusive"],
    "only measures": [],
    "only checks": [],
    "raises for itself": [],
}
REFUTED = {"scenario-failed", "scenario-cannot-fail", "weakness-overstated"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with serving(ROUTES) as server:
        files = {
            "scenarios/shop.py": SCENARIOS.replace("PORT", str(server.server_port)),
            "scenarios/till.py": RAISING,
            "scenarios/helpers.py": 'def expect_welcome(text):\n    assert text == "Welcome"\n',
        }
        return checked(tmp_path_factory.mktemp("shop"), files, url=server.url), server


def test_each_scenario_gets_its_verdict(run):
    result, _ = run
    assert {title: list(found) for title, found in by_title(result).items()} == VERDICTS
    for finding in result.findings:
        assert finding.outcome.value == ("refuted" if finding.rule in REFUTED else "unverified")


def test_a_scenario_reaches_the_real_site_once(run):
    assert run[1].count("/pay") == 1


def test_a_failure_shows_its_values_its_place_and_its_requests(run):
    result, server = run
    assert by_title(result)["wrong price"]["scenario-failed"].split("\n") == [
        "wrong price",
        "assert price['cents'] + 1 == next(calls)",
        "    the list says 7",
        "    price['cents'] + 1 is 6",
        "    price['cents'] is 5",
        "    price is {'cents': 5}",
        "    next(calls) is 7",
        "At scenarios/shop.py:18.",
        'GET /price -> 200  {"cents": 5}',
        f"    curl -i {server.url}/price",
    ]
    finding = result.findings[0]
    assert (finding.path, finding.line) == ("scenarios/shop.py", 15)
    assert "    a clue" in result.details["subjects"][finding.id]["lines"]
    assert "text is '{\"cents\": 5}'" in by_title(result)["wrong in a helper"]["scenario-failed"]


def test_the_report_holds_measurements_timelines_and_the_reason_for_opting_out(run):
    result, _ = run
    entries = {entry["title"]: entry for entry in result.measurements["scenarios"]}
    [measure] = entries["overruns, then crashes"]["measures"]
    assert (measure["observed"], measure["at_most"], measure["overrun_percent"]) == (5, 2, 150)
    [burst] = entries["bursts"]["bursts"]
    assert [each["status"] for each in burst["requests"]] == [200] * 5
    decoys = [entries[title]["decoy"] for title in ("sound", "opts out", "wrong price")]
    assert decoys == ["failed", "skipped", "not-run"]
    assert "Only the status is promised." in "\n".join(result.summary)
    assert result.measurements["measures"]["size"] is None


def test_a_scenario_that_never_ends_is_stopped_and_the_next_one_runs(serve, tmp_path):
    source = """
        import time

        @scenario("hangs")
        def _(site):
            while True:
                try:
                    time.sleep(9)
                except Exception:
                    pass

        @scenario("next")
        def _(site):
            raise KeyError
    """
    files = {"scenarios/a.py": source, "refute.toml": "[scenarios]\ndeadline = 3"}
    found = by_title(checked(tmp_path, files, url=serve({}).url))
    assert [list(each) for each in found.values()] == [["scenario-timeout"], ["scenario-crashed"]]
