"""The commands. Each imports the library only when it runs, so that --help is quick."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import frontier as fr
from frontier.cli import options as o
from frontier.cli import terminal
from frontier.cli.running import NO, UNDECIDED, Command, as_command

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def command(function: Command) -> Command:
    app.command()(as_command(function))
    return function


def _print_version(asked: bool) -> None:
    if asked:
        print(f"frontier {fr.__version__}")
        raise typer.Exit


@app.callback()
def frontier(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Which trade-offs between fairness criteria can be guaranteed in online learning.

    Start with: frontier report
    """


@command
def report(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    nature: o.Natures = None,
    rounds: o.Rounds = 10**6,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("frontier-report"),
    preset: o.Preset = "neurips",
    json: o.Json = False,
) -> int:
    """Solve, cross-check, run the learner, and write figures and tables. Default: COMPAS."""
    from frontier.analysis.study import study
    from frontier.output.findings import findings
    from frontier.output.report import check_destination, write_report

    check_destination(out, preset)
    Q = source.distribution(table, default_example="compas")
    typed = shlex.join(["frontier", *map(_without_folders, sys.argv[1:])])
    options = game.arguments() | effort.arguments()
    result = study(Q, typed, nature=nature, rounds=rounds, seed=seed, jobs=jobs, **options)  # type: ignore[arg-type]
    write_report(result, out, preset)
    terminal.show(result, json=json, brief=True, after=findings(result))
    terminal.tell("Wrote", str(out / "report.html") + ", with its figures and tables beside it.")
    return 0 if result.agrees else NO


def _without_folders(word: str) -> str:
    """A report is shared, and should not show where its author keeps her files."""
    option, equals, value = word.rpartition("=") if word.startswith("--") else ("", "", word)
    return option + equals + Path(value).name if Path(value).is_absolute() else word


@command
def solve(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    nature: o.Natures = None,
    explain: Annotated[
        bool, Option("--explain", help="Say what Nature does and how the Player answers.")
    ] = False,
    table_format: o.Format = None,
    out: o.Save = None,
    json: o.Json = False,
) -> int:
    """Compute the frontiers, side by side."""
    terminal.check_format(table_format, json)
    Q = source.distribution(table)
    result = fr.compare(Q, nature=nature, **game.arguments(), **effort.arguments())
    accounts = [point.explain() for curve in result.values() for point in curve.points if explain]
    terminal.show(result, json=json, table_format=table_format, out=out, after=accounts)
    if any(check.verdict == "disagrees" for check in fr.cross_check(result)):
        terminal.tell("Error", "The LPs disagree with the closed forms. Do not use these numbers.")
        return NO
    return 0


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
    knows: o.Knows = "all",
    table_format: o.Format = None,
    out: o.Save = None,
    json: o.Json = False,
) -> None:
    """Run the Blackwell strategy on draws from Q, at one --tau or --delta."""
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
    if out:
        write_forecasts(result, out)
    terminal.show(result, json=json)


@command
def check(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    epsilon: Annotated[float, Option(metavar="E", help="The objective's level.")],
    nature: o.OneNature = "aware",
    out: o.Save = None,
    json: o.Json = False,
) -> int:
    """Is this target approachable? Exits 0 for yes, 1 for no and 3 for undecided."""
    Q = source.distribution(table)
    result = fr.check(Q, nature=nature, epsilon=epsilon, **game.arguments(), **effort.arguments())
    if out:
        terminal.save(result, out)
    terminal.say(result._document() if json else repr(result))
    return {"yes": 0, "no": NO, "undecided": UNDECIDED}[result.verdict]


@command
def verify(
    file: Annotated[Path, Argument(metavar="FILE", help="JSON from solve, report or check.")],
    json: o.Json = False,
) -> int:
    """Recheck the evidence in a saved result. Exits 1 if any claim is unsound."""
    from frontier.storage.files import new_document

    result = fr.verify(file)
    terminal.say(new_document("verify", result._body()) if json else str(result))
    return 0 if result.sound else NO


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
        place=bool(table.features),
        threshold=threshold,
        calibration_bins=calibration_bins,
        minimize=minimize,
        subject_to=subject_to,
        actions=None if actions is None else o.actions_of(actions),
        name=name or forecast,
    )
    terminal.show(result, json=json, table_format=table_format, out=out)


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


@command
def export(
    source: o.Source,
    table: o.Table,
    game: o.GameOptions,
    effort: o.Effort,
    out: Annotated[Path, Option(metavar="FILE", help="A .lp or .mps file.")],
    nature: o.OneNature = "aware",
    json: o.Json = False,
) -> None:
    """Write the response LP at Nature's worst strategy, at one --tau or --delta."""
    from frontier.storage.codec import finite_or_null

    Q = source.distribution(table)
    point = fr.export(Q, out=out, nature=nature, **game.arguments(), **effort.arguments())
    bounds = {"lower": finite_or_null(point.lower), "upper": finite_or_null(point.upper)}
    if not json:
        terminal.say(point.explain().partition("\n")[0])
    terminal.wrote("export", out, json=json, delta=point.delta, **bounds)
