"""Making the folders, repositories and environments that tests of project discovery need."""

import subprocess
import sysconfig
import venv
from pathlib import Path


def write(root, files):
    """Write a mapping of paths to text, or a list of empty files, and return `root`."""
    for name in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(files[name] if isinstance(files, dict) else "", encoding="utf-8")
    return root


def git(folder, *arguments):
    settings = ["user.name=T", "user.email=t@example.com", "protocol.file.allow=always"]
    options = [word for setting in [*settings, "commit.gpgsign=false"] for word in ("-c", setting)]
    return subprocess.check_output(["git", *options, *arguments], cwd=folder, text=True).strip()


def committed(root, files):
    write(root, files)
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    return root


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def environment(folder):
    """Make a virtual environment with a stand-in for pytest, and return its site folder."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    return write(site, ["pytest.py"])
