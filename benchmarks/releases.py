"""Today's figures beside those that an earlier commit's own benchmarks give on this machine."""

import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Row

UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "MB": 1}
FIGURE = re.compile(rf"(\d[\d,.]*(?:e\+\d+)?) ({'|'.join(UNITS)})\b")

Figures = dict[str, re.Match[str]]


def compared(benchmarks: Iterable[Callable[[], Iterable[object]]], commit: str) -> Iterator[str]:
    """The benchmarks that the commit lacks are left out."""
    with TemporaryDirectory() as folder:
        _unpack(commit, Path(folder))
        source = "".join(path.read_text("utf-8") for path in Path(folder).glob("benchmarks/*.py"))
        yield f"| work | now | at {commit} | ratio |\n|---|---|---|---|"
        for benchmark in benchmarks:
            if f"def {benchmark.__name__}()" not in source:
                continue
            then = _figures(_run_in(folder, benchmark.__name__))
            for work, now in _figures(benchmark()).items():
                if work in then:
                    ratio = _value(now) / _value(then[work])
                    yield f"| {work} | {now[0]} | {then[work][0]} | {ratio:.2f} |"


def _unpack(commit: str, folder: Path) -> None:
    archive = folder / "source.zip"
    subprocess.run(["git", "archive", "--output", archive, commit], check=True)
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)


def _run_in(folder: str, name: str) -> list[str]:
    return subprocess.check_output(
        [sys.executable, "-m", "benchmarks", name],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": folder, "PYTHONUTF8": "1"},
        encoding="utf-8",
    ).splitlines()


def _figures(lines: Iterable[object]) -> Figures:
    """The project's own times and sizes in one benchmark's table, named by row and column."""
    table = list(lines)
    if any(isinstance(line, Row) for line in table):
        table = [*Row.HEADER.splitlines(), *table]
    cells = [str(line)[2:-2].split(" | ") for line in table if str(line).startswith("| ")]
    figures: Figures = {}
    for row in cells[1:]:
        if cells[0][0] == "work":
            named = {row[0]: row[1]}
        else:
            pairs = list(zip(cells[0], row, strict=True))
            labels = pairs[:1] + [pair for pair in pairs[1:] if pair[1].replace(",", "").isdigit()]
            name = ", ".join(map(" ".join, labels))
            named = {f"{name}: {column}": cell for column, cell in pairs}
        figures |= {work: found for work, cell in named.items() if (found := FIGURE.search(cell))}
    return figures


def _value(figure: re.Match[str]) -> float:
    return float(figure[1].replace(",", "")) * UNITS[figure[2]]
