"""A model's column, as the chances or the decisions that are measured."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from frontier.base.errors import InputError, number_within, option
from frontier.base.labels import Label
from frontier.population.atoms import one_family
from frontier.population.records import Records
from frontier.tables.checks import scaled


class UndefinedError(Exception):
    """A figure that these rows do not define. The message is the reason."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored:
    """The rows that have any mass. Each stands for `count` records, all of that `weight`."""

    forecast: np.ndarray
    outcome: np.ndarray | None
    context: np.ndarray
    atom: np.ndarray
    count: np.ndarray
    weight: np.ndarray
    is_weighted: bool
    groups: tuple[Label, ...]
    atom_groups: np.ndarray

    @classmethod
    def of(cls, records: Records, forecasts: np.ndarray) -> "Scored":
        ones = np.ones(len(forecasts))
        rows = cls(
            forecast=forecasts,
            outcome=records.outcome,
            context=records.context,
            atom=records.group.astype(np.int64),
            count=ones if records.count is None else records.count.astype(float),
            weight=ones if records.weight is None else scaled(records.weight),
            is_weighted=records.weight is not None,
            groups=records.grouping.groups,
            atom_groups=records.grouping.atom_groups,
        )
        return rows if rows.mass.all() else rows.take(np.flatnonzero(rows.mass))

    def take(self, rows: np.ndarray) -> "Scored":
        names = ("forecast", "outcome", "context", "atom", "count", "weight")
        columns = {name: getattr(self, name) for name in names}
        return replace(self, **{name: x[rows] for name, x in columns.items() if x is not None})

    @cached_property
    def mass(self) -> np.ndarray:
        return self.count * self.weight

    @cached_property
    def by_group(self) -> "Scored":
        """Each row once for each group that it is in, so that the atoms are the groups."""
        if len(self.atom_groups) == 1:
            return self
        copies = self.take(np.tile(np.arange(len(self.atom)), len(self.atom_groups)))
        groups = self.atom_groups[:, self.atom].ravel()
        return replace(copies, atom=groups, atom_groups=one_family(len(self.groups)))

    @cached_property
    def is_fractional(self) -> bool:
        return self.outcome is not None and bool((self.outcome % 1).any())

    def outcomes(self, *, whole: bool = False) -> np.ndarray:
        if self.outcome is None:
            raise UndefinedError("it needs outcomes, and none were given")
        if whole and self.is_fractional:
            raise UndefinedError("it needs outcomes that are 0 or 1, and these are fractional")
        return self.outcome


def checked_threshold(threshold: Any) -> float:
    if getattr(threshold, "shape", None) == ():  # an array or a tensor with no axis
        threshold = np.asarray(threshold).item()
    if isinstance(threshold, float) and np.isinf(threshold):
        raise InputError(
            "The threshold must be finite. roc_curve's first one is infinite, and accepts nobody."
        )
    number_within(threshold, "The threshold", -np.inf)
    return float(threshold)  # as it is held, and not as it prints


def decisions(records: Records, threshold: Any) -> np.ndarray:
    """1 where a score is at least the threshold, or is written as the threshold is.

    The float32 written 0.7 is a little less than 0.7, and the one written 0.3 a little more. So
    the values as they are held decide, except that two numbers which read alike are equal.
    """
    level, written = checked_threshold(threshold), records.forecast
    assert written is not None
    if records.forecast_is_label and not 0 < level <= 1:
        raise InputError(
            f"The predictions are labels, and so decisions already. Drop {option('threshold')}."
        )
    held = written.astype(records.forecast_dtype).astype(float)
    spellings = [level, _as_written(level, np.asarray(threshold).dtype)]
    return ((held >= level) | np.isin(written, spellings)).astype(float)


def _as_written(level: float, dtype: np.dtype) -> float:
    """0.30000001192092896 is the float32 written 0.3, even after it has lost its type."""
    with np.errstate(over="ignore"):
        is_widened = float(np.float32(level)) == level != float(f"{level:.12g}")
    if dtype.kind == "f" and dtype.itemsize < 8:
        return float(str(dtype.type(level)))
    return float(str(np.float32(level))) if is_widened else level
