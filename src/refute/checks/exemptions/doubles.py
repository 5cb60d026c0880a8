"""The test doubles that the project owns, and which of them a reason means."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass

from refute.checks.exemptions.blame import DOUBLE, blames_a_double, falls_short
from refute.checks.exemptions.phrases import stems
from refute.checks.exemptions.subjects import describes_a_subject

_KINDS = frozenset({"fak", "stub", "mock", "dummy", "doubl", "spy", "emulator", "simulator"})
_VAGUE = _KINDS | {
    "test",
    "memory",
    "py",
    "bas",
    "init",
    "index",
    "no",
    "not",
    "with",
    "for",
    "get",
}
_CLUES = ("fake", "stub", "mock", "dummy", "double", "memory", "stand", "spy", "ulator")
_NAMED = re.compile(
    r"(?i:^_*(?:fake|stub|mock|dummy|spy|in_?-?memory))(?![a-z])"
    r"|(?:[a-z](?:Fake|Stub|Mock|Double|Emulator|Simulator)|[_.-](?:fake|stub|mock|double))$"
)
_HOMES = re.compile(r"(?:^|/)_*(?:test_?-?)?(?:fakes?|stubs?|mocks?|doubles)_*(?:/|\.\w+$)")
_SUPPORT = re.compile(
    r"(?:^|/)(?:test(?:s|ing)?|conftest|harness|demos?|e2e|test_?-?(?:utils?|support|helpers?|kit))"
    r"(?:/|\.\w+$)"
)
_MAY_BE = re.compile(r"(?:Manual|Frozen|Toy|Null|Memory|Virtual|Recording|Scripted|Canned)[A-Z]")
_DEFINITION = re.compile(
    r"(?m)^(?:(?:export|default|pub|public|abstract|async) )*"
    r"(class|def|function|func|type|struct) (\w+)"
)
_SAYS_SO = re.compile(
    r"(?i)(?:\"\"\"|'''|#|//|\*) *(?:an?|the|our)? ?(?:[\w-]+ )?"
    r"(?:fake|stub|test double|stand-in|stands in for|in-memory (?:double|replacement))\b"
)
_OPENS = re.compile(r"(?i)(?:^|[,;:.]|\b(?:and|but|because|since))\s*(?:(?:the|our) )?`?$")
_NAME = re.compile(r"[\w/-]+(?:\.\w+)?")


@dataclass(frozen=True, order=True)
class Double:
    path: str
    line: int
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.path}:{self.line})"


class Doubles:
    def __init__(self) -> None:
        self.all: list[Double] = []
        self._by_name: defaultdict[str, list[Double]] = defaultdict(list)
        self._by_word: defaultdict[str, list[Double]] = defaultdict(list)
        self._helpers: defaultdict[str, list[Double]] = defaultdict(list)
        """Classes and files of the tests' support code: doubles, if a reason treats them so."""

    def add(self, path: str, text: str) -> None:
        base = posixpath.basename(path)
        stem = base.partition(".")[0]
        if base.endswith((".pyi", ".d.ts")):
            return
        is_test = re.match(r"test_(?!doubles)|.*[_.](?:test|spec)\.", base)
        at_home = not is_test and bool(_HOMES.search(path) or _NAMED.search(stem))
        supports = not is_test and _SUPPORT.search(path)
        if not (
            at_home
            or supports
            or any(map(text.lower().__contains__, _CLUES))
            or _MAY_BE.search(text)
        ):
            return
        first = _DEFINITION.search(text, 0, 200)
        at_home = at_home or bool(
            supports and _SAYS_SO.search(text, 0, first.start() if first else 200)
        )
        found, line, counted = [], 1, 0
        for match in _DEFINITION.finditer(text):
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            double, is_type = Double(path, line, match[2]), match[1] in ("class", "type", "struct")
            first_lines = "\n".join(text[match.end() : match.end() + 300].split("\n")[:2])
            if _NAMED.search(double.name) or (
                is_type and (at_home or _SAYS_SO.search(first_lines))
            ):
                found.append(double)
            elif is_type and (supports or _MAY_BE.match(double.name)):
                self._helpers[double.name].append(double)
        if at_home and text.strip():
            whole = found[0] if len(found) == 1 else Double(path, 1, stem)
            for name in {path, base, stem}:
                self._by_name[name].append(whole)
            found = found or [whole]
        elif supports and not found:
            for name in {path, base}:
                self._helpers[name].append(Double(path, 1, stem))
        for double in found:
            self.all.append(double)
            self._by_name[double.name].append(double)
            for word in stems(f"{double.name} {stem * at_home}") - _VAGUE:
                self._by_word[word].append(double)

    def named_in(self, reason: str) -> dict[str, list[Double]]:
        """A name that is also an everyday word, such as `store`, must be written as code."""
        named = {}
        for match in _NAME.finditer(reason):
            for name in (match[0], match[0].partition(".")[0]):
                doubles = self._by_name.get(name)
                if (
                    not doubles
                    and name in self._helpers
                    and _OPENS.search(reason, 0, match.start())
                ):
                    doubles = [] if re.search("Live|Real", name) else self._helpers[name]
                if doubles and _is_a_name(name, reason, match.start()):
                    named[name] = doubles
                    break
        return named

    def blamed_by_name(self, reason: str) -> bool:
        named = self.named_in(reason)
        if not named or (not self._by_name.keys() & named and not falls_short(reason)):
            return False
        if not self._by_name.keys() & named and describes_a_subject(reason):
            return False
        return blames_a_double(re.sub("|".join(map(re.escape, named)), DOUBLE, reason))

    def meant_by(self, reason: str, path: str) -> list[Double]:
        """Those that it names, or else those that share most words with it. Nearest first."""
        found = [double for doubles in self.named_in(reason).values() for double in doubles[:50]]
        if not found:
            shared: defaultdict[Double, int] = defaultdict(int)
            for word in stems(reason):
                for double in self._by_word.get(word, [])[:50]:
                    shared[double] += 1
            most = max(shared.values(), default=0)
            found = [double for double, count in shared.items() if count == most]
        return sorted(
            set(found), key=lambda each: (-len(posixpath.commonprefix([each.path, path])), each)
        )


def _is_a_name(name: str, reason: str, start: int) -> bool:
    if re.search(r"[_./-]|[a-z][A-Z]", name) or reason[start - 1 : start] == "`":
        return True
    # Capitalised in mid-sentence, or used with no article as the subject of a denial.
    denies = re.match(
        r" (?:can'?t|cannot|does ?n[o']t|has no|never|lacks|always|only)\b",
        reason[start + len(name) :],
    )
    opens = _OPENS.search(reason, 0, start) and not reason[:start].lower().endswith("the ")
    return bool(denies and opens) or (name[0].isupper() and start > 0)
