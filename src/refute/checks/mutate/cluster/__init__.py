"""`--cluster ADDRESS`: having the workers of a Dask cluster judge the mutants.

The client makes the mutants and its own baseline, as in any run. `dispatch` hands batches from the
`backlog` to one `seat` for each worker, over the `connection`. On the worker, `host` passes them
to an `agent`, a process that keeps a session warm on the tree that came in the `parcel`.
"""
