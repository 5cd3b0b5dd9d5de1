"""The options by which a command finds its Q, or its table's rows."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from frontier.base.errors import InputError
from frontier.display.options import Text, numbers

if TYPE_CHECKING:
    from frontier.population.distribution import Distribution
    from frontier.population.records import Records
    from frontier.tables.options import TableOptions


def _table(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="A table file")


def _source(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Q without a file")


TableFile = Annotated[Path, Argument(metavar="FILE", help="A CSV, TSV, Parquet or Excel table.")]
Holdout = Annotated[
    float | None, _table("Score the observed frontier on this share of the rows.", "SHARE")
]


@dataclass(frozen=True)
class Table:
    group: Annotated[Text, _table("The sensitive column; several give intersections.", "COLS")] = (
        None
    )
    features: Annotated[Text, _table("The columns that the Player sees, or none.", "COLS")] = None
    outcome: Annotated[Text, _table("Outcomes in [0, 1], or labels.", "COL")] = None
    positive: Annotated[
        list[str] | None, _table("An outcome label that counts as 1; repeat it.", "LABEL")
    ] = None
    read_as: Annotated[
        list[str] | None,
        _table("Cell A means B, or with A= is missing; COL=A=B for one column; repeat it.", "A=B"),
    ] = None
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
        Text, _table("Learn N contexts, or auto, or none. Default: if raw ones are too fine.", "N")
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
        from frontier.tables.options import TableOptions

        return TableOptions(forecast=forecast, **self.arguments())

    def arguments(self) -> dict[str, Any]:
        positive: list[Any] = self.positive or [None]
        return asdict(self) | {
            "group": _names(self.group),
            "features": [] if self.features == "none" else _names(self.features),
            "columns": _names(self.columns),
            "positive": positive if len(positive) > 1 else positive[0],
            "read_as": _read_as(self.read_as),
            "bins": _bins(self.bins),
            "learn_contexts": _learn_contexts(self.learn_contexts),
        }

    def records(self, file: Path, forecast: str | None = None) -> "Records":
        from frontier.population.distribution import require_features
        from frontier.population.records import records_from_file

        options = self.options(forecast)
        require_features(options)
        return records_from_file(file, options)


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
        from frontier.population.distribution import Distribution
        from frontier.population.examples import example

        given = sum(source is not None for source in (self.file, self.example, self.conditional))
        if given > 1 or not (given or default_example):
            raise InputError(
                "Give one source: a table file, --example NAME, or --conditional laws."
            )
        if self.shares is not None and not self.conditional:
            raise InputError("--shares goes with --conditional. Other sources have their own.")
        if self.file is not None:
            return Distribution.from_file(self.file, holdout=holdout, **table.arguments())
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


def check_holdout(holdout: float | None, natures: Iterable[object] | None) -> None:
    if holdout is not None and natures is not None and "observed" not in map(str, natures):
        raise InputError("--holdout scores the observed frontier. Add observed to --nature.")


def _names(text: str | None) -> list[str] | None:
    import csv

    # Read as a CSV row, so that a name with a comma can be quoted.
    return None if text is None else next(csv.reader([text], skipinitialspace=True), [])


def _learn_contexts(text: str | None) -> int | bool | None:
    words = {None: None, "auto": True, "none": False}
    if text in words:
        return words[text]
    if not str(text).isdecimal():
        raise InputError(f"--learn-contexts takes a number, auto or none, not {text!r}.")
    return int(str(text))


def _read_as(texts: list[str] | None) -> dict[str, Any] | None:
    """The = of a label such as <=50K parts nothing. Any other in a label is written \\=."""
    everywhere, by_column = dict[str, Any](), dict[str, Any]()
    for text in texts or []:
        parts = [part.replace("\\=", "=") for part in re.split(r"(?<![<>\\])=", text)]
        if len(parts) not in (2, 3):
            raise InputError(f"--read-as takes A=B, A= or COL=A=B, not {text!r}.")
        *column, written, meant = parts
        (by_column.setdefault(column[0], {}) if column else everywhere)[written] = meant or None
    return everywhere | by_column or None


def _bins(texts: list[str] | None) -> Any:
    """One number is a count, and several are edges. A single edge ends in a comma."""
    by_name: dict[str, Any] = {}
    for text in texts or []:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if name in by_name or (len(texts or []) > 1 and not name):
            raise InputError(
                f"--bins takes N for all columns, or COL=N once for each, not {text!r}."
            )
        if re.match(r"\d{4}-\d\d", value):  # dates, which can only be edges
            by_name[name] = value.removesuffix(",").split(",")
            continue
        listed = numbers(value.removesuffix(","), "--bins") or []
        by_name[name] = listed if "," in value else listed[0]
    return by_name.get("", by_name or None)
