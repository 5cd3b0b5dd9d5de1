"""Options that several commands share. Each group turns its text into the library's arguments."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from frontier.errors import InputError, notify

if TYPE_CHECKING:
    from frontier.data.distribution import Distribution
    from frontier.data.options import TableOptions
    from frontier.data.records import Records

Text = str | None


def _table(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="A table file")


def _game(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="The game")


def _learner(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="The learner")


def _source(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Q without a file")


Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Save = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also save it: as JSON, or as a .csv, .md or .tex table."),
]
Format = Annotated[
    Text, Option("--format", metavar="NAME", help="Print the table as markdown, latex or csv.")
]
Preset = Annotated[str, Option(metavar="NAME", help="The figures' page: neurips, icml or slides.")]
TableFile = Annotated[Path, Argument(metavar="FILE", help="A CSV, TSV, Parquet or Excel table.")]
Holdout = Annotated[
    float | None, _table("Score the observed frontier on this share of the rows.", "SHARE")
]
Natures = Annotated[
    Text, _game("Default: aware,unaware, and observed too when there are outcomes.", "LIST")
]
OneNature = Annotated[str, _game("aware, unaware or observed.", "NAME")]
Minimize = Annotated[str, _game("The objective.", "CRITERION")]
SubjectTo = Annotated[str, _game("The constraint, or none.", "CRITERION")]
Rounds = Annotated[float, _learner("Rounds in each run; 1e6 will do.", "T")]
Runs = Annotated[int, _learner("Independent runs.", "R")]
Seed = Annotated[int, _learner("The seed of all random draws.", "S")]
Jobs = Annotated[int | None, _learner("Runs at once. Default: every core.", "J")]
Adversary = Annotated[
    str, _learner("worst, greedy, lookahead, switching, random or observed.", "NAME")
]
Forecaster = Annotated[str, _learner("blackwell, or a baseline: constant, running-mean.", "NAME")]
Knows = Annotated[
    str, _learner("all (Q and the target), target (and γ), or nothing but τ.", "WHAT")
]
Aim = Annotated[float | None, _learner("The objective's level. Default: the frontier's.", "E")]


@dataclass(frozen=True)
class Table:
    group: Annotated[Text, _table("The sensitive column; several give intersections.", "COLS")] = (
        None
    )
    features: Annotated[Text, _table("The columns that the Player sees.", "COLS")] = None
    outcome: Annotated[Text, _table("Outcomes in [0, 1], or labels.", "COL")] = None
    positive: Annotated[Text, _table("The outcome label that counts as 1.", "LABEL")] = None
    count: Annotated[Text, _table("How many records each row stands for.", "COL")] = None
    weight: Annotated[Text, _table("Each row's mass; gives no sampling interval.", "COL")] = None
    only_group: Annotated[list[str] | None, _table("Keep this group; repeat it.", "LABEL")] = None
    overlap: Annotated[
        bool, _table("Each value of each sensitive column is a group.", None, "--overlap")
    ] = False
    bins: Annotated[
        list[str] | None, _table("Cut numbers: N quantile bins, COL=N, or edges COL=25,45.", "BINS")
    ] = None
    learn_contexts: Annotated[
        int | None, _table("Learn N contexts from the features, or from all other columns.", "N")
    ] = None
    seed: Annotated[int, _table("The seed of all random draws.", "S")] = 0
    columns: Annotated[Text, _table("Names for a file with no header.", "NAMES")] = None
    drop_missing: Annotated[
        bool, _table("Drop rows with no group or outcome.", None, "--drop-missing")
    ] = False
    keep_case: Annotated[
        bool, _table("Keep labels apart that differ only in case.", None, "--keep-case")
    ] = False
    encoding: Annotated[Text, _table("The text's encoding. Default: UTF-8.", "NAME")] = None
    separator: Annotated[Text, _table("What separates the cells.", "CHAR")] = None
    decimal: Annotated[Text, _table("The decimal mark.", "CHAR")] = None
    sheet: Annotated[Text, _table("The Excel sheet.", "NAME")] = None

    def options(self, forecast: str | None = None) -> "TableOptions":
        from frontier.data.options import TableOptions

        names = {key: _names(getattr(self, key)) for key in ("group", "features", "columns")}
        options: dict[str, Any] = asdict(self) | names | {"bins": _bins(self.bins)}
        return TableOptions(forecast=forecast, **options)

    def arguments(self) -> dict[str, Any]:
        names = {key: _names(getattr(self, key)) for key in ("group", "features", "columns")}
        return asdict(self) | names | {"bins": _bins(self.bins)}

    def records(self, file: Path, forecast: str | None = None) -> "Records":
        from frontier.data.options import TableOptions
        from frontier.data.records import records_from_file

        return records_from_file(file, TableOptions(forecast=forecast, **self.arguments()))


@dataclass(frozen=True)
class Source:
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A CSV, TSV, Parquet or Excel table.")
    ] = None
    example: Annotated[Text, _source("compas, compas-all, adult or gaussian.", "NAME")] = None
    conditional: Annotated[
        list[str] | None, _source("A group's law over contexts; repeat it.", "0.5,0.3,0.2")
    ] = None
    shares: Annotated[Text, _source("The groups' shares. Default: equal.", "0.6,0.4")] = None

    def distribution(
        self, table: Table, default_example: str | None = None, holdout: float | None = None
    ) -> "Distribution":
        from frontier.data.distribution import Distribution
        from frontier.data.examples import example

        given = sum(source is not None for source in (self.file, self.example, self.conditional))
        if given > 1 or not (given or default_example):
            raise InputError(
                "Give one source: a table file, --example NAME, or --conditional laws."
            )
        if self.shares is not None and not self.conditional:
            raise InputError("--shares goes with --conditional. Other sources have their own.")
        if self.file is not None:
            Q = Distribution.from_file(self.file, holdout=holdout, **table.arguments())
            if not Q.features:
                notify("With no --features the Player sees nothing, so TV is 0.")
            return Q
        for name, value in asdict(table).items():
            if name == "seed" or value is None or value is False:
                continue
            raise InputError(f"--{name.replace('_', '-')} is for a table file, and none was given.")
        if self.conditional:
            if holdout is not None:
                raise InputError("--holdout needs rows, and --conditional gives none.")
            laws = [numbers(law, "--conditional") for law in self.conditional]
            return Distribution.from_conditionals(laws, shares=numbers(self.shares, "--shares"))
        name = self.example if self.example is not None else str(default_example)
        return example(name, holdout=holdout, seed=table.seed)


@dataclass(frozen=True)
class GameOptions:
    actions: Annotated[str, _game("The even grid's size, or a list of forecasts.", "N|LIST")] = (
        "101"
    )
    minimize: Minimize = "group-calibration"
    subject_to: SubjectTo = "demographic-parity"
    also: Annotated[
        list[str] | None, _game("A further constraint; repeat it.", "CRITERION=LEVEL")
    ] = None
    tau: Annotated[Text, _game("Parity levels, as δ = τ·TV with τ in [0, 1].", "LIST")] = None
    delta: Annotated[Text, _game("Levels of the constraint.", "LIST")] = None
    radius: Annotated[float | None, _game("How far the observed Nature may move a rate.", "R")] = (
        None
    )

    def arguments(self) -> dict[str, Any]:
        return asdict(self) | {
            "actions": actions_of(self.actions),
            "also": _pairs(self.also or [], "--also", "CRITERION=LEVEL"),
            "tau": numbers(self.tau, "--tau"),
            "delta": numbers(self.delta, "--delta"),
        }


@dataclass(frozen=True)
class Effort:
    gap: Annotated[float | None, _game("Tighten until upper − lower is at most this.", "G")] = None
    time_limit: Annotated[
        float | None, _game("For the whole call, when tightening.", "SECONDS")
    ] = None

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def check_holdout(holdout: float | None, natures: str | None) -> None:
    if holdout is not None and natures is not None and "observed" not in natures:
        raise InputError("--holdout scores the observed frontier. Add observed to --nature.")


def numbers(text: str | None, option: str) -> list[float] | None:
    if text is None:
        return None
    try:
        return [float(part.replace("_", "?")) for part in text.split(",")]  # Python reads 0_5 as 5
    except ValueError:
        raise InputError(
            f"{option} takes numbers with a decimal point, separated by commas, not {text!r}."
        ) from None


def actions_of(text: str) -> Any:
    listed = numbers(text, "--actions") or []
    return listed[0] if len(listed) == 1 else listed


def _names(text: str | None) -> list[str] | None:
    import csv

    # Read as a CSV row, so that a name with a comma can be quoted.
    return None if text is None else next(csv.reader([text], skipinitialspace=True), [])


def _pairs(texts: list[str], option: str, form: str) -> dict[str, float]:
    pairs = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        parsed = numbers(value, option) if name else None
        if not parsed or len(parsed) > 1 or name in pairs:
            raise InputError(f"{option} takes {form}, once for each name, not {text!r}.")
        pairs[name] = parsed[0]
    return pairs


def _bins(texts: list[str] | None) -> Any:
    """One number is a count, and several are edges. A single edge ends in a comma."""
    by_name: dict[str, Any] = {}
    for text in texts or []:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if name in by_name or (len(texts or []) > 1 and not name):
            raise InputError(
                f"--bins takes N for all columns, or COL=N once for each, not {text!r}."
            )
        listed = numbers(value.removesuffix(","), "--bins") or []
        by_name[name] = listed if "," in value else listed[0]
    return by_name.get("", by_name or None)
