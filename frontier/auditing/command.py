"""The audit command."""

import csv
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, TypeVar

from typer import Option

from frontier.base.errors import InputError
from frontier.display import terminal
from frontier.display.options import Format, Json, Save, Text, numbers
from frontier.game.options import Minimize, SubjectTo, actions_of
from frontier.population.options import Table, TableFile

T = TypeVar("T")


def audit(
    file: TableFile,
    table: Table,
    forecast: Annotated[
        list[str], Option(metavar="COL", help="A model's forecasts or scores; repeat to compare.")
    ],
    task: Annotated[
        str,
        Option(
            "--task",
            metavar="NAME",
            help="forecasts, regression or classes. For classes, --forecast may list a column of "
            "chances for each.",
        ),
    ] = "forecasts",
    strata: Annotated[
        Text, Option(metavar="COLS", help="Compare the groups within each value of these columns.")
    ] = None,
    threshold: Annotated[
        list[float] | None,
        Option(metavar="T", help="Measure the decision forecast ≥ T; once, or for each model."),
    ] = None,
    calibration_bins: Annotated[
        Text,
        Option(
            metavar="BINS",
            help="N of equal width, quantile, actions, values, or edges. Default: of equal mass.",
        ),
    ] = None,
    name: Annotated[
        list[str] | None, Option(metavar="TEXT", help="The model's name; once for each.")
    ] = None,
    minimize: Minimize = "group-calibration",
    subject_to: SubjectTo = "demographic-parity",
    actions: Annotated[
        Text, Option(metavar="N|LIST", help="The frontier's. Default: 101, or 2 for decisions.")
    ] = None,
    table_format: Format = None,
    out: Save = None,
    json: Json = False,
) -> None:
    """Measure existing models; with --features, place them against the observed frontier."""
    from frontier.auditing.audit import Method, audit_table
    from frontier.auditing.reading import Asked
    from frontier.auditing.result import Audits
    from frontier.tables.files import table_from_file

    terminal.check_format(table_format, json)
    names = _one_each(name or forecast, forecast, "--name")
    if len(set(names)) < len(names):
        raise InputError("Two models have the same name. Give each its own --name.")
    levels: list[Any] = threshold or [None]
    levels = _one_each(levels * len(names) if len(levels) == 1 else levels, names, "--threshold")
    columns = [_names(one) if task == "classes" else [one] for one in forecast]
    first, *others = chain.from_iterable(columns)
    options = replace(
        table.options(first),
        other_forecasts=others,
        strata=None if strata is None else _names(strata),
        has_threshold=bool(threshold),
    )
    method = Method(
        task=task,
        places=bool(options.features) or options.reads_every_column,
        calibration_bins=None if calibration_bins is None else _bins(calibration_bins),
        minimize=minimize,
        subject_to=subject_to,
        actions=None if actions is None else actions_of(actions),
    )
    asked = list(map(Asked, names, map(len, columns), levels))
    audits = audit_table(table_from_file(file, options), options, asked, method)
    result = audits[0] if len(audits) == 1 else Audits(tuple(audits))
    terminal.show(result, json=json, table_format=table_format, out=out)


def _one_each(values: list[T], models: list[str], flag: str) -> list[T]:
    if len(values) != len(models):
        raise InputError(
            f"Give {flag} once for each --forecast: {len(models)} time(s), not {len(values)}."
        )
    return values


def _names(text: str) -> list[str]:
    """As a CSV row, so that a name with a comma can be quoted."""
    return next(csv.reader([text], skipinitialspace=True), None) or [text]


def _bins(text: str) -> Any:
    """A word is a rule, a number of at least 1 a count, and other numbers are edges."""
    if text.isalpha():
        return text
    listed = numbers(text.removesuffix(","), "--calibration-bins") or []
    return listed if "," in text or 0 < listed[0] < 1 else listed[0]
