"""The twins of solver/bounds, written a second time from the proofs in the docs.

Each module has `TWINS`, which maps a response's kind to a function of a `Setting` and the stored
parameters. That raises a Flaw unless the response's conditions hold, and returns its bounds by the
criteria's names.
"""
