"""Following names through the source, to code on which a test rests without running it."""

from collections import defaultdict
from collections.abc import Iterable

from refute.checks.mutate.session import Session
from refute.checks.mutate.since.outline import Part, outline


class SourceNames:
    def __init__(self, session: Session) -> None:
        template = session.workspace.scratch.template
        self._inside: dict[Part, set[str]] = defaultdict(set)
        self._binding: dict[str, list[Part]] = defaultdict(list)
        by_line: dict[tuple[str, int], Part] = {}
        for path in session.survey.loaded:
            for part in outline((template / path).read_bytes()):
                by_line |= {(path, line): part for line in part.lines}
                # A statement such as `TABLE["a"] = 1` belongs with the names that it changes.
                for name in (*(part.names or part.words), *part.owner):
                    if not (part.owner and name.startswith("__") and name.endswith("__")):
                        self._binding[name].append(part)
        for probed in session.survey.mutants:
            if holder := by_line.get((probed.mutant.path, probed.mutant.line)):
                self._inside[holder].add(probed.mutant.id)

    def led_to(
        self, words: Iterable[str], covered: set[str], among: set[str] | None = None
    ) -> set[str]:
        """The mutants in all that `words`, or the code around the `covered` mutants, lead to.

        Given `among`, a name leads into a function only if that holds one of those mutants.
        """

        def named(word: str) -> list[Part]:
            return [
                part
                for part in unfollowed.pop(word, ())
                if among is None or not part.is_function or among & self._inside[part]
            ]

        unfollowed = dict(self._binding)
        waiting = [part for part, ids in self._inside.items() if ids & covered]
        waiting += (part for word in words for part in named(word))
        reached: set[Part] = set()
        while waiting:
            if (part := waiting.pop()) not in reached:
                reached.add(part)
                waiting += (each for word in part.words for each in named(word))
        return {identity for part in reached for identity in self._inside[part]}
