"""Reading and watching the tests themselves: what they assert, and what they are given to judge.

A runner loads this package only if it is the aide that it was given. Nothing here accuses a test.
"""
