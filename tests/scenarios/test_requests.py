"""What goes on the wire, and each way in which no reply comes."""

import contextlib
import gzip
import json
import select
import socket
import ssl
import threading

import pytest
import trustme
from support.sites import site_at, together

from refute.scenarios.internal import burst, transport
from refute.scenarios.internal.address import Address
from refute.scenarios.internal.identity import Identity
from refute.scenarios.internal.reply import Request
from refute.scenarios.internal.trail import Trouble


def trouble(action, *args, **options):
    with pytest.raises(Trouble) as raised:
        action(*args, **options)
    return raised.value.rule


def test_each_method_sends_what_it_was_given(serve):
    server = serve({"*": (201, {"né": 1}, {"X-Kind": "a"})})
    site, _ = site_at(server.url + "/shop/")
    reply = site.post("/a b?x=1", params={"y": ["é", "&"]}, json={"n": 1}, headers={"X-Own": "1"})
    site.put("a", data={"k": "v w", "on": True, "no": None})
    for method in (site.patch, site.delete, site.options, site.head, site.get):
        method("/")
    first, second, *rest = server.seen
    assert (first.target, json.loads(first.body)) == ("/shop/a%20b?x=1&y=%C3%A9&y=%26", {"n": 1})
    assert (first.headers["Content-Type"], first.headers["X-Own"]) == ("application/json", "1")
    assert (second.method, second.target, second.body) == ("PUT", "/shop/a", b"k=v+w&on=true")
    assert [each.method for each in rest] == ["PATCH", "DELETE", "OPTIONS", "HEAD", "GET"]
    assert (reply.status_code, reply.json(), reply.headers["x-KIND"]) == (201, {"né": 1}, "a")


def test_a_redirect_is_followed_only_when_asked(serve):
    server = serve({"/old": (302, "", {"Location": "new"}), "/new": "here"})
    site, _ = site_at(server.url)
    assert site.get("/old").status_code == 302
    assert server.count("/new") == 0
    assert site.post("/old", data="x", follow_redirects=True).text == "here"
    assert (server.seen[-1].method, server.seen[-1].body) == ("GET", b"")


def test_nothing_goes_to_another_host(serve, monkeypatch):
    other = serve({"*": "other"})
    server = serve({"/away": (307, "", {"Location": f"{other.url}/x"})})
    monkeypatch.setenv("ANN", "open-sesame")
    monkeypatch.setenv("http_proxy", other.url)
    site, _ = site_at(server.url, {"ann": Identity({"X-Pass": "${ANN}"})})
    ann = site.as_identity("ann")
    assert ann.get("/away", follow_redirects=True).status_code == 307
    assert trouble(ann.get, other.url) == "scenario-leaves-site"
    assert trouble(ann.get, other.url.removeprefix("http:")) == "scenario-leaves-site"
    assert (server.seen[0].headers["X-Pass"], other.seen) == ("open-sesame", [])
    site.get("/")
    assert "X-Pass" not in server.seen[-1].headers


def test_only_a_session_keeps_cookies(serve):
    routes = {"/in": (303, "", {"Set-Cookie": "id=7; Secure", "Location": "/me"})}
    server = serve(routes | {"/me": lambda seen: seen.headers.get("Cookie", "nobody")})
    site, _ = site_at(server.url)
    assert site.post("/in", follow_redirects=True).text == "nobody"
    session = site.session()
    assert session.post("/in", follow_redirects=True).text == session.get("/me").text == "id=7"
    assert site.get("/me").text == site.session().get("/me").text == "nobody"


@pytest.mark.parametrize(
    "wire", [b"", b"SSH-2.0\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"]
)
def test_a_broken_reply_is_not_retried(serve, wire):
    server = serve({"/": (None, wire)})
    assert trouble(site_at(server.url)[0].get, "/") == "connection-failed"
    assert len(server.seen) == 1


def test_early_hints_chunks_and_gzip_are_seen_through(serve):
    body = gzip.compress(b"whole")
    wire = b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n"
    wire += b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    reply = site_at(serve({"/": (None, wire)}).url)[0].get("/")
    assert (reply.status_code, reply.text) == (200, "whole")


def test_a_reply_that_drips_for_ever_ends_at_the_deadline():
    done = threading.Event()

    def drip(listener):
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while not done.wait(0.01):
                connection.sendall(b".")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        site, _ = site_at(f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert trouble(site.get, "/", timeout=0.3) == "request-timeout"
        done.set()


def test_a_name_that_does_not_resolve_is_named(monkeypatch):
    def resolver(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    assert trouble(site_at("http://shop.invalid")[0].get, "/") == "dns-failed"


def test_a_closed_port_is_a_failed_connection():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        site, _ = site_at(f"http://127.0.0.1:{held.getsockname()[1]}")
        assert trouble(site.get, "/") == trouble(site.burst, 3, "GET", "/") == "connection-failed"


def test_a_certificate_is_checked_and_a_burst_works_over_tls(serve, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site, _ = site_at(serve({"/": together(6)}, tls=context).url)
    assert trouble(site.get, "/") == "tls-failed"
    trusting = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    monkeypatch.setattr(transport, "_tls", lambda: trusting)
    replies = site.burst(6, "GET", "/")
    assert [reply.text for reply in replies] == ["together"] * 6
    assert replies.in_flight == 6


def test_bodies_and_requests_are_capped(serve):
    bomb = (200, gzip.compress(b"0" * 50_000), {"Content-Encoding": "gzip"})
    server = serve({"/fits": "x" * 1000, "/large": "x" * 1001, "/bomb": bomb})
    site, _ = site_at(server.url, max_body=1000, max_requests=4)
    assert len(site.get("/fits").content) == 1000
    assert trouble(site.get, "/large") == trouble(site.get, "/bomb") == "reply-too-large"
    assert trouble(site.burst, 2, "GET", "/fits") == "request-cap-reached"
    assert len(server.seen) == 3


def test_a_burst_has_no_cap_of_its_own_and_keeps_the_order_of_its_requests(serve):
    wait = together(150)
    server = serve({"/": lambda seen: (wait(seen), seen.body[:9])[1]})
    site, trail = site_at(server.url)
    replies = site.burst(150, "POST", "/", each=lambda number: {"data": f"{number:<9}" * 2000})
    assert [int(reply.text) for reply in replies] == list(range(150))
    [timeline] = trail.bursts
    assert (timeline.size, timeline.in_flight, trail.problems) == (150, 150, [])
    assert all(each.sent_ms <= each.answered_ms for each in timeline.requests)


def test_every_connection_is_open_before_the_first_request_and_replies_are_seen_between():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        address, accepted = Address("http", "127.0.0.1", listener.getsockname()[1]), {}

        class AnsweredAtOnce(transport.Call):
            """Stands for a server that is quicker than the sender."""

            def release(self):
                while len(accepted) < 4:
                    connection, peer = listener.accept()
                    accepted[peer] = connection
                super().release()
                with accepted[self._open.getsockname()] as connection:
                    connection.recv(9999)
                    connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
                select.select([self], [], [], 30)

        calls = [AnsweredAtOnce(address, Request("GET", "/"), 30, 99) for _ in range(4)]
        results = burst.fire(calls, transport.resolve(address, 30), 30)
    assert [reply.status_code for reply in results] == [200] * 4
    assert burst.timeline(calls, results, "/").in_flight == 1


def test_a_burst_that_cannot_open_every_connection_sends_nothing():
    with socket.create_server(("127.0.0.1", 0), backlog=1) as listener:
        site, _ = site_at(f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert trouble(site.burst, 30, "POST", "/", timeout=1) == "burst-no-overlap"
        with listener.accept()[0] as connection:
            assert connection.recv(99) == b""


@pytest.mark.parametrize(
    ("spans", "most"),
    [([(0, 1), (1, 2)], 1), ([(0, 9), (1, 2), (3, 4)], 2), ([(0, 3), (1, 4), (2, 5), (4, 6)], 3)],
)
def test_spans_that_only_touch_do_not_overlap(spans, most):
    assert burst.most_at_once(spans) == most
