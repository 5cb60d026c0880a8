"""The read-only pass over a site that has no scenarios: GET only, on one origin, within bounds."""

import contextlib
import hashlib
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote
from urllib.robotparser import RobotFileParser

from refute.checks.scenarios import rules, steps
from refute.checks.scenarios.messages import Target
from refute.checks.scenarios.secrets import Secrets
from refute.core.context import Progress
from refute.core.finding import Finding, Standing
from refute.core.result import Result
from refute.core.words import counted
from refute.scenarios.internal import page, passages, routes
from refute.scenarios.internal.address import page_of
from refute.scenarios.internal.client import CAP_REACHED, Client
from refute.scenarios.internal.command import Ran
from refute.scenarios.internal.reply import Reply, is_html
from refute.scenarios.internal.trail import Exchange, Trouble
from refute.scenarios.internal.transport import TOO_LARGE, UNREACHABLE

_UNCHECKED = "route-unchecked"
_NOWHERE = "/refute-expects-no-such-page"
# Cloudflare puts such a link in place of each email address, and its script puts the address back.
_MASKED_EMAIL = "/cdn-cgi/l/email-protection"
_LOSSES_IN_A_ROW = 3


@dataclass(frozen=True)
class _Link:
    source: str
    """The page that holds it."""
    href: str
    clicked: bool = True
    quote: str | None = None


@dataclass
class _Stop:
    """One target, why it was visited, and what was found there."""

    listed_in: str = ""
    links: dict[_Link, None] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    status: int = 0
    final: str = ""
    digest: bytes = b""
    shown: page.Page | None = None
    html: bool = False
    circles: bool = False
    trouble: Trouble | None = None


def tour(target: Target, secrets: Secrets, progress: Progress) -> Result:
    """Raises Trouble if there was nothing to check."""
    progress.stage("Following routes and links")
    walk = _Tour(target, secrets)
    stopped = walk.visit_all()
    visited = {name: stop for name, stop in walk.stops.items() if stop.status or stop.trouble}
    findings = [each for name, stop in visited.items() for each in walk.judge(name, stop)]
    findings += walk.doubts(stopped)
    answered = sum(bool(stop.status) for stop in visited.values())
    if not findings and (
        not any(200 <= stop.status < 300 for stop in visited.values())
        or not any(stop.listed_in or stop.links for stop in visited.values())
    ):
        message = "The site shows a stranger no route and no link to check."
        raise Trouble("nothing-to-check", "\n".join([message, *walk.stops[walk.front].log]))
    links = [link for stop in walk.stops.values() for link in stop.links]
    figures = {
        "routes": len(walk.routes.readable()),
        "links": len(links),
        "passages": sum(bool(link.quote or passages.directives(link.href)) for link in links),
        "requests": walk.client.made,
        "sitemap": walk.routes.has_sitemap,
    }
    counts = [
        counted(figures[f"{noun}s"], noun) for noun in ("route", "link", "passage", "request")
    ]
    summary = ["No scenarios, so a read-only pass: {}, {} and {}, in {}.".format(*counts)]
    if not walk.routes.has_sitemap:
        summary.append("There is no sitemap to compare the pages with.")
    unique = {finding.id: finding for finding in findings}.values()
    return Result(
        rules.NAME,
        len(walk.stops),
        answered,
        tuple(sorted(unique, key=lambda each: each.outcome is not Standing.REFUTED)),
        {"pass": figures},
        tuple(summary),
        looked_at=lambda identity, path: path is None and stopped is None,
    )


class _Tour:
    def __init__(self, target: Target, secrets: Secrets) -> None:
        assert target.address is not None
        self._target, self._secrets, self._address = target, secrets, target.address
        self._until = time.monotonic() + target.deadline
        self.client = Client(target.address, target.limits)
        self.routes = routes.discover(self.client, target.route_lists)
        self.front = f"{self._address.prefix}/"
        self.stops = {self.front: _Stop()}
        self.stops |= {name: _Stop(source) for name, source in self.routes.readable().items()}
        self._pending, self._read = deque(self.stops), set[str]()
        self._robots = _robots(self.routes.robots)
        nowhere = self.client.visit(self._address.prefix + _NOWHERE)
        self._catch_all = _digest(nowhere) if nowhere.status_code == 200 else None
        self._listed = self.routes.listed()
        self._listed_bodies: set[bytes] = set()

    def visit_all(self) -> Trouble | None:
        """Gives what stopped it, if it did not reach the end."""
        losses = 0
        while self._pending:
            if time.monotonic() > self._until:
                return Trouble(
                    "pass-timeout", f"The pass stopped after {self._target.deadline:g} s."
                )
            stop = self.stops[name := self._pending[0]]
            try:
                self._visit(name, stop)
                losses = 0
            except Trouble as trouble:
                losses += trouble.rule in UNREACHABLE
                if trouble.rule == CAP_REACHED or losses > _LOSSES_IN_A_ROW:
                    return trouble
                stop.trouble = trouble
            self._pending.popleft()
        return None

    def _visit(self, name: str, stop: _Stop) -> None:
        # Only the latest bodies are kept, however large the site.
        taken = self.client.trail.steps
        taken.clear()
        try:
            reply = self.client.visit(name, pages_only=True)
        finally:
            self._secrets.learn(_without_bodies(taken))
            stop.log = steps.describe(taken, self._target, self._secrets)
        stop.status, stop.final, stop.digest = (
            reply.status_code,
            reply._request.target,
            _digest(reply),
        )
        stop.circles = self.client.redirected(reply._request, reply) is not None
        if stop.circles and "Set-Cookie" in reply.headers:
            stop.trouble = Trouble(_UNCHECKED, f"{name} redirects until it is given a cookie.")
        if reply.status_code != 200 or not reply.content:
            return
        stop.shown, stop.html = page.read(reply), is_html(reply)
        if name in self.routes.pages:
            self._listed.add(page_of(stop.final))
            self._listed_bodies.add(stop.digest)
        if stop.final not in self._read and self._address.holds(stop.final):
            self._read.add(stop.final)
            self._gather(stop.final, routes.base_of(reply, stop.shown), stop.shown)

    def _gather(self, source: str, base: str, shown: page.Page) -> None:
        for link in (
            *(_Link(source, href) for href in shown.links),
            *(_Link(source, href, clicked=False) for href in shown.assets),
            *(_Link(source, href, False, quote) for href, quote in shown.quotes if quote),
        ):
            name = self._address.resolve(base, link.href, self.routes.aliases)
            if name and self._address.holds(name) and name != _MASKED_EMAIL:
                if name not in self.stops:
                    self._pending.append(name)
                self.stops.setdefault(name, _Stop()).links[link] = None

    def judge(self, name: str, stop: _Stop) -> Iterator[Finding]:
        gone = (404, 405, 410) if stop.listed_in else (404, 410)
        if stop.trouble:
            unneeded = stop.trouble.rule == TOO_LARGE and not _clicked(stop) and not stop.listed_in
            if not unneeded:
                yield self._finding(stop.trouble.rule, (name,), str(stop.trouble), stop)
        elif stop.status in (408, 429, 503):
            yield self._finding(_UNCHECKED, (name,), f"{name} answers {stop.status} for now.", stop)
        elif stop.status in gone or stop.status >= 500 or stop.circles:
            yield from self._broken(name, stop)
        elif stop.status >= 400 and name in self.routes.pages:
            message = f"{name} is in the sitemap, and answers {stop.status} to a stranger."
            yield self._finding(_UNCHECKED, (name,), message, stop)
        elif stop.status >= 400 and stop.status not in (401, 403) and stop.links:
            message = f"{name} answers {stop.status}, and is linked from {_sources(stop)}."
            yield self._finding(_UNCHECKED, (name,), message, stop)
        elif stop.digest != self._catch_all or name == self.front:
            for link in stop.links:
                yield from self._fragments(name, stop, link)
            if self._is_unlisted(name, stop):
                message = (
                    f"{stop.final} is not in the sitemap, and is linked from {_sources(stop)}."
                )
                yield self._finding("page-unlisted", (page_of(stop.final),), message, stop)

    def doubts(self, stopped: Trouble | None) -> Iterator[Finding]:
        for name, cause in self.routes.unread.items():
            yield self._finding(routes.UNREADABLE, (name,), f"Cannot read {name}: {cause}.")
        if stopped:
            left = (
                f"{len(self._pending):,} of the {len(self.stops):,} targets found were not visited."
            )
            yield self._finding(stopped.rule, (), f"{stopped} {left}")
        front = page_of(self.front)
        if alike := [
            name
            for name, stop in self.stops.items()
            if stop.digest == self._catch_all and page_of(name.partition("?")[0]) != front
        ]:
            message = (
                f"The site answers 200 to {_NOWHERE}, with the same body as to "
                f"{counted(len(alike), 'target')}, such as {alike[0]}. They may not exist."
            )
            yield self._finding(_UNCHECKED, (), message, self.stops[alike[0]])

    @cached_property
    def _astray(self) -> set[str]:
        """The routes of an API that the site only documents."""
        names = {each.target for each in self.routes.operations if each.readable and each.elsewhere}
        return names if all(self.stops[name].status == 404 for name in names) else set()

    def _broken(self, name: str, stop: _Stop) -> Iterator[Finding]:
        what = "redirects without end" if stop.circles else f"answers {stop.status}"
        if stop.status == 404 and any(
            each.target == name and each.may_lack for each in self.routes.operations
        ):
            return
        if name in self._astray:
            message = f"{stop.listed_in} describes another host, and none of its routes is here."
            yield self._finding(_UNCHECKED, (stop.listed_in,), message, stop)
        elif stop.listed_in:
            message = f"{name} {what}, and {stop.listed_in} advertises it."
            yield self._finding("route-broken", (name,), message, stop)
        elif stop.links:
            message = f"{name} {what}, and is linked from {_sources(stop)}."
            yield self._finding("link-broken", (name,), message, stop)
        elif stop.status not in (404, 410):
            yield self._finding("route-broken", (name,), f"The front page {what}.", stop)

    def _fragments(self, name: str, stop: _Stop, link: _Link) -> Iterator[Finding]:
        shown = stop.shown
        for passage in passages.missing(link.href, link.quote, shown.text if shown else ""):
            quoted = (
                f"{link.source} quotes {steps.cut(self._secrets.hide(passage), 200)!r} from {name}"
            )
            if shown is None or shown.shell:
                message = f"{quoted}, whose text a plain GET does not give."
                yield self._finding(_UNCHECKED, (name, passage), message, stop)
            else:
                message = f"{quoted}, which does not show it."
                yield self._finding("passage-missing", (name, passage), message, stop)
        anchor, _, directive = link.href.partition("#")[2].partition(":~:")
        # A script may make any anchor, and a passage that is found needs none.
        if shown and stop.html and link.clicked and not shown.scripted and not directive:
            known = {anchor, unquote(anchor)} & shown.anchors or anchor.lower() in ("", "top", "!")
            if not known:
                message = f"{link.source} links to #{anchor} on {name}, which has no such anchor."
                yield self._finding("link-broken", (name, anchor), message, stop)

    def _is_unlisted(self, name: str, stop: _Stop) -> bool:
        shown, routes = stop.shown, self.routes
        if not routes.has_sitemap or routes.unread or not (shown and stop.html and _clicked(stop)):
            return False
        canonical = self._address.resolve(stop.final, shown.canonical, routes.aliases)
        return not (
            {page_of(name), page_of(stop.final)} & self._listed
            or stop.digest in self._listed_bodies
            or shown.unindexed
            or "?" in stop.final
            or page_of(canonical or "elsewhere") != page_of(stop.final)
            or not self._address.holds(stop.final)
            or not self._robots.can_fetch("*", stop.final)
        )

    def _finding(
        self, rule: str, about: tuple[str, ...], message: str, stop: _Stop | None = None
    ) -> Finding:
        lines = [self._secrets.hide(message), *(stop.log if stop else ())]
        return rules.finding(rule, about, "\n".join(lines))


def _robots(text: str) -> RobotFileParser:
    """One line that the parser cannot take would make it give up on them all."""
    lines = []
    for line in text.splitlines():
        with contextlib.suppress(ValueError):
            RobotFileParser().parse(["User-agent: *", line])
            lines.append(line)
    (parser := RobotFileParser()).parse(lines)
    return parser


def _digest(reply: Reply) -> bytes:
    kind = reply.headers.get("Content-Type", "")
    return hashlib.sha256(f"{reply.status_code} {kind} ".encode() + reply.content).digest()


def _clicked(stop: _Stop) -> bool:
    return any(link.clicked for link in stop.links)


def _sources(stop: _Stop) -> str:
    first, *rest = dict.fromkeys(link.source for link in stop.links)
    return f"{first} and {counted(len(rest), 'other page')}" if rest else first


def _without_bodies(taken: list[Exchange | Ran]) -> Iterator[Exchange]:
    """A manual's pages are full of `token=example`, which is no secret."""
    for step in taken:
        if isinstance(step, Exchange):
            yield replace(step, reply=step.reply and replace(step.reply, content=b""))
