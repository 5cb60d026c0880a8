"""A request as it was sent, and what came back."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Headers(Mapping[str, str]):
    """Names match in any case. A header that came several times has its values joined."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self.pairs = tuple(pairs)

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key.lower() == name.lower()]

    def __getitem__(self, name: str) -> str:
        if values := self.all(name):
            return ", ".join(values)
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter({key.lower(): key for key, _ in self.pairs}.values())

    def __len__(self) -> int:
        return len({key.lower() for key, _ in self.pairs})

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Reply:
    """One answer of the site."""

    status_code: int
    headers: Mapping[str, str]
    content: bytes
    url: str
    seconds: float
    """From sending the request to the end of the reply."""
    _request: Request = field(kw_only=True)

    @cached_property
    def text(self) -> str:
        """The body as sent, markup included, in the encoding that it declares."""
        for mark, encoding in _MARKS.items():
            if self.content.startswith(mark):
                return self.content.decode(encoding, "replace")
        declared = _CHARSET.search(self.headers.get("Content-Type", ""))
        if not declared and is_html(self):
            meta = re.search(rb"<meta[^>]*charset[^>]*", self.content[:1024], re.IGNORECASE)
            declared = _CHARSET.search(meta[0].decode("latin-1")) if meta else None
        try:
            name = codecs.lookup(declared[1]).name if declared else "utf-8"
            # Browsers read both of these as Windows-1252.
            name = "cp1252" if name in ("iso8859-1", "ascii") else name
            return self.content.decode(name, "replace" if declared else "strict")
        except LookupError:
            return self.content.decode("utf-8", "replace")
        except UnicodeError:
            return self.content.decode("cp1252", "replace")

    def json(self) -> Any:
        """The body as JSON. Raises ValueError if it is none."""
        try:
            return json.loads(self.text)
        except ValueError as error:
            raise ValueError(f"the body of {self!r} is not JSON: {error}") from None

    def __repr__(self) -> str:
        return f"<{self.status_code} from {self._request.method} {self._request.target}>"


def is_html(reply: Reply) -> bool:
    if kind := reply.headers.get("Content-Type"):
        return "html" in kind.partition(";")[0].lower()
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*<(!|[a-zA-Z])", reply.content))


def pick(value: Any, dotted: str) -> Any:
    """The part of a JSON value at `a.b.0`, or all of it for "". Raises LookupError."""
    for key in dotted.split(".") if dotted else ():
        try:
            value = value[int(key)] if isinstance(value, list) else value[key]
        except (LookupError, TypeError, ValueError):
            raise LookupError(f"the JSON has no `{dotted}`") from None
    return value
