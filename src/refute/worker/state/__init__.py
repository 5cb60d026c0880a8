"""State that outlives a test.

A test that never runs a mutated line can still fail because of it, through a cache, a shared
fixture, a global or a file. So tests are skipped only while the mutant is seen to leave exactly
the state that the original left.
"""
