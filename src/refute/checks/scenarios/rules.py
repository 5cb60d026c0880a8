"""Each rule's standing and next step."""

from refute.core.finding import Finding, Standing, finding_id

NAME = "scenarios"

_SHOW = "refute show {id}"
_REFUTED = {
    "scenario-failed": _SHOW,
    "self-report-disagrees": _SHOW,
    "scenario-cannot-fail": "Assert on something that only the real service gives.",
    "weakness-overstated": "If it is mended, take it out of your notes and delete the scenario.",
    "route-broken": "Mend the route, or stop advertising it.",
    "link-broken": "Mend the link, or what it leads to.",
    "passage-missing": "Quote the page as it is now.",
    "page-unlisted": "Add the page to the sitemap, or mark it noindex.",
}
_UNVERIFIED = {
    "scenario-crashed": "Mend the scenario. This says nothing about the product.",
    "scenario-imports-product": "Ask the site, or write the expected value into the scenario.",
    "scenario-invents-route": "Use one of site.routes(), or have the site advertise this route.",
    "scenario-leaves-site": "Check the site's URL. For another host, use a client of your own.",
    "scenario-timeout": "Bound what it waits for, or raise `deadline` under [scenarios].",
    "scenario-inconclusive": "Give the check data that can tell right from wrong.",
    "scenario-not-replayed": 'Go through `site` alone, or opt out with skip_decoy="the reason".',
    "burst-no-overlap": "Make the burst larger, or see that the service takes many connections.",
    "reset-missing": "Give the scenario reset=, a function of the site that puts the service back.",
    "reset-failed": "Mend the reset hook.",
    "dns-failed": "Check the host's name, and this machine's resolver.",
    "connection-failed": "Check that the service is up at that address.",
    "tls-failed": "Check the certificate. SSL_CERT_FILE names a private authority.",
    "request-timeout": "Check the service, or raise `timeout` under [scenarios].",
    "reply-too-large": "Raise `max_body_mb` under [scenarios].",
    "request-cap-reached": "Raise `max_requests` under [scenarios].",
    "routes-unreadable": "Mend that list, or name others in `route_lists` under [scenarios].",
    "route-unchecked": "Look at it in a browser, or write a scenario for it.",
    "pass-timeout": "Raise `deadline` under [scenarios].",
    "variable-unset": "Set the variable in the environment.",
    "command-missing": "Install the command, or give its path.",
    "command-timeout": "Check the command, or raise `timeout` under [scenarios].",
    "target-missing": "Give --url or --command, or set one of them under [scenarios].",
    "target-mismatch": "Point at the right deployment, or update the fingerprint.",
    "port-in-use": "Stop that service, or test it with --no-start.",
    "start-failed": "Run `start` by hand, or raise `start_timeout` under [scenarios].",
    "nothing-to-check": "Write a function with @scenario in scenarios/.",
    "harness-fault": "Make the correction in the scenario.",
}
# Work that was not done cannot be excused.
_ACCEPTABLE = {*_REFUTED, "route-unchecked"}


def finding(
    rule: str,
    about: tuple[object, ...],
    message: str,
    path: str | None = None,
    line: int | None = None,
) -> Finding:
    identity = finding_id(NAME, rule, path, *about)
    standing = Standing.REFUTED if rule in _REFUTED else Standing.UNVERIFIED
    step = next_step(rule).format(id=identity)
    return Finding(
        identity, rule, standing, message, path, line, step, acceptable=rule in _ACCEPTABLE
    )


def next_step(rule: str) -> str:
    return _REFUTED.get(rule) or _UNVERIFIED[rule]
