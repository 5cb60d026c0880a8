"""How many tests a run completed, from JUnit XML or from the runner's own summary."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

JUNIT = "JUnit XML"
_LARGEST_XML = 256 << 20
# Linters write JUnit XML too, and theirs may rightly hold no case.
_RUNNERS_SUITES = {"pytest", "jest tests", "vitest tests", "Mocha Tests"}


@dataclass(frozen=True)
class Count:
    completed: int
    """Tests that ran to a result. A skipped one did not."""
    source: str
    exact: bool = True
    """False if more may have run."""
    only_listed: bool = False
    """Whether the runner was told to list the tests and run none."""
    runs: int = 1
    """How many summaries or reports were added up."""


def _sum_of(*words: str) -> Callable[[re.Match[str]], int]:
    pattern = re.compile(rf"(\d{{1,9}}) (?:{'|'.join(words)})\b")
    return lambda match: sum(map(int, pattern.findall(match[0])))


def _first_less_rest(match: re.Match[str]) -> int:
    first, *rest = (int(number or 0) for number in match.groups() or [0])
    return max(first - sum(rest), 0)


_N = r"(\d{1,9})"
_PYTEST_TIME = r" in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?[ =]*$"
_PYTEST_WORD = r"\d+ (?:passed|failed|skipped|deselected|x\w+|warnings?|errors?|rerun|subtests \w+)"
_LISTED = re.compile(rf"^[= ]*\d+(?:/\d+)? tests? collected.*{_PYTEST_TIME}", re.MULTILINE)
_SUMMARIES: list[tuple[str, str, Callable[[re.Match[str]], int]]] = [
    (
        "pytest",
        rf"^[= ]*(?:no tests ran|{_PYTEST_WORD}(?:, \d+ [\w ]+?)*){_PYTEST_TIME}",
        _sum_of("passed", "failed", "xpassed", "xfailed"),
    ),
    ("unittest", rf"^Ran {_N} tests? in \S+s$(?:\n\n.*?skipped={_N})?", _first_less_rest),
    ("jest", r"^Tests: +.*\d+ total$|^No tests found, exiting", _sum_of("passed", "failed")),
    ("vitest", r"^ +Tests  \d+ .*\(\d+\)$|^No test files found", _sum_of("passed", "failed")),
    ("mocha", r"^ +\d+ (?:passing \(\w+\)|failing)$", _sum_of("passing", "failing")),
    ("node", rf"^[#\u2139] (?:pass|fail) {_N}$", _first_less_rest),
    ("cargo", r"^test result: \w+\. \d+ passed; \d+ failed", _sum_of("passed", "failed")),
    ("rspec", rf"^{_N} examples?, \d+ failures?(?:, {_N} pending)?", _first_less_rest),
    ("minitest", rf"^{_N} runs, \d+ assertions, .* {_N} skips", _first_less_rest),
    ("Maven", rf"Tests run: {_N}, Failures: \d+, Errors: \d+, Skipped: {_N}$", _first_less_rest),
    ("PHPUnit", rf"^OK \({_N} tests?, |^No tests executed!", _first_less_rest),
    ("CTest", rf"tests failed out of {_N}$|^No tests were found!!!", _first_less_rest),
]
_PROGRESS = re.compile(r"^(?:\S+ )?([.sxXFE]+) +\[ *\d+%\]$", re.MULTILINE)
_GO_PACKAGE = re.compile(r"^(?:ok  |\?   )\t\S+\t(.*)$", re.MULTILINE)


def from_output(output: str) -> Count | None:
    """The sum over every summary in `output`, or None if there is none."""
    output = re.sub(r"(?m)^.{400,}", "", output)
    found: dict[str, int] = {}
    runs = 0
    for runner, pattern, number in _SUMMARIES:
        for match in re.finditer(pattern, output, re.MULTILINE):
            runs += 1
            found[runner] = found.get(runner, 0) + number(match)
    # With -qq, pytest prints its dots and no summary.
    if dots := "".join(_PROGRESS.findall(output)):
        found["pytest"] = max(found.get("pytest", 0), len(dots) - dots.count("s"))
    # unittest counts a skipped class among its skips, and not among the tests that it ran.
    if "unittest" in found:
        marks = "".join(re.findall(r"^([.sxu]+)\n-{70}\nRan ", output, re.MULTILINE))
        passed = len(re.findall(r" \.\.\. ok$", output, re.MULTILINE)) + marks.count(".")
        found["unittest"] = max(found["unittest"], passed)
    if "node" not in found and re.search(r"^1\.\.\d+", output, re.MULTILINE):
        results = re.findall(r"^(?:not )?ok \d+.*", output, re.MULTILINE)
        found["TAP"] = sum("# skip" not in line.lower() for line in results)
    exact = True
    if packages := _GO_PACKAGE.findall(output):
        tested = sum("[no test" not in rest for rest in packages)
        verbose = re.search(r"^=== RUN ", output, re.MULTILINE) is not None
        passed = len(re.findall(r"^--- (?:PASS|FAIL)", output, re.MULTILINE))
        found["go"], exact = passed if verbose else tested, verbose or not tested
    if not found:
        return Count(0, "pytest's summary", only_listed=True) if _LISTED.search(output) else None
    runs = max(runs, len(found), len(re.findall(r"(?m)\[100%\]$", output)))
    return Count(sum(found.values()), f"the summary of {' and '.join(found)}", exact, runs=runs)


def from_junit(files: Iterable[Path], any_writer: bool) -> Count | None:
    """Cases are counted, wherever they nest, since the totals in attributes often disagree."""
    counts = [
        sum(case.find("skipped") is None for case in report.iter("testcase"))
        for report in map(_report, files)
        if report is not None
        and (any_writer or _RUNNERS_SUITES & {each.get("name") for each in (report, *report)})
    ]
    return Count(sum(counts), JUNIT, runs=len(counts)) if counts else None


def _report(file: Path) -> ElementTree.Element | None:
    try:
        if not file.is_file() or file.stat().st_size > _LARGEST_XML:
            return None
        root = ElementTree.parse(file).getroot()
    except (OSError, ElementTree.ParseError, ValueError, LookupError):
        return None
    return root if root.tag in ("testsuites", "testsuite") else None
