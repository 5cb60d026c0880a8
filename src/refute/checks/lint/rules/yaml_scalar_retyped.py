"""`yaml-scalar-retyped`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule, workflow
from refute.checks.lint.subjects import Document
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline import github, yaml_file
from refute.pipeline.model import (
    Place,
    Unreadable,
)

_MAY_HOLD = re.compile(r"(?m)[\s\[,](\d+\.\d*0|0\d+|\d+:[0-5]?\d|NO|no|ON|on)\s*($|[],}#])")
_VERSION = re.compile(
    r"(?i)version|[-_]ver$|[-_]python$|^(py(thon)?|go(lang)?|node|ruby|php|perl"
    r"|django|rust|toolchain|elixir|otp|julia|k8s|tag|rev|ref)s?$"
)
_CODE = re.compile(r"(?i)(^|[-_])(country|country.code|lang|language|locale|province)$")
_IDENTIFIER = re.compile(r"(?i)(^|[-_])(sha|rev|ref|commit|tag|zip|pin|id|code|account|version)$")


def find(file: Document) -> Iterator[Hit]:
    if not _MAY_HOLD.search(file.text) or file.path.endswith(".travis.yml"):
        return
    try:
        tops = file.reader.follower.files.parsed(yaml_file.documents, file.path)
    except Unreadable:
        # A template is not YAML until it is filled in.
        if "{{" in file.text or "{%" in file.text:
            return
        raise
    old_rules = not github.is_workflow(file.path)
    pending: list[tuple[str, yaml_file.Node, list[yaml_file.Node]]] = [
        ("", top, []) for top in tops
    ]
    while pending:
        key, node, siblings = pending.pop()
        if isinstance(node, yaml_file.SequenceNode):
            pending += ((key, item, node.value) for item in node.value)
        pending += ((name, value, []) for name, value in yaml_file.mapping(node).items())
        plain = (
            isinstance(node, yaml_file.ScalarNode)
            and not node.style
            and not node.tag.endswith(":str")
        )
        if plain and (read := _read_as(key, node.value, siblings, old_rules)):
            yield Hit(
                Place(file.path, yaml_file.line(node)),
                f"`{node.value}` under `{key}` is read as {read}.",
            )


def _read_as(key: str, text: str, siblings: list[yaml_file.Node], old_rules: bool) -> str | None:
    if re.fullmatch(r"\d+\.\d*[1-9]0+", text) and _VERSION.search(key):
        return f"the number {text.rstrip('0')}"
    if re.fullmatch(r"0[0-7]+", text) and _IDENTIFIER.search(key):
        return f"the number {int(text, 8 if old_rules else 10)}"
    if old_rules and key == "ports" and (match := re.fullmatch(r"([1-9]\d*):([0-5]?\d)", text)):
        return f"the number {int(match[1]) * 60 + int(match[2])} in YAML 1.1"
    if old_rules and text.lower() in ("no", "on"):
        codes = [
            each for each in map(yaml_file.text, siblings) if re.fullmatch(r"[A-Za-z]{2}", each)
        ]
        if _CODE.search(key) or any(each.lower() not in ("no", "on") for each in codes):
            return "true" if text.lower() == "on" else "false"
    return None


RULE = Rule(
    Explanation(
        rule="yaml-scalar-retyped",
        outcome=Standing.REFUTED,
        summary="YAML reads an unquoted value as something other than what is written.",
        reason=(
            "`3.10` is the number 3.1, so the job tests another version than it names, or none. "
            "In YAML 1.1, `NO` in a list of codes is false, and `0123` is 83."
        ),
        remedy="Put the value in quotes.",
        faulty=workflow("uses: actions/setup-python@v5\nwith:\n  python-version: 3.10"),
        sound=workflow('uses: actions/setup-python@v5\nwith:\n  python-version: "3.10"'),
    ),
    find,
)
