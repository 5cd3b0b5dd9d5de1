"""The commands that run the Blackwell strategy: simulate and replay."""

from pathlib import Path
from typing import Annotated

from typer import Option

from frontier.display import terminal
from frontier.display.options import Format, Json, Save, Text
from frontier.game.options import GameFlags, OneNature
from frontier.learning.options import Adversary, Aim, Forecaster, Jobs, Knows, Rounds, Runs, Seed
from frontier.population.options import Source, Table, TableFile


def simulate(
    source: Source,
    table: Table,
    game: GameFlags,
    nature: OneNature = "aware",
    epsilon: Aim = None,
    rounds: Rounds = 10**6,
    runs: Runs = 1,
    seed: Seed = 0,
    jobs: Jobs = None,
    adversary: Adversary = "worst",
    forecaster: Forecaster = "blackwell",
    knows: Knows = "all",
    table_format: Format = None,
    out: Save = None,
    json: Json = False,
) -> None:
    """Run the Blackwell strategy, or a baseline, on draws from Q, at one --tau or --delta."""
    from frontier.learning.simulation import simulate

    terminal.check_format(table_format, json)
    result = simulate(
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


def replay(
    file: TableFile,
    table: Table,
    game: GameFlags,
    nature: OneNature = "aware",
    forecast: Annotated[
        Text, Option(metavar="COL", help="Your model's forecasts, as suggestions.")
    ] = None,
    epsilon: Aim = None,
    knows: Knows = "all",
    seed: Seed = 0,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the forecasts as CSV.")] = None,
    json: Json = False,
) -> None:
    """Run the Blackwell strategy over a table's rows, in their order and with their outcomes."""
    from frontier.learning.replaying import replay_records, write_forecasts

    records = table.records(file, forecast)
    result = replay_records(
        records, nature=nature, epsilon=epsilon, knows=knows, seed=seed, **game.arguments()
    )
    with terminal.saving(result, out, write_forecasts):
        terminal.show(result, json=json)
