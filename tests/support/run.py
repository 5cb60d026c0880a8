"""What one `refute mutate` said, and ways to ask it about a line."""

import io

CAUGHT = {"Killed", "Timeout"}
MISSED = {"Survived", "NoCoverage"}


class Run:
    def __init__(self, done, report, mutants_file, oracle):
        self.status, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        self.report, self.mutants_file = report, mutants_file
        [self.check] = report["checks"]
        self.measurements, self.findings = self.check["measurements"], self.check["findings"]
        self.rules = {finding["rule"] for finding in self.findings}
        self.mutants = [
            mutant | {"path": path, "text": _line(file["source"], mutant)}
            for path, file in mutants_file["files"].items()
            for mutant in file["mutants"]
        ]
        self.statuses = {mutant["status"] for mutant in self.mutants}
        self._oracle = oracle

    def mutant(self, text, **fields):
        """The one mutant that starts on a line holding `text`, and has these fields."""
        on_line = [mutant for mutant in self.mutants if text in mutant["text"]]
        found = [mutant for mutant in on_line if fields.items() <= mutant.items()]
        assert len(found) == 1, [(each["mutatorName"], each["replacement"]) for each in on_line]
        return found[0]

    def verdict(self, text, **fields):
        """That mutant's status, once plain pytest has agreed with it."""
        return self.confirmed(self.mutant(text, **fields))

    def confirmed(self, mutant):
        right = CAUGHT if self._oracle.catches(mutant["path"], mutant) else MISSED
        assert mutant["status"] in right, f"plain pytest disagrees on {mutant}"
        return mutant["status"]


def _line(source, mutant):
    return io.StringIO(source, newline="").readlines()[mutant["location"]["start"]["line"] - 1]
