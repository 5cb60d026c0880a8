"""The only way to the site: it connects to one origin, counts its requests and records them."""

import contextlib
import json as jsonlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from refute.scenarios.internal import burst
from refute.scenarios.internal.address import Address
from refute.scenarios.internal.reply import Reply, Request
from refute.scenarios.internal.trail import Exchange, Trail, Trouble
from refute.scenarios.internal.transport import Call, resolve

CAP_REACHED = "request-cap-reached"
REDIRECTS = (301, 302, 303, 307, 308)
MOST_REDIRECTS = 10


@dataclass(frozen=True)
class Limits:
    timeout: float = 30.0
    max_requests: int = 2000
    max_body: int = 10 << 20


@dataclass
class Client:
    address: Address
    limits: Limits = field(default_factory=Limits)
    trail: Trail = field(default_factory=Trail)
    made: int = 0

    def send(
        self, request: Request, timeout: float | None = None, *, pages_only: bool = False
    ) -> Reply:
        [call] = self._calls([request], timeout)
        exchange = Exchange(request)
        self.trail.steps.append(exchange)
        try:
            with contextlib.closing(call):
                call.connect(resolve(self.address, timeout or self.limits.timeout))
                call.release()
                exchange.reply = call.finish(pages_only=pages_only)
        except Trouble as trouble:
            exchange.failure = trouble.rule
            raise self.trail.trouble(trouble.rule, str(trouble)) from None
        return exchange.reply

    def visit(
        self, target: str, headers: Iterable[tuple[str, str]] = (), *, pages_only: bool = False
    ) -> Reply:
        """GET, and follow redirects while they stay on the site."""
        request = Request("GET", target, tuple(headers))
        for _ in range(MOST_REDIRECTS + 1):
            reply = self.send(request, pages_only=pages_only)
            if not (onward := self.redirected(request, reply)):
                break
            request = onward
        return reply

    def redirected(self, request: Request, reply: Reply) -> Request | None:
        """The request that a browser would make next, if that is to this site."""
        if reply.status_code not in REDIRECTS or "Location" not in reply.headers:
            return None
        if not (target := self.address.resolve(request.target, location(reply))):
            return None
        to_get = reply.status_code == 303 or (reply.status_code < 303 and request.method == "POST")
        if not to_get or request.method == "HEAD":
            return replace(request, target=target)
        kept = (pair for pair in request.headers if not pair[0].lower().startswith("content-"))
        return Request("GET", target, tuple(kept))

    def burst(self, requests: Sequence[Request], timeout: float | None) -> burst.Burst:
        calls, timeout = self._calls(requests, timeout), timeout or self.limits.timeout
        try:
            results = burst.fire(calls, resolve(self.address, timeout), timeout)
        except Trouble as trouble:
            raise self.trail.trouble(trouble.rule, str(trouble)) from None
        number = len(self.trail.bursts)
        self.trail.steps += [
            Exchange(request, result, burst=number)
            if isinstance(result, Reply)
            else Exchange(request, failure=result.rule, burst=number)
            for request, result in zip(requests, results, strict=True)
        ]
        line = burst.timeline(calls, results, self.address.path(requests[0].target))
        self.trail.bursts.append(line)
        if lost := [result for result in results if isinstance(result, Trouble)]:
            message = f"{len(lost):,} of a burst of {len(calls):,} had no reply. {lost[0]}"
            raise self.trail.trouble(lost[0].rule, message)
        replies = burst.Burst(result for result in results if isinstance(result, Reply))
        replies.in_flight = line.in_flight
        return replies

    def _calls(self, requests: Sequence[Request], timeout: float | None) -> list[Call]:
        limits = self.limits
        if self.made + len(requests) > limits.max_requests:
            message = f"That would pass the limit of {limits.max_requests:,} requests."
            raise self.trail.trouble(CAP_REACHED, message)
        self.made += len(requests)
        seconds = timeout or limits.timeout
        return [Call(self.address, request, seconds, limits.max_body) for request in requests]


def location(reply: Reply) -> str:
    """Headers are read as Latin-1, and browsers take this one for UTF-8."""
    raw = reply.headers.get("Location", "")
    try:
        return raw.encode("latin-1").decode()
    except UnicodeError:
        return raw


def build(
    method: str,
    target: str,
    *,
    headers: Mapping[str, str],
    params: Mapping[str, object] | None = None,
    json: Any = None,
    data: Mapping[str, object] | str | bytes | None = None,
) -> Request:
    if query := _form(params or {}):
        target += ("&" if "?" in target else "?") + query
    if json is not None and data is not None:
        raise TypeError("give json= or data=, not both")
    usual = {}
    if json is not None:
        usual["Content-Type"], data = "application/json", jsonlib.dumps(json)
    elif isinstance(data, Mapping):
        usual["Content-Type"] = "application/x-www-form-urlencoded"
        data = _form(data)
    body = data.encode() if isinstance(data, str) else data
    # Of two spellings of one name, the later wins.
    merged = {name.lower(): (name, str(value)) for name, value in (usual | dict(headers)).items()}
    return Request(method.upper(), target, tuple(merged.values()), body)


def _form(fields: Mapping[str, object]) -> str:
    """A list repeats its name, a boolean is `true` or `false`, and None is left out."""
    return urlencode(
        [
            (name, str(each).lower() if isinstance(each, bool) else each)
            for name, value in fields.items()
            for each in (value if isinstance(value, list | tuple) else [value])
            if each is not None
        ]
    )
