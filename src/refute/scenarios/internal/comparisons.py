"""The reasoning of the ready-made checks. Each gives what is wrong, or None."""

import email.utils
import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote, unquote

from refute.scenarios.internal.reply import Reply

# Headers whose value changes from one request to the next. Only their presence is compared.
_PASSING = re.compile(
    r"date|age|expires|etag|last-modified|content-length|set-cookie|retry-after|server-timing"
    r"|cf-ray|via|x-served-by|x-timer|x-runtime|report-to|reporting-endpoints"
    r"|.*(request|correlation|trace|span|amz-cf|vercel)-?id.*|trace(parent|state)"
    r"|.*rate-?limit.*|.*-time(-ms)?"
)
_STAMPS = (
    r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*",
    r"(?i)(request|correlation|trace)[-_ ]?id\W{1,4}[\w-]+",
    r"nonce[-=]\"?[\w+/=-]+",
)
# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS = 1e11


class Inconclusive(Exception):
    """The data at hand can show neither that the check holds nor that it fails."""


def difference(replies: Sequence[Reply], ignore: Collection[str]) -> str | None:
    for reply in replies:
        if reply.status_code < 300:
            return f"{reply!r} was not rejected."
    first, *rest = replies
    ours = _traits(first, ignore)
    for reply in rest:
        theirs = _traits(reply, ignore)
        for trait in ours | theirs:
            # Blanking an echo may also blank a word that both replies really share.
            one, other = ours.get(trait, (None, None)), theirs.get(trait, (None, None))
            if one[0] != other[0] and one[1] != other[1]:
                return (
                    f"{first!r} and {reply!r} can be told apart by {trait}:\n"
                    f"    {one[0]!r}\n    {other[0]!r}"
                )
    return None


def _traits(reply: Reply, ignore: Collection[str]) -> dict[str, tuple[str, str]]:
    """Each thing that a stranger can see: without its stamps, and without its echo of the path."""
    target = reply._request.target
    path = target.partition("?")[0]
    echoes = [target, unquote(target), quote(target, safe=""), path, unquote(path)]
    last = re.escape(unquote(path.rstrip("/").rpartition("/")[2]))

    def steady(text: str) -> tuple[str, str]:
        for pattern in (*ignore, *_STAMPS):
            text = re.sub(pattern, "*", text)
        blank = re.sub("|".join(map(re.escape, echoes)), "*", text)
        return text, re.sub(rf"(?<!\w){last}(?!\w)", "*", blank) if last else blank

    traits = {"their status": (str(reply.status_code),) * 2, "their bodies": steady(reply.text)}
    for name, value in reply.headers.items():
        if not any(re.fullmatch(pattern, name, re.IGNORECASE) for pattern in ignore):
            shown = "(present)" if _PASSING.fullmatch(name.lower()) else value
            traits[f"the header {name.lower()}"] = steady(shown)
    return traits


def filter_fault(
    rows: tuple[list[Any], list[Any]],
    totals: tuple[float, float] | None,
    matches: Callable[[Any], object] | None,
) -> str | None:
    """Each pair is without the filter, then with it. Raises Inconclusive."""
    everything, kept = rows
    if not everything:
        raise Inconclusive("There are no rows to filter.")
    if matches and (strays := [row for row in kept if not matches(row)]):
        return f"it keeps {len(strays):,} of its rows that do not match, such as {strays[0]!r}."
    if not kept:
        if matches and any(map(matches, everything)):
            return "it leaves no rows, although some match."
        raise Inconclusive("The filter leaves no rows, as a broken one would. Choose another.")
    same = sorted(map(repr, kept)) == sorted(map(repr, everything))
    if same and not matches:
        return f"it gives the same {len(kept):,} rows as no filter."
    if totals is None or totals[1] == totals[0]:
        if same:
            raise Inconclusive("Every row matches the filter. Choose one that leaves some out.")
        return totals and f"it changes the rows, but their total stays {totals[0]:g}."
    if totals[1] > totals[0]:
        return f"it raises the total from {totals[0]:g} to {totals[1]:g}."
    # If all the rows fit on one page, so do the filtered ones.
    if totals[1] < len(kept) or (totals[0] == len(everything) and totals[1] != len(kept)):
        return f"it gives {len(kept):,} rows, and a total of {totals[1]:g}."
    return None


def staleness(when: datetime | str | float, within: timedelta, now: datetime) -> str | None:
    moment = _moment(when)
    if abs(age := now - moment) <= within:
        return None
    span = timedelta(seconds=round(abs(age).total_seconds()))
    side = "old" if age > timedelta() else "in the future"
    return f"The data is dated {moment.isoformat()}: {span} {side}, where {within} is allowed."


def _moment(when: datetime | str | float) -> datetime:
    if isinstance(when, str):
        try:
            when = datetime.fromisoformat(when.strip())
        except ValueError:
            when = email.utils.parsedate_to_datetime(str(when))
    if not isinstance(when, datetime):
        return datetime.fromtimestamp(when / 1000 if when > _MILLISECONDS else when, UTC)
    if when.tzinfo is None:
        raise ValueError(f"{when} has no time zone: give a datetime with the service's own")
    return when
