"""The names under which a test can import the project's objects, and which of them are public."""

from __future__ import annotations

import enum
import inspect
import sys
from collections.abc import Collection, Iterator
from types import FunctionType, ModuleType
from typing import Any

from . import literals
from .held import namespace
from .program import Kind, Node, Program, nodes

_MOST_WRAPPERS = 8


def is_private(name: str) -> bool:
    return any(part[:1] == "_" and not part.endswith("__") for part in name.split("."))


def resolve(module: str, path: str) -> Any:
    if module not in sys.modules:
        __import__(module)
    found = sys.modules[module]
    for part in filter(None, path.split(".")):
        found = getattr(found, part)
    return found


def layers(thing: object) -> Iterator[FunctionType]:
    """The functions that calling, reading or setting `thing` leads to, outermost first."""
    if isinstance(thing, property):
        for part in filter(None, (thing.fget, thing.fset)):
            yield from layers(part)
        return
    for _ in range(_MOST_WRAPPERS):
        if isinstance(thing, FunctionType):
            yield thing
        inner = thing.__func__ if isinstance(thing, classmethod | staticmethod) else None
        held = namespace(thing)
        if (thing := inner or held.get("__wrapped__") or held.get("func")) is None:
            return


class Names:
    def __init__(self, files: Collection[str], tree: str) -> None:
        """`files` are the project's sources. Any other under `tree` belongs to the tests."""
        self.files, self.tree = frozenset(files), tree + "/"
        self.modules: dict[str, ModuleType] = {}
        self.things: dict[tuple[str, str], Any] = {}
        """Each function, class and object of the project, under its best name."""
        self._by_id: dict[int, tuple[str, str]] = {}
        self._public: set[tuple[str, str]] = set()
        self._loaded = 0

    def refresh(self) -> bool:
        """Take in what has been imported since the last call, and say whether there was any."""
        if len(sys.modules) == self._loaded:
            return False
        self._loaded = len(sys.modules)
        modules = self.loaded()
        if modules == self.modules:
            return False
        self.modules, self.things, self._by_id = modules, {}, {}
        offers = [
            (not self._offers(name, held, key, thing), name.count("."), name, key, thing)
            for name, module in modules.items()
            for held in [namespace(module)]
            for key, thing in list(held.items())
            if key[:2] != "__" and self.owns(thing if _is_definition(thing) else type(thing), thing)
        ]
        for hidden, _, name, key, thing in sorted(offers, key=lambda offer: offer[:4]):
            if self._by_id.setdefault(id(thing), (name, key)) == (name, key):
                self.things[name, key] = thing
            if not hidden:
                self._public.add((name, key))
        return True

    def loaded(self) -> dict[str, ModuleType]:
        return {
            name: module
            for name, module in list(sys.modules.items())
            if namespace(module).get("__file__") in self.files and name != "__main__"
        }

    def owns(self, definition: Any, instance: object = None) -> bool:
        """Whether the project defines this class or function, or what `instance` wraps."""
        module = getattr(definition, "__module__", None)
        if isinstance(module, str) and module in self.modules:
            return True
        return any(each.__code__.co_filename in self.files for each in layers(instance))

    def in_tests(self, definition: Any) -> bool:
        module = sys.modules.get(getattr(definition, "__module__", None) or "")
        file = namespace(module).get("__file__") or ""
        return file.startswith(self.tree) and file not in self.files and "-packages/" not in file

    def of(self, thing: Any) -> Node | None:
        """Its name, if it is the project's or can be imported from a library."""
        if name := self._by_id.get(id(thing)):
            return Node(Kind.NAME, name)
        if isinstance(thing, enum.Enum):
            owner = self.of(type(thing))
            member = owner and (thing.name or "").isidentifier()
            return (owner and member and _within(owner, thing.name)) or None
        if isinstance(thing, ModuleType):
            ours = namespace(thing).get("__file__", "") or ""
            usable = sys.modules.get(thing.__name__) is thing
            usable &= not ours.startswith(self.tree) or ours in self.files
            return Node(Kind.NAME, (thing.__name__, "")) if usable else None
        if not _is_definition(thing) or self.in_tests(thing):
            return None
        module, path = getattr(thing, "__module__", None), getattr(thing, "__qualname__", "<")
        if module is None and (bound := getattr(thing, "__self__", None)) is not None:
            module, path = type(bound).__module__, thing.__name__
        if not isinstance(module, str) or "<" in path:
            return None
        for place in (module.partition(".")[0].lstrip("_"), module):
            try:
                if place in sys.modules and resolve(place, path) == thing:
                    return Node(Kind.NAME, (place, path))
            except AttributeError:
                continue
        return None

    def exports(self) -> dict[object, object]:
        """The best name of each class, by its module and its own name."""
        classes = ((name, thing) for name, thing in self.things.items() if isinstance(thing, type))
        return {(thing.__module__, thing.__qualname__): name for name, thing in classes}

    def is_public(self, node: Node) -> bool:
        module, path = node.data
        if module not in self.modules or not path:
            return not is_private(f"{module}.{path}")
        return (module, path.partition(".")[0]) in self._public and not is_private(path)

    def private_part(self, program: Program) -> str:
        """The first name in it that is not of the public interface, if there is one."""
        for node in nodes(program):
            if node.kind is Kind.NAME and not self.is_public(node):
                return str(node.data[1] or node.data[0])
            if node.kind is Kind.ATTRIBUTE and is_private(node.data):
                return str(node.data)
        return ""

    def _offers(self, module: str, held: dict[str, Any], key: str, thing: object) -> bool:
        if is_private(f"{module}.{key}"):
            return False
        if isinstance(listed := held.get("__all__"), list | tuple):
            return key in listed
        home = getattr(thing, "__module__", module) if _is_definition(thing) else module
        return home == module or "__path__" in held or is_private(home)


def _within(owner: Node, name: str) -> Node:
    return Node(Kind.NAME, (owner.data[0], f"{owner.data[1]}.{name}"))


def _is_definition(thing: object) -> bool:
    kind = type(thing)
    return kind not in literals.SIMPLE and (issubclass(kind, type) or inspect.isroutine(thing))
