"""A reply as a browser would show it, without running its scripts or reading its style sheets."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from refute.scenarios.internal.reply import Reply, is_html

if TYPE_CHECKING:
    from bs4 import Tag

_UNSEEN = frozenset(
    {"script", "style", "template", "title", "noscript", "noframes", "datalist", "desc", "rp"}
    | {"iframe", "audio", "video", "canvas", "metadata"}
)
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd"}
    | {"details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "legend", "li", "main", "menu"}
    | {"nav", "ol", "option", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"}
)
_HIDING = re.compile(r"(^|;)\s*(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
# End tags that HTML lets a writer leave out, with the start tags that stand for them.
_ENDED_BY = {
    "p": _BLOCKS - {"br"},
    "li": {"li"},
    "option": {"option"},
    "tr": {"tr"},
    **{name: {"td", "th", "tr"} for name in ("td", "th")},
    **{name: {"dt", "dd"} for name in ("dt", "dd")},
}
_LOADED = {"img": "src", "script": "src", "iframe": "src", "source": "src", "link": "href"}
_SHELL_CHARACTERS = 40


@dataclass(frozen=True)
class Page:
    text: str
    links: tuple[str, ...] = ()
    """What a visitor can click."""
    assets: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    """Forms, and links that ask robots to keep off: both may change something."""
    quotes: tuple[tuple[str, str], ...] = ()
    """The `cite` and the words of each quotation that names its source."""
    anchors: frozenset[str] = frozenset()
    base: str = ""
    canonical: str = ""
    unindexed: bool = False
    scripted: bool = False
    shell: bool = False
    """It loads a script and says next to nothing, so its text is probably drawn in the browser."""


def plain(text: str) -> str:
    """Each run of white space, no-break spaces included, becomes one space."""
    return unicodedata.normalize("NFC", " ".join(text.translate(_INVISIBLE).split()))


def read(reply: Reply) -> Page:
    if not is_html(reply):
        return Page(plain(reply.text))
    # Imported late: most scenarios read only JSON.
    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):
        soup = BeautifulSoup(_parsable(reply.text), "html.parser")
    links: list[str] = []
    actions: list[str] = []
    assets, quotes = [], []
    anchors: set[str] = set()
    base = canonical = ""
    robots, scripts = reply.headers.get("X-Robots-Tag", ""), []
    for tag in _live_tags(soup):
        name, href, relations = tag.name, _attribute(tag, "href"), _attribute(tag, "rel").lower()
        anchors |= {_attribute(tag, "id"), _attribute(tag, "name") if name == "a" else ""}
        if name in ("a", "area") and href:
            acts = "nofollow" in relations or tag.has_attr("data-method")
            (actions if acts else links).append(href)
        elif name == "form":
            actions.append(_attribute(tag, "action"))
        elif name == "base":
            base = base or href
        elif name == "meta" and _attribute(tag, "name").lower() == "robots":
            robots += _attribute(tag, "content")
        elif name == "link" and "canonical" in relations:
            canonical = href
        elif name in ("blockquote", "q") and (cite := _attribute(tag, "cite")):
            quotes.append((cite, _shown(tag, _UNSEEN | {"footer", "cite"})))
        elif name in _LOADED and (name != "link" or re.search("stylesheet|icon", relations)):
            assets.append(_attribute(tag, _LOADED[name]))
        if name == "script" and "json" not in _attribute(tag, "type"):
            scripts.append(_attribute(tag, "src"))
    text = _shown(soup, _UNSEEN)
    return Page(
        text,
        tuple(links),
        tuple(filter(None, assets)),
        tuple(filter(None, actions)),
        tuple(quotes),
        frozenset(anchors),
        base,
        canonical,
        unindexed=bool(re.search("noindex|none", robots, re.IGNORECASE)),
        scripted=bool(scripts),
        shell=(any(scripts) and len(text) < _SHELL_CHARACTERS) or (bool(scripts) and not text),
    )


def _parsable(markup: str) -> str:
    """Python's parser gives up on two things that a browser takes for a comment and for U+FFFD."""
    markup = re.sub(r"<!\[(?!CDATA\[)", "<! [", markup)
    return re.sub(r"&#0*+\d{8,};?", "\ufffd", markup)


def _attribute(tag: "Tag", name: str) -> str:
    value = tag.get(name) or ""
    return (value if isinstance(value, str) else " ".join(value)).strip()


def _live_tags(top: "Tag") -> Iterator["Tag"]:
    """A template's links hold placeholders, and lead nowhere until a script fills them."""
    from bs4 import Tag

    pending = [top]
    while pending:
        yield (tag := pending.pop())
        if tag.name != "template":
            pending += [child for child in reversed(tag.contents) if isinstance(child, Tag)]


def _shown(top: "Tag", unseen: frozenset[str]) -> str:
    """Without recursion, since tags that are never closed nest without end."""
    from bs4 import Tag
    from bs4.element import PreformattedString

    parts: list[str] = []
    pending: list[object] = list(reversed(top.contents))
    while pending:
        node = pending.pop()
        if isinstance(node, Tag):
            children = node.contents
            if node.name in unseen or _is_hidden(node):
                enders = _ENDED_BY.get(node.name, ())
                ends = (i for i, each in enumerate(children) if getattr(each, "name", "") in enders)
                pending += reversed(children[next(ends, len(children)) :])
            else:
                gap = " " if node.name in _BLOCKS else ""
                pending += [gap, *reversed(children), gap]
        elif isinstance(node, str) and not isinstance(node, PreformattedString):
            parts.append(node)
    return plain("".join(parts))


def _is_hidden(tag: "Tag") -> bool:
    return (
        (tag.has_attr("hidden") and _attribute(tag, "hidden") != "until-found")
        or (tag.name == "dialog" and not tag.has_attr("open"))
        or bool(_HIDING.search(_attribute(tag, "style")))
    )
