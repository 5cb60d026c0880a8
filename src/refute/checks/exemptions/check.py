"""The check, from the survey to its result."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from refute.checks.exemptions import groups
from refute.checks.exemptions.ages import ages_of
from refute.checks.exemptions.arguments import Argument
from refute.checks.exemptions.breaches import breaches
from refute.checks.exemptions.hatch import NAME, Hatch
from refute.checks.exemptions.listing import Listing
from refute.checks.exemptions.options import Options
from refute.checks.exemptions.prices import Account, Cost
from refute.checks.exemptions.since import Since
from refute.checks.exemptions.survey import Survey, survey
from refute.core.changes import changes_since
from refute.core.context import Context
from refute.core.errors import CannotCheck
from refute.core.finding import Finding, Standing
from refute.core.result import Result, could_not_run
from refute.core.texts import UNREADABLE
from refute.core.words import counted

_OPEN_TO_DOUBT = (
    *("exemption-blames-double", "exemption-same-argument", "exemption-inadmissible"),
    UNREADABLE,
)


def exemptions(context: Context, options: Options) -> Result:
    changes = None
    if options.since is not None:
        changes = changes_since(context.root, options.since, context.source.files)
    found = survey(context)
    if not found.analysed and not found.files.unread and not found.policies:
        raise CannotCheck(
            "nothing-to-read",
            f"There is no source file, script or workflow in {context.root}.",
            next="Run it in the project's folder.",
        )
    since = changes and Since(changes, found)
    new = since.new_bare() if since else set()
    arguments = groups.arguments_of(found)
    grouped = groups.groups_of(found, arguments)
    context.progress.stage("Asking git for ages")
    by_interest = sorted(found.hatches, key=lambda each: (not each.policy, each not in arguments))
    ages, undated = ages_of(context.root, by_interest, options.everything)
    listing = Listing(ages, options.everything)
    costs, findings = _costs(context, found) if options.cost else ({}, [])
    accounts = [
        Account(policy, since.price(policy) if since else None, costs.get(name))
        for name, policy in found.policies.items()
    ]
    kinds = _by_kind(found.hatches)

    findings += [groups.same_argument(group, found, listing) for group in grouped]
    findings += [
        each for policy in found.policies.values() for each in breaches(policy, found.files)
    ]
    findings += [
        groups.blames_double(x, found) for x in arguments if arguments[x] is Argument.DOUBLE
    ]
    findings += [_no_reason(each, each in new, listing) for each in found.hatches if each.bare]
    findings += found.files.findings(NAME)
    findings += [finding for account in accounts for finding in account.findings()]
    findings += [listing.inventory(kind, hatches) for kind, hatches in kinds.items()]
    findings.sort(key=lambda finding: list(Standing).index(finding.outcome))

    summary = [*_summary(found, kinds), *filter(None, [undated])]
    if since:
        summary.append(f"New since {since.ref}, with neither a rule nor a reason: {len(new):,}.")
    summary += [line for account in accounts for line in account.summary(options.since)]
    measurements = {
        "kinds": {kind: len(hatches) for kind, hatches in kinds.items()},
        "left_out": found.left_out,
        "since": since and {"ref": since.ref, "base": since.base, "new_bare": len(new)},
        "policies": {account.policy.name: account.measurements() for account in accounts},
        "hatches": list(_records(found.hatches, arguments, grouped, listing)),
    }
    untimed = {each for account in accounts for each in account.untimed_ids()}
    selected = len(found.analysed | found.files.unread.keys())
    return Result(
        NAME, selected, len(found.analysed), tuple(map(_with_its_id, findings)),
        measurements, tuple(summary),
        looked_at=lambda identity, _: identity not in untimed,
    )  # fmt: skip


def _with_its_id(finding: Finding) -> Finding:
    """Where refute judges words or cannot read, the user may know better, and needs the id."""
    if finding.outcome is Standing.NOTE or finding.rule not in _OPEN_TO_DOUBT:
        return finding
    command = f'refute accept {finding.id} --reason "..."'
    return dataclasses.replace(finding, message=f"{finding.message}\nTo let it stay: {command}")


def _costs(context: Context, found: Survey) -> tuple[dict[str, dict[str, Cost]], list[Finding]]:
    # The engine is loaded only if something is to be run.
    from refute.checks.exemptions.cost import costs

    try:
        if not found.policies:
            raise CannotCheck(
                "exemption-cost-unknown",
                "--cost times the files that a policy exempts, and there is no policy.",
                next="Add an [exemptions.NAME] table to refute.toml.",
            )
        return costs(context, list(found.policies.values()), found.files.first_line), []
    except CannotCheck as error:
        return {}, list(could_not_run(NAME, error).findings)


def _by_kind(hatches: Sequence[Hatch]) -> dict[str, list[Hatch]]:
    """The user's own first, then refute's, then the commonest."""
    kinds = defaultdict(list)
    for hatch in hatches:
        kinds[hatch.kind].append(hatch)
    order = sorted(
        kinds,
        key=lambda k: (not kinds[k][0].policy, not k.startswith("refute-"), -len(kinds[k]), k),
    )
    return {kind: kinds[kind] for kind in order}


def _no_reason(hatch: Hatch, new: bool, listing: Listing) -> Finding:
    what = f"A new {hatch.kind}" if new else f"This {hatch.kind}{listing.age(hatch)}"
    about = f"\n  {hatch.anchor[:160]}" if hatch.anchor else ""
    return hatch.finding(
        "exemption-no-reason",
        Standing.REFUTED if new else Standing.NOTE,
        f"{what} names no rule and gives no reason.{about}",
        "Say beside it why it is needed, or remove it.",
    )


def _summary(found: Survey, kinds: Mapping[str, Sequence[Hatch]]) -> Iterator[str]:
    unread = len(found.files.unread)
    files = counted(len(found.analysed) + unread, "file")
    left_out = f" Left out as vendored or generated: {found.left_out:,}." if found.left_out else ""
    yield f"{len(found.analysed):,} of {files} analysed.{left_out}"
    reasoned = sum(bool(hatch.reason) for hatch in found.hatches)
    bare = sum(hatch.bare for hatch in found.hatches)
    if not kinds:
        yield "No exemptions."
        return
    yield (
        f"{counted(len(found.hatches), 'exemption')}: {reasoned:,} with a reason, "
        f"{len(found.hatches) - reasoned - bare:,} with only a rule, {bare:,} with neither."
    )
    yield ", ".join(f"{len(hatches):,} {kind}" for kind, hatches in kinds.items()) + "."


def _records(
    hatches: Sequence[Hatch],
    arguments: Mapping[Hatch, Argument],
    grouped: Sequence[groups.Group],
    listing: Listing,
) -> Iterator[dict[str, Any]]:
    numbers = {hatch: number for number, group in enumerate(grouped) for hatch in group.hatches}
    for hatch in hatches:
        yield {
            "path": hatch.path,
            "line": hatch.line,
            "kind": hatch.kind,
            "policy": hatch.policy,
            "rules": list(hatch.rules),
            "reason": hatch.reason,
            "argument": arguments.get(hatch),
            "group": numbers.get(hatch),
            "age_days": listing.ages.get(hatch),
        }
