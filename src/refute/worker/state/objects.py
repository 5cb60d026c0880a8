"""What an object holds, read without running any code of the project."""

from __future__ import annotations

import gc
import sys
import types
from collections.abc import Callable
from typing import Any, cast

from . import frameworks

ATOMS = frozenset(
    {type(None), bool, int, float, complex, str, bytes, range, object, types.EllipsisType}
)

FROZEN = (
    tuple,
    frozenset,
    types.FunctionType,
    types.MethodType,
    types.BuiltinFunctionType,
    types.MappingProxyType,
    property,
    staticmethod,
    classmethod,
)
"""These never change, though what they hold may."""

_INERT = (
    types.CodeType,
    types.FrameType,
    types.TracebackType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
    types.WrapperDescriptorType,
    types.MethodDescriptorType,
    types.GenericAlias,
)
_MACHINERY = frozenset(
    {"_pytest", "pluggy", "hypothesis", "typing", "_abc", "importlib", "_frozen_importlib"}
    | {"_frozen_importlib_external", "_refute_worker", "__future__", "_sitebuiltins", "freezegun"}
)

BOOKKEEPING = frozenset(
    {"__builtins__", "__loader__", "__spec__", "__warningregistry__", "__slotnames__", "__doc__"}
    | {"__annotations__", "__annotations_cache__", "__annotate_func__", "_abc_impl"}
    | {"_class_cleanups", "tearDown_exceptions", "_classSetupFailed", "__signature__"}
    | {"_shutdown_locks", "_shutdown_locks_lock", "_active_limbo_lock"}
)
"""Names that Python, unittest and pytest fill in as they go, or that a fork renews."""


def _logger(logger: Any) -> object:
    return logger.level, logger.disabled, logger.propagate, len(logger.filters)


def _stream(stream: Any) -> object:
    return None if stream.closed else (stream.tell(), hash(stream.getvalue()))


def _buffer(value: Any) -> object:
    return hash(memoryview(value).tobytes())


# State that the garbage collector cannot see, by the module and name of a base class.
_HIDDEN: dict[tuple[str, str], Callable[[Any], object]] = {
    ("logging", "Logger"): _logger,
    ("builtins", "bytearray"): _buffer,
    ("builtins", "generator"): lambda value: value.gi_frame and value.gi_frame.f_lasti,
    ("builtins", "list_iterator"): lambda value: value.__length_hint__(),
    ("builtins", "tuple_iterator"): lambda value: value.__length_hint__(),
    ("builtins", "range_iterator"): lambda value: value.__length_hint__(),
    ("array", "array"): _buffer,
    ("numpy", "ndarray"): _buffer,
    ("itertools", "count"): repr,
    ("_io", "BytesIO"): _stream,
    ("_io", "StringIO"): _stream,
    ("_io", "_IOBase"): lambda stream: stream.closed,
    ("_thread", "lock"): lambda lock: lock.locked(),
    ("_thread", "RLock"): lambda lock: lock._is_owned(),
    ("_queue", "SimpleQueue"): lambda queue: queue.qsize(),
    ("_random", "Random"): lambda value: hash(sys.modules["_random"].Random.getstate(value)),
    ("sqlite3", "Connection"): lambda value: (value.total_changes, value.in_transaction),
    ("re", "Pattern"): lambda pattern: (pattern.pattern, pattern.flags),
}
# What these hold is the machinery of logging, of a stream or of a database driver.
_SEALED = frozenset({"logging", "_io", "sqlite3", "re"})


class Shape:
    """How to read the instances of one class."""

    def __init__(self, kind: type) -> None:
        module = _module_of(kind)
        self.name = f"{module}.{type.__getattribute__(kind, '__qualname__')}"
        # Parameters live in pytest's marks, and tests can share and change them.
        machinery = module.partition(".")[0] in _MACHINERY and module != "_pytest.mark.structures"
        self.inert = issubclass(kind, _INERT) or (machinery and not issubclass(kind, type))
        bases = [(_module_of(base), base.__name__) for base in kind.__mro__]
        known = next((base for base in bases if base in _HIDDEN), None)
        self._hidden = _HIDDEN[known] if known else None
        self.hides = known is not None and known != ("re", "Pattern")
        self.counts = known is not None and known[1].endswith(("_iterator", "count"))
        self.sealed = any(base[0] in _SEALED and base in _HIDDEN for base in bases)
        self.select = next(filter(None, map(frameworks.PARTS.get, bases)), None)
        self.sealed |= self.select is not None
        self.variable = ("_contextvars", "ContextVar") in bases
        self.native = not kind.__flags__ & _HEAP_TYPE or bool(kind.__flags__ & _IMMUTABLE_TYPE)

    def hidden(self, value: object) -> object:
        try:
            return self._hidden(value) if self._hidden else None
        except Exception as error:  # Closed, or the property of another thread.
            return type(error).__name__


_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_shapes: dict[int, tuple[type, Shape]] = {}


def shape_of(value: object) -> Shape:
    kind = type(value)
    if (entry := _shapes.get(id(kind))) is None:
        entry = _shapes[id(kind)] = kind, Shape(kind)
    return entry[1]


def _module_of(kind: type) -> str:
    try:
        module = type.__getattribute__(kind, "__module__")
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def renewed(holder: type | types.ModuleType) -> frozenset[str]:
    """The names in it whose values no later test sees."""
    bases = type.__getattribute__(holder, "__mro__") if issubclass(type(holder), type) else ()
    django = any((_module_of(base), base.__name__) == frameworks.TEST_CASE for base in bases)
    return frameworks.RENEWED if django else frozenset()


def namespace(holder: type | types.ModuleType) -> dict[str, Any]:
    """The real dictionary behind a class or a module."""
    if issubclass(type(holder), type):
        space = gc.get_referents(type.__dict__["__dict__"].__get__(holder))[0]
    else:
        space = types.ModuleType.__getattribute__(holder, "__dict__")
    return cast("dict[str, Any]", space)


def defined_under(holder: Any, folder: str) -> bool:
    """Whether a module, or the module of a class, is the project's."""
    module: Any = sys.modules.get(_module_of(holder)) if issubclass(type(holder), type) else holder
    if not issubclass(type(module), types.ModuleType):
        return False
    file = namespace(module).get("__file__")
    return type(file) is str and file.startswith(folder) and "/site-packages/" not in file


def parts(value: Any) -> list[Any]:
    """What `value` holds directly. A plain dictionary gives its keys, then its values."""
    kind = type(value)
    if kind is dict:
        return [*value, *value.values()]
    if kind is types.FunctionType:
        return [value.__defaults__, value.__kwdefaults__, value.__closure__, value.__dict__]
    shape = shape_of(value)
    if shape.select:
        return shape.select(object.__getattribute__(value, "__dict__"))
    if shape.sealed:
        return []
    if shape.variable:
        return [value.get(None)]
    held = gc.get_referents(value)
    if issubclass(kind, dict):
        held += dict.keys(value)
    return held


def settle(value: object) -> None:
    """Python makes an instance's `__dict__` when it is first asked for, which is no change."""
    kind = type(value)
    if kind.__dictoffset__:
        for base in kind.__mro__:
            if (slot := namespace(base).get("__dict__")) is not None:
                if type(slot) is types.GetSetDescriptorType:
                    slot.__get__(value)
                return
