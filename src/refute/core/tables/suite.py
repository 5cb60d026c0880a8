"""`[suite]`."""

from dataclasses import dataclass, field

from refute.core.tables import Table

LARGEST_SEED = 999_999_999
_SECONDS = {"gt": 0, "le": 86_400}


@dataclass(frozen=True)
class StubConfig(Table):
    run: str
    """The caller: a shell command."""
    replace: str
    """A command that it finds on PATH, or with a `/`, a file of the project."""
    wait: float = field(default=10, metadata=_SECONDS)
    """The seconds that the caller has to give up on a command that hangs."""

    def __post_init__(self) -> None:
        if not self.run.strip() or "\0" in self.run:
            raise ValueError("`run` must be a command")
        parts = self.replace.split("/")
        if parts[-1] in ("", ".") or ".." in parts or not parts[0] or "\0" in self.replace:
            raise ValueError("`replace` must be a command's name, or a path within the project")
        if len(parts) == 1 and self.replace.split() != [self.replace]:
            raise ValueError("`replace` must be a command's name alone, with no arguments")


@dataclass(frozen=True)
class SuiteConfig(Table):
    pytest_args: list[str] = field(default_factory=list)
    seed: int = field(default=1, metadata={"ge": 0, "le": LARGEST_SEED})
    repeats: int = field(default=5, metadata={"ge": 2, "le": 100})
    timeout: float = field(default=3600, metadata=_SECONDS)
    variables: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    prepare: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    exclude_modules: list[str] = field(default_factory=list)
    stubs: list[StubConfig] = field(default_factory=list)

    def __post_init__(self) -> None:
        for key in ("variables", "files", "prepare", "skips", "writes", "exclude_modules"):
            if any(not each.strip() or "\0" in each for each in getattr(self, key)):
                raise ValueError(f"`{key}` holds an empty item, or one with a NUL character")
        if any("=" in name for name in self.variables):
            raise ValueError("`variables` takes names, without values")
        if len({(stub.run, stub.replace) for stub in self.stubs}) < len(self.stubs):
            raise ValueError("two of `stubs` have the same `run` and `replace`")
