"""The plot command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import frontier as fr
from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.app import command
from frontier.cli.running import protect
from frontier.errors import InputError, option, spelled

_FIGURE = "frontiers, convergence, path, laws, strategy… Default: the result's own."


@command
def plot(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="One or more saved results.")],
    out: Annotated[
        Path,
        Option(metavar="FILE", help="A .pdf, .svg or .png; or a .tex, .md or .csv."),
    ],
    figure: Annotated[o.Text, Option(metavar="NAME", help=_FIGURE)] = None,
    preset: o.Preset = "neurips",
    label: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name for each result; repeat it."),
    ] = None,
    layout: Annotated[
        o.Text, Option(metavar="panels|overlay", help="How several results share the page.")
    ] = None,
    x: Annotated[
        o.Text, Option(metavar="tau|delta", help="The frontiers' horizontal axis.")
    ] = None,
    audit: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A saved audit to mark; repeat it.")
    ] = None,
    run: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A saved simulation to mark; repeat it.")
    ] = None,
    nature: Annotated[
        o.Text, Option(metavar="NAME", help="Draw this Nature; for frontiers, a list.")
    ] = None,
    tau: Annotated[float | None, Option(metavar="T", help="Draw this level of τ.")] = None,
    delta: Annotated[float | None, Option(metavar="D", help="Draw this level of δ.")] = None,
    panel: Annotated[
        o.Text, Option(metavar="NAME", help="The corrector's gap, loss or shield alone.")
    ] = None,
    json: o.Json = False,
) -> None:
    """Draw saved results, or put them in one table, without solving again."""
    for file in [*files, *(audit or []), *(run or [])]:
        protect(file, out)
    results = _results(files, label)
    asked: dict[str, Any] = {"figure": figure, "layout": layout, "x": x, "nature": nature}
    asked |= {"tau": tau, "delta": delta, "panel": panel}
    asked |= {"audits": _marks(audit), "runs": _marks(run)}
    with spelled(audits="audit", runs="run"):
        if out.suffix.lower() in (".tex", ".md", ".csv"):
            for name in (name for name, value in asked.items() if value is not None):
                raise InputError(f"{option(name)} is for a figure, and {out} is a table.")
            terminal.save(results, out)
        else:
            fr.save_figure(results, out, preset=preset, **asked)
    terminal.wrote("plot", out, json=json)


def _results(files: list[Path], labels: list[str] | None) -> Any:
    from frontier.analysis.saved import load_to_draw

    if labels and not len(files) == len(labels) == len(set(labels)):
        raise InputError("Give --label once for each file, with a different name for each.")
    results = [load_to_draw(file) for file in files]
    if len(files) == 1 and not labels:
        return results[0]
    return dict(zip(labels or _names(files), results, strict=True))


def _names(files: list[Path]) -> list[str]:
    """By the files, or by their folders, since every report's file has the same name."""
    from frontier.output.several import numbered

    stems, folders = [file.stem for file in files], [file.absolute().parent.name for file in files]
    if len(set(stems)) == len(files):
        return stems
    if len(set(folders)) == len(files):
        return folders
    return numbered([f"{folder}/{stem}" for folder, stem in zip(folders, stems, strict=True)])


def _marks(files: list[Path] | None) -> list[Any] | None:
    from frontier.analysis.saved import load_to_draw
    from frontier.output.several import named

    results = [load_to_draw(file) for file in files or []]
    return [one for result in results for one in (named(result) or {"": result}).values()] or None
