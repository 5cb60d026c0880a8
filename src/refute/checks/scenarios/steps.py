"""Requests and commands as a person reads them, each with a line that repeats it in a shell."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from refute.checks.scenarios.messages import Target
from refute.checks.scenarios.secrets import Secrets, basic_pair
from refute.scenarios.internal.command import Ran
from refute.scenarios.internal.reply import Request
from refute.scenarios.internal.trail import Exchange

_MOST_SHOWN = 5
_WIDEST_EXCERPT = 100
_SEARCHED = 20_000
_WIDEST_BODY = 2000
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udcff]")


def cut(text: str, width: int) -> str:
    """Only for text whose secrets are hidden already: half a secret could not be recognised."""
    return text if len(text) <= width else f"{text[: width * 3 // 4]} ... {text[-width // 4 :]}"


def describe(
    steps: Sequence[Exchange | Ran], target: Target, secrets: Secrets, *, everything: bool = False
) -> list[str]:
    """A burst, or a run of like requests, is one entry. Unless `everything`, only the last few."""
    groups = [list(group) for _, group in groupby(steps, _kind)]
    # The harness's own look at the usual places for a sitemap is not what the scenario did.
    shown = groups if everything else [each for each in groups if not _aside(each[0])] or groups
    hidden = 0 if everything else max(len(shown) - _MOST_SHOWN, 0)
    lines = [f"({hidden:,} earlier steps are left out.)"] if hidden else []
    for group in shown[hidden:]:
        if isinstance(first := group[0], Ran):
            lines += _command(first, target, secrets)
        else:
            lines += _requests(
                [each for each in group if isinstance(each, Exchange)], target, secrets
            )
    return lines


def curl(request: Request, origin: str, secrets: Secrets) -> str:
    url = origin + request.target
    words = ["curl", "-I" if request.method == "HEAD" else "-i"]
    words += ["--globoff"] * bool(re.search(r"[][{}]", url))
    words += ["--path-as-is"] * bool(re.search(r"/\.\.?(/|$)", url))
    if request.method not in ("GET", "HEAD") or request.body:
        words += ["-X", request.method]
    headers = dict(request.headers)
    if request.body and "content-type" not in map(str.lower, headers):
        # Left alone, curl would call it a form.
        words += ["-H", "Content-Type:"]
    for name, value in headers.items():
        pair = basic_pair(value) if name.lower() == "authorization" else None
        words += ["-u", pair] if pair else ["-H", f"{name}: {value}" if value else f"{name};"]
    body = request.body or b""
    too_much = len(body) > _WIDEST_BODY or b"\0" in body
    if too_much:
        words += ["--data-binary", "@body"]
    elif body:
        words += ["--data-raw", body.decode("utf-8", "surrogateescape")]
    line = " ".join(_quoted(word, secrets) for word in (*words, url))
    return f"{line}  # with its {len(body):,} bytes in the file `body`" if too_much else line


def _kind(step: Exchange | Ran) -> object:
    if isinstance(step, Ran):
        return id(step)
    return step.request if step.burst is None else step.burst


def _aside(step: Exchange | Ran) -> bool:
    return isinstance(step, Exchange) and step.lookup and _status(step) == "404"


def _status(exchange: Exchange) -> str:
    return str(exchange.reply.status_code) if exchange.reply else exchange.failure


def _requests(group: Sequence[Exchange], target: Target, secrets: Secrets) -> Iterator[str]:
    request, reply = group[-1].request, group[-1].reply
    asked = cut(secrets.hide(f"{request.method} {request.target}"), 200)
    if len(group) > 1:
        counts = Counter(map(_status, group)).most_common()
        tally = ", ".join(f"{count:,} x {status}" for status, count in counts)
        how = "in turn" if group[0].burst is None else "in a burst"
        yield f"{asked}, {len(group):,} {how} -> {tally}"
    else:
        said = reply and (reply.headers.get("Location") or reply.text)
        yield f"{asked} -> {_status(group[0])}  {_excerpt(said or '', secrets)}".rstrip()
    assert target.address is not None
    yield f"    {curl(request, target.address.origin, secrets)}"


def _command(ran: Ran, target: Target, secrets: Secrets) -> Iterator[str]:
    assert target.program is not None
    settings = [f"{name}={_quoted(value, secrets)}" for name, value in ran._env.items()]
    words = [*settings, secrets.hide(target.program.shown)]
    line = " ".join([*words, *(_quoted(word, secrets) for word in ran.args)])
    if ran._input:
        fed = _quoted(ran._input.decode("utf-8", "surrogateescape"), secrets)
        line = f"printf %s {fed} | {line}" if len(fed) <= _WIDEST_BODY else f"{line} < input"
    yield f"$ {line}"
    yield f"    status {ran.status}"
    files = {"created": ran.created, "changed": ran.changed, "deleted": ran.deleted}
    parts = {"stdout": ran.stdout, "stderr": ran.stderr}
    for name, text in (parts | {name: ", ".join(each) for name, each in files.items()}).items():
        if text.strip():
            yield f"    {name}: {_excerpt(text, secrets)}"


def _excerpt(text: str, secrets: Secrets) -> str:
    """Its start. What is searched for secrets is so much longer that none is cut in two."""
    start = " ".join(secrets.hide(text.lstrip()[:_SEARCHED])[: _SEARCHED // 10].split())
    return start if len(start) <= _WIDEST_EXCERPT else f"{start[:_WIDEST_EXCERPT]} ..."


def _quoted(word: str, secrets: Secrets) -> str:
    """One word of a shell, in which only a secret's variable is expanded."""
    parts = [f'"${{{part}}}"' if name else _literal(part) for part, name in secrets.split(word)]
    return "".join(parts) or "''"


def _literal(text: str) -> str:
    if not _CONTROL.search(text):
        return shlex.quote(text)

    def as_bytes(match: re.Match[str]) -> str:
        return "".join(f"\\x{byte:02x}" for byte in match[0].encode("utf-8", "surrogateescape"))

    return "$'{}'".format(_CONTROL.sub(as_bytes, re.sub(r"['\\]", r"\\\g<0>", text)))
