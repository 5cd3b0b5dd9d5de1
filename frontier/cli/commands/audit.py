"""The audit command."""

from typing import Annotated, Any, TypeVar

from typer import Option

from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.app import command
from frontier.errors import InputError

T = TypeVar("T")


@command
def audit(
    file: o.TableFile,
    table: o.Table,
    forecast: Annotated[
        list[str], Option(metavar="COL", help="A model's forecasts or scores; repeat to compare.")
    ],
    threshold: Annotated[
        list[float] | None,
        Option(metavar="T", help="Measure the decision forecast ≥ T; once, or for each model."),
    ] = None,
    calibration_bins: Annotated[
        o.Text,
        Option(metavar="BINS", help="N of equal width, quantile, values, or edges. Default: 10."),
    ] = None,
    name: Annotated[
        list[str] | None, Option(metavar="TEXT", help="The model's name; once for each.")
    ] = None,
    minimize: o.Minimize = "group-calibration",
    subject_to: o.SubjectTo = "demographic-parity",
    actions: Annotated[
        o.Text, Option(metavar="N|LIST", help="The frontier's. Default: 101, or 2 for decisions.")
    ] = None,
    table_format: o.Format = None,
    out: o.Save = None,
    json: o.Json = False,
) -> None:
    """Measure existing models; with --features, place them against the observed frontier."""
    from frontier.analysis.auditing import Model, audit_models
    from frontier.analysis.audits import Audits
    from frontier.data.options import TableOptions
    from frontier.data.records import records_of_models

    terminal.check_format(table_format, json)
    names = _one_each(name or forecast, forecast, "--name")
    if len(set(names)) < len(names):
        raise InputError("Two models have the same name. Give each its own --name.")
    levels: list[Any] = threshold or [None]
    levels = _one_each(levels * len(names) if len(levels) == 1 else levels, names, "--threshold")
    first, *others = forecast
    options = TableOptions(
        forecast=first, other_forecasts=others, has_threshold=bool(threshold), **table.arguments()
    )
    audits = audit_models(
        list(map(Model, names, records_of_models(file, options), levels)),
        place=bool(table.features or table.learn_contexts),
        calibration_bins=None if calibration_bins is None else _bins(calibration_bins),
        minimize=minimize,
        subject_to=subject_to,
        actions=None if actions is None else o.actions_of(actions),
    )
    result = audits[0] if len(audits) == 1 else Audits(tuple(audits))
    terminal.show(result, json=json, table_format=table_format, out=out)


def _one_each(values: list[T], models: list[str], flag: str) -> list[T]:
    if len(values) != len(models):
        raise InputError(
            f"Give {flag} once for each --forecast: {len(models)} time(s), not {len(values)}."
        )
    return values


def _bins(text: str) -> Any:
    """A word is a rule, a number of at least 1 a count, and other numbers are edges."""
    if text.isalpha():
        return text
    listed = o.numbers(text.removesuffix(","), "--calibration-bins") or []
    return listed if "," in text or 0 < listed[0] < 1 else listed[0]
