"""The sweep command."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from frontier.base.errors import InputError
from frontier.display import terminal
from frontier.display.options import Confidence, Format, Json, Save, Text, confidence_of, numbers
from frontier.display.running import FAILED, INTERRUPTED
from frontier.game.options import Effort, Minimize, NatureFlags, SubjectTo
from frontier.population.options import Source, Table

if TYPE_CHECKING:
    from frontier.population.distribution import Distribution

Repeated = list[str] | None


def _swept(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="What is swept")


def sweep(
    table: Table,
    effort: Effort,
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Tables with the same columns.")
    ] = None,
    example: Annotated[Repeated, _swept("Examples, such as compas,adult.", "LIST")] = None,
    conditional: Annotated[
        Repeated, _swept("A group's law over contexts; repeat it.", "0.5,0.3,0.2")
    ] = None,
    shares: Annotated[Text, _swept("The groups' shares. Default: equal.", "0.6,0.4")] = None,
    actions: Annotated[
        Repeated, _swept("Grids' sizes, or one grid's forecasts; repeat it. Default: 101.", "LIST")
    ] = None,
    nature: Annotated[Repeated, _swept("Default: those that each Q allows.", "LIST")] = None,
    awareness: Annotated[
        Repeated, _swept("Natures that learn the group in these shares of rounds.", "LIST")
    ] = None,
    signal: Annotated[
        list[Path] | None, _swept("A Nature that sees this signal; repeat it.", "FILE")
    ] = None,
    tau: Annotated[Text, _swept("Parity levels, as δ = τ·TV with τ in [0, 1].", "LIST")] = None,
    delta: Annotated[Text, _swept("Levels of the constraint.", "LIST")] = None,
    also: Annotated[
        Repeated, _swept("A further constraint's levels; repeat it.", "CRITERION=LIST")
    ] = None,
    minimize: Minimize = "group-calibration",
    subject_to: SubjectTo = "demographic-parity",
    radius: Annotated[
        float | None, Option(metavar="R", help="How far the observed Nature may move a rate.")
    ] = None,
    confidence: Confidence = "0.95",
    jobs: Annotated[
        int | None, Option(metavar="J", help="Settings at once. Default: every core.")
    ] = None,
    checkpoint: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep each solved setting here, and resume from it."),
    ] = None,
    table_format: Format = None,
    out: Save = None,
    json: Json = False,
) -> int:
    """Solve every combination of Q, grid, Nature and level. Exits 4 if any of them fails."""
    from frontier.sweeps import result as sweeps
    from frontier.sweeps.sweep import sweep

    terminal.check_format(table_format, json)
    sources = [Source(example=name) for name in _items(example)]
    sources += [Source(conditional=conditional, shares=shares)] * bool(conditional or shares)
    natures = [NatureFlags(nature=text) for text in nature or ()]
    natures += [NatureFlags(awareness=text) for text in awareness or ()]
    natures += [NatureFlags(signal=file) for file in signal or ()]
    result = sweep(
        _laws(files or [], sources, table),
        actions=[grid for text in actions or ["101"] for grid in _grids(text)],
        nature=[one for flags in natures for one in flags.several() or ()] or None,
        tau=numbers(tau, "--tau"),
        delta=numbers(delta, "--delta"),
        also=_further(also or []),
        minimize=minimize,
        subject_to=subject_to,
        radius=radius,
        confidence=confidence_of(confidence),
        jobs=jobs,
        checkpoint=checkpoint,
        **effort.arguments(),
    )
    terminal.show(result, json=json, table_format=table_format, out=out)
    if any(one.error == sweeps.INTERRUPTED for one in result.failures):
        return INTERRUPTED
    return FAILED if result.failures else 0


def _items(texts: Repeated) -> list[str]:
    return [item.strip() for text in texts or [] for item in text.split(",")]


def _laws(files: list[Path], others: list[Source], table: Table) -> list["Distribution"]:
    """The table's options are for the files, if there are any."""
    laws = [Source(file=file).distribution(table) for file in files]
    if len({file.name for file in files}) < len(files):
        laws = [
            replace(Q, name=str(Path(*file.parts[-2:])))
            for Q, file in zip(laws, files, strict=True)
        ]
    if not files + others:
        raise InputError("Give table files, --example NAME, or --conditional laws.")
    return laws + [source.distribution(Table() if files else table) for source in others]


def _grids(text: str) -> list[Any]:
    """Numbers that could all be forecasts are one grid, and others are each a grid's size."""
    items = _items([text])
    sizes = ",".join(item for item in items if item != "continuous")
    listed = numbers(sizes or None, "--actions") or []
    grids: list[Any] = [listed] if len(listed) > 1 and max(listed) <= 1 else listed
    return grids + ["continuous"] * ("continuous" in items)


def _further(texts: list[str]) -> dict[str, Any]:
    further = {}
    for text in texts:
        name, _, levels = (part.strip() for part in text.rpartition("="))
        if not name or name in further:
            raise InputError(f"--also takes CRITERION=LIST, once for each name, not {text!r}.")
        further[name] = numbers(levels, "--also")
    return further
