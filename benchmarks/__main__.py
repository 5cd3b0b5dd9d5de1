"""Run the named benchmarks, or all of them, and print their tables as Markdown."""

import argparse
import os
import pkgutil
import platform
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module

import benchmarks
from benchmarks.measuring import DATA, Row
from benchmarks.releases import compared

Benchmark = Callable[[], Iterable[Row | str]]


def by_name() -> dict[str, list[Benchmark]]:
    """A module's name stands for all its benchmarks."""
    found: dict[str, list[Benchmark]] = {}
    for _, name, _ in pkgutil.iter_modules(benchmarks.__path__):
        if not name.startswith("_"):
            for benchmark in getattr(import_module(f"benchmarks.{name}"), "BENCHMARKS", []):
                for key in dict.fromkeys([name, benchmark.__name__]):
                    found.setdefault(key, []).append(benchmark)
    return found


def show(chosen: Iterable[Benchmark]) -> None:
    """Rows that follow one another share a table."""
    in_rows = False
    for benchmark in chosen:
        for index, line in enumerate(benchmark()):
            if isinstance(line, Row) and not in_rows:
                print(f"\n{Row.HEADER}")
            elif isinstance(line, str) and (in_rows or index == 0):
                print()
            in_rows = isinstance(line, Row)
            print(line, flush=True)


def main() -> None:
    known = by_name()
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--data", metavar="FOLDER", help="table files, for those that read some")
    parser.add_argument(
        "--against", metavar="COMMIT", help="set each row beside the same row at a git commit"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"unknown: {' '.join(sorted(unknown))}. Choose from: {' '.join(known)}")
    if options.data:
        os.environ[DATA] = options.data
    warnings.simplefilter("ignore")  # some targets are out of reach on purpose
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    chosen = dict.fromkeys(each for name in options.names or known for each in known[name])
    show([lambda: compared(chosen, options.against)] if options.against else chosen)


if __name__ == "__main__":
    main()
