"""What a scenario can import: its helpers and what is installed, and never the product.

This stops accidents, such as an editable install or a helper that extends `sys.path`. It is no
defence against a scenario that sets out to get round it.
"""

import ast
import functools
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

import refute
from refute.checks.scenarios.child import asserts
from refute.checks.scenarios.messages import FOLDER, Product
from refute.core.clutter import is_environment

_REFUTE = Path(refute.__file__).resolve().parent
_CODE = (".py", ".pyc", ".pyw", ".so")


class ProductImported(ImportError):
    pass


class Imports:
    """A finder that goes before all others, and an audit hook for what goes round them."""

    def __init__(self, product: Product, file: str) -> None:
        self.refused: list[str] = []
        """On record, so that `except ImportError` hides nothing."""
        self._product, self._root = product, product.root
        self._folder = (product.root / FOLDER).resolve()
        self.file = product.root / file
        self._module = ".".join(Path(file).with_suffix("").parts)

    def load(self) -> None:
        """Import the scenario file, as a module of the package `scenarios`."""
        # Last, so that scenarios/email.py does not hide the standard library's.
        sys.path += map(str, dict.fromkeys([self.file.parent, self._root / FOLDER]))
        sys.meta_path.insert(0, self)
        sys.addaudithook(self._audit)
        if not self._module.endswith(".__init__"):
            importlib.import_module(FOLDER)
        loader = _Loader(self._module, str(self.file))
        spec = importlib.util.spec_from_loader(self._module, loader)
        assert spec is not None
        if self._module not in sys.modules:
            sys.modules[self._module] = module = importlib.util.module_from_spec(spec)
            loader.exec_module(module)

    @property
    def has_unwatched_checks(self) -> bool:
        return _Loader.unwatched

    def is_scenario(self, file: str) -> bool:
        return file.startswith((f"{self._root / FOLDER}/", f"{self._folder}/"))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names:
            return None
        if name == FOLDER:
            return self._package()
        found = (each.find_spec(name, path, target) for each in sys.meta_path if each is not self)
        spec = next(filter(None, found), None)
        if spec is None:
            if {*name.split(".")} <= self._product.names and self._caller() == "scenario":
                self._refuse(f"imports `{name}`")
            return None
        places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
        if any(map(self._is_product, places)):
            self._refuse(f"imports `{name}`")
        own = any(self.is_scenario(f"{place}/") for place in places)
        # A scenario file that is named after the product would import itself.
        mistaken = not own or spec.origin == str(self.file)
        if mistaken and name in self._product.packages and self._caller() != "refute":
            self._refuse(f"imports `{name}`")
        if own and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, places[0])
        return spec

    def _package(self) -> ModuleSpec:
        """`scenarios` is this folder alone, whatever else on the path has that name."""
        start = self._root / FOLDER / "__init__.py"
        loader = _Loader(FOLDER, str(start)) if start.is_file() else None
        spec = ModuleSpec(FOLDER, loader, origin=str(start) if loader else None)
        spec.submodule_search_locations, spec.has_location = [str(start.parent)], bool(loader)
        return spec

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            path = os.fsdecode(arguments[0])
            if path.endswith(_CODE) and self._is_product(path):
                self._refuse(f"reads {os.path.relpath(os.path.realpath(path), self._root)}")

    def _refuse(self, what: str) -> NoReturn:
        self.refused.append(what)
        raise ProductImported(what)

    def _caller(self) -> str:
        """Whether the import was asked for by a scenario, by refute, or by a library for either."""
        frame: FrameType | None = sys._getframe(2)
        direct = True
        while frame:
            file = frame.f_code.co_filename
            if self.is_scenario(file):
                return "scenario" if direct else "library"
            if file != __file__ and file.startswith(os.path.dirname(refute.__file__) + os.sep):
                return "refute"
            direct = direct and ("importlib" in file or "pkgutil" in file or file == __file__)
            frame = frame.f_back
        return "library"

    def _is_product(self, place: str) -> bool:
        path = Path(os.path.realpath(place))
        return (
            path.is_relative_to(self._root)
            and path != self.file.resolve()
            and not path.is_relative_to(self._folder)
            and not path.is_relative_to(_REFUTE)
            and not _is_installed(path.parent, self._root)
        )


@functools.cache
def _is_installed(folder: Path, root: Path) -> bool:
    if folder == root or not folder.is_relative_to(root):
        return False
    if is_environment(str(folder)) or folder.name == "site-packages":
        return True
    return folder == Path(sys.base_prefix).resolve() or _is_installed(folder.parent, root)


class _Loader(SourceFileLoader):
    """Never through a `.pyc`, which would hold the asserts as they were."""

    unwatched = False
    """Whether any module so far has checks that are not `assert` statements."""

    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(self.get_data(self.path), self.path)
        _Loader.unwatched |= asserts.checks_by_other_means(tree)
        return compile(asserts.rewritten(tree), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)[asserts.FACTORY] = asserts.Watch
        super().exec_module(module)
