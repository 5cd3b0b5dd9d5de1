"""How to read a table: one value, which every step of the reading is handed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from frontier.base.errors import option

Names = str | Sequence[str]
Bins = int | Sequence[float] | Mapping[str, int | Sequence[Any]]
ReadAs = Mapping[Any, Any]


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The options as the caller gave them. `Distribution.from_file` describes each."""

    # The part that each of a file's columns plays. Rows in memory come as separate arguments.
    group: Names | None = None
    features: Names | None = None
    outcome: str | None = None
    forecast: str | None = None
    other_forecasts: Sequence[str] = ()  # of models that are compared with the first
    strata: Names | None = None
    count: str | None = None
    weight: str | None = None

    # From columns to contexts, groups and outcomes.
    positive: Any = None
    read_as: Any = None  # a ReadAs, or the Meanings that one stands for
    only_group: Any = None
    overlap: bool = False
    bins: Bins | None = None
    drop_missing: bool = False
    keep_case: bool = False
    learn_contexts: int | bool | None = None
    estimator: Any = None
    holdout: float | None = None
    seed: int = 0
    has_threshold: bool = False  # numbers are then scores, even if the outcomes have the same ones
    are_new_rows: bool = False  # to be read as those of a Q were
    keeps_missing_outcomes: bool = False  # as NaN

    # From a file to columns.
    columns: Names | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if getattr(self.learn_contexts, "dtype", None) == "bool":  # NumPy's, which is not False
            object.__setattr__(self, "learn_contexts", bool(self.learn_contexts))

    @property
    def asks_to_learn(self) -> bool:
        if self.learn_contexts is None:
            return self.estimator is not None
        return self.learn_contexts is not False

    @property
    def reads_every_column(self) -> bool:
        return self.asks_to_learn and self.features is None

    @property
    def names(self) -> list[str]:
        """The columns to read from a file, with the groups' first."""
        singles = (self.outcome, self.forecast, self.count, self.weight)
        named = [name for name in singles if name is not None]
        several = [*as_list(self.group), *as_list(self.features), *as_list(self.strata)]
        return [*several, *named, *self.other_forecasts]


def as_list(given: Any) -> list[Any]:
    """An option that takes one value or several."""
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def written(name: str, value: object, word: str) -> str:
    """For a message: an option with this value in Python, or with this word in a command."""
    return option(name, word if option(name).startswith("--") else value)


def learning(is_wanted: bool) -> str:
    return written("learn_contexts", is_wanted, "auto" if is_wanted else "none")
