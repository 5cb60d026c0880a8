"""Keeping credentials out of everything that is shown or stored."""

import base64
import contextlib
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote_plus

from refute.scenarios.internal.command import Ran
from refute.scenarios.internal.reply import Headers
from refute.scenarios.internal.trail import Exchange

UNNAMED = "SECRET"
# Anything shorter is as likely to be an ordinary word or number.
_SHORTEST = 6
_WORDS = (
    r"(token|secret|pass(word|wd|phrase)?|credentials?|authorization|auth|cookie|jwt|signature"
    r"|session[-_]?(id)?|(api|access|secret|private|signing|licen[cs]e|subscription)[-_]?key)"
)
_SECRET_FIELD = re.compile(rf"{_WORDS}$", re.IGNORECASE)
_SECRET_NAME = re.compile(rf"({_WORDS}|(?<!idempotency)[-_]key|^key|^sig|_pw|_pat)$", re.IGNORECASE)
_JSON_FIELD = re.compile(r'"([\w-]{1,64})"\s*:\s*("(?:[^"\\]|\\.){1,8192}")')
_FORM_FIELD = re.compile(r"(?:^|[?&#\s])([\w-]{1,64})=([^&\s\"'<>]+)")
_ORDINARY = re.compile(r"HOME|PATH|PWD|USER|SHELL|TMPDIR|LANG|LC_\w+|.*_(URL|HOST|DIR)")


def secret_names(of_identities: Collection[str], sources: Iterable[bytes]) -> frozenset[str]:
    """The identities' variables, those named like a secret, and others that a scenario names."""
    quoted = {name.decode() for each in sources for name in re.findall(rb"[\"'](\w+)[\"']", each)}
    return frozenset(of_identities) | {
        name
        for name, value in os.environ.items()
        if len(value) >= _SHORTEST
        and (
            _SECRET_NAME.search(name)
            or (name in quoted and re.search(r"[^\d.]", value) and not _ORDINARY.fullmatch(name))
            or re.match(r"\w+://[^/@]*:[^/@]+@", value)
        )
    }


def dummies(names: Iterable[str]) -> dict[str, str]:
    return {name: f"dummy-{name.lower()}" for name in names if name in os.environ}


class Secrets:
    """Each is replaced by `${NAME}`, so that a command that held it still runs in a shell."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        for name in sorted(names):
            self._add(os.environ.get(name, "").strip(), name)

    def learn(self, steps: Iterable[Exchange | Ran]) -> None:
        """Take note of what looks like a credential, such as the token that a login gave."""
        found = {value for step in steps for value in _credentials(step) if len(value) > 3}
        for value in [each for each in found if self.hide(each) == each]:
            self._add(value, UNNAMED)

    def hide(self, text: str) -> str:
        return "".join(f"${{{part}}}" if secret else part for part, secret in self.split(text))

    def split(self, text: str) -> Iterator[tuple[str, bool]]:
        """Plain pieces and the names of secrets, each with whether it is a name."""
        if self._names and self._pattern is None:
            self._names = dict(sorted(self._names.items(), key=lambda each: -len(each[0])))
            self._pattern = re.compile("|".join(f"{_spellings(each)}()" for each in self._names))
        position, names = 0, list(self._names.values())
        for match in self._pattern.finditer(text) if self._pattern else ():
            if match.start() > position:
                yield text[position : match.start()], False
            yield names[(match.lastindex or 1) - 1], True
            position = match.end()
        if text[position:]:
            yield text[position:], False

    def _add(self, value: str, name: str) -> None:
        for form in (value, base64.b64encode(_bytes(value)).decode()) if value else ():
            self._names.setdefault(form, name)
        self._pattern = None


def basic_pair(header: str) -> str | None:
    """The `user:password` in the value of an Authorization header."""
    scheme, _, value = header.partition(" ")
    with contextlib.suppress(ValueError):
        if scheme.lower() == "basic":
            return base64.b64decode(value, validate=True).decode()
    return None


def _spellings(value: str) -> str:
    """A pattern for the value as it is, and as Python, JSON, a URL or HTML would escape it."""
    pattern = re.sub(r"\\+|[^A-Za-z0-9]", lambda match: _escapes(match[0][0]), value)
    return rf"(?<![^\W_]){pattern}(?![^\W_])" if len(value) < _SHORTEST else pattern


def _escapes(character: str) -> str:
    if character == "\\":
        return r"(?:\\|%5[Cc]){1,64}"
    data, slashes = _bytes(character), r"\\{1,8}"
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    ways = [
        rf"\\{{0,8}}{re.escape(character)}",
        "".join(f"%(?:25)?{byte:02x}" for byte in data),
        "".join(f"{slashes}x{byte:02x}" for byte in data),
        "".join(f"{slashes}u{unit}" for unit in units),
        *([] if character.isascii() else [re.escape(data.decode("latin-1"))]),
        r"&#?\w{2,8};",
        *([rf"\+|{slashes}[nrt]"] if character.isspace() else []),
    ]
    return f"(?i:{'|'.join(ways)})"


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _credentials(step: Exchange | Ran) -> Iterator[str]:
    if isinstance(step, Ran):
        pairs = [*step._env.items(), *zip(step.args, step.args[1:], strict=False)]
        yield from (value for name, value in pairs if _SECRET_NAME.search(name))
        yield from _fields(" ".join([*step.args, step.stdout, step.stderr]))
        return
    headers, texts = list(step.request.headers), [step.request.target]
    texts.append((step.request.body or b"").decode("utf-8", "replace"))
    if step.reply and isinstance(step.reply.headers, Headers):
        headers += step.reply.headers.pairs
        texts += [step.reply.text, step.reply.headers.get("Location", "")]
    for name, value in headers:
        if name.lower() in ("cookie", "set-cookie"):
            cookies = value.split(";")[: 1 if name.lower() == "set-cookie" else None]
            values = (cookie.partition("=")[2].strip() for cookie in cookies)
            yield from (each for each in values if len(each) >= _SHORTEST)
        elif _SECRET_NAME.search(name):
            yield value.split(" ", 1)[-1] if "authorization" in name.lower() else value
            yield (basic_pair(value) or "").partition(":")[2]
    for text in texts:
        yield from _fields(text)


def _fields(text: str) -> Iterator[str]:
    for name, value in _JSON_FIELD.findall(text):
        if _SECRET_FIELD.search(name):
            with contextlib.suppress(ValueError):
                yield json.loads(value)
    for name, value in _FORM_FIELD.findall(text):
        if _SECRET_NAME.search(name):
            yield unquote_plus(value)
