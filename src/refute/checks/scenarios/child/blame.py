"""Deciding which of a run's problems are the product's, and which are the harness's."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from refute.checks.scenarios.messages import CRASHED, INVENTS_ROUTE, Target
from refute.scenarios.internal import routes
from refute.scenarios.internal.address import route_of
from refute.scenarios.internal.client import Client
from refute.scenarios.internal.trail import DISAGREES, FAILED, Exchange, Problem, Trail, Trouble

_ACCUSATIONS = (FAILED, DISAGREES)


def standing(trail: Trail, target: Target, *, asked: bool) -> Iterator[Problem]:
    """The problems up to the harness's first own one, after which nothing can be trusted.

    `asked` is whether the scenario had any dealings with the world.
    """
    advertised = _Advertised(trail, target)
    for number, problem in enumerate(trail.problems):
        if problem.rule in _ACCUSATIONS and not asked:
            cause = "It failed before it had asked the product anything."
            yield Problem(CRASHED, f"{cause}\n{problem.message}", problem.after)
            return
        if problem.rule in (*_ACCUSATIONS, CRASHED) and (guess := advertised.guess(problem.after)):
            cause = (
                f"{guess.request.method} {guess.request.target} answered 404, and no sitemap, "
                "OpenAPI document or link of the site advertises it. Then:"
            )
            yield Problem(INVENTS_ROUTE, f"{cause}\n{problem.message}", problem.after)
            return
        if problem.rule not in _ACCUSATIONS:
            later = [each.message for each in trail.problems[number:] if each.rule in _ACCUSATIONS]
            lines = [problem.message, *(f"Not counted, after that: {each}" for each in later[:1])]
            yield replace(problem, message="\n".join(lines))
            return
        yield problem


def _is_moved(method: str, status: int) -> bool:
    """Whether a reply sends the same request elsewhere. A 302 or 303 to a POST names its result."""
    return status in (301, 307, 308) or (status >= 300 and method in ("GET", "HEAD"))


class _Advertised:
    """The site is asked only once there is a 404 to explain."""

    def __init__(self, trail: Trail, target: Target) -> None:
        self._trail, self._target = trail, target
        self._routes: routes.Routes | None = None
        self._seen: set[str] = set()

    def guess(self, after: int) -> Exchange | None:
        """The first 404, among that many steps, on a route of the scenario's own invention."""
        for step in self._trail.steps[:after]:
            if not isinstance(step, Exchange) or step.rejection_expected:
                continue
            if (
                step.reply
                and step.reply.status_code == 404
                and not self._covers(step.request.target)
            ):
                return step
        return None

    def _covers(self, target: str) -> bool:
        if self._routes is None:
            self._look()
        lists = filter(None, (self._routes, *self._trail.routes))
        return route_of(target) in self._seen or any(each.covers(target) for each in lists)

    def _look(self) -> None:
        address = self._target.address
        assert address is not None
        client, found = Client(address, self._target.limits), routes.Routes()
        with contextlib.suppress(Trouble):
            found = routes.discover(client, self._target.route_lists)
            client.visit(f"{address.prefix}/")
        moves = []
        for each in (*self._trail.exchanges, *(client.trail.exchanges[-1:])):
            if each.reply and each.reply.status_code < 300:
                self._seen.add(route_of(each.request.target))
            if each.reply and each.reply.status_code < 400:
                named = set(map(route_of, routes.mentioned(each.reply, address, found.aliases)))
                if _is_moved(each.request.method, each.reply.status_code):
                    moves.append((each.request.target, named))
                else:
                    self._seen |= named
        self._routes = found
        # A site may add a slash or a language to any path at all, so that alone advertises none.
        for source, named in moves:
            self._seen |= named if self._covers(source) else set()
