"""report: the main job, from Q to a directory of figures, tables and one page."""

import inspect
import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from frontier.base.errors import InputError
from frontier.base.origin import origin_of, with_origin
from frontier.base.paths import PathLike
from frontier.display.figures import rendered
from frontier.display.result import document_of
from frontier.display.style import preset_named
from frontier.display.tables import to_table
from frontier.game.criteria import GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.docstrings import documented
from frontier.game.levels import Levels
from frontier.game.nature import NaturesLike
from frontier.game.rules import Actions, Also, CriterionLike, Reward
from frontier.population.distribution import Distribution
from frontier.population.examples import example
from frontier.reporting.folder import FIGURES, PAGE, RESULTS, TABLES, check_folder, write_folder
from frontier.reporting.page import page
from frontier.reporting.result import Report
from frontier.reporting.study import study


@documented
def report(
    Q: Distribution | None = None,
    *,
    out: PathLike = "frontier-report",
    preset: str = "neurips",
    nature: NaturesLike | None = None,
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
    confidence: float | None = 0.95,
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
    {confidence}
    rounds : int, default 1,000,000
        Rounds in each of the learner's runs.
    seed : int, default 0
        The seed of every random draw.
    jobs : int, optional
        Runs at once. The default is every core, and it changes no result.
    """
    options: dict[str, Any] = {
        "nature": nature,
        "tau": tau,
        "delta": delta,
        "actions": actions,
        "minimize": minimize,
        "subject_to": subject_to,
        "also": also,
        "radius": radius,
        "reward": reward,
        "outcomes": outcomes,
        "gap": gap,
        "time_limit": time_limit,
        "confidence": confidence,
        "rounds": rounds,
        "seed": seed,
        "jobs": jobs,
    }
    check_destination(out, preset)
    result = study(example("compas") if Q is None else Q, _call(Q, preset, options), **options)
    with_origin(result, origin_of("report", {"Q": result.distribution, "preset": preset} | options))
    write_report(result, out, preset)
    return result


def check_destination(out: PathLike, preset: str) -> None:
    """Refuse now what `write_report` would refuse after all the work. Nothing is created."""
    preset_named(preset)
    check_folder(Path(out))


def write_report(report: Report, out: PathLike, preset: str = "neurips") -> list[Path]:
    """Write all of the report's files or none, and return their paths, the page first."""
    check_destination(out, preset)
    files: dict[str, Any] = {RESULTS: document_of(report)}
    files |= {name: to_table(report, format).encode() for name, format in TABLES.items()}
    for name, extensions in FIGURES.items():
        # Not every game has the further figures.
        with nullcontext() if name == "frontiers" else suppress(InputError):
            names = [f"{name}.{end}" for end in extensions]
            files.update(zip(names, rendered(report, name, extensions, preset), strict=True))
    images = {name: files[f"{name}.png"] for name in FIGURES if f"{name}.png" in files}
    return write_folder(Path(out), {PAGE: page(report, images, list(files)).encode()} | files)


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
