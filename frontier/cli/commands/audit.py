"""The audit command."""

from typing import Annotated

from typer import Option

from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.app import command


@command
def audit(
    file: o.TableFile,
    table: o.Table,
    forecast: Annotated[str, Option(metavar="COL", help="The model's forecasts or scores.")],
    threshold: Annotated[
        float | None, Option(metavar="T", help="Measure the decision forecast ≥ T.")
    ] = None,
    calibration_bins: Annotated[
        int | None, Option(metavar="N", help="Default: 10 if the forecasts are continuous.")
    ] = None,
    name: Annotated[o.Text, Option(metavar="TEXT", help="The model's name in figures.")] = None,
    minimize: o.Minimize = "group-calibration",
    subject_to: o.SubjectTo = "demographic-parity",
    actions: Annotated[
        o.Text, Option(metavar="N|LIST", help="The frontier's. Default: 101, or 2 for decisions.")
    ] = None,
    table_format: o.Format = None,
    out: o.Save = None,
    json: o.Json = False,
) -> None:
    """Measure an existing model; with --features, place it against the observed frontier."""
    from frontier.analysis.auditing import audit_records

    terminal.check_format(table_format, json)
    result = audit_records(
        table.records(file, forecast),
        place=bool(table.features or table.learn_contexts),
        threshold=threshold,
        calibration_bins=calibration_bins,
        minimize=minimize,
        subject_to=subject_to,
        actions=None if actions is None else o.actions_of(actions),
        name=name or forecast,
    )
    terminal.show(result, json=json, table_format=table_format, out=out)
