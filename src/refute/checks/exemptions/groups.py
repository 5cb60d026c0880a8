"""Reading the reasons together: which make the same argument, and which blame a double."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from refute.checks.exemptions.arguments import (
    CLAIMS,
    Argument,
    argument_of,
    is_about_tests,
    tools_in,
)
from refute.checks.exemptions.blame import library_in
from refute.checks.exemptions.hatch import NAME, Hatch
from refute.checks.exemptions.listing import Listing
from refute.checks.exemptions.phrases import plain, stems
from refute.checks.exemptions.subjects import admitted
from refute.checks.exemptions.survey import Survey
from refute.core.finding import Finding, Standing, finding_id

_COPIES = 3
"""How often a reason of no known shape must be repeated to make a group."""
_EXCUSES = (Argument.DOUBLE, Argument.REAL_TOOL, Argument.FLAKY, Argument.SLOW, Argument.TEMPORARY)
_CIRCUMSTANCES = (Argument.UNREACHABLE, Argument.PLATFORM, Argument.VERSION, Argument.UNAVAILABLE)
"""Too broad to hold against a policy's markers, every one of which says what it needs."""


@dataclass(frozen=True)
class Group:
    policy: str | None
    argument: Argument | None
    """None if they only have the same words."""
    words: str
    hatches: list[Hatch]


def arguments_of(survey: Survey) -> dict[Hatch, Argument]:
    known: dict[tuple[str, bool, bool], Argument | None] = {}
    found = {}
    for hatch in filter(lambda hatch: hatch.reason, survey.hatches):
        about_tests = bool(hatch.policy) or is_about_tests(hatch.kind)
        key = hatch.reason, about_tests, bool(hatch.policy)
        if key not in known:
            by_name = about_tests and survey.doubles.blamed_by_name(hatch.reason)
            known[key] = Argument.DOUBLE if by_name else argument_of(*key)
        if (argument := known[key]) and not (hatch.policy and argument in _CIRCUMSTANCES):
            found[hatch] = argument
    return found


def groups_of(survey: Survey, arguments: dict[Hatch, Argument]) -> list[Group]:
    """Those under a policy first, then the most telling argument. A policy's span two files."""
    members = defaultdict(list)
    for hatch in filter(lambda hatch: hatch.reason, survey.hatches):
        argument = arguments.get(hatch)
        words = "" if argument else " ".join(sorted(stems(hatch.reason)))
        members[hatch.policy, argument, words].append(hatch)
    groups = [
        Group(policy, argument, words, hatches)
        for (policy, argument, words), hatches in members.items()
        if len({each.path if policy else each for each in hatches}) >= (2 if argument else _COPIES)
    ]
    order = [*Argument, None]
    return sorted(
        groups, key=lambda each: (not each.policy, order.index(each.argument), -len(each.hatches))
    )


def same_argument(group: Group, survey: Survey, listing: Listing) -> Finding:
    accused = [each for each in group.hatches if _answers_for(each, group.argument, survey)]
    claim, next = ("", "Say it once, where they all can share it.")
    if group.argument:
        claim, next = CLAIMS[group.argument]
    under = f" under {group.policy}" if group.policy else ""
    says = f"make the same argument: {claim}" if claim else "are the same sentence"
    lines = [f"{len(group.hatches):,} reasons{under} {says}.", *listing.lines(group.hatches)]
    if group.argument is Argument.REAL_TOOL:
        lines += _shared_tools(group)
    # An accepted group must come back when it grows.
    paths = sorted({each.path for each in accused})
    identity = finding_id(NAME, "same", group.policy, str(group.argument), group.words, paths)
    first = (accused or group.hatches)[0]
    outcome = Standing.REFUTED if accused else Standing.NOTE
    message = "\n".join(lines)
    return Finding(
        identity, "exemption-same-argument", outcome, message, first.path, first.line, next
    )


def blames_double(hatch: Hatch, survey: Survey) -> Finding:
    meant = survey.doubles.meant_by(hatch.reason, hatch.path)
    library = library_in(hatch.reason)
    ending = "and this exemption is not needed."
    if library and not survey.doubles.named_in(hatch.reason):
        about = f"That blames {library}, a double from outside the project."
        next = f"Wrap {library} in a double of your own that does this, {ending}"
    elif meant:
        about = f"That blames a double that the project owns: {' or '.join(map(str, meant[:3]))}."
        next = f"Teach {meant[0].name} in {meant[0].path} what the reason says it lacks, {ending}"
    elif owned := survey.doubles.all:
        more = f" and {len(owned) - 3:,} more" if len(owned) > 3 else ""
        about = f"That blames a double. The project has {', '.join(map(str, owned[:3]))}{more}."
        next = f"Teach the double what the reason says it lacks, {ending}"
    else:
        about = "That blames a double, though refute finds none in the project."
        next = f"Write or extend one that does what the reason asks, {ending}"
    refuted = _answers_for(hatch, Argument.DOUBLE, survey)
    outcome = Standing.REFUTED if refuted else Standing.NOTE
    return hatch.finding("exemption-blames-double", outcome, f'"{hatch.reason}"\n{about}', next)


def _answers_for(hatch: Hatch, argument: Argument | None, survey: Survey) -> bool:
    """Under a policy and not listed by name. To repeat a subject that it admits is no excuse."""
    policy = None if hatch.policy is None else survey.policies[hatch.policy]
    if policy is None or policy.lists(hatch.path):
        return False
    return argument in _EXCUSES or not admitted(hatch.reason, policy.config.admissible)


def _shared_tools(group: Group) -> Iterator[str]:
    tools = {tool for hatch in group.hatches for tool in tools_in(hatch.reason)}
    counts = Counter(
        tool
        for hatch in group.hatches
        for tool in sorted(tools.intersection(re.findall(r"[\w+.-]*\w", plain(hatch.reason))))
    )
    shared = [(tool, count) for tool, count in counts.most_common(5) if count > 1]
    for tool, count in shared:
        yield f"{count:,} of them check {tool}: one contract test would serve."
