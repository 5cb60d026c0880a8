"""The programs that are recognised as checks, and what each checks."""

import posixpath
from collections.abc import Sequence

from refute.pipeline.model import Kind

_NAMES = {
    Kind.TEST: (
        "pytest, unittest, nosetests, nose2, trial, twisted.trial, stestr run, doctest, behave, "
        "django test, django-admin test, manage.py test, setup.py test, hatch test, jest, vitest, "
        "mocha, ava, tap, karma start, playwright test, cypress run, node --test, bun test, "
        "deno test, go test, gotestsum, cargo test, cargo nextest, ctest, meson test, bats, rspec, "
        "phpunit, prove, dotnet test, mvn test, mvn verify, gradle test, gradlew test, "
        "gradlew check, bazel test, swift test, mix test"
    ),
    Kind.COVERAGE: (
        "coverage report, coverage xml, coverage html, coverage json, coverage lcov, diff-cover, "
        "nyc report, nyc check-coverage, c8 report, c8 check-coverage, cargo llvm-cov, "
        "cargo tarpaulin"
    ),
    Kind.LINT: (
        "ruff check, flake8, pylint, pyflakes, pycodestyle, pep8, pydocstyle, codespell, typos, "
        "vulture, deptry, lint-imports, check-manifest, twine check, doc8, sphinx-lint, yamllint, "
        "shellcheck, actionlint, hadolint, markdownlint, eslint, stylelint, tslint, oxlint, xo, "
        "biome check, biome lint, biome ci, deno lint, go vet, golangci-lint run, staticcheck, "
        "cargo clippy, rubocop, ansible-lint, sqlfluff lint, cpplint, clang-tidy, refute"
    ),
    Kind.FORMAT: (
        "ruff format, black, isort, yapf, autopep8, prettier, biome format, deno fmt, gofmt, "
        "go fmt, cargo fmt, rustfmt, shfmt, clang-format, terraform fmt"
    ),
    Kind.TYPES: (
        "mypy, dmypy run, mypy.stubtest, stubtest, pyright, basedpyright, pytype, pyre check, "
        "ty check, pyrefly check, tsc, tsgo, vue-tsc, svelte-check, astro check, deno check, "
        "cargo check"
    ),
    Kind.SECRETS: "gitleaks, trufflehog, detect-secrets-hook, ggshield secret, git secrets",
    Kind.SECURITY: (
        "bandit, pip-audit, pip_audit, safety check, safety scan, semgrep, zizmor, npm audit, "
        "pnpm audit, yarn audit, cargo audit, cargo deny, govulncheck, gosec"
    ),
}
_KINDS = {tuple(name.split()): kind for kind, names in _NAMES.items() for name in names.split(", ")}
_ASKS_ONLY = frozenset(
    {
        *("--version", "-V", "--help", "-h", "version", "--collect-only", "--co", "--fixtures"),
        *("--markers", "--list", "-list", "--listTests", "--show-files", "--show-settings"),
        *("--init", "--showConfig", "--print-config", "--generate-rcfile", "--list-msgs"),
        *("--no-run", "--bug-report", "--register-aws", "--add-provider", "--install"),
    }
)
_FIXES = ("--fix", "--fix-only", "--write", "--write-changes", "--apply")
_WRITES_UNLESS = {
    "ruff": ("--check", "--diff"),
    "black": ("--check", "--diff"),
    "isort": ("--check", "--check-only", "-c", "--diff", "--df", "-d", "--stdout"),
    "cargo": ("--check",),
    "rustfmt": ("--check",),
    "deno": ("--check",),
    "go": ("-n",),
    "terraform": ("-check", "--check"),
}
_MEASURES = ("coverage", "nyc", "c8")
_COVERAGE_FLAGS = ("--cov", "--coverage", "-cover", "-coverprofile")


def named(name: str, arguments: Sequence[str]) -> tuple[str, Sequence[str]]:
    """`python manage.py test` is a call of manage.py."""
    if name == "python" and arguments:
        script = posixpath.basename(arguments[0])
        if script in ("manage.py", "setup.py"):
            return script, arguments[1:]
    return name, arguments


def kinds(name: str, arguments: Sequence[str], wrappers: Sequence[str]) -> frozenset[Kind]:
    first = next((word for word in arguments if not word.startswith(("-", "+"))), "")
    kind = _KINDS.get((name, first)) or _KINDS.get((name, *arguments[:1])) or _KINDS.get((name,))
    if kind is None or _ASKS_ONLY.intersection(arguments):
        return frozenset()
    if name == "mypy" and "-c" in arguments:
        # It checks a program that is given as text, and nothing of the project.
        return frozenset()
    flags = {word.partition("=")[0] for word in arguments}
    measured = flags.intersection(_COVERAGE_FLAGS) or set(wrappers).intersection(_MEASURES)
    if kind is Kind.TEST and measured and "--no-cov" not in flags:
        return frozenset({kind, Kind.COVERAGE})
    return frozenset({kind})


def writes(name: str, arguments: Sequence[str], found: frozenset[Kind]) -> bool:
    flags = {word.partition("=")[0] for word in arguments}
    if Kind.FORMAT not in found:
        return Kind.LINT in found and bool(flags.intersection(_FIXES))
    if name in _WRITES_UNLESS:
        return not flags.intersection(_WRITES_UNLESS[name])
    in_place = ("--in-place", "-i") if name != "shfmt" else ()
    return bool(flags.intersection((*_FIXES, "-w", *in_place)))
