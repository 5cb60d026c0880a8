"""The cookies of one session, kept by the standard library's rules."""

import email.message
import http.cookiejar
import urllib.request
from dataclasses import replace
from typing import Any, cast

from refute.scenarios.internal.address import Address, is_loopback
from refute.scenarios.internal.reply import Headers, Reply, Request


class Cookies:
    def __init__(self, address: Address) -> None:
        self._origin = address.origin
        # As in a browser, loopback counts as secure.
        secure = ("https", "http") if is_loopback(address.host) else ("https",)
        policy = http.cookiejar.DefaultCookiePolicy(secure_protocols=secure)
        self._jar = http.cookiejar.CookieJar(policy)

    def added(self, request: Request) -> Request:
        probe = urllib.request.Request(self._origin + request.target)
        self._jar.add_cookie_header(probe)
        if not (kept := probe.get_header("Cookie")):
            return request
        own = Headers(request.headers).all("Cookie")
        rest = [pair for pair in request.headers if pair[0].lower() != "cookie"]
        return replace(request, headers=(*rest, ("Cookie", "; ".join([*own, kept]))))

    def keep(self, reply: Reply) -> None:
        self._jar.extract_cookies(cast("Any", _Response(reply)), urllib.request.Request(reply.url))


class _Response:
    def __init__(self, reply: Reply) -> None:
        self._message = email.message.Message()
        for value in cast("Headers", reply.headers).all("Set-Cookie"):
            self._message["Set-Cookie"] = value

    def info(self) -> email.message.Message:
        return self._message
