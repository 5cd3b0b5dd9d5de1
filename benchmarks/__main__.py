"""Run the named benchmarks, or all of them, and print their tables as Markdown."""

import os
import platform
import sys
import warnings

from benchmarks import growth, learner, programs, solver

TARGETS = [*solver.BENCHMARKS, *learner.BENCHMARKS, *programs.BENCHMARKS]


def main(names: list[str]) -> None:
    known = [benchmark.__name__ for benchmark in (*TARGETS, *growth.TABLES)]
    if not set(names) <= set(known):
        sys.exit(f"Choose from: {' '.join(known)}")
    warnings.simplefilter("ignore")  # some targets are out of reach on purpose
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    if chosen := [benchmark for benchmark in TARGETS if benchmark.__name__ in (names or known)]:
        print("| work | frontier | against | result | target | |\n|---|---|---|---|---|---|")
        for benchmark in chosen:
            for row in benchmark():
                print(row, flush=True)
    for table in growth.TABLES:
        if table.__name__ in (names or known):
            print(flush=True)
            for line in table():
                print(line, flush=True)


main(sys.argv[1:])
