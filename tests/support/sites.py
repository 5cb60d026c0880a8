"""A site on loopback that a test describes route by route, and scenarios run against it."""

import contextlib
import json
import textwrap
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from refute.checks.scenarios.options import Options
from refute.core.context import Progress
from refute.run.checks import run_checks
from refute.scenarios import Site
from refute.scenarios.internal.address import Address
from refute.scenarios.internal.client import Client, Limits
from refute.scenarios.internal.trail import Trail
from refute.scenarios.internal.web import Setting

IMPORT = "from refute.scenarios import scenario\n"


@dataclass
class Seen:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2]))


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(seen := Seen(self.command, self.path, dict(self.headers), body))
        routes = self.server.routes
        found = routes.get(self.path.partition("?")[0], routes.get("*", (404, "Nothing here.")))
        found = found(seen) if callable(found) else found
        status, body, headers = (*found, {})[:3] if isinstance(found, tuple) else (200, found, {})
        if status is None:
            self.wfile.write(body)
            return
        kind = "text/html" if isinstance(body, str) and body.startswith("<") else "text/plain"
        if isinstance(body, dict | list):
            kind, body = "application/json", json.dumps(body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content-Type": kind, "Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """A route is a body, or `(status, body[, headers])`, or a function of the request giving one.

    With a status of None, the body is all that goes on the wire.
    """

    request_queue_size = 1024

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.seen, self.url = routes, [], f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, *_):
        pass

    def count(self, target):
        return sum(each.target == target for each in self.seen)


@contextlib.contextmanager
def serving(routes, tls=None):
    with Server(routes) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http", "https")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def together(size, answer="together"):
    """A route that answers nobody until `size` requests wait on it."""
    barrier = threading.Barrier(size)
    return lambda seen: (barrier.wait(60), answer)[1]


def sitemap(*links, kind="urlset"):
    entry = "url" if kind == "urlset" else "sitemap"
    entries = "".join(f"<{entry}><loc>{link}</loc></{entry}>" for link in links)
    document = f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'
    return f'<?xml version="1.0"?>{document}'.encode()


def site_at(url, identities=None, **limits):
    """A `Site` in this process, and its trail."""
    trail = Trail()
    client = Client(Address.parse(url), Limits(**limits), trail)
    return Site(Setting(client, trail, None, identities=identities or {})), trail


def write_project(root, files):
    """Each file in `scenarios/` that has a scenario is given its import, as line 1."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(_source(text) if isinstance(text, str) else text)
    return root


def _source(text):
    return (IMPORT * ("@scenario" in text) + textwrap.dedent(text).lstrip("\n")).encode()


def checked(root, files=(), **options):
    write_project(root, dict(files))
    [result] = run_checks(root, {"scenarios": Options(**options)}, None, Progress()).checks
    return result


def by_title(result):
    """Each scenario's findings, as a message for each rule."""
    findings = {finding.id: finding for finding in result.findings}
    return {
        entry["title"]: {findings[each].rule: findings[each].message for each in entry["findings"]}
        for entry in result.measurements["scenarios"]
    }


def rules_of(result):
    return sorted(finding.rule for finding in result.findings)
