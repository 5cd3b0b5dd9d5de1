"""The correct command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from frontier.base.errors import InputError
from frontier.display import terminal
from frontier.display.options import Format, Json, Text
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
    learn_contexts: Annotated[int | None, Option(hidden=True)] = None


def correct(
    file: TableFile,
    table: Stream,
    forecast: Annotated[str, _corrector("The model's forecasts.", "COL")],
    delta: Annotated[float, _corrector("The parity gap to keep within.", "D")],
    sees_group: Annotated[
        bool, _corrector("Use each row's own group, not its chances.", None, "--sees-group")
    ] = False,
    actions: Annotated[str, _corrector("The even grid's size, or forecasts.", "N|LIST")] = "21",
    calibration_weight: Annotated[
        float, _corrector("Of the groups' calibration, beside the squared error.", "W")
    ] = 0.03,
    seed: Annotated[int, _corrector("Breaks ties between two actions.", "S")] = 0,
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
    from frontier.corrector.settings import Settings

    terminal.check_format(table_format, json)
    settings = Settings.checked(delta, actions_of(actions), calibration_weight, seed)
    options = table.options(forecast)
    if out:
        check_copy(file, out)
    if save and save.resolve() in (path.resolve() for path in (file, out) if path):
        raise InputError(f"--save would overwrite the table {save}. Choose another name.")
    result = correct_file(file, options, settings, sees_group)
    with terminal.saving(result, out, lambda result, out: write_copy(result, file, options, out)):
        terminal.show(result, json=json, table_format=table_format, out=save)
