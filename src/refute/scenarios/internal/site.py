"""`Site`: all that a scenario is given."""

import os
import time
from collections.abc import Callable, Coroutine, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from refute.scenarios.internal import command, comparisons, page, passages, routes
from refute.scenarios.internal.address import authority_of, page_of
from refute.scenarios.internal.command import Ran
from refute.scenarios.internal.measure import Measure, Number, number
from refute.scenarios.internal.reply import Reply, pick
from refute.scenarios.internal.trail import DISAGREES, FAILED, INCONCLUSIVE, Trouble
from refute.scenarios.internal.transport import UNREACHABLE
from refute.scenarios.internal.web import Web

Value = TypeVar("Value")

# Not None, which is what a service that left the field out would give.
_NOT_GIVEN: Any = object()


class Site(Web):
    """The deployment, as a stranger meets it. Every `check_` method fails as `assert` does."""

    def measure(
        self,
        name: str,
        observed: Number,
        *,
        reported: Number = _NOT_GIVEN,
        at_most: Number | None = None,
        at_least: Number | None = None,
        tolerance: Number = 0,
    ) -> None:
        """Record a figure that you worked out, beside the one that the service `reported`.

        A broken bound fails the scenario, and a gap of more than `tolerance` between the two
        figures is a finding of its own. Neither stops the scenario.
        """
        if not isinstance(name, str) or not name.strip():
            raise TypeError("a measurement starts with its name")
        measure = Measure(
            name,
            number(observed, "observed"),
            None if reported is _NOT_GIVEN else number(reported, "reported"),
            None if at_most is None else number(at_most, "at_most"),
            None if at_least is None else number(at_least, "at_least"),
            number(tolerance, "tolerance"),
        )
        if (at_most is not None and at_least is not None and at_least > at_most) or tolerance < 0:
            raise ValueError("no figure could meet these bounds and this tolerance")
        self._trail.measures.append(measure)
        self._trail.checks += 1
        if measure.broken_bound is not None:
            self._trail.note(FAILED, measure.overrun())
        if measure.agrees is False:
            self._trail.note(DISAGREES, measure.disagreement())

    def wait_until(
        self, condition: Callable[[], Value], *, timeout: float, every: float = 0.25
    ) -> Value:
        """Call `condition` until it gives something true, and return that. Fail after `timeout`.

        A failed assertion in it, or a site that cannot be reached, means "not yet".
        """
        until = time.monotonic() + timeout
        self._trail.checks += 1
        while True:
            # The decoy never changes, so waiting for it would be time lost.
            last = self._setting.decoy or time.monotonic() >= until
            problems, measures = len(self._trail.problems), len(self._trail.measures)
            try:
                if isinstance(value := condition(), Coroutine):
                    value.close()
                    raise TypeError("the condition cannot be async: a coroutine is always true")
                if value:
                    return value
                state = f"it last gave {value!r}"
            except AssertionError as error:
                state = str(error)
            except Trouble as trouble:
                if last or trouble.rule not in UNREACHABLE:
                    raise
            if last:
                raise AssertionError(f"The condition was not met in {timeout:g} s: {state}")
            del self._trail.problems[problems:], self._trail.measures[measures:]
            time.sleep(max(0, min(every, until - time.monotonic())))

    def check_passage(self, link: str, quote: str | None = None) -> None:
        """The page has the passages of the link's `#:~:text=`, and the words of `quote`."""
        if quote is None and not passages.directives(link):
            raise ValueError(f"{link!r} has no #:~:text=, and there is no quote to look for")
        self._check_passage(self._own(link), link, quote)

    def check_passages(self, path: str) -> None:
        """Every `#:~:text=` link and cited quotation on the page that leads to this site resolves.

        Fails if there is none.
        """
        reply = self._page(path)
        shown = page.read(reply)
        cited = [(link, None) for link in shown.links if passages.directives(link)]
        base, aliases = routes.base_of(reply, shown), self._routes().aliases
        own = [
            (target, link, quote)
            for link, quote in (*cited, *shown.quotes)
            if (target := self._client.address.resolve(base, link, aliases))
        ]
        if not own:
            raise AssertionError(f"{path} cites no passage on this site.")
        for each in own:
            self._check_passage(*each)

    def check_listed(self, *paths: str, also: Iterable[str] | str = ()) -> None:
        """These pages are in the sitemap, and in each list at `also`: a feed, an index, a file."""
        if not paths:
            raise ValueError("name at least one page")
        found, address = self._whole_routes(), self._client.address
        lists = {"the sitemap": found.listed()}
        for path in [also] if isinstance(also, str) else also:
            targets = routes.mentioned(self._page(path), address, found.aliases)
            lists[path] = set(map(page_of, targets))
        faults = [
            f"{', '.join(absent)} {'is' if len(absent) == 1 else 'are'} not in {name}."
            for name, listed in lists.items()
            if (absent := [path for path in paths if page_of(self._own(path)) not in listed])
        ]
        self._fail_on("\n".join(faults))

    def check_indistinguishable(self, *replies: Reply, ignore: Iterable[str] | str = ()) -> None:
        """All were rejected, with the same status, headers and body.

        Dates, request ids and echoes of the path are passed over, and so are the header names and
        the text that match a regular expression in `ignore`.
        """
        if len(replies) < 2:
            raise ValueError("give at least two replies")
        for reply in replies:
            self._trail.expect_rejection(reply)
        self._fail_on(
            comparisons.difference(replies, [ignore] if isinstance(ignore, str) else [*ignore])
        )

    def check_filter(
        self,
        path: str,
        params: Mapping[str, object],
        *,
        rows: str = "",
        total: str | None = None,
        matches: Callable[[Any], object] | None = None,
    ) -> None:
        """Adding `params` changes the rows and lowers their total, and each row `matches`.

        `rows` and `total` are places in the JSON, as in `data.items`. `total` may name a header.
        """
        plain, filtered = self._page(path), self._page(path, params)
        lists = pick(plain.json(), rows), pick(filtered.json(), rows)
        if not all(isinstance(each, list) for each in lists):
            raise TypeError(f"rows={rows!r} does not lead to a list")
        totals = (_total(plain, total), _total(filtered, total)) if total else None
        try:
            fault = comparisons.filter_fault(lists, totals, matches)
        except comparisons.Inconclusive as doubt:
            raise self._trail.trouble(INCONCLUSIVE, str(doubt)) from None
        self._fail_on(fault and f"The filter {dict(params)} on {path} is wrong: {fault}")

    def check_fresh(self, when: datetime | str | float, *, within: timedelta | float) -> None:
        """`when` is no further than `within` from now: an ISO or HTTP date, or Unix time."""
        span = within if isinstance(within, timedelta) else timedelta(seconds=within)
        self._fail_on(comparisons.staleness(when, span, datetime.now(UTC)))

    @property
    def folder(self) -> Path:
        """Where `run` runs the command. It is empty when the scenario starts."""
        return self._setting.folder

    def run(
        self,
        *args: str | os.PathLike[str],
        input: str | bytes = b"",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Ran:
        """Run the configured command with these arguments, in `folder`, with no shell."""
        setting = self._setting
        if setting.launch is None:
            raise self._trail.trouble("target-missing", "It runs a command, and none is given.")
        data = input.encode() if isinstance(input, str) else input
        words, more = [os.fspath(each) for each in args], {**self._identity.env, **(env or {})}
        seconds = timeout or setting.limits.timeout
        try:
            ran = command.run(setting.launch, words, self.folder, more, data, seconds)
        except Trouble as trouble:
            raise self._trail.trouble(trouble.rule, str(trouble)) from None
        self._trail.steps.append(ran)
        return ran

    def _fail_on(self, fault: str | None) -> None:
        self._trail.checks += 1
        if fault:
            raise AssertionError(fault)

    def _own(self, link: str) -> str:
        """The target of a path, or of a URL on the host that the sitemap calls the site."""
        address = self._client.address
        if authority_of(link) and (target := address.resolve("/", link, self._routes().aliases)):
            return target
        return self._target(link)

    def _page(self, path: str, params: Mapping[str, object] | None = None) -> Reply:
        reply = self._browse(path, params)
        if reply.status_code >= 300:
            raise AssertionError(f"Expected a page, and got {reply!r}.")
        return reply

    def _check_passage(self, target: str, link: str, quote: str | None) -> None:
        self._trail.checks += 1
        shown = page.read(self._page(self._client.address.origin + target))
        for passage in passages.missing(link, quote, shown.text):
            message = f"{target} does not show the passage {passage!r}."
            if shown.shell:
                message += " It draws its text with scripts, which are not run."
                raise self._trail.trouble(INCONCLUSIVE, message)
            raise AssertionError(message)


def _total(reply: Reply, place: str) -> float:
    try:
        return float(pick(reply.json(), place))
    except LookupError:
        if place not in reply.headers:
            raise
        return float(reply.headers[place])
