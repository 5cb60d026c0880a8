"""Where the site is, and how links and paths become requests to it.

A *path* is what a scenario writes, below the site's prefix. A *target* is what goes on the wire.
"""

import ipaddress
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote, unquote, urljoin, urlsplit

Aliases = Mapping[str, str]
"""Hosts by which the site calls itself, as staging names production, with its prefix on each."""

_PORTS = {"http": 80, "https": 443}
_ABSOLUTE = re.compile(r"(?:[a-z][a-z0-9+.-]*:)?//", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    prefix: str = ""

    @classmethod
    def parse(cls, url: str) -> Self:
        """Raises ValueError with a cause that never repeats the URL, which may hold a password."""
        try:
            parts = urlsplit(url.strip())
            port, host = parts.port, (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise ValueError("has no valid host and port") from None
        if parts.scheme not in _PORTS:
            raise ValueError("must start with http:// or https://")
        if not re.fullmatch(r"[\w.:%-]+", host) or port == 0:
            raise ValueError("has no valid host and port")
        if "@" in parts.netloc:
            raise ValueError("must hold no credentials: give them to an identity")
        if parts.query or parts.fragment:
            raise ValueError("must end with its path, with no ? or #")
        return cls(
            parts.scheme, host, port or _PORTS[parts.scheme], escaped(parts.path).rstrip("/")
        )

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def url(self) -> str:
        return self.origin + self.prefix

    def target(self, path: str) -> str | None:
        """For a path or a whole URL. None if that is on another origin."""
        if _ABSOLUTE.match(path):
            return self.resolve("/", path)
        return self.prefix + escaped("/" + path.partition("#")[0].removeprefix("/"))

    def path(self, target: str) -> str:
        return "/" + target[len(self.prefix) :].removeprefix("/") if self.holds(target) else target

    def holds(self, target: str) -> bool:
        return f"{target.partition('?')[0]}/".startswith(f"{self.prefix}/")

    def resolve(self, base: str, link: str, aliases: Aliases | None = None) -> str | None:
        """The target of a link on the page at `base`, or None if it leads off the site."""
        try:
            # A browser takes a backslash in a path for a slash.
            link = re.sub(r"^[^?#]*", lambda start: start[0].replace("\\", "/"), link.strip())
            parts = urlsplit(urljoin(base if _ABSOLUTE.match(base) else self.origin + base, link))
            there = Address.parse(f"{parts.scheme}://{parts.netloc}")
        except ValueError:
            return None
        target = escaped((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
        if there.origin == self.origin:
            return target
        if aliases and (prefix := aliases.get(there.authority)) is not None:
            there = replace(there, prefix=prefix)
            if not prefix and self.holds(target):
                return target
            return self.prefix + there.path(target) if there.holds(target) else None
        return None


def authority_of(url: str) -> str | None:
    """The host and port of a whole URL."""
    try:
        parts = urlsplit(url.strip())
        return Address.parse(f"{parts.scheme}://{parts.netloc}").authority
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def escaped(target: str) -> str:
    return quote(target, safe="%/?:@!$&'()*+,;=[]~", errors="surrogatepass")


def route_of(target: str) -> str:
    """Equal for two spellings of one path, whatever their queries."""
    return unicodedata.normalize("NFC", unquote(target.partition("?")[0]))


def page_of(target: str) -> str:
    """Equal for the usual names of one page: `/a`, `/a/` and `/a/index.html`."""
    query = unquote(target.partition("?")[2])
    return re.sub(r"/(index\.html?)?$", "", route_of(target)) + (f"?{query}" if query else "")
