"""The commands that run the Blackwell strategy: simulate and replay."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from frontier.base.errors import InputError
from frontier.display import terminal
from frontier.display.invocation import further_input
from frontier.display.options import Format, Json, Save, Text, numbers
from frontier.game.options import GameFlags, NatureFlags
from frontier.learning.options import (
    Adversary,
    Aim,
    Drift,
    Forecaster,
    HalfLife,
    Jobs,
    Knows,
    Rounds,
    Runs,
    Seed,
)
from frontier.population.options import Source, Table, TableFile

if TYPE_CHECKING:
    from frontier.population.distribution import Distribution


def simulate(
    source: Source,
    table: Table,
    game: GameFlags,
    nature: NatureFlags,
    epsilon: Aim = None,
    rounds: Rounds = 10**6,
    runs: Runs = 1,
    seed: Seed = 0,
    jobs: Jobs = None,
    adversary: Adversary = "worst",
    forecaster: Forecaster = "blackwell",
    knows: Knows = "all",
    half_life: HalfLife = None,
    drift: Drift = None,
    table_format: Format = None,
    out: Save = None,
    json: Json = False,
) -> None:
    """Run the Blackwell strategy, or a baseline, on draws from Q, at one --tau or --delta."""
    from frontier.learning.simulation import simulate

    terminal.check_format(table_format, json)
    Q = source.distribution(table)
    later = _schedule(drift, source, table, Q) if drift else None
    result = simulate(
        Q,
        nature=nature.one(),
        epsilon=epsilon,
        rounds=rounds,  # type: ignore[arg-type]
        runs=runs,
        seed=seed,
        jobs=jobs,
        adversary=adversary,
        forecaster=forecaster,
        knows=knows,
        half_life=half_life,
        drift=later,
        **game.arguments(),
    )
    terminal.show(result, json=json, table_format=table_format, out=out)


def _schedule(
    texts: list[str], source: Source, table: Table, Q: "Distribution"
) -> "dict[Any, Distribution]":
    """Each later Q is of the first one's sort: a file read in the same way, an example, or laws."""
    from frontier.learning.drift import read_like

    schedule = {}
    for text in texts:
        start, _, name = (part.strip() for part in text.partition("="))
        rounds = (numbers(start, "--drift") or []) if name else []
        if len(rounds) != 1 or rounds[0] in schedule:
            raise InputError(f"--drift takes ROUND=SOURCE, once for each round, not {text!r}.")
        if source.file is not None:
            law = read_like(Q, further_input(name), table.options())
        elif source.conditional:
            laws, _, shares = name.partition("@")
            law = Source(conditional=laws.split("/"), shares=shares or source.shares).distribution(
                table
            )
        else:
            law = Source(example=name).distribution(table)
        schedule[rounds[0]] = law
    return schedule


def replay(
    file: TableFile,
    table: Table,
    game: GameFlags,
    nature: NatureFlags,
    forecast: Annotated[
        Text, Option(metavar="COL", help="Your model's forecasts, as suggestions.")
    ] = None,
    epsilon: Aim = None,
    knows: Knows = "all",
    half_life: HalfLife = None,
    seed: Seed = 0,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the forecasts as CSV.")] = None,
    json: Json = False,
) -> None:
    """Run the Blackwell strategy over a table's rows, in their order and with their outcomes."""
    from frontier.learning.replaying import replay_records, write_forecasts

    records = table.records(file, forecast)
    result = replay_records(
        records,
        nature=nature.one(),
        epsilon=epsilon,
        knows=knows,
        half_life=half_life,
        seed=seed,
        **game.arguments(),
    )
    with terminal.saving(result, out, write_forecasts):
        terminal.show(result, json=json)
