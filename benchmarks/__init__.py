"""Speed and scale. From the project's root: python -m benchmarks [NAME ...]

To add some, write a module here with a list `BENCHMARKS` of functions. Each takes no arguments,
and yields either `Row`s or the lines of a Markdown table of its own.
"""
