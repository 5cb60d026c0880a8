"""Run as a script: reads sources by path as JSON, and prints the trees of those it parses."""

import ast
import contextlib
import json
import sys


def plain(value: object) -> object:
    if isinstance(value, ast.AST):
        names = [name for name in (*value._fields, *value._attributes) if hasattr(value, name)]
        return {"_": type(value).__name__, **{name: plain(getattr(value, name)) for name in names}}
    if isinstance(value, list):
        return [plain(each) for each in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return repr(value) if value else ""


if __name__ == "__main__":
    found = {}
    for path, source in json.load(sys.stdin).items():
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            found[path] = plain(ast.parse(source))
    json.dump(found, sys.stdout)
