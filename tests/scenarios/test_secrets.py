"""No credential reaches a report, and each `curl` line still repeats its request."""

import base64
import html
import json
import os
import re
import shutil
import subprocess
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.sites import by_title, checked

from refute.checks.scenarios import steps
from refute.checks.scenarios.secrets import Secrets
from refute.scenarios.internal.reply import Request

VALUES = {"ANN": "zq1/a+n'n\\zq1", "BOB": "zq2-pass word", "UNUSUAL": "zq3-zq3-zq3-zq3-é"}
CONFIG = """
[scenarios.identities]
ann.headers = { Authorization = "Bearer ${ANN}" }
bob.basic = "bob:$BOB"
eve.headers = { X-Pass = "${NOT_SET_ANYWHERE}" }
"""
SCENARIOS = """
import os

@scenario("header")
def _(site):
    reply = site.as_identity("ann").get("/echo")
    print(reply.text)
    assert "." * 290 + reply.json()["heard"] == reply.content

@scenario("basic")
def _(site):
    assert not site.as_identity("bob").get("/echo").json()

@scenario("read by the scenario")
def _(site):
    site.get("/echo", params={"q": os.environ["UNUSUAL"]})
    raise ValueError(os.environ["UNUSUAL"].encode())

@scenario("given by a login")
def _(site):
    session = site.session()
    token = session.post("/login", data={"password": "zq4zq4"}).json()["access_token"]
    assert session.get("/echo", headers={"X-Own": token}).text == token

@scenario("unset")
def _(site):
    site.as_identity("eve")

@scenario("passes only with the real one")
def _(site):
    site.as_identity("ann").get("/echo")
    assert os.environ["ANN"].startswith("zq")
"""


def test_no_form_of_a_secret_is_shown_or_stored(serve, tmp_path, monkeypatch):
    for name, value in VALUES.items():
        monkeypatch.setenv(name, value)
    server = serve(
        {
            "/echo": lambda seen: {"heard": seen.headers.get("Authorization"), "at": seen.target},
            "/login": (200, {"access_token": "zq5zq5"}, {"Set-Cookie": "sid=zq6zq6; Path=/"}),
        }
    )
    result = checked(tmp_path, {"refute.toml": CONFIG, "scenarios/a.py": SCENARIOS}, url=server.url)
    pair = base64.b64encode(f"bob:{VALUES['BOB']}".encode()).decode()
    heard = [each.headers.get("Authorization") for each in server.seen[:2]]
    assert heard == [f"Bearer {VALUES['ANN']}", f"Basic {pair}"]
    written = repr(result) + (tmp_path / ".refute/last-scenarios.json").read_text()
    assert re.findall(r".{0,40}zq.{0,40}", written.replace(str(tmp_path), "")) == []
    assert pair[:12] not in written
    found = by_title(result)
    assert """-H 'Authorization: Bearer '"${ANN}" """ in found["header"]["scenario-failed"]
    assert ' -u bob:"${BOB}" ' in found["basic"]["scenario-failed"]
    assert "$NOT_SET_ANYWHERE" in found["unset"]["variable-unset"]
    assert found["passes only with the real one"] == {}


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text("zq'\"\\/+ é%&", min_size=3).map("q{}z7".format))
def test_a_secret_is_hidden_however_it_is_spelt(value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANN", value)
        secrets = Secrets(["ANN"])
    for spelt in (
        value,
        repr(value),
        repr([f"'\"{value}"]),
        repr(json.dumps(value).encode()),
        quote(value),
        html.escape(value),
    ):
        assert "z7" not in secrets.hide(f"x {spelt} y")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_shell_reads_a_curl_line_back_as_the_request(monkeypatch):
    monkeypatch.setenv("ANN", VALUES["ANN"])
    body = "@it's $HOME `id` ${ANN}\n\x1b[2J\\ é".encode() + b"\xff"
    headers = (("Content-Type", "a/b"), ("X-Pass", f"a {VALUES['ANN']} b"))
    line = steps.curl(Request("PUT", "/a[1]?b=$c&d", headers, body), "http://h", Secrets(["ANN"]))
    assert line.isprintable()
    script = f"curl() {{ printf '%s\\0' \"$@\"; }}; {line}"
    words = subprocess.check_output(["bash", "-c", script], env=os.environ).split(b"\0")[:-1]
    assert words == [
        *(b"-i", b"--globoff", b"-X", b"PUT", b"-H", b"Content-Type: a/b"),
        *(b"-H", f"X-Pass: a {VALUES['ANN']} b".encode(), b"--data-raw", body),
        b"http://h/a[1]?b=$c&d",
    ]
