"""The correct command."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from frontier.display import terminal
from frontier.display.options import Format, Json, Text, check_saved_as
from frontier.game.options import actions_of
from frontier.population.options import Table, TableFile

_TABLE = "A table file"


def _corrector(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="The corrector")


@dataclass(frozen=True)
class Stream(Table):
    """A table whose rows are rounds. The hidden options stay, so that a refusal can say why."""

    features: Annotated[
        Text, Option(help="To learn the groups' chances.", metavar="COLS", rich_help_panel=_TABLE)
    ] = None
    bins: Annotated[
        list[str] | None,
        Option(help="Cut a sensitive column.", metavar="COL=25,45", rich_help_panel=_TABLE),
    ] = None
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Skip rows with no group.", rich_help_panel=_TABLE)
    ] = False
    count: Annotated[Text, Option(hidden=True)] = None
    weight: Annotated[Text, Option(hidden=True)] = None
    learn_contexts: Annotated[Text, Option(hidden=True)] = None


def correct(
    file: TableFile,
    table: Stream,
    forecast: Annotated[str, _corrector("The model's forecasts.", "COL")],
    delta: Annotated[float, _corrector("The parity gap to keep within.", "D")],
    sees_group: Annotated[
        bool, _corrector("Use each row's own group, not its chances.", None, "--sees-group")
    ] = False,
    half_life: Annotated[
        float | None, _corrector("Forget: a row weighs half as much after so many.", "ROWS")
    ] = None,
    actions: Annotated[
        Text,
        _corrector(
            "A grid's size, or its forecasts; 2 for decisions. By default there is no grid, and "
            "decisions stay decisions.",
            "N|LIST|continuous",
        ),
    ] = None,
    calibration_weight: Annotated[
        float, _corrector("Of the groups' calibration. Above 0 it implies a grid.", "W")
    ] = 0.0,
    seed: Annotated[int, _corrector("Breaks ties, and draws decisions.", "S")] = 0,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the table, with the corrected column.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the report: JSON, .csv, .md or .tex.")
    ] = None,
    table_format: Format = None,
    json: Json = False,
) -> None:
    """Keep a model's forecasts within a parity gap, row by row and with no look ahead."""
    from frontier.corrector.copying import check_copy, write_copy
    from frontier.corrector.correct import correct_file
    from frontier.corrector.settings import Asked

    terminal.check_format(table_format, json)
    check_saved_as(save)
    grid = actions if actions in (None, "continuous") else actions_of(actions)
    asked = Asked(delta, grid, calibration_weight, seed, half_life)
    options = table.options(forecast)
    if out:
        check_copy(file, out)
    result, spellings = correct_file(file, options, asked, sees_group)
    with terminal.saving(result, out, partial(write_copy, file, options, spellings)):
        terminal.show(result, json=json, table_format=table_format, out=save)
