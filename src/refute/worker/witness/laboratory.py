"""One sealed process, in which made-up calls are run on the project and on its mutants."""

from __future__ import annotations

import contextlib
import json
import logging
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ..channel import Message
from ..messages import Edit
from ..mutants.source import Source
from ..probes import bytecode
from ..runner.swap import Functions, Unfit
from . import inside, program
from .bench import FEW, FIRST, Bench
from .corpus import Corpus
from .dictionary import Dictionary
from .gauges import Gauges
from .habits import Habits
from .held import namespace
from .names import Names
from .program import Kind, Node
from .races import Races, is_threaded
from .running import Interpreter
from .seal import Seal
from .search import Search
from .surroundings import Surroundings
from .world import World, Worlds

if TYPE_CHECKING:
    from ..runner.server import Runner


class Laboratory:
    def __init__(self, runner: Runner, names: Names, seal: Seal, seeds_file: str) -> None:
        with open(seeds_file, encoding="ascii") as file:
            self.seeds: list[Any] = json.load(file)
        self._runner, self.names, self._setup = runner, names, runner.setup
        logging.disable()
        runner.living.update()
        paths = {each.rpartition(":")[0] for seed in self.seeds for each in seed["reaches"]}
        around = Surroundings()
        self.worlds = Worlds(
            names, around, {self.filename(x) for x in {*paths, *runner.setup.sources}}
        )
        self.interpreter = Interpreter(names, around, seal, runner.setup.tmp)

    def filename(self, path: str) -> str:
        return os.path.join(self._setup.tree, path)

    def source(self, path: str) -> Source:
        return self._runner.planter.source(path)

    def dictionary(self, path: str, start: int, replacement: str = "") -> Dictionary:
        filename = self.filename(path)
        module = next((x for x in self.names.modules.values() if x.__file__ == filename), None)
        return Dictionary(self.source(path), start, replacement, namespace(module))

    def search(self, mutant: Message, saved: Message | None) -> Message:
        edit = Edit(**mutant["edit"])
        world = self._world(mutant)
        if world is None:
            return {"trouble": "the project cannot be imported a second time with this change"}
        dictionary = self.dictionary(edit.path, edit.start, edit.replacement)
        gauges = Gauges(self.source(edit.path), self.filename(edit.path), edit.start, edit.end)
        gauged = None
        with contextlib.suppress(Unfit):
            if gauges.codes and not mutant["on_import"]:
                swap = self._runner.living.swap(Functions(gauges.codes, None))
                gauged = self.worlds.original.swapping(swap)
        corpus = Corpus(self.interpreter, dictionary, mutant["id"])
        corpus.vary.method = mutant["function"].rpartition(".")[2]
        relevant = self._relevant(edit.path, dictionary.users, bool(gauged))
        entries = corpus.load(self.seeds, self.worlds.original, relevant)
        bench = Bench(
            self.interpreter, corpus.habits, self.worlds.original, world, mutant["by_ties"]
        )
        search = Search(bench, corpus, gauges, gauged, mutant["effort"])
        if saved:
            search.retry([program.from_wire(each) for each in saved["programs"]])
        if not search.notebook.proof and not (saved and saved["exhausted"]):
            search.run(entries, self._subjects(edit.path, mutant["function"]), mutant["lock"])
        answer: Message = {"reached": search.reached}
        if proof := search.notebook.proof:
            hashing = inside.rests_on_hashes(
                self.interpreter, [bench.original, world], proof.program
            )
            wire = program.to_wire(proof.program)
            answer["proof"] = {
                "program": wire,
                "test": proof.test,
                "line": proof.line,
                "hashing": hashing,
            }
        elif clue := search.notebook.clue:
            wire = program.to_wire(clue.program)
            answer["clue"] = {"program": wire, "hint": clue.hint.value, "words": clue.words}
        return answer

    def cross(self, mutant: Message, proofs: Sequence[Message]) -> dict[str, str]:
        """Which of these tests fail with the mutant, by index, each with the line that says how."""
        world = self._world(mutant)
        return dict(self._failing(world, mutant, proofs)) if world else {}

    def _failing(
        self, world: World, mutant: Message, proofs: Sequence[Message]
    ) -> Iterator[tuple[str, str]]:
        interpreter, original = self.interpreter, self.worlds.original
        for index, proof in enumerate(proofs):
            given = program.from_wire(proof["program"])
            if is_threaded(given) and not mutant["lock"]:
                continue
            # It has been found to be an ordinary input, and its errors to be meant.
            habits = Habits(interpreter.signatures)
            interpreter.learning = True
            run = interpreter.run(original, given, FIRST)
            interpreter.learning = False
            habits.learn(given, run.results if run else {})
            if is_threaded(given):
                races = Races(interpreter, habits, original, world)
                race = races.replayed(given)
                found = race and races.written(race)
            else:
                bench = Bench(interpreter, habits, original, world, mutant["by_ties"])
                shown = bench.once(given) and bench.steady(given, 3 * FEW)
                found = bench.written(shown) if shown and not shown.claim.doubt else None
            if found and found.test == proof["test"]:
                yield str(index), found.line

    def _world(self, mutant: Message) -> World | None:
        edit = Edit(**mutant["edit"])
        # Code that is swapped in has a probe, whose steps would count among a thread's.
        with contextlib.suppress(Unfit):
            if not (mutant["on_import"] or mutant["lock"]):
                swap = self._runner.living.swap(self._runner.planter.functions(edit))
                if swap:
                    return self.worlds.original.swapping(swap)
        text, filename = self.source(edit.path).text, self.filename(edit.path)
        code = bytecode.build(text[: edit.start] + edit.replacement + text[edit.end :], filename)
        return self.worlds.imported_with(filename, code)

    def _relevant(self, path: str, functions: Sequence[int], exactly: bool) -> set[int]:
        """The seeds that run these functions or, failing that, their file, or else all."""
        wanted = {f"{path}:{line}" for line in functions}
        tiers = [
            {i for i, seed in enumerate(self.seeds) if not wanted.isdisjoint(seed["reaches"])},
            {
                i
                for i, x in enumerate(self.seeds)
                if any(y.startswith(f"{path}:") for y in x["reaches"])
            },
            set(range(len(self.seeds))),
        ]
        # What a function does on import may show anywhere.
        return next(filter(None, tiers if exactly or len(tiers[0]) > 2 else tiers[1:]), set())

    def _subjects(self, path: str, function: str) -> list[Any]:
        """The public function or class that holds the mutant, or else those of its file."""
        public, outermost = [thing for _, thing in self.public_in(path)], function.partition(".")[0]
        return [each for each in public if getattr(each, "__name__", "") == outermost] or public[:8]

    def public_in(self, path: str) -> list[tuple[tuple[str, str], Any]]:
        """The public functions and classes that a file defines, with their names."""
        names = self.names
        home = {
            name for name, each in names.modules.items() if each.__file__ == self.filename(path)
        }
        return [
            (name, thing)
            for name, thing in names.things.items()
            if callable(thing) and getattr(thing, "__module__", "") in home
            if names.is_public(Node(Kind.NAME, name))
        ]
