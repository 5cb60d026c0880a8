import pytest

from refute.checks.exemptions.arguments import argument_of
from refute.checks.exemptions.subjects import admitted

POLICY = '[exemptions.real]\nmarker = "# real:"\n'


def marked(**reasons):
    return {f"{name}.sh": f"# real: {reason}\nrun\n" for name, reason in reasons.items()}


@pytest.mark.parametrize(
    ("argument", "reason"),
    [
        ("double", "FakeQueue delivers each message exactly once"),
        ("double", "moto doesn\u2019t enforce bucket policies"),
        ("double", "the simulator rounds prices down"),
        ("real-tool", "pins what terraform actually prints"),
        ("flaky", "Fails about one run in ten on Windows"),
        ("slow", "adds 90s to every pull request"),
        ("temporary", "only until the new client ships"),
        ("checker-wrong", "flake8 thinks that it is unused"),
        ("upstream", "bug in libxml2"),
        ("tested-elsewhere", "covered by the end-to-end suite"),
        ("unreachable", "can't happen"),
        ("platform", "POSIX only"),
        ("version", "needs Django < 6.0"),
        ("unavailable", "zsh is not installed"),
        (None, "double-check that the lock is not held after a crash"),
        (None, "a fake certificate must not be accepted"),
        (None, "the process must wait until the drain is complete"),
        (None, "shutdown must take less than 5 seconds"),
        (None, "the retry takes 2 seconds, which is the subject"),
        (None, "compares the fake with the real store"),
        (None, "the subject is the exit status; everything else is mocked"),
        (None, "writes a temporary file for a slow client"),
        (None, "it is not flaky: the subject is the signal"),
        (None, "checks the delay against the real clock"),
    ],
)
def test_a_reason_is_known_by_its_shape(argument, reason):
    assert argument_of(reason) == argument


@pytest.mark.parametrize(
    ("argument", "reason"),
    [
        ("double", "the fake file system has no symlinks"),
        ("double", "the mock records no calls from threads"),
        ("double", "the stub doesn't validate types"),
        ("double", "the sandbox gateway approves every card"),
        ("double", "it uses the fake clock, which cannot go backwards"),
        ("double", "the in-memory store should lock the file but doesn't"),
        ("flaky", "flaky, since the port must be free"),
        ("temporary", "temporary, and must be removed with the old process"),
        ("real-tool", "the real git must accept the file"),
        (None, "the in-memory cache must be flushed to disk on SIGTERM"),
        (None, "the simulation writes its checkpoint to a real file"),
        (None, "the memory cache never outlives the process"),
        (None, "no mock could show it: the subject is the exit status"),
        (None, "the fake is used for payments; we send the real process SIGTERM"),
        (None, "the subject is the exit status. The fake is not used."),
        (None, "an expensive report is cancelled by SIGTERM"),
        (None, "the worker crashes at random points and the journal must replay"),
        (None, "the todo list is saved to a file"),
        (None, "the file is renamed while it is being read"),
    ],
)
def test_under_a_policy_an_excuse_is_told_from_a_subject_in_the_same_words(argument, reason):
    assert argument_of(reason, marked=True) == argument


def test_a_helper_is_a_double_only_if_it_says_so_or_a_reason_treats_it_so(folder):
    files = {
        "refute.toml": POLICY,
        "testing/things.py": 'class Bank:\n    """A stand-in."""\nclass Server: ...\n',
        "testing/paybox.py": "def pay(): ...\n",
    } | marked(a="Server does not exit on SIGTERM unless forked", b="paybox.py never declines")
    [blamed] = folder.write(files).check().found("exemption-blames-double")
    assert blamed.next.startswith("Teach paybox in testing/paybox.py")


def test_beside_a_type_checkers_hatch_a_stub_is_no_double():
    assert argument_of("the stub lacks this method") == "double"
    assert argument_of("the stub lacks this method", about_tests=False) == "checker-wrong"


@pytest.mark.parametrize(
    ("reason", "expected"),
    [("exits on SIGTERM", True), ("the mtime", True), ("two GPUs", True), ("a refund", False)],
)
def test_a_subject_is_known_by_its_own_words_or_those_that_belong_to_it(reason, expected):
    assert admitted(reason, ["a process", "a file on disk", "a real GPU"]) is expected


def test_a_blamed_double_is_pointed_at_by_kind_or_by_name(folder):
    files = {
        "refute.toml": POLICY,
        "testing/fake_store.py": "import os\n\nclass FakeStore: ...\n",
        "testing/fakes/minibank.py": "def pay(): ...\n",
        "testing/ledgers.py": "class PaperLedger: ...\n",
        "shop/ledgers.py": "class SqlLedger: ...\n",
    } | marked(
        a="the fake store has no expiry",
        b="minibank never declines",
        c="PaperLedger cannot roll back",
        d="moto has no quotas",
        f="shows that PaperLedger is not left behind",
        e="the subject is that SqlLedger does not lose a row to SIGKILL",
    )
    blamed = folder.write(files).check().found("exemption-blames-double")
    assert [(each.path, each.next.partition(" what")[0][:46]) for each in blamed] == [
        ("a.sh", "Teach FakeStore in testing/fake_store.py"),
        ("b.sh", "Teach minibank in testing/fakes/minibank.py"),
        ("c.sh", "Teach PaperLedger in testing/ledgers.py"),
        ("d.sh", "Wrap moto in a double of your own that does th"),
    ]
    assert "FakeStore (testing/fake_store.py:3)" in blamed[0].message


def test_many_that_check_one_tool_are_told_that_one_contract_test_would_serve(folder):
    files = marked(
        a="checked against the real git",
        b="pins what git actually prints",
        c="must agree with real tar",
        d="the subject is the exit status",
    )
    [group] = folder.write(files | {"refute.toml": POLICY}).check().found("exemption-same-argument")
    assert group.message.split("\n")[:-1] == [
        "3 reasons under real make the same argument: it is checked against the real tool.",
        "  a.sh:1  checked against the real git",
        "  b.sh:1  pins what git actually prints",
        "  c.sh:1  must agree with real tar",
        "2 of them check git: one contract test would serve.",
    ]


def test_an_excuse_is_refuted_only_under_a_policy_that_does_not_list_it(folder):
    files = marked(a="the fake has no locks", b="our stub accepts anything")
    files["test_a.py"] = "import pytest\n" + 2 * "pytest.skip('the mock cannot stream')\n"
    folder.write(files | {"refute.toml": POLICY}).check()
    assert folder.faults() == [
        "blames-double a.sh:1",
        "blames-double b.sh:1",
        "same-argument a.sh:1",
    ]
    folder.write({"refute.toml": POLICY + 'allowed = ["a.sh", "b.sh"]'}).check()
    assert folder.status == 0
    assert len(folder.found("exemption-blames-double")) == 4
    assert len(folder.found("exemption-same-argument")) == 2


def test_a_pasted_sentence_is_a_group_unless_it_names_an_admitted_subject(folder):
    files = marked(a="Signals matter", b="signals matter.", c="SIGNALS MATTER")
    files |= marked(d="needs a pid", e="needs a signal handler")
    assert folder.write(files | {"refute.toml": POLICY}).check().faults() == [
        "same-argument a.sh:1"
    ]
    assert folder.write({"refute.toml": POLICY + 'admissible = ["process"]'}).check().status == 0


def test_a_group_that_grows_is_a_new_finding(folder):
    folder.write(marked(a="flaky", b="fails at random") | {"refute.toml": POLICY})
    [before] = folder.check().found("exemption-same-argument")
    [after] = folder.write(marked(c="unstable")).check().found("exemption-same-argument")
    assert before.id != after.id
