"""Finding, starting and recognising the thing under test."""

import socket

import pytest
from support.sites import by_title, checked, rules_of

from refute.core.errors import UsageError

FRONT = '@scenario("front")\ndef _(site):\n    assert "Welcome" in site.text("/")\n'


def test_with_nothing_configured_it_applies_only_when_asked_for(tmp_path):
    unrelated = {"scenarios/simulate.py": "raise SystemExit"}
    assert checked(tmp_path, unrelated).outcome.value == "not-applicable"
    assert rules_of(checked(tmp_path, required=True)) == ["target-missing"]
    assert rules_of(checked(tmp_path, {"scenarios/a.py": FRONT})) == ["target-missing"]


def test_files_with_no_scenario_do_not_hold(serve, tmp_path):
    files = {"scenarios/a.py": "import refute.scenarios\ndef forgotten(site): pass"}
    assert rules_of(checked(tmp_path, files, url=serve({}).url)) == ["nothing-to-check"]


@pytest.mark.parametrize(
    ("keys", "matches"),
    [
        ('json = "build.version"\nequals = "1.20"', True),
        ('json = "build.version"\nequals = "1.2"', False),
        ('json = "build.commit"\nequals = "1.20"', False),
        ('header = "X-Dialect"\nequals = "${DIALECT}"', True),
        ('header = "X-Other"\ncontains = "${DIALECT}"', False),
        ('contains = "1.20"', True),
        ('contains = "1.2"', False),
    ],
)
def test_nothing_is_measured_on_the_wrong_system(serve, tmp_path, monkeypatch, keys, matches):
    monkeypatch.setenv("DIALECT", "postgres")
    version = (200, b'{"build": {"version": 1.20}}', {"X-Dialect": "postgres"})
    server = serve({"/version": version, "/": '<a href="/version">Version</a>'})
    config = f'[[scenarios.fingerprint]]\npath = "/version"\n{keys}'
    result = checked(tmp_path, {"refute.toml": config}, url=server.url)
    assert rules_of(result) == ([] if matches else ["target-mismatch"])
    assert (server.count("/") > 0, result.ran) == (matches, matches)


SERVICE = """
import http.server, sys

open("written-by-the-service", "w").close()
statuses = iter([503, 503])

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(status := next(statuses, 200))
        self.end_headers()
        self.wfile.write(b"Welcome" * (status == 200))

http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def test_a_service_is_started_in_a_copy_awaited_and_ended(tmp_path):
    config = '[scenarios]\nstart = "python service.py {port}"'
    result = checked(
        tmp_path, {"refute.toml": config, "service.py": SERVICE, "scenarios/a.py": FRONT}
    )
    assert result.outcome.value == "held"
    assert not (tmp_path / "written-by-the-service").exists()
    # The port can be taken again only if the service has let it go.
    port = int(result.measurements["url"].rpartition(":")[2])
    socket.create_server(("127.0.0.1", port)).close()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (
            'start = "echo no $DB_PASSWORD on $PORT; exit 4"',
            "status 4 before it answered.\n    no ${DB",
        ),
        ('start = "sleep 60 # {port}"\nstart_timeout = 0.1', "was not ready in 0.1 s"),
    ],
)
def test_a_service_that_does_not_come_up_is_unverified(tmp_path, monkeypatch, keys, said):
    monkeypatch.setenv("DB_PASSWORD", "open-sesame")
    [finding] = checked(tmp_path, {"refute.toml": f"[scenarios]\n{keys}"}).findings
    assert finding.rule == "start-failed"
    assert said in finding.message


def test_a_service_that_was_there_before_is_not_taken_for_the_started_one(serve, tmp_path):
    url = serve({"/": '<a href="/">Home</a>'}).url
    files = {"refute.toml": '[scenarios]\nstart = "sleep 60"'}
    assert rules_of(checked(tmp_path, files, url=url)) == ["port-in-use"]
    assert checked(tmp_path, url=url, start=False).outcome.value == "held"


TOOL = """#!/bin/sh
case $1 in
--version) echo "notes 2.1" ;;
tidy) cat > new.txt; echo "$WHO" >> kept.txt; rm old.txt; touch same.txt; echo Tidied ;;
hang) sleep 60 ;;
babble) printf %2000s x; sleep 60 ;;
*) echo "No such command" >&2; exit 2 ;;
esac
"""
COMMANDS = """
@scenario("tidies")
def _(site):
    for name in ("kept.txt", "old.txt", "same.txt"):
        (site.folder / name).write_text("")
    ran = site.run("tidy", input="né", env={"WHO": "ann"})
    assert (ran.status, ran.stdout) == (0, "Tidied\\n")
    assert (ran.created, ran.changed, ran.deleted) == (["new.txt"], ["kept.txt"], ["old.txt"])
    written = [(site.folder / name).read_text("utf-8") for name in ran.created + ran.changed]
    assert written == ["né", "ann\\n"]

@scenario("fails")
def _(site):
    assert not list(site.folder.iterdir())
    assert site.run("it's").status == 0

@scenario("status only")
def _(site):
    assert site.run("--version").status == 0

@scenario("hangs")
def _(site):
    site.run("hang", timeout=0.1)

@scenario("prints without end")
def _(site):
    site.run("babble", timeout=20)
"""


def test_a_command_can_be_the_target(tmp_path):
    config = """
        [scenarios]
        command = "sh bin/notes"
        max_body_mb = 0.001
        fingerprint = [{ args = ["--version"], contains = "2.1" }]
    """
    files = {"refute.toml": config, "bin/notes": TOOL, "scenarios/a.py": COMMANDS}
    found = by_title(checked(tmp_path, files))
    rules = [[], ["scenario-failed"], ["scenario-cannot-fail"], ["command-timeout"]]
    assert list(map(list, found.values())) == [*rules, ["reply-too-large"]]
    shown = """$ sh bin/notes 'it'"'"'s'\n    status 2\n    stderr: No such command"""
    assert found["fails"]["scenario-failed"].endswith(shown)
    for missing in ("./no-such-tool", "sh no-such-tool.sh"):
        assert rules_of(checked(tmp_path, command=missing)) == ["command-missing"]


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('[scenarios]\nurl = "shop.invalid"', ":1: .*must start with http"),
        ('[scenarios]\nurl = "http://ann:sesame@shop.invalid"', "must hold no credentials"),
        ("[scenarios]\n\ntimeout = 0", ":3: `scenarios.timeout` must be greater than 0"),
        ('[scenarios.identities.ann]\nbasic = "ann:sesame"', "from the environment"),
        ("[scenarios.identities.ann]\nheader = {}", ":2: .*Did you mean `headers`"),
        ('[[scenarios.fingerprint]]\npath = "/"', "give `equals` or `contains`"),
        ('[scenarios]\nstart = "serve"', "Put {port}"),
    ],
)
def test_a_wrong_configuration_is_refused_with_its_cause(tmp_path, config, said):
    with pytest.raises(UsageError, match=said) as raised:
        checked(tmp_path, {"refute.toml": config})
    assert "sesame" not in str(raised.value)
