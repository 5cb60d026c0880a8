"""What the site says that it serves: its sitemaps, its OpenAPI document, and its links."""

import html
import json
import posixpath
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

from refute.scenarios.internal import page
from refute.scenarios.internal.address import (
    Address,
    Aliases,
    authority_of,
    escaped,
    page_of,
    route_of,
)
from refute.scenarios.internal.client import Client, location
from refute.scenarios.internal.reply import Reply, is_html
from refute.scenarios.internal.transport import inflate

UNREADABLE = "routes-unreadable"
_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap.xml.gz")
_OPENAPI = ("/openapi.json", "/openapi.yaml", "/swagger.json", "/v3/api-docs")
_MOST_DOCUMENTS = 200
# An XML declaration that names an unknown encoding gives a LookupError.
_DAMAGE = (ValueError, LookupError, ElementTree.ParseError, zlib.error)
_REFERENCE = re.compile(r"https?://[^\s\"'<>\\]+|(?<![\w:/.<-])/[^\s\"'<>\\]*")


@dataclass(frozen=True)
class Operation:
    target: str
    """It may hold `{parameters}`."""
    readable: bool
    """Whether a bare GET is a whole request."""
    source: str
    may_lack: bool = False
    """Whether 404 is a documented answer to that GET."""
    elsewhere: bool = False
    """Whether the document puts it on another host, which may or may not stand for this site."""


@dataclass
class Routes:
    pages: dict[str, str] = field(default_factory=dict)
    """Each target in a sitemap, with the target of that sitemap."""
    operations: list[Operation] = field(default_factory=list)
    aliases: Aliases = field(default_factory=dict)
    has_sitemap: bool = False
    robots: str = ""
    unread: dict[str, str] = field(default_factory=dict)
    """Lists that the site has or names, and that could not be read, each with the cause."""

    def readable(self) -> dict[str, str]:
        return self.pages | {each.target: each.source for each in self.operations if each.readable}

    def covers(self, target: str) -> bool:
        route = route_of(target)
        return route in map(route_of, self.pages) or any(
            re.fullmatch("[^/]+".join(map(re.escape, re.split(r"\{[^/]*?\}", template))), route)
            for template in (route_of(each.target) for each in self.operations)
        )

    def listed(self) -> set[str]:
        return set(map(page_of, self.pages))


def discover(
    client: Client, lists: Sequence[str], headers: Iterable[tuple[str, str]] = ()
) -> Routes:
    """From the documents at `lists`, or with none, from the usual places. Raises Trouble."""
    reader, prefix = _Reader(client, tuple(headers)), client.address.prefix
    robots = client.visit(f"{prefix}/robots.txt", reader.headers)
    if robots.status_code == 200 and not re.match(r"\s*<", robots.text):
        reader.routes.robots = robots.text
    named = list(lists) or re.findall(
        r"(?im)^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", reader.routes.robots
    )
    for link in named:
        reader.take(reader.own(link), promised=True)
    for usual in () if lists else (() if named else _SITEMAPS, _OPENAPI):
        any(reader.take(prefix + path, promised=False) for path in usual)
    return reader.finished()


def mentioned(reply: Reply, address: Address, aliases: Aliases) -> set[str]:
    """Every target on the site that a reply points to, in a page, a feed, JSON or plain text."""
    base, links = (
        reply.url,
        [location(reply), *re.findall("<(.*?)>", reply.headers.get("Link", ""))],
    )
    if is_html(reply):
        shown = page.read(reply)
        base = base_of(reply, shown)
        links += [*shown.links, *shown.assets, *shown.actions]
    else:
        for link in _REFERENCE.findall(html.unescape(_unescaped_json(reply.text))):
            links += [link, re.split(r"[)\]]", link)[0].rstrip(".,;:")]
    return {target for link in links if link and (target := address.resolve(base, link, aliases))}


def base_of(reply: Reply, shown: page.Page) -> str:
    try:
        return urljoin(reply.url, shown.base)
    except ValueError:
        return reply.url


def _unescaped_json(text: str) -> str:
    try:
        return json.dumps(json.loads(text), ensure_ascii=False)
    except (ValueError, RecursionError):
        return text


class _Reader:
    def __init__(self, client: Client, headers: tuple[tuple[str, str], ...]) -> None:
        self.routes, self.headers = Routes(), headers
        self._client, self._address = client, client.address
        self._seen: set[str] = set()
        self._locations: dict[str, str] = {}

    def own(self, link: str) -> str:
        """A list is fetched from the site under test, whichever host its address names."""
        host = authority_of(link)
        found = self._address.resolve("/", link, {host: ""}) if host else self._address.target(link)
        return found or escaped("/" + link)

    def take(self, target: str, *, promised: bool) -> bool:
        """Read one document and those that it names. Says whether it was a list."""
        if target in self._seen:
            return True
        self._seen.add(target)
        if len(self._seen) > _MOST_DOCUMENTS:
            self.routes.unread["sitemaps"] = f"there are more than {_MOST_DOCUMENTS}"
            return True
        reply = self._client.visit(target, self.headers)
        try:
            if reply.status_code == 200 and self._parse(reply, target, promised):
                return True
            if reply.status_code == 200 and promised:
                raise ValueError("it is neither a sitemap nor an OpenAPI document")
            if promised or (reply.status_code >= 500 and reply.status_code != 501):
                raise ValueError(f"it answered {reply.status_code}")
        except (*_DAMAGE, RecursionError) as error:
            self.routes.unread[target] = str(error)
        return False

    def finished(self) -> Routes:
        """Of several hosts in the sitemaps, the site is its own, or else the commonest.

        That host with or without `www.` is the site too.
        """
        hosts = Counter(filter(None, map(authority_of, self._locations)))
        own = self._address.authority
        host = own if own in hosts or not hosts else hosts.most_common(1)[0][0]
        names = [each for each in hosts if each.removeprefix("www.") == host.removeprefix("www.")]
        prefix = "" if host == own else self._prefix_at(host)
        self.routes.aliases = dict.fromkeys([host, *names], prefix)
        for link, source in self._locations.items():
            if target := self._address.resolve(source, link, self.routes.aliases):
                self.routes.pages.setdefault(target, source)
        return self.routes

    def _prefix_at(self, host: str) -> str:
        """A site that is published in a folder of its host may be tried at the root of another."""
        links = [link for link in self._locations if authority_of(link) == host]
        parents = [f"/{urlsplit(link).path}".rpartition("/")[0] or "/" for link in links]
        folders = posixpath.commonpath(parents).rstrip("/").split("/")

        def answers(prefix: str) -> bool:
            targets = (self._address.resolve("/", link, {host: prefix}) for link in links[-2:])
            return any(
                self._client.visit(target, self.headers).status_code != 404
                for target in filter(None, targets)
            )

        prefixes = [escaped("/".join(folders[:depth])) for depth in range(2, len(folders) + 1)]
        return next(filter(answers, ["", *prefixes[:3]]), "") if prefixes else ""

    def _parse(self, reply: Reply, target: str, promised: bool) -> bool:
        content, limit = reply.content, self._client.limits.max_body
        if content.startswith(b"\x1f\x8b") and len(content := inflate(content, limit)) > limit:
            raise ValueError("it unpacks to more than `max_body_mb`")
        start = content[:4096].replace(b"\0", b"")
        if re.search(rb"<([\w-]+:)?(urlset|sitemapindex)[\s>/]", start):
            self._sitemap(content, target)
            return True
        text = content.decode("utf-8-sig", "replace")
        if re.search(r"""(?m)(^|[{,])\s*["']?(openapi|swagger)["']?\s*:""", text):
            return not text.lstrip().startswith("<") and self._openapi(_document(text), target)
        if promised and text.split() and all(map(authority_of, text.split())):
            self.routes.has_sitemap = True
            self._locations |= dict.fromkeys(text.split(), target)
            return True
        return False

    def _sitemap(self, content: bytes, target: str) -> None:
        if b"<!ENTITY" in content.replace(b"\0", b""):
            raise ValueError("it declares entities")
        root = ElementTree.fromstring(content.lstrip())
        self.routes.has_sitemap = True
        # Only an entry's own `loc` counts. One that is deeper belongs to an image or a video.
        for link in filter(None, ((each.text or "").strip() for each in root.findall("*/{*}loc"))):
            if root.tag.endswith("sitemapindex"):
                self.take(self.own(link), promised=True)
            else:
                self._locations.setdefault(link, target)

    def _openapi(self, document: Any, source: str) -> bool:
        try:
            for template, item in (document.get("paths") or {}).items():
                if template.startswith("/"):
                    host, base = _server(document, item)
                    whole = base if self._address.holds(base) else self._address.prefix + base
                    whole += re.sub(r"%7B(.*?)%7D", r"{\1}", escaped(template))
                    readable = "{" not in whole and _is_readable(document, item)
                    answers = map(str, (item.get("get") or {}).get("responses") or ())
                    elsewhere = host not in (None, self._address.authority)
                    operation = Operation(whole, readable, source, "404" in answers, elsewhere)
                    self.routes.operations.append(operation)
        except (AttributeError, TypeError, LookupError) as error:
            raise ValueError(f"it is not valid OpenAPI: {error!r}") from None
        return True


def _document(text: str) -> Any:
    if text.lstrip().startswith("{"):
        return json.loads(text)
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def _server(document: Any, item: Any) -> tuple[str | None, str]:
    """The host, if one is named, and the path that comes before each of the item's."""
    server = (item.get("servers") or document.get("servers") or [{}])[0]
    url = server.get("url", document.get("basePath", ""))
    for name, variable in server.get("variables", {}).items():
        url = url.replace(f"{{{name}}}", str(variable.get("default", "")))
    path = escaped(urlsplit(url).path.removeprefix(".").strip("/"))
    return authority_of(url) or document.get("host"), f"/{path}" if path else ""


def _is_readable(document: Any, item: Any) -> bool:
    if "get" not in item:
        return False
    given = [*item.get("parameters", ()), *(item["get"] or {}).get("parameters", ())]
    return not any(each.get("required") for each in _followed(document, given))


def _followed(document: Any, parameters: Iterable[Any]) -> Iterator[Any]:
    for parameter in parameters:
        if not (reference := parameter.get("$ref")):
            yield parameter
        elif reference.startswith("#/"):
            found = document
            for key in reference[2:].split("/"):
                found = found[key.replace("~1", "/").replace("~0", "~")]
            yield found
        else:
            # It is in another file, so it may well be required.
            yield {"required": True}
