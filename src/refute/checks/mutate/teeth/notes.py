"""What one unmutated run shows of a test: assertions that judged nothing, and threads that died."""

from collections.abc import Collection, Iterator

from refute.checks.mutate.teeth.written import Written
from refute.core.finding import Finding
from refute.core.words import counted
from refute.worker.teeth.facts import Seen


def of_assertions(test: Written, cases: Collection[Seen]) -> Iterator[Finding]:
    """What holds in every case. One case with nothing to judge is an edge that is being tested."""
    reached = {place for each in cases for place in each.loops}
    empty = sorted(place for place in reached if not any(x.loops.get(place) for x in cases))
    idle = [place for each in cases for place in each.idle]
    if empty:
        yield test.note(
            "test-empty-collection",
            f"It asserts something of each item at {empty[0]}, and there is never an item.",
            "Assert first that there are some, or how many.",
        )
    elif idle and not any(each.asserted or each.asserted_aside for each in cases):
        yield test.note(
            "test-assertion-unreached",
            f"It passes without running any of its assertions. The first is at {idle[0]}.",
            "Make the test reach it, or skip the test where it cannot.",
        )
    elif cut_off := [x for each in cases for x in each.cut_off if idle.count(x) >= len(cases)]:
        yield test.note(
            "test-assertion-unreached",
            f"Its assertion at {cut_off[0]} never runs, since the expected error comes first.",
            "Move it out of the `with` block.",
        )


def of_threads(test: Written, cases: Collection[Seen]) -> Iterator[Finding]:
    deaths = sorted(death for each in cases for death in each.deaths)
    if deaths and not any(each.expects_a_death for each in test.readings):
        yield test.note(
            "test-thread-died",
            f"It passes although {counted(len(deaths), 'thread')} of its own died: {deaths[0]}",
            "Hand the error to the test, as `Future.result()` does.",
        )
