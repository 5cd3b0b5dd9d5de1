"""A model's rows, in the order that makes them quick to measure."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from frontier.auditing.cells import Cells, divided, run_starts
from frontier.base.labels import Label
from frontier.population.atoms import one_family


class UndefinedError(Exception):
    """A figure that these rows do not define. The message is the reason."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored:
    """Each row stands for `count` records, all of that `weight`. Either is 1 if it is None.

    With `classes`, an outcome is a position among them, and so is a forecast, unless it is a row
    of their chances. Everything that measures takes the rows `in_order`.
    """

    forecast: np.ndarray
    atom: np.ndarray
    groups: tuple[Label, ...]
    atom_groups: np.ndarray
    outcome: np.ndarray | None = None
    context: np.ndarray | None = None
    count: np.ndarray | None = None
    weight: np.ndarray | None = None
    stratum: np.ndarray | None = None
    strata: tuple[Label, ...] = ()
    classes: tuple[Label, ...] = ()

    def in_order(self) -> "Scored":
        """The rows that have any mass: by stratum, then by atom, and then by forecast."""
        is_sortable = self.forecast.ndim == 1
        order = np.argsort(self.forecast) if is_sortable else np.arange(len(self.atom))
        if self.mass is not None:
            order = order[self.mass[order] > 0]
        cell = self._cell.astype(np.min_scalar_type(self._cell.max()))  # for a radix sort
        return self._taken(order[np.argsort(cell[order], kind="stable")])

    def _taken(self, rows: np.ndarray) -> "Scored":
        names = ("forecast", "outcome", "context", "atom", "count", "weight", "stratum")
        columns = {name: getattr(self, name) for name in names}
        return replace(self, **{name: x[rows] for name, x in columns.items() if x is not None})

    @cached_property
    def by_group(self) -> "Scored":
        """Each row once for each group that it is in, so that the atoms are the groups."""
        if len(self.atom_groups) == 1:
            return self
        copies = self._taken(np.tile(np.arange(len(self.atom)), len(self.atom_groups)))
        groups = self.atom_groups[:, self.atom].ravel()
        return replace(copies, atom=groups, atom_groups=one_family(len(self.groups))).in_order()

    @cached_property
    def unstratified(self) -> "Scored":
        return self if self.stratum is None else replace(self, stratum=None, strata=()).in_order()

    @cached_property
    def families(self) -> np.ndarray:
        """Each group's family. Two groups of one family share no row."""
        family = np.empty(len(self.groups), dtype=np.int64)
        family[self.atom_groups] = np.arange(len(self.atom_groups))[:, None]
        return family

    @cached_property
    def _cell(self) -> np.ndarray:
        if self.stratum is None:
            return self.atom
        return self.stratum.astype(np.int64) * self.atom_groups.shape[1] + self.atom

    @cached_property
    def cells(self) -> Cells:
        """As (1, strata, atoms)."""
        return Cells.of(self._cell, 1, len(self.strata) or 1, self.atom_groups.shape[1])

    def cells_by(self, part: np.ndarray, parts: int) -> Cells:
        """As (parts, strata, atoms)."""
        _, strata, atoms = self.cells.shape
        return Cells.of(part.astype(np.int64) * strata * atoms + self._cell, parts, strata, atoms)

    @cached_property
    def everyone(self) -> Cells:
        return Cells.of(np.zeros(len(self.atom), dtype=np.int8), 1, 1, 1)

    @cached_property
    def mass(self) -> np.ndarray | None:
        return _product(self.count, self.weight)

    @cached_property
    def squared_mass(self) -> np.ndarray | None:
        """The sum of its records' squared weights."""
        return _product(self.mass, self.weight)

    def sum(self, cells: Cells, values: np.ndarray | None = None) -> np.ndarray:
        """Σ weight · value over each cell's records."""
        return cells.sum(_product(self.mass, values))

    def sum_by_squares(self, cells: Cells, values: np.ndarray | None = None) -> np.ndarray:
        """Σ weight² · value over each cell's records."""
        return cells.sum(_product(self.squared_mass, values))

    def heaviest(self, cells: Cells) -> np.ndarray:
        """The heaviest weight that each cell may have.

        A cell may have missed the rare heavy rows. So its heaviest is taken to stand at least as
        far above its mean weight as that of the median cell does.
        """
        if self.weight is None:
            return np.ones(cells.shape)
        usual, seen = divided(self.sum(cells), cells.sum(self.count), 0), cells.max(self.weight)
        return np.maximum(seen, usual * np.nanmedian(divided(seen, usual)))

    @cached_property
    def values(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct forecasts in order, and the mass of each."""
        return distinct_values(self.forecast, self.mass)

    @cached_property
    def is_fractional(self) -> bool:
        return self.outcome is not None and bool((self.outcome != np.rint(self.outcome)).any())

    def outcomes(self, *, whole: bool = False) -> np.ndarray:
        if self.outcome is None:
            raise UndefinedError("it needs outcomes, and none were given")
        if whole and self.is_fractional:
            raise UndefinedError("it needs outcomes that are 0 or 1, and these are fractional")
        return self.outcome

    def chance_of(self, position: int) -> np.ndarray:
        """Each row's chance of being given that class."""
        if self.forecast.ndim == 2:
            return self.forecast[:, position]
        return (self.forecast == position).astype(float)

    @cached_property
    def residual(self) -> np.ndarray:
        return self.forecast - self.outcomes()

    @cached_property
    def loss(self) -> np.ndarray:
        """The squared error. Over classes it is halved, which for labels is the error rate."""
        if not self.classes:
            return self.residual**2
        if self.forecast.ndim == 1:
            return (self.forecast != self.outcomes()).astype(float)
        is_true = self.outcomes()[:, None] == np.arange(len(self.classes))
        return ((self.forecast - is_true) ** 2).sum(axis=1) / 2


def distinct_values(values: np.ndarray, mass: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    if mass is None:
        starts = run_starts(ranked := np.sort(values))
        return ranked[starts], np.diff(starts, append=len(values)).astype(float)
    starts = run_starts(ranked := values[order := np.argsort(values)])
    return ranked[starts], np.add.reduceat(mass[order], starts)


def _product(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    return second if first is None else first if second is None else first * second
