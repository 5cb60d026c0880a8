"""The one folder in the user's tree that a check may write to."""

from pathlib import Path

from refute.core.errors import CannotCheck

NAME = ".refute"


def own_folder(root: Path) -> Path:
    """The project's `.refute/`, made if need be. It ignores itself in git."""
    folder = root / NAME
    ignore = folder / ".gitignore"
    try:
        folder.mkdir(exist_ok=True)
        if not ignore.is_file() or not ignore.stat().st_size:
            ignore.write_text("*\n", encoding="utf-8")
    except OSError as error:
        raise CannotCheck(
            "folder-unwritable",
            f"Cannot keep results in {folder}: {error.strerror}.",
            next=f"Make {NAME} a folder that you can write to.",
            path=NAME,
        ) from error
    return folder
