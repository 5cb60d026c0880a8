"""An event loop that outlives its tests neither slows mutants down nor passes between them."""

FILES = {
    "service.py": """
        import asyncio, os

        with open(os.path.join(os.environ["OUTSIDE"], "imports"), "a") as tally:
            tally.write("x")
        LOOP = asyncio.new_event_loop()
        asyncio.set_event_loop(LOOP)

        async def double(n):
            if n - 2:
                # Closing it takes its own pipe out of a queue that the kernel holds.
                LOOP._close_self_pipe()
                raise ValueError
            return n * 2

        async def more(n):
            return n + 9
    """,
    "test_service.py": """
        import asyncio, select
        import service

        def test_double():
            assert asyncio.get_event_loop().run_until_complete(service.double(2)) == 4

        def test_the_loop_can_be_woken():
            service.LOOP.call_soon_threadsafe(int)
            assert select.select([service.LOOP._selector], [], [], 0)[0]
            service.LOOP.run_until_complete(service.more(1))
    """,
}


def test_a_loop_that_is_open_from_import_on_is_no_reason_to_import_afresh(make_project):
    project = make_project(FILES)
    run = project.mutate("--jobs=1")
    assert (project.outside / "imports").read_text() == "xx", "for the baseline and the worker"
    assert (run.verdict("n - 2"), run.verdict("n + 9")) == ("Killed", "Survived")
    assert run.rules == {"mutant-unproven"}
