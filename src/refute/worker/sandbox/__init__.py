"""Observes what a command changes outside its scratch copy, and holds later commands to that.

`judge` makes every decision. Two front ends put calls to it: `supervisor`, from the kernel, and
`audit`, from Python's audit hooks. `landlock` stands behind both.

The guard process loads this package on its own, so nothing here imports from outside it. Each
command waits for `guard`, `kernel`, `landlock`, `processes` and `seccomp` to load, so those five
avoid `dataclasses`, `enum`, `json` and `typing`, which together would triple the wait.
"""
