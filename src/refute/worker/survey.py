"""The worker's reading job: make each file's mutants, and its probed and plain bytecode.

It runs nothing of the project. It is in the worker because only the project's interpreter is sure
to know the project's syntax.
"""

from __future__ import annotations

import ast
import gc
import itertools
import os
from collections.abc import Iterator, Sequence

from .channel import Channel, Message
from .mutants.generate import generate
from .mutants.model import Mutant, Operator
from .mutants.redundant import redundant
from .mutants.source import Source, UnreadableSource
from .probes import bytecode, insert, sites
from .probes.defaults import Default, is_literal, literal_default


def main(channel: Channel, job: Message) -> None:
    """Answer with one message a file, and then, since the baseline can start without it, with
    the mutants that compile to nothing new."""
    gc.disable()
    operators = [Operator(name) for name in job["operators"]]
    marks, kinds = itertools.count(), itertools.count()
    made = {}
    for path in job["sources"]:
        try:
            source = _read(job, path)
            generated = generate(source, operators)
            probes = _probe(source, generated.mutants, job, marks, kinds)
        except (UnreadableSource, SyntaxError, RecursionError) as error:
            line = getattr(error, "line", None) or getattr(error, "lineno", None) or 1
            cause = getattr(error, "cause", None) or getattr(error, "msg", None) or str(error)
            channel.send({"path": path, "line": line, "unreadable": cause})
            continue
        made[path] = generated.mutants
        left_out = {reason.value: count for reason, count in generated.left_out.items()}
        mutants = [mutant.to_wire() for mutant in generated.mutants]
        channel.send({"path": path, "mutants": mutants, "left_out": left_out, **probes})
        gc.collect(0)
    channel.send({"marks": next(marks), "kinds": next(kinds)})

    dropped = {}
    for path, found in made.items():
        source = _read(job, path)
        dropped[path] = {key: why.value for key, why in redundant(source, found).items()}
        plain = os.path.join(job["plain"], path)
        bytecode.write(plain, bytecode.build(source.text, plain), source.data)
        gc.collect(0)
    channel.send({"redundant": dropped})


def _read(job: Message, path: str) -> Source:
    with open(os.path.join(job["template"], path), "rb") as file:
        return Source(path, file.read())


def _probe(
    source: Source,
    mutants: Sequence[Mutant],
    job: Message,
    marks: Iterator[int],
    kinds: Iterator[int],
) -> Message:
    """Write the file's probed bytecode, and say which bytes of the marks concern each mutant."""
    filename = os.path.join(job["tree"], source.path)
    tree = bytecode.parse(source.text, filename)
    loaded = next(marks)
    marked: dict[int, tuple[sites.Site, int]] = {}
    noted: dict[tuple[int, int], tuple[sites.Site | None, int]] = {}
    reach, operands, spots, signatures = [], [], [], []
    for mutant in mutants:
        start, end = sites.place(source, mutant.start), sites.place(source, mutant.end)
        default = _literal_default(source, tree, mutant, start, end)
        site = default.entry() if default else sites.reach_site(tree, start, end, mutant.statement)
        signatures.append(default and f"{source.path}:{default.first_line}")
        if site and id(site.node) not in marked:
            marked[id(site.node)] = site, next(marks)
        reach.append(marked[id(site.node)][1] if site else loaded)
        spots.append(site and _spot(source, site.node))
        for span in mutant.operands:
            if span not in noted:
                first, last = (sites.place(source, offset) for offset in span)
                noted[span] = sites.expression_site(tree, first, last), next(kinds)
        operands.append([noted[span][1] for span in mutant.operands])

    for site, index in noted.values():
        if site:
            insert.note_kind(site, index)
    insert.mark_sites(marked.values())
    insert.add_preamble(tree, job["marks"], loaded)
    bytecode.write(filename, bytecode.build(tree, filename))
    probes = zip(reach, operands, spots, signatures, strict=True)
    return {"loaded": loaded, "probes": list(probes)}


def _literal_default(
    source: Source, tree: ast.AST, mutant: Mutant, start: sites.Place, end: sites.Place
) -> Default | None:
    """The default argument that the mutant edits, if it is a literal before and after."""
    if mutant.statement or (default := literal_default(tree, start, end)) is None:
        return None
    first, last = source.span(default.node)
    text = source.text[first : mutant.start] + mutant.replacement + source.text[mutant.end : last]
    try:
        [edited] = bytecode.parse(f"({text})", "<default>").body
    except SyntaxError:
        return None
    return default if isinstance(edited, ast.Expr) and is_literal(edited.value) else None


def _spot(source: Source, node: ast.AST) -> tuple[int, int, bool] | None:
    """A whole expression or simple statement at a probe, where a control can be put."""
    if isinstance(node, (ast.If, ast.While)):
        node = node.test
    if (isinstance(node, ast.stmt) and hasattr(node, "body")) or isinstance(node, ast.Match):
        return None
    return (*source.span(node), isinstance(node, ast.stmt))
