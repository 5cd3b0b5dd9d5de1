"""The commands that run the Blackwell strategy: simulate and replay."""

from pathlib import Path
from typing import Annotated

from typer import Option

import frontier as fr
from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.app import command


@command
def simulate(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    nature: o.OneNature = "aware",
    epsilon: o.Aim = None,
    rounds: o.Rounds = 10**6,
    runs: o.Runs = 1,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
    adversary: o.Adversary = "worst",
    forecaster: o.Forecaster = "blackwell",
    knows: o.Knows = "all",
    table_format: o.Format = None,
    out: o.Save = None,
    json: o.Json = False,
) -> None:
    """Run the Blackwell strategy, or a baseline, on draws from Q, at one --tau or --delta."""
    terminal.check_format(table_format, json)
    result = fr.simulate(
        source.distribution(table),
        nature=nature,
        epsilon=epsilon,
        rounds=rounds,  # type: ignore[arg-type]
        runs=runs,
        seed=seed,
        jobs=jobs,
        adversary=adversary,
        forecaster=forecaster,
        knows=knows,
        **game.arguments(),
    )
    terminal.show(result, json=json, table_format=table_format, out=out)


@command
def replay(
    file: o.TableFile,
    table: o.Table,
    game: o.GameOptions,
    nature: o.OneNature = "aware",
    forecast: Annotated[
        o.Text, Option(metavar="COL", help="Your model's forecasts, as suggestions.")
    ] = None,
    epsilon: o.Aim = None,
    knows: o.Knows = "all",
    seed: o.Seed = 0,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the forecasts as CSV.")] = None,
    json: o.Json = False,
) -> None:
    """Run the Blackwell strategy over a table's rows, in their order and with their outcomes."""
    from frontier.analysis.replaying import replay_records, write_forecasts

    records = table.records(file, forecast)
    result = replay_records(
        records, nature=nature, epsilon=epsilon, knows=knows, seed=seed, **game.arguments()
    )
    with terminal.saving(result, out, write_forecasts):
        terminal.show(result, json=json)
