"""YAML as nodes, which keep their lines and their spelling."""

import re
from collections.abc import Iterator

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from refute.pipeline.files import Files
from refute.pipeline.model import Place, Unreadable

__all__ = ["MappingNode", "Node", "ScalarNode", "SequenceNode"]

MAX_DEPTH = 100
MAX_NODES = 200_000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def documents(files: Files, path: str) -> list[Node]:
    text = files.text(path)
    try:
        _measure(text, path)
        return list(yaml.compose_all(text, _LOADER))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        why = getattr(error, "problem", None) or str(error).partition("\n")[0]
        line = min(mark.line + 1, text.rstrip("\n").count("\n") + 1) if mark else 1
        raise Unreadable(path, line, f"It is not valid YAML: {why}.") from None


def _measure(text: str, path: str) -> None:
    """libyaml's composer recurses with no limit, and aliases can stand for a tree of any size."""
    if not re.search(r"&\w", text) and sum(map(text.count, ("[", "{", "- ", ": ", "? "))) < 2000:
        return
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, _LOADER):
        total += sizes.get(event.anchor, MAX_NODES) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1
        if len(opened) > MAX_DEPTH or total > MAX_NODES:
            why = f"It has over {MAX_DEPTH} levels or {MAX_NODES:,} nodes, or an alias of nothing."
            raise Unreadable(path, event.start_mark.line + 1 if event.start_mark else 1, why)


def read(files: Files, path: str) -> Node | None:
    """The last document, since GitLab puts a header before it. Raises Unreadable."""
    found = files.parsed(documents, path)
    return found[-1] if found else None


def pairs(node: Node | None) -> dict[str, tuple[Node, Node]]:
    """A mapping's keys and values by name, with `<<` merged. Empty for any other node."""
    found: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value if isinstance(node, MappingNode) else ():
        if key.value == "<<":
            for other in items(value):
                found = pairs(other) | found
        elif isinstance(key, ScalarNode):
            found[key.value] = key, value
    return found


def mapping(node: Node | None) -> dict[str, Node]:
    return {name: value for name, (_, value) in pairs(node).items()}


def get(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        node = mapping(node).get(key)
    return node


def items(node: Node | None) -> list[Node]:
    """A sequence's items. Any other node is a sequence of one."""
    return list(node.value) if isinstance(node, SequenceNode) else [node] if node else []


def text(node: Node | None, *keys: str) -> str:
    node = get(node, *keys)
    return str(node.value) if isinstance(node, ScalarNode) else ""


def line(node: Node) -> int:
    return int(node.start_mark.line) + 1


def places(files: Files, path: str, node: Node) -> Iterator[Place]:
    """Where each line of a scalar's value was written."""
    rows = str(node.value).split("\n")
    style = node.style if isinstance(node, ScalarNode) else ""
    at = line(node) + (style in ("|", ">"))
    if style == "|" or (len(rows) == 1 and node.end_mark.line < at):
        yield from (Place(path, at + row) for row in range(len(rows)))
        return
    source = files.parsed(_lines, path)
    start = at
    for row in rows:
        if word := "".join(row.split()[:1]):
            later = range(start, min(node.end_mark.line + 1, len(source)) + 1)
            at = next((number for number in later if word in source[number - 1]), at)
            start = at + 1
        yield Place(path, at)


def _lines(files: Files, path: str) -> list[str]:
    return files.text(path).split("\n")
