"""Reading a systemd unit."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from refute.checks.lint.scope import Form, form_of
from refute.checks.lint.subjects import Document
from refute.pipeline import follow, options
from refute.pipeline.model import Origin, Place, Script
from refute.pipeline.wrappers import unwrap


@dataclass(frozen=True)
class Setting:
    place: Place
    key: str
    value: str


def settings(file: Document) -> Iterator[Setting]:
    line, done = 1, 0
    for match in re.finditer(r"(?m)^[ \t]*(\w+)[ \t]*=((?:.*\\\n)*.*)", file.text):
        line, done = line + file.text.count("\n", done, match.start()), match.start()
        yield Setting(Place(file.path, line), match[1], match[2].replace("\\\n", " ").strip())


def scripts(file: Document, setting: Setting) -> Iterator[Script]:
    """The shell that a command runs: written in the line, or in the one file of that name."""
    words = unwrap(options.words(setting.value.lstrip("@-:+!")) or [""]).words
    if script := follow.inline(words, setting.place):
        yield script
        return
    texts = file.reader.texts
    names = {posixpath.basename(word) for word in words[:2]}
    paths = [path for path in texts.paths if path.rpartition("/")[2] in names]
    if len(paths) == 1 and form_of(paths[0], text := texts.read(paths[0]) or "") is Form.SHELL:
        yield Script(Origin.SHELL, paths[0], text)
