from refute.worker.sandbox.journal import Action, Allowance, Event, Journal
from refute.worker.sandbox.policy import Policy


def test_each_event_is_read_once_and_only_when_its_line_is_whole(tmp_path):
    path = tmp_path / "journal"
    first, second = Event(Action.WRITE, "/a\n\udcff"), Event(Action.CONNECT, "[::1]:80", True)
    reader = Journal(path)
    assert reader.read_new() == []
    Journal(path).append([first, second])
    whole = path.read_bytes()
    path.write_bytes(whole[:-5])
    assert reader.read_new() == [first]
    path.write_bytes(whole)
    assert reader.read_new() == [second]
    assert reader.read_new() == []


def test_what_was_denied_gives_no_allowance():
    events = [Event(action, "/a/b", denied=True) for action in Action]
    assert Allowance.from_events(events) == Allowance()


def test_only_creating_a_file_opens_its_folder():
    allowance = Allowance.from_events([Event(Action.WRITE, "/a/x"), Event(Action.CREATE, "/b/y")])
    assert (allowance.files, allowance.folders) == (("/a/x", "/b/y"), ("/b",))


def test_a_new_folder_is_shared_once_however_much_it_holds():
    events = [Event(Action.CREATE, path) for path in ("/a/new", "/a/new/x", "/a/new/y")]
    assert Allowance.from_events(events).shared() == ["the file /a/new"]


def test_a_policy_survives_json_and_an_empty_allowance_stays_apart_from_none():
    for allowance in (None, Allowance(), Allowance(("/f",), ("/",), ("a:1",), ("b:2",))):
        policy = Policy(("/tree",), ("/scratch", "/tmp/own"), allowance, ("/cache",))
        assert Policy.from_json(policy.to_json()) == policy
