"""Paths in the configuration."""

from pathlib import PurePosixPath


def require_inside(key: str, path: str) -> None:
    parts = PurePosixPath(path).parts
    if not parts or path.startswith("/") or ".." in parts or "\0" in path:
        raise ValueError(f"`{key}` must be inside the project, relative to its root")
