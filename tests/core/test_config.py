import random
import subprocess
import sys

import pytest

from refute.core import toml_file
from refute.core.config import Config, MutateConfig, find_root, load_config
from refute.core.errors import UsageError

SAMPLE = '[mutate]\npaths = ["café"]\noperators = ["arithmetic"]\njobs = 2\nfork = false\n'
LOADED = Config(
    mutate=MutateConfig(paths=["café"], operators=["arithmetic"], jobs=2, fork=False),
)


def refusal(root, content, name="refute.toml"):
    (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(UsageError) as caught:
        load_config(root)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_means_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "refute.toml").write_bytes(SAMPLE.replace("\n", newline).encode(encoding))
    assert load_config(tmp_path) == LOADED


def test_pyproject_holds_the_same_keys_under_tool_refute(tmp_path):
    (tmp_path / "pyproject.toml").write_text(SAMPLE.replace("[mutate]", "[tool.refute.mutate]"))
    assert load_config(tmp_path) == LOADED


def test_configuration_in_both_files_is_refused(tmp_path):
    (tmp_path / "refute.toml").touch()
    message = refusal(tmp_path, "[tool.other]\n[tool.refute]\n", "pyproject.toml")
    assert message.startswith("pyproject.toml:2: refute is configured both")


def test_no_configuration_gives_defaults_without_importing_pydantic(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[project]\nname = 'uses-refute'\n")
    code = (
        "import pathlib, sys; from refute.core.config import load_config;"
        "print(load_config(pathlib.Path(sys.argv[1])).mutate.fork, 'pydantic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path]) == b"True False\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("[mutate]\n\nwhole-suite = true", ":3: unknown key `mutate.whole-suite`. Did you mean `w"),
        ("\n[mutat]\njobs = 1", ":2: unknown key `mutat`. Did you mean `mutate`?"),
        ("jobs = 1", ":1: unknown key `jobs`. It belongs under `[mutate]`."),
        ("[tool.refute]", ":1: unknown key `tool`. In refute.toml, tables have no prefix"),
        ("[mutate]\njobs = 0", ":2: `mutate.jobs` must be greater than 0, not 0."),
        ("[mutate]\njobs = true", ":2: `mutate.jobs` must be a whole number, not true."),
        ("[mutate]\nfork = 'no'", ':2: `mutate.fork` must be true or false, not "no".'),
        ("[mutate]\npaths = 'src'", ":2: `mutate.paths` must be a list"),
        ("[mutate]\npaths = [2020-01-01]", ":2: each item of `mutate.paths` must be a string"),
        ("[mutate]\noperators = ['arithmetc']", ":2: unknown operator `arithmetc`. Did you mean"),
        ("\nwritable = ['$REFUTE_UNSET/x']", ":2: `writable` uses $REFUTE_UNSET, which is unset"),
        ("writable = ['']", ":1: `writable` holds '', which is no path."),
        ("\nwritable = [\u201cx\u201d]", ":2: not valid TOML: Invalid value. The line holds a cur"),
        ("```toml\n```", ":1: not valid TOML: Invalid statement. The line holds a backtick"),
        (b"\n# caf\xe9\n", ":2: byte 0xe9 is not valid UTF-8."),
        pytest.param(b"#" * (2**20 + 1), ": larger than the limit of 1 MB.", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, content, expected):
    assert refusal(tmp_path, content).startswith("refute.toml" + expected)


def test_writable_paths_are_expanded_and_absolute(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    monkeypatch.setenv("DATA", "/data")
    (tmp_path / "refute.toml").write_text("writable = ['~/x', '${DATA}/y', '../z']")
    assert load_config(tmp_path).writable == ["/home/me/x", "/data/y", str(tmp_path.parent / "z")]


def test_the_line_of_a_key_is_found_among_any_decoys(tmp_path):
    decoys = [
        "",
        "# wrong = 1 [ it's",
        'k{} = """\n[tool.refute.mutate]\nwrong = 1\n\\""""',
        "k{} = '''\nwrong = \"\n'''",
        'k{} = [\n  [\'wrong\'], # ]\n  "]\\"",\n]',
        "k{} = {{ wrong = 1 }}",
        "[other{}.mutate]\nwrong = 1",
        "[[many]]\n[[many.more]]\nwrong = 1",
    ]
    spellings = [
        ("[tool.refute.mutate]\njobs = 1\n", "wrong = 1"),
        ("[ tool . 'refute' ]\n", 'mutate."wrong" = 1'),
        ("[tool]\n", "refute.mutate = { jobs = 1, wrong = 1 }"),
    ]
    rng = random.Random(3)
    for _ in range(60):
        header, key = rng.choice(spellings)
        before = "".join(rng.choice(decoys).format(n) + "\n" for n in range(8)) + header
        message = refusal(tmp_path, f"{before}{key}\n[last]\nwrong = 1", "pyproject.toml")
        assert message.startswith(f"pyproject.toml:{before.count(chr(10)) + 1}: unknown key")


def test_a_key_in_an_array_of_tables_is_found_by_its_index():
    text = "[[a.b]]\nkey = 1\n[[a.b]]\nkey = 2\n[[a.b]]\n"
    assert [toml_file.line_of(text, ["a", "b", n, "key"]) for n in range(3)] == [2, 4, 5]


def test_the_root_is_the_nearest_project_within_the_repository(tmp_path):
    start = tmp_path / "repo/project/src"
    start.mkdir(parents=True)
    assert find_root(start) == start
    (tmp_path / "setup.py").touch()
    assert find_root(start) == tmp_path
    subprocess.run(["git", "init", "-q", tmp_path / "repo"], check=True)
    assert find_root(start) == tmp_path / "repo"
    (start.parent / "tox.ini").touch()
    assert find_root(start) == start.parent
