"""The half of a `Site` that makes requests."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack
from urllib.parse import urlsplit

from refute.scenarios.internal import page
from refute.scenarios.internal.address import escaped
from refute.scenarios.internal.burst import NO_OVERLAP, Burst
from refute.scenarios.internal.client import (
    MOST_REDIRECTS,
    REDIRECTS,
    Client,
    Limits,
    build,
    location,
)
from refute.scenarios.internal.command import Launcher
from refute.scenarios.internal.cookies import Cookies
from refute.scenarios.internal.identity import Identity
from refute.scenarios.internal.reply import Reply, Request
from refute.scenarios.internal.routes import UNREADABLE, Routes, discover
from refute.scenarios.internal.trail import INCONCLUSIVE, Trail, Trouble

_LEAVES_SITE = "scenario-leaves-site"


class Content(TypedDict, total=False):
    params: Mapping[str, object] | None
    headers: Mapping[str, str] | None
    json: Any
    data: Mapping[str, object] | str | bytes | None


class Sending(Content, total=False):
    timeout: float | None
    follow_redirects: bool


@dataclass
class Setting:
    """What the harness gives one run of a scenario."""

    client: Client | None
    trail: Trail
    folder: Path
    limits: Limits = field(default_factory=Limits)
    launch: Launcher | None = None
    identities: Mapping[str, Identity] = field(default_factory=dict)
    route_lists: Sequence[str] = ()
    scale: Callable[[int], int] = int
    """From the size of a burst as written to its size in this run."""
    decoy: bool = False


class Web:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._trail = setting, setting.trail
        self._identity = Identity()
        self._cookies: Cookies | None = None
        self._found: Routes | None = None

    @property
    def url(self) -> str:
        """The address of the site, with no `/` at its end."""
        return self._client.address.url

    def as_identity(self, name: str) -> Self:
        """The same site, as one of `[scenarios.identities]` sees it."""
        known = self._setting.identities
        if name not in known:
            raise LookupError(f"no identity is named {name!r}. Known: {', '.join(known) or 'none'}")
        other = copy.copy(self)
        try:
            other._identity = known[name].filled(name)
        except Trouble as trouble:
            raise self._trail.trouble(trouble.rule, str(trouble)) from None
        other._cookies = other._found = None
        return other

    def session(self) -> Self:
        """The same site and identity, with a new, empty cookie jar. No other keeps cookies."""
        other = copy.copy(self)
        other._cookies = Cookies(self._client.address)
        return other

    def request(self, method: str, path: str, **options: Unpack[Sending]) -> Reply:
        """Send one request, once. Redirects are followed only if asked, and only on the site."""
        rest: dict[str, Any] = dict(options)
        timeout, follow = rest.pop("timeout", None), rest.pop("follow_redirects", False)
        request = self._build(method, path, **rest)
        for _ in range(MOST_REDIRECTS + 1):
            reply = self._client.send(self._with_cookies(request), timeout)
            self._keep_cookies(reply)
            if not follow or not (onward := self._client.redirected(request, reply)):
                break
            request = onward
        return reply

    def get(self, path: str, **options: Unpack[Sending]) -> Reply:
        return self.request("GET", path, **options)

    def head(self, path: str, **options: Unpack[Sending]) -> Reply:
        return self.request("HEAD", path, **options)

    def options(self, path: str, **options: Unpack[Sending]) -> Reply:
        return self.request("OPTIONS", path, **options)

    def post(self, path: str, **options: Unpack[Sending]) -> Reply:
        return self.request("POST", path, **options)

    def put(self, path: str, **options: Unpack[Sending]) -> Reply:
        return self.request("PUT", path, **options)

    def patch(self, path: str, **options: Unpack[Sending]) -> Reply:
        return self.request("PATCH", path, **options)

    def delete(self, path: str, **options: Unpack[Sending]) -> Reply:
        return self.request("DELETE", path, **options)

    def burst(
        self,
        n: int,
        method: str,
        path: str,
        *,
        each: Callable[[int], Mapping[str, Any]] | None = None,
        timeout: float | None = None,
        **content: Unpack[Content],
    ) -> Burst:
        """Open `n` connections, then release a request on each, all together.

        `each` is given a request's number from 0, and returns the arguments that differ for it.
        `--escalate` raises `n`, so count with `len(replies)`.
        """
        if not isinstance(n, int) or n < 1:
            raise ValueError(f"a burst takes a whole number of requests, not {n!r}")
        shared = {"method": method, "path": path, **content}
        # One more than the cap is enough to be refused.
        size = min(self._setting.scale(n), self._client.limits.max_requests + 1)
        requests = [self._build(**{**shared, **(each(i) if each else {})}) for i in range(size)]
        replies = self._client.burst(list(map(self._with_cookies, requests)), timeout)
        for reply in replies:
            self._keep_cookies(reply)
        if replies.in_flight < 2 and not self._setting.decoy:
            self._trail.note(
                NO_OVERLAP,
                f"In a burst of {size:,}, no two requests were in flight at once, "
                "so it says nothing about concurrency.",
            )
        return replies

    def text(self, path: str) -> str:
        """The page's text as a browser shows it, after any redirect on the site, on one line."""
        shown = page.read(self._browse(path))
        if shown.shell and not shown.text:
            message = f"{path} draws its text with scripts, which are not run."
            raise self._trail.trouble(INCONCLUSIVE, message)
        return shown.text

    def routes(self, *, everything: bool = False) -> list[str]:
        """The paths in the site's sitemaps and OpenAPI document that a bare GET can fetch.

        With `everything`, also those that need parameters or another method.
        """
        found = self._whole_routes()
        targets = [*found.readable(), *(each.target for each in found.operations if everything)]
        return list(dict.fromkeys(map(self._client.address.path, targets)))

    @property
    def _client(self) -> Client:
        if self._setting.client is None:
            raise self._trail.trouble("target-missing", "It makes a request, and there is no URL.")
        return self._setting.client

    def _browse(self, path: str, params: Mapping[str, object] | None = None) -> Reply:
        """The reply that a browser would end at, which is unknown if that is on another origin."""
        reply = self.get(path, params=params, follow_redirects=True)
        onward = location(reply) if reply.status_code in REDIRECTS else ""
        if onward and not self._client.redirected(reply._request, reply):
            message = f"{path} redirects to {onward}, which is not on {self.url} and was not read."
            raise self._trail.trouble(_LEAVES_SITE, message)
        return reply

    def _routes(self) -> Routes:
        if self._found is None:
            before, headers = len(self._trail.exchanges), self._identity.headers.items()
            self._found = discover(self._client, self._setting.route_lists, headers)
            self._trail.routes.append(self._found)
            # Looking in the usual places is no guess of the scenario's.
            for exchange in self._trail.exchanges[before:]:
                exchange.lookup = exchange.rejection_expected = True
        return self._found

    def _whole_routes(self) -> Routes:
        found = self._routes()
        for target, cause in found.unread.items():
            raise self._trail.trouble(UNREADABLE, f"Cannot read {target}: {cause}.")
        return found

    def _target(self, path: str) -> str:
        if not isinstance(path, str):
            raise TypeError(f"a path is a string, not {path!r}")
        if (target := self._client.address.target(path)) is None:
            if self._setting.decoy:
                # The real run passed, so this URL is the real site's, for which the decoy stands.
                return escaped("/" + urlsplit(path).path.lstrip("/"))
            raise self._trail.trouble(
                _LEAVES_SITE, f"{path} is not on {self.url}, so nothing was sent to it."
            )
        return target

    def _build(
        self, method: str, path: str, headers: Mapping[str, str] | None = None, **content: Any
    ) -> Request:
        merged = {**self._identity.headers, **(headers or {})}
        return build(method, self._target(path), headers=merged, **content)

    def _with_cookies(self, request: Request) -> Request:
        return self._cookies.added(request) if self._cookies else request

    def _keep_cookies(self, reply: Reply) -> None:
        if self._cookies:
            self._cookies.keep(reply)
