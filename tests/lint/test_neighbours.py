"""Other forms of each fault, beside things that only look like it."""

from small_trees import committed, git
from support.linting import assert_as_marked, lay_out, linted, places

from refute.core.explanation import Link


def test_shell(tmp_path):
    files = {
        "readers.sh": """
            set -euo pipefail
            first=$(find . | head -n 1) <-- pipefail-early-exit-reader
            git log | grep -m1 fix <-- pipefail-early-exit-reader
            ps ax | awk '/x/ { print; exit }' <-- pipefail-early-exit-reader
            find . | head -n 1 || true
            echo "$first" | grep -q x
            git --version | head -1
            find . | head -n -1
            echo "$(find . | head -1)"
            grep -q x file
        """,
        "plain.sh": "if dpkg -l | grep -q x; then echo; fi\n",
        "exec.sh": """
            if [ -n "$1" ]; then
              cat x | exec sh <-- exec-in-pipeline
            fi
            exec > >(tee log)
            cat x | exec sh
            exit
        """,
        "late.sh": """
            set -eu
            clean() { kill "$pid"; rm -r "$early" "${maybe:-}"; }
            early=$(mktemp -d)
            trap clean EXIT <-- trap-reads-unset-variable
            build
            serve &
            pid=$!
        """,
        "early.sh": """
            set -eu
            pid=
            trap 'kill "$pid" "$HOME"' EXIT
            build
            pid=$!
            f() { local d=x; trap "rm $d" EXIT; }
            f
        """,
        "fallback.sh": """
            a=$(curl -s -w '%{http_code}' "$1" || echo 000) <-- fallback-appends-output
            b=$(sudo systemctl is-active x 2>/dev/null || echo no) <-- fallback-appends-output
            c=$(cat x | grep -ci y || echo 0) <-- fallback-appends-output
            d=$(cat x || echo 0)
            e=$(grep -c x y) || e=0
            f=$(systemctl is-active --quiet x || echo no)
            g=$(curl -s "$1" || echo none)
            grep -c x y || echo none
        """,
    }
    assert_as_marked(tmp_path, files)


def test_make(tmp_path):
    files = {
        "Makefile": """
            LINT ?= ruff check <-- make-builtin-as-parameter
            a:
            →@command -v x || { echo skipping; exit 0; } <-- make-exit-does-not-skip
            →@test -z "$(SKIP)" || exit 0 <-- make-exit-does-not-skip
            →@test -n "$(GO)" || exit 1
            →@if [ -z "$(GO)" ]; then exit 0; fi; work
            →@rm old || exit 0
            →login --as $(AS) <-- make-builtin-as-parameter
            →@test -f x || exit 0
            tests: <-- make-target-not-phony
            →./run
            lint: a
            →ruff check
            docs:
            →sphinx-build
        """,
        "c/Makefile": "CC ?= gcc\nx.o: x.c\n→$(CC) $(CFLAGS) -c x.c\n→strip --with $(LD)\n",
        "set/Makefile": "AS := admin\na:\n→login $(AS)\n",
        "one/Makefile": ".ONESHELL:\na:\n→test -f x || exit 0\n→work\n",
        **dict.fromkeys(("tests/x", "lint/x", "docs/x"), ""),
    }
    assert_as_marked(tmp_path, files)


def test_what_never_gates(tmp_path):
    files = {
        "Makefile": """
            unit:
            →pytest t/unit
            slow: <-- check-not-wired
            →pytest t/slow
            style:
            →isort . <-- formatter-in-write-mode
            format:
            →black .
            lint:
            →flake8
            spell:
            →codespell
            scan:
            →gitleaks detect
        """,
        "scripts/check-types.sh": "# refute: allow check-not-wired -- run before a release\nmypy\n",
        "tox.ini": "[testenv:sec]\ncommands = bandit -r . <-- check-not-wired\n",
        ".pre-commit-config.yaml": "repos:\n- hooks: [{id: codespell}, {id: black}]\n",
        ".github/workflows/ci.yml": """
            jobs:
              a:
                strategy:
                  matrix:
                    go: [1.19, 1.20] <-- yaml-scalar-retyped
                    python: ["3.10", 3.11, 3.10.1]
                    ratio: [1.50]
                steps:
                  - uses: actions/checkout@v4
                  - run: make unit style && python -m flake8 src
                  - run: make scan <-- history-scan-shallow
                  - run: gitleaks detect --no-git
              b:
                steps:
                  - uses: actions/checkout@v4
                  - run: git fetch --unshallow && gitleaks git
        """,
        ".github/workflows/tidy.yml": """
            jobs:
              a:
                steps:
                  - run: ruff format && git diff --exit-code
        """,
        ".gitlab-ci.yml": """
            a:
              variables: {GIT_DEPTH: 5}
              script: trufflehog git file://. <-- history-scan-shallow
        """,
        "places.yml": "countries: [GB, NO] <-- yaml-scalar-retyped\nanswers: [yes, no]\n",
        "up.yml": (
            "ports:\n- 80:80\n- 22:22 <-- yaml-scalar-retyped\nlang: no <-- yaml-scalar-retyped\n"
        ),
        "chart.yml": "{{ if x }}\nversion: 1.10\n{{ end }}: [\n",
        "web/package.json": '{"scripts": {"b": "vite build"}} <-- typescript-never-checked\n',
        "js/package.json": '{"scripts": {"b": "vite build"}}\n',
        "a.service": """
            [Service]
            Type=oneshot
            ExecCondition=/opt/verify-disk <-- systemd-guard-only-skips
            ExecCondition=/usr/bin/on_ac_power
            ExecStart=/opt/app/away.sh <-- systemd-oneshot-backgrounds
            ExecStart=/bin/sh -c 'a & b & wait'
            ExecStart=/bin/sh -c 'a && b 2>&1'
        """,
        "away.sh": "nohup work &\n",
        **dict.fromkeys(("t/unit/x", "t/slow/x", "web/a.ts", "js/a.js", "js/a.d.ts"), ""),
    }
    assert_as_marked(tmp_path, files)


def test_no_check_is_called_unwired_while_ci_runs_something_unknown(tmp_path):
    files = {
        "Makefile": "types:\n→mypy\n",
        ".github/workflows/ci.yml": "jobs:\n a:\n  steps:\n  - run: make ${{ inputs.goal }}\n",
    }
    assert_as_marked(tmp_path, files)


def test_python(tmp_path):
    source = """
        import contextlib, subprocess, time, unittest, urllib.request as web
        from unittest import mock
        import pytest
        from elsewhere import assert_sorted

        def same(a, b):
            assert a == b

        def test_helper_swallowed(): <-- test-cannot-fail
            with contextlib.suppress(AssertionError):
                assert f()

        def test_logged(): <-- test-cannot-fail
            try:
                assert f()
            except (OSError, AssertionError) as error:
                print(error)

        def test_helper_caught(): <-- test-cannot-fail
            try:
                same(f(), 1)
            except BaseException:
                pass

        async def test_typo(m): <-- test-cannot-fail
            assert m.called_once_with(1)

        def test_generator(): <-- test-cannot-fail
            assert (x > 0 for x in f())

        def test_returned(): <-- test-cannot-fail
            return f() == 1

        class Old(unittest.TestCase):
            def test_itself_not(self):
                self.assertEqual(f(), f())

            def test_total(self): <-- test-cannot-fail
                self.assertEqual(total, total)

            def test_base_class_asserts(self):
                self.assertTrue(True)
                self.round_trip()

        def test_later(): <-- test-cannot-fail
            pass

        def test_all_caught(): <-- test-cannot-fail
            try:
                f()
            except Exception:
                pass

        def test_field(a): <-- test-cannot-fail
            assert a.total == a.total

        def test_made_once(a):
            assert a.total is a.total

        def test_the_fixture_works(server):
            pass

        def test_says_what_it_asks():
            f()  # must not raise
            assert True

        def test_smoke():
            f()

        def test_equality_is_reflexive(a):
            assert a == a

        def test_raised_again():
            try:
                assert f()
            except Exception:
                raise

        def test_other_error():
            try:
                assert f()
            except KeyError:
                pass

        def test_fail_gets_through():
            try:
                f()
                pytest.fail("no error")
            except Exception:
                pass

        def test_one_real(a):
            assert a == a
            same(a, 1)

        def test_imported_helper(a):
            assert True
            assert_sorted(a)

        def test_early_return(a):
            if a:
                return
            assert f()

        def test_waits(job):
            while not job.done:
                time.sleep(1)
                assert job.alive
            time.sleep(0.5) <-- sleep-before-assertion
            assert job.done

        def fetch(url, pool, **options):
            web.urlopen(url) <-- urlopen-no-timeout
            web.urlopen(url, timeout=None) <-- urlopen-no-timeout
            web.urlopen(url, None, 5)
            web.urlopen(url, **options)
            pool.urlopen(url)

        def status(process, record):
            a = record.get("exit_code") or -1 <-- exit-zero-as-missing
            b = process.returncode or 0
            while not process.poll(): <-- exit-zero-as-missing
                pass
            if record.failed:
                return process.returncode or 1
    """
    library = "from urllib.request import urlopen\nurlopen(url)\n"
    assert_as_marked(tmp_path, {"test_a.py": source, "p/__init__.py": library})


def test_commands_spelt_in_other_ways(tmp_path):
    files = {
        "carried.sh": """
            set -e
            docker compose run --rm app pytest | tee log <-- pipe-masks-check
            yarn jest || true <-- check-status-discarded
            docker run --name mypy image | tee log
            docker run image pip install pytest | tee log
            docker exec -d app pytest || true
            yarn add jest || true
        """,
        "aside.sh": """
            set -e
            flake8 . --select=E9,F63
            flake8 . --exit-zero
            mypy --install-types --non-interactive || true
            mypy .
            pre-commit run --all-files || true
            git diff --exit-code
        """,
        "main.sh": """
            set -euo pipefail
            clean() { rm "$folder"; }
            trap clean ERR <-- trap-reads-unset-variable
            count() { grep -c a file || echo 0; }
            main() {
              build
              folder=$(count) <-- fallback-appends-output
              grep -r a . | grep -q b <-- pipefail-early-exit-reader
            }
            main
            cat x | exec sh <-- exec-in-pipeline
            exit 1
        """,
        "path.sh": "set -eu\ntrap 'echo $PATH' EXIT\nbuild\nPATH=$PATH:bin\n",
        "odd.sh": """
            [ "$1" = ~ ] || [ "$1" \\< b ]
            n=1 2>/dev/null
            ls $(ls | grep -v ^a$) !(a|b)
            case "$1" in
            ?*' '?*)
              pytest || true;; <-- check-status-discarded
            esac
        """,
        "Makefile": """
            a:
            →@docker info >/dev/null 2>&1 || { echo none; exit 0; } <-- make-exit-does-not-skip
            →@case $(MODE) in off) exit 0;; esac <-- make-exit-does-not-skip
            →for each in $(FILES); do ls; done
            fixtures: <-- check-not-wired
            →sh audit.sh
            types: <-- check-not-wired
            →pyright
        """,
        "tox.ini": "[tox]\nenvlist=main\n[testenv]\nignore_outcome=main: true\ncommands=pytest\n",
        "audit.sh": "bandit -r .\n",
        "lax/Makefile": "MAKEFLAGS += -i\na:\n→pytest <-- check-status-discarded\n",
        ".github/workflows/ci.yml": """
            jobs:
              a:
                steps:
                  - uses: actions/checkout@v4
                  - run: make types
                    if: false
                  - run: gitleaks --redact detect <-- history-scan-shallow
                  - run: pytest <-- coverage-no-threshold
        """,
        "pytest.ini": "[pytest]\naddopts =\n  -q\n  --cov=app\n",
        "template/.github/workflows/ci.yml": "{% raw %}\njobs:\n",
        "web/package.json": '{"scripts": {"b": "bun build a.ts"}} <-- typescript-never-checked\n',
        "web/a.ts": "",
        "half.txt": "ours\n>>>>>>> topic <-- merge-debris\n",
        "mail.txt": ">>>>>>> said long ago\n",
    }
    assert_as_marked(tmp_path, files)


def test_python_spelt_in_other_ways(tmp_path):
    source = """
        import subprocess, pytest, unittest

        def test_list(): <-- test-cannot-fail
            assert ["a"], f()

        def test_either(): <-- test-cannot-fail
            found = validate(get_latest)
            assert found is None or found is not None

        def test_no_block(): <-- test-cannot-fail
            pytest.raises(ValueError)
            f()

        def test_never_called(): <-- test-cannot-fail
            def inner():
                assert f()

        def test_callback():
            def inner():
                assert f()
            run(inner)

        def test_polls():
            def ready():
                return f() == 1
            wait_for(ready)

        def test_session():
            "In [1]: 1 + 1"

        class Setup(unittest.TestCase):
            pytestmark = pytest.mark.usefixtures("db")

            def test_it(self): <-- test-cannot-fail
                assert 1

        def status(process, record, exit_code):
            a = process.wait() or 1 <-- exit-zero-as-missing
            if not record.get("exit_code", None): <-- exit-zero-as-missing
                raise KeyError("The status is missing.")
            if a and process.returncode != 0:
                b = process.returncode or -9
            if record.failed:
                exit_code = exit_code or 1
    """
    sample = "def test_a():\n    assert True\n"
    assert_as_marked(tmp_path, {"test_a.py": source, "example/test_b.py": sample})


def test_an_empty_test_is_only_a_note(tmp_path):
    source = "def test_a(): pass\ndef test_b(): assert True\ndef test_c(server): assert True\n"
    found = linted(lay_out(tmp_path, {"test_a.py": source})).findings
    assert {each.line: each.outcome.value for each in found} == {1: "note", 2: "refuted", 3: "note"}


def test_repository(tmp_path):
    conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
    files = {
        ".gitignore": "build/\n/web/cache/\nboth/\nboth\n",
        "web/build": Link("../x"),
        "web/cache": Link("../x"),
        "cache": Link("x"),
        "guide.md": f"```\n{conflict}```\n{conflict}",
        "test_merge.py": f'TEXT = """\n{conflict}"""\n',
        "tests/fixtures/conflict.txt": conflict,
        "guide.md.orig": "",
        "alone.orig": "",
        "Makefile": "a:\n\t./here.sh\n\tsh ./other.sh\n\tchmod +x made.sh\n\t./made.sh\n",
        **dict.fromkeys(("here.sh", "other.sh", "made.sh"), "true\n"),
    }
    committed(lay_out(tmp_path, files), {})
    (tmp_path / "here.sh").chmod(0o755)
    blob = git(tmp_path, "rev-parse", "HEAD:here.sh")
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"100644,{blob},Web/x")
    assert places(linted(tmp_path)) == [
        ("Makefile", 2, "script-not-executable-in-index"),
        ("guide.md", 8, "merge-debris"),
        ("guide.md.orig", 0, "merge-debris"),
        ("web/build", 0, "link-not-ignored"),
        ("web/build", 0, "names-collide-by-case"),
        ("web/cache", 0, "link-not-ignored"),
    ]
