"""Code that runs only in another interpreter, or on another thread."""

import compileall

import pytest
from support.samples import CALC, verdicts_on_calc

TOOL = (
    CALC
    + """
    if __name__ == "__main__":
        import sys
        print(globals()[sys.argv[1]](5))
"""
)
STARTS = {
    "module": "output([sys.executable, '-m', 'calc', name])",
    "isolated": "output([sys.executable, '-I', SCRIPT, name])",
    "no variables": "output([sys.executable, '-m', 'calc', name], env={})",
    "shell": "output(f'{shlex.quote(sys.executable)} -m calc {name}', shell=True)",
    "script from elsewhere": "output([sys.executable, SCRIPT, name], cwd='/')",
    "multiprocessing spawn": "in_a_pool('spawn', name)",
    "multiprocessing fork": "in_a_pool('fork', name)",
    "thread": "ThreadPoolExecutor(1).submit(getattr(__import__('calc'), name), 5).result()",
}


def calling(start):
    return {
        "calc.py": TOOL,
        "test_calc.py": f"""
            import multiprocessing, os, shlex, sys, time
            from concurrent.futures import ThreadPoolExecutor
            from subprocess import check_output as output

            SCRIPT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "calc.py")

            def in_a_pool(method, name):
                import calc
                with multiprocessing.get_context(method).Pool(1) as pool:
                    return pool.apply(getattr(calc, name), [5])

            def call(name):
                time.sleep(0.015)
                return float({start})

            def test_double():
                assert call("double") == 10

            def test_shifted():
                call("shifted")
        """,
    }


@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_a_child_runs_the_mutant_however_it_is_started(make_project, start):
    assert verdicts_on_calc(make_project(calling(start)).mutate()) == ("Killed", "Survived")


def test_mutants_of_one_size_share_no_bytecode(make_project):
    project = make_project(calling(STARTS["module"]) | {".gitignore": "__pycache__"})
    assert compileall.compile_dir(project.root, quiet=1)
    assert verdicts_on_calc(project.mutate("--jobs=1")) == ("Killed", "Survived")


def test_threads_started_at_import_do_not_turn_a_survivor_into_a_timeout(make_project):
    files = {
        "calc.py": CALC,
        "test_calc.py": """
            from concurrent.futures import ThreadPoolExecutor
            from calc import double, shifted

            workers = ThreadPoolExecutor(1)
            workers.submit(int).result()

            def test_double():
                assert workers.submit(double, 5).result() == 10

            def test_shifted():
                workers.submit(shifted, 5).result()
        """,
    }
    assert verdicts_on_calc(make_project(files).mutate()) == ("Killed", "Survived")
