"""report: the main job, from Q to a directory of figures, tables and one page."""

import inspect
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from frontier.analysis.study import Report, study
from frontier.data.distribution import Distribution
from frontier.data.examples import example
from frontier.errors import InputError, file_error
from frontier.game.criteria import GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.levels import Levels
from frontier.game.options import documented
from frontier.game.rules import Actions, Also, CriterionLike, Reward
from frontier.output.figures import FIGURES, rendered
from frontier.output.page import page
from frontier.output.style import preset_named
from frontier.output.tables import to_table
from frontier.result import document_of
from frontier.storage.files import PathLike, replacing, to_json

PAGE, RESULTS = "report.html", "results.json"
TABLES = {"frontiers.csv": "csv", "frontiers.md": "markdown", "frontiers.tex": "latex"}
# The other figures go in the page and a PNG; `frontier plot` makes a PDF of any of them.
FOR_PAPERS = ("frontiers", "convergence")
OWN_FILES = (
    PAGE,
    RESULTS,
    *TABLES,
    *(f"{name}.png" for name in FIGURES),
    *(f"{name}.pdf" for name in FOR_PAPERS),
)
_A_REPORT = re.compile(r'{"format": \d+, "kind": "report"')


@documented
def report(
    Q: Distribution | None = None,
    *,
    out: PathLike = "frontier-report",
    preset: str = "neurips",
    nature: str | Sequence[str] | None = None,
    tau: Levels = None,
    delta: Levels = None,
    actions: Actions = 101,
    minimize: CriterionLike = GROUP_CALIBRATION,
    subject_to: CriterionLike | None = PARITY,
    also: Also = None,
    radius: float | None = None,
    reward: Reward | None = None,
    outcomes: Iterable[Any] | None = None,
    gap: float | None = None,
    time_limit: float | None = None,
    rounds: int = 10**6,
    seed: int = 0,
    jobs: int | None = None,
) -> Report:
    """Solve, cross-check, run the learner, and write it all to a directory.

    Parameters
    ----------
    Q : Distribution, optional
        By default, the compas example.
    out : path, default "frontier-report"
        The directory. Other files in it are left alone.
    preset : {"neurips", "icml", "slides"}, default "neurips"
        The page that the figures are sized for.
    {natures}
    {levels}
    {game}
    {effort}
    rounds : int, default 1,000,000
        Rounds in each of the learner's runs.
    seed : int, default 0
        The seed of every random draw.
    jobs : int, optional
        Runs at once. The default is every core, and it changes no result.
    """
    options = {
        name: value for name, value in locals().items() if name not in ("Q", "out", "preset")
    }
    check_destination(out, preset)
    result = study(example("compas") if Q is None else Q, _call(Q, preset, options), **options)
    write_report(result, out, preset)
    return result


def check_destination(out: PathLike, preset: str) -> None:
    """Refuse now what `write_report` would refuse after all the work. Nothing is created."""
    preset_named(preset)
    directory = Path(out)
    try:
        nearest = next(p for p in (directory, *directory.absolute().parents) if p.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, and a report needs a directory. Change --out.")
        tempfile.TemporaryFile(dir=nearest).close()
        for name in OWN_FILES:
            if (directory / name).is_dir():
                raise InputError(f"{directory / name} is a directory. Move it, or change --out.")
        _refuse_others_files(directory, [PAGE, RESULTS, *TABLES, "frontiers.pdf", "frontiers.png"])
    except OSError as error:
        raise file_error("write to", directory, error) from error


def write_report(report: Report, out: PathLike, preset: str = "neurips") -> list[Path]:
    """Write the report's files, and return their paths, the page first."""
    check_destination(out, preset)
    directory, contents = Path(out), _contents(report, preset)
    _refuse_others_files(directory, contents)
    stale = _written_before(directory) - contents.keys()
    with ExitStack() as drafts:  # no draft takes its place until all are written
        for name, content in contents.items():
            drafts.enter_context(replacing(directory / name)).write_bytes(content)
    for name in stale:
        try:
            (directory / name).unlink(missing_ok=True)
        except OSError as error:
            raise file_error("remove", directory / name, error) from error
    return [directory / name for name in contents]


def _contents(report: Report, preset: str) -> dict[str, bytes]:
    images = {"frontiers": rendered(report, "frontiers", "png", preset)}
    for name in FIGURES:
        if name not in images:
            with suppress(InputError):  # not every game has every figure
                images[name] = rendered(report, name, "png", preset)
    files = {RESULTS: (to_json(document_of(report)) + "\n").encode()}
    files |= {name: to_table(report, format).encode() for name, format in TABLES.items()}
    for name, image in images.items():
        if name in FOR_PAPERS:
            files[f"{name}.pdf"] = rendered(report, name, "pdf", preset)
        files[f"{name}.png"] = image
    return {PAGE: page(report, images, list(files)).encode()} | files


def _refuse_others_files(directory: Path, names: Iterable[str]) -> None:
    own = _written_before(directory)
    if not own and _A_REPORT.match(_start_of(directory / RESULTS)):  # the page is gone
        own = set(OWN_FILES) - {PAGE}
    for name in names:
        if name not in own and (directory / name).exists():
            raise InputError(
                f"{directory / name} is not from an earlier report, and this one would replace "
                "it. Move it, or change --out."
            )


def _start_of(path: Path) -> str:
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return file.read(4096)
    return ""


def _written_before(directory: Path) -> set[str]:
    """The earlier page and the files that it lists."""
    listed = re.search(r'<meta name="frontier-files" content="(.*?)">', _start_of(directory / PAGE))
    return {PAGE, *listed[1].split()} & set(OWN_FILES) if listed else set()


def _call(Q: Distribution | None, preset: str, options: dict[str, Any]) -> str:
    """The call as Python. `out` and `jobs` change no result, and are left out."""
    defaults = inspect.signature(report).parameters
    keywords = [
        f"{key}={_source(value)}"
        for key, value in (options | {"preset": preset}).items()
        if key != "jobs" and _source(value) != _source(defaults[key].default)
    ]
    return f"frontier.report({', '.join(keywords if Q is None else ['Q', *keywords])})"


def _source(value: Any) -> str:
    """Like repr, but with no memory address, which would differ from one run to the next."""
    if isinstance(value, Criterion):
        return f"Criterion({value.name!r}, ...)"
    if callable(value):
        return getattr(value, "__name__", type(value).__name__)
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_source(k)}: {_source(v)}' for k, v in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_source, value))}]"
    if hasattr(value, "__array__"):
        return _source(np.asarray(value).tolist())
    return re.sub(r" at 0x\w+", "", repr(value))
