"""Making sure that the target is the system that was meant, before anything is measured."""

import json
import re
from collections.abc import Sequence

from refute.checks.scenarios import steps
from refute.checks.scenarios.messages import Target
from refute.checks.scenarios.program import launcher
from refute.checks.scenarios.secrets import Secrets
from refute.core.scratch import temporary_folder
from refute.core.tables.scenarios import FingerprintConfig
from refute.scenarios.internal.identity import expanded
from refute.scenarios.internal.reply import pick
from refute.scenarios.internal.site import Site
from refute.scenarios.internal.trail import Trouble


def confirm(prints: Sequence[FingerprintConfig], target: Target, secrets: Secrets) -> list[str]:
    """A line on each fingerprint that matched. Raises Trouble at the first that does not."""
    return [_confirm(each, target, secrets) for each in prints]


def _confirm(wanted: FingerprintConfig, target: Target, secrets: Secrets) -> str:
    expected = expanded(wanted.equals or wanted.contains, "A fingerprint").strip()
    source = wanted.path or f"the output of `{' '.join(wanted.args or ())}`"
    part = wanted.header or wanted.json
    what = f"`{part}` of {source}" if part else source
    with temporary_folder() as home:
        (folder := home / "folder").mkdir()
        launch = launcher(target.program, target.limits.max_body) if target.program else None
        setting = target.setting(folder, launch)
        found, trail = _read(wanted, Site(setting)), setting.trail
    if found is not None and (found == expected if wanted.equals else _holds(found, expected)):
        return secrets.hide(f"{what} {'is' if wanted.equals else 'holds'} {expected}")
    secrets.learn(trail.steps)
    seen = "could not be read" if found is None else f"is {steps.cut(secrets.hide(found), 200)!r}"
    verb = "be" if wanted.equals else "hold"
    message = (
        f"This is not the system that was meant: {what} should {verb} {expected!r}, and {seen}."
    )
    raise Trouble(
        "target-mismatch", "\n".join([message, *steps.describe(trail.steps, target, secrets)])
    )


def _read(wanted: FingerprintConfig, site: Site) -> str | None:
    site = site.as_identity(wanted.identity) if wanted.identity else site
    if wanted.args is not None:
        ran = site.run(*wanted.args)
        text, sound = ran.stdout or ran.stderr, ran.status == 0
    else:
        reply = site.get(wanted.path)
        if wanted.header:
            return reply.headers.get(wanted.header)
        text, sound = reply.text, reply.status_code < 300
    if not sound or not wanted.json:
        return text.strip() if sound else None
    try:
        # A version such as 1.10 must be compared as it was written.
        value = pick(json.loads(text, parse_float=str), wanted.json)
    except (ValueError, LookupError, RecursionError):
        return None
    return value if isinstance(value, str) else json.dumps(value)


def _holds(text: str, part: str) -> bool:
    """Version 1.2 is not in 11.2 or 1.20. A short commit id is in the whole one."""
    before = r"(?<!\d)(?<!\d\.)" if part[0].isdigit() else ""
    after = r"(?!\d)" if re.search(r"(\.|^|\s)\d+$", part) and not part.isalnum() else ""
    return bool(re.search(before + re.escape(part) + after, text))
