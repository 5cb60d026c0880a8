"""Parsing shell. The only file that knows tree-sitter."""

import functools
import re
from collections.abc import Iterable, Iterator

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node as Raw

from refute.pipeline.model import Script, Unreadable
from refute.pipeline.syntax import (
    Assignment,
    Body,
    Case,
    Chain,
    Function,
    Group,
    If,
    Loop,
    Node,
    Output,
    Part,
    Pipe,
    Simple,
    Text,
    Variable,
    Word,
)

_LANGUAGE = tree_sitter.Language(tree_sitter_bash.language())
_SIMPLE = {"command", "declaration_command", "unset_command", "variable_assignments"}
_JOINED = {"list", "pipeline", "negated_command", "redirected_statement"}
_STATEMENTS = {
    *_SIMPLE,
    *_JOINED,
    *("variable_assignment", "test_command", "compound_statement", "subshell"),
    *("if_statement", "while_statement", "for_statement", "c_style_for_statement"),
    *("case_statement", "function_definition"),
}
_WHOLE = {*_STATEMENTS, "comment", ";"}
_OPERATORS = {"&&", "||", "|", "|&", "!"}
_EXPRESSIONS = {"unary_expression", "binary_expression", "parenthesized_expression"}
_EXPANSION = re.compile(r"\$\{([#!]?(?:\w+|[@*?$!#-]))(\[[^]]*\])?(:?[-=?+]|%%?|##?|.?)", re.DOTALL)
_MISPARSED = {
    r"\b(for \w+) do\b": r"\1; do",
    r"\$\{(\w+):[$ (\w][^{}\n]*\}": r"${\1#_}",
    r"\\\$\{": r"_{",
    r"\$\(\([^()\n]*\)\)": r"${arithmetic}",
    r"\\[()]": "_",
    r"\s\d?[<>]&-": "",
    r"(?<=\s)<>": "<",
    r"\b(for \w+ in) *;": r"\1 ${nothing};",
    r"\bcase +in\b(?! +in\b)": "case ${nothing} in",
    r"(?<![^\s;(])\[ ": "test ",
    r"(?m)(^[ \t]*\w+=\S+) +\d?> */dev/null(?= *($|[;&|]))": r"\1",
    r"(?<![$\\])\$(?=[)/|])": "_",
    r"(?m)(?<=[*?\w])' '(?=\S*(\)| *\| *\\)$)": "_",
    r"(?<=[\w/ ])[!@+?*]\([\w.*|-]+\)": "*",
}
"""Valid shell that the grammar refuses, and what can stand for it on the same line."""


def parse(script: Script) -> Body:
    """Raises Unreadable. The tree is shared among callers, so leave it as it is."""
    try:
        found = _parse(script.text)
    except RecursionError:
        place = script.place(0)
        raise Unreadable(place.path, place.line, "Its shell is nested too deeply.") from None
    if isinstance(found, int):
        place = script.place(found)
        raise Unreadable(place.path, place.line, "The shell parser cannot read this line.")
    return found


@functools.lru_cache(maxsize=512)
def _parse(text: str) -> Body | int:
    """The statements, or the row of the first error."""
    node = _tree(text)
    if node.has_error:
        for pattern, plainer in _MISPARSED.items():
            text = re.sub(pattern, plainer, text)
        node = _tree(text)
    if not node.has_error:
        return _body(node.children)
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    # What the parser gives up on can start with statements that are whole.
    return _row(next((child for child in node.children if child.type not in _WHOLE), node))


def _tree(text: str) -> Raw:
    return tree_sitter.Parser(_LANGUAGE).parse(text.encode("utf-8", "replace") + b"\n").root_node


def _source(node: Raw) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _row(node: Raw) -> int:
    return node.start_point[0]


def _body(nodes: Iterable[Raw]) -> Body:
    body: Body = []
    for node in nodes:
        if node.type in _STATEMENTS:
            body.append(_chain(_tokens(node)) if node.type in _JOINED else _statement(node))
        elif node.type == "&" and body:
            body[-1] = Group(body[-1].row, [body[-1]], subshell=True, background=True)
    return body


def _tokens(top: Raw) -> list[Node | str]:
    """Commands and operators in a row.

    The grammar binds a redirection to all that stands before it, so that `a && b 2>&1 | c` comes
    out as `(a && b) | c`. Only the order of its leaves can be trusted.
    """
    tokens: list[Node | str] = []
    pending = [top]
    while pending:
        node = pending.pop()
        if node.type in _JOINED:
            pending += node.children[::-1]
        elif node.type in _OPERATORS:
            tokens.append(node.type)
        elif node.type in _STATEMENTS:
            tokens.append(_statement(node))
        elif node.type.endswith("_redirect"):
            if not tokens or isinstance(tokens[-1], str):
                tokens.append(Simple(_row(node), "", [], [], []))
            if isinstance(last := tokens[-1], Simple):
                _redirect(last, node)
            if node.type == "heredoc_redirect":
                pending += node.children[::-1]
    return tokens


def _redirect(command: Simple, node: Raw) -> None:
    command.redirects.append(_source(node).partition("\n")[0])
    extra = node.children_by_field_name("destination")[1:] + node.children_by_field_name("argument")
    command.words += map(_word, extra)


def _chain(tokens: list[Node | str]) -> Node:
    links: Body = []
    operators: list[str] = []
    stages: Body = []
    negated = False
    for token in (*tokens, "&&"):
        if not isinstance(token, str):
            stages.append(token)
        elif token == "!":
            negated = not negated
        elif token in ("&&", "||") and stages:
            alone = len(stages) == 1 and not negated
            links.append(stages[0] if alone else Pipe(stages[0].row, stages, negated))
            operators.append(token)
            stages, negated = [], False
    return links[0] if len(links) == 1 else Chain(links[0].row, links, operators[:-1])


def _statement(node: Raw) -> Node:
    kind, row, field = node.type, _row(node), node.children_by_field_name
    if kind in _SIMPLE or kind == "variable_assignment":
        return _simple(node)
    if kind == "test_command" or node.children[0].type == "((":
        return Simple(row, _source(node), list(map(_word, _operands(node))), [], [])
    if kind == "if_statement":
        return _if(node.children)
    if kind == "case_statement":
        arms = [
            (list(map(_word, arm.children_by_field_name("value"))), _body(arm.children))
            for arm in node.children
            if arm.type == "case_item"
        ]
        return Case(row, _word(field("value")[0]), arms)
    if kind == "function_definition":
        body = _body(field("body"))
        if isinstance(only := body[0], Group) and not only.subshell:
            body = only.body
        return Function(row, _source(field("name")[0]), body)
    if kind in ("compound_statement", "subshell"):
        return Group(row, _body(node.children), subshell=kind == "subshell")
    condition = _body(field("condition")) if kind == "while_statement" else []
    variable = "".join(map(_source, field("variable")))
    body = _body(field("body")[0].children)
    return Loop(row, condition, body, variable, list(map(_word, field("value"))))


def _if(nodes: list[Raw]) -> If:
    """`nodes` start with `if` or `elif`, and the clauses that follow come last."""
    then = next(index for index, node in enumerate(nodes) if node.type == "then")
    clauses = [node for node in nodes if node.type in ("elif_clause", "else_clause")]
    otherwise: Body = []
    if clauses and clauses[0].type == "elif_clause":
        otherwise = [_if([*clauses[0].children, *clauses[1:]])]
    elif clauses:
        otherwise = _body(clauses[0].children)
    return If(_row(nodes[0]), _body(nodes[:then]), _body(nodes[then:]), otherwise)


def _operands(node: Raw) -> Iterator[Raw]:
    for child in node.children:
        if child.type in _EXPRESSIONS:
            yield from _operands(child)
        else:
            yield child


def _simple(node: Raw) -> Simple:
    command = Simple(_row(node), _source(node), [], [], [])
    end = -1
    for child in [node] if node.type == "variable_assignment" else node.children:
        if child.type == "variable_assignment":
            command.assignments.append(_assignment(child))
        elif child.type.endswith("_redirect"):
            _redirect(command, child)
        elif child.type != "comment":
            word = _word(child)
            if child.start_byte == end:
                before = command.words.pop()
                word = Word(before.source + word.source, _mended(before.parts + word.parts))
            command.words.append(word)
            end = child.end_byte
    return command


def _assignment(node: Raw) -> Assignment:
    name, operator, *value = node.children
    array = bool(value) and value[0].type == "array"
    words = [each for each in value[0].named_children if each.type != "comment"] if array else value
    return Assignment(_source(name), list(map(_word, words)), array, operator.type == "+=")


def _word(node: Raw) -> Word:
    source = _source(node)
    if node.type == "word" and "\\" not in source:
        return Word(source, (Text(source),))
    return Word(source, _mended(_parts(node, quoted=False)))


def _mended(parts: Iterable[Part]) -> tuple[Part, ...]:
    """In `$a.$b.c`, the grammar takes the second `$` for text."""
    found: list[Part] = []
    for part in parts:
        name = isinstance(part, Text) and found[-1:] == [Text("$")] and re.match(r"\w+", part.value)
        if name:
            found[-1:] = [Variable(name[0], quoted=False), Text(name.string[name.end() :])]
        else:
            found.append(part)
    return tuple(found)


def _parts(node: Raw, quoted: bool) -> Iterator[Part]:
    kind, source = node.type, _source(node)
    if kind in ("command_name", "concatenation", "translated_string"):
        for child in node.children:
            yield from _parts(child, quoted)
    elif kind == "string":
        yield from _string(node)
    elif kind in ("raw_string", "ansi_c_string"):
        yield Text(source.removeprefix("$")[1:-1])
    elif kind == "simple_expansion":
        yield Variable(source.strip()[1:], quoted)
    elif kind == "expansion" and (match := _EXPANSION.match(source.strip())):
        operator = match[3].rstrip("}")
        start = node.end_byte - len(source.strip()[match.end() :].encode())
        rest = [child for child in node.children[:-1] if child.start_byte >= start]
        operand = tuple(part for child in rest for part in _parts(child, quoted))
        yield Variable(match[1], quoted, operator, operand)
    elif kind in ("command_substitution", "process_substitution"):
        yield Output(_body(node.children), quoted)
    else:
        yield Text(re.sub(r"\\(.)", r"\1", source))


def _string(node: Raw) -> Iterator[Part]:
    data, start = node.text or b"", node.start_byte
    done = data.index(b'"') + 1
    for child in node.named_children:
        if child.type != "string_content":
            # White space before an expansion is counted as part of it.
            text = child.text or b""
            begins = child.end_byte - len(text.lstrip()) - start
            yield _unescaped(data[done:begins])
            yield from _parts(child, quoted=True)
            done = child.end_byte - start
    yield _unescaped(data[done:-1])


def _unescaped(data: bytes) -> Text:
    return Text(re.sub(r'\\(["\\$`])|\\\n', r"\1", data.decode("utf-8", "replace")))
