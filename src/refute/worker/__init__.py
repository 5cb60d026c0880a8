"""Runs inside the project's own interpreter, on Python 3.10 and later.

It needs only the standard library and pytest. It is loaded under another package name, so that it
cannot clash with the project, and therefore uses relative imports alone.
"""
