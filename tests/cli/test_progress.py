import re

from support.samples import SHOP
from support.terminal import on_a_terminal


def test_off_a_terminal_progress_is_plain_lines_apart_from_the_report(make_project):
    done = make_project(SHOP).refute("mutate", "--no-witnesses", "--operator=arithmetic")
    assert "Trying mutants: 1" in done.stderr.splitlines()
    assert "Trying mutants" not in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_on_a_terminal_progress_is_a_bar_and_the_cursor_comes_back(make_project):
    status, screen = on_a_terminal(
        make_project(SHOP), "mutate", "--no-witnesses", "--operator=arithmetic"
    )
    assert status == 0
    assert re.search(r"Trying mutants[^\n]*━[^\n]*1/1", screen)
    assert screen.rindex("\x1b[?25h") > screen.rindex("\x1b[?25l")
