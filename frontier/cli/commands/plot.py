"""The plot command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import frontier as fr
from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.app import command


@command
def plot(
    file: Annotated[Path, Argument(metavar="FILE", help="A saved result.")],
    out: Annotated[Path, Option(metavar="FIGURE", help="A .pdf, .svg or .png file.")],
    figure: Annotated[
        o.Text, Option(metavar="NAME", help="frontiers, convergence, path, laws or strategy.")
    ] = None,
    preset: o.Preset = "neurips",
    x: Annotated[
        o.Text, Option(metavar="tau|delta", help="The frontiers' horizontal axis.")
    ] = None,
    audit: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A saved audit to mark; repeat it.")
    ] = None,
    nature: Annotated[
        o.Text, Option(metavar="NAME", help="Draw this Nature; for frontiers, a list.")
    ] = None,
    tau: Annotated[float | None, Option(metavar="T", help="Draw this level of τ.")] = None,
    delta: Annotated[float | None, Option(metavar="D", help="Draw this level of δ.")] = None,
    json: o.Json = False,
) -> None:
    """Draw a saved result again, without solving."""
    from frontier.analysis.saved import load_to_draw

    audits = [fr.load(path) for path in audit] if audit else None
    asked: dict[str, Any] = {"x": x, "audits": audits, "nature": nature, "tau": tau, "delta": delta}
    given = {name: value for name, value in asked.items() if value is not None}
    fr.save_figure(load_to_draw(file), out, figure=figure, preset=preset, **given)
    terminal.wrote("plot", out, json=json)
