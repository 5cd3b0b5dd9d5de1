"""What Q holds, and the figures that follow from it."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from frontier.base.labels import Label, label_text, listing
from frontier.base.origin import Origin
from frontier.population.atoms import Atoms, one_family
from frontier.population.encoder import Encoder
from frontier.population.observations import Coding
from frontier.population.sampling import largest_tv, tv_bounds

_NO_ENCODER = Encoder(())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Law:
    """A `Distribution` without its constructors. The fields are described there."""

    masses: np.ndarray
    contexts: Sequence[Label]
    groups: tuple[Label, ...]
    features: tuple[str, ...] = ()
    encoder: Encoder = _NO_ENCODER
    outcome_rates: np.ndarray | None = None
    counts: np.ndarray | None = None
    squared_weights: np.ndarray | None = None
    fractional_outcomes: bool = False
    outcome_shortfalls: np.ndarray | None = None
    overlapping_atoms: Atoms | None = None
    coding: Coding | None = None
    held_out: Self | None = None
    name: str = ""
    notices: tuple[str, ...] = ()
    origin: Origin | None = None

    def __post_init__(self) -> None:
        encoder, width = self.encoder, len(self.features)
        if encoder.contexts is not self.contexts or encoder.features != self.features:
            edges = encoder.edges if len(encoder.edges) == width else (None,) * width
            named = replace(encoder, contexts=self.contexts, features=self.features, edges=edges)
            object.__setattr__(self, "encoder", named)
        for array in (*vars(self).values(), *vars(self.atoms).values()):
            if isinstance(array, np.ndarray):
                _read_only(array)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()  # unpickled arrays come back writable

    @property
    def overlaps(self) -> bool:
        """Whether a person can be in several groups."""
        return self.overlapping_atoms is not None

    @property
    def atoms(self) -> Atoms:
        """Q by the sets of groups that occur. Groups that do not overlap are their own atoms."""
        return self.overlapping_atoms or Atoms(
            labels=self.groups,
            groups=one_family(len(self.groups)),
            masses=self.masses,
            outcome_rates=self.outcome_rates,
            counts=self.counts,
            squared_weights=self.squared_weights,
            outcome_shortfalls=self.outcome_shortfalls,
        )

    @cached_property
    def shares(self) -> np.ndarray:
        """γ_s, the probability of each group."""
        # Summing along a contiguous axis is pairwise, so it stays accurate over many contexts.
        return _read_only(np.ascontiguousarray(self.masses.T).sum(axis=1))

    @cached_property
    def conditionals(self) -> np.ndarray:
        """Q^s(x), as (contexts, groups). Each column sums to 1."""
        return _read_only(self.masses / self.shares)

    @cached_property
    def tv(self) -> float:
        """The total variation between the groups' laws, the largest over pairs."""
        return largest_tv(self.conditionals)

    @cached_property
    def awareness(self) -> float | None:
        """The largest spread of the groups' outcome rates within a context, or None without any.

        It is the least awareness of a Nature that can play Q's own rates. It is a fact about these
        rows, and small cells inflate it. Where groups overlap, it is the spread among the atoms.
        """
        rates, is_used = self.atoms.outcome_rates, self.atoms.masses > 0
        if rates is None:
            return None
        highest = rates.max(axis=1, where=is_used, initial=0)
        return float((highest - rates.min(axis=1, where=is_used, initial=1)).max(initial=0))

    @property
    def rows(self) -> int | None:
        """The number of records behind Q, if it comes from an unweighted sample."""
        return None if self.counts is None else int(self.counts.sum()) // len(self.atoms.groups)

    @property
    def is_sample(self) -> bool:
        """Whether Q comes from rows, with or without weights, and so has sampling error."""
        return self.counts is not None or self.atoms.squared_weights is not None

    @cached_property
    def tv_interval(self) -> tuple[float, float] | None:
        """A 95% confidence interval for the population's TV, if Q knows its `rows`."""
        atoms = self.atoms
        if atoms.counts is None:
            return None
        return tv_bounds(atoms.counts, 0.05, np.random.default_rng(0), atoms.groups)

    def context_of(self, row: Any) -> Label:
        """The context of one `row` of raw features: a scalar, a sequence, a dict or a Series.

        Values are cleaned and binned as the data was. A combination that the data lacks gets
        the label that it would have had.
        """
        return self.encoder.context_of(row)

    def contexts_of(self, X: Any) -> np.ndarray:
        """The contexts of many rows at once.

        Parameters
        ----------
        X : table
            Rows with Q's features. Columns are found by name, or by position if they have none.

        Returns
        -------
        ndarray of int
            Each row's position in `contexts`, or -1 if Q lacks its combination of features.
        """
        from frontier.tables.arrays import feature_columns  # it imports pandas

        return self.encoder.positions(feature_columns(X, self.features or ("x",)))

    def _summary(self) -> str:
        parts = [
            f"{len(self.contexts):,} {'learned ' * self.encoder.is_learned}contexts",
            f"TV {self.tv:.4g}",
        ]
        if self.rows is not None:
            parts.append(f"{self.rows:,} rows")
        if self.held_out and self.held_out.rows:
            parts.append(f"{self.held_out.rows:,} more held out")
        if self.outcome_rates is not None:
            parts.append("with outcomes")
        return f"Distribution{f' {self.name}' if self.name else ''}: {', '.join(parts)}"

    def __repr__(self) -> str:
        return f"<{self._summary()}; {'overlapping ' * self.overlaps}groups {listing(self.groups)}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{html.escape(label_text(group))}</td><td>{share:.4g}</td></tr>"
            for group, share in zip(self.groups, self.shares, strict=True)
        )
        notices = "".join(f"<p>{html.escape(notice)}</p>" for notice in self.notices)
        return (
            f"<p>{html.escape(self._summary())}</p>"
            f"<table><tr><th>group</th><th>share</th></tr>{rows}</table>{notices}"
        )


def encoded_by(encoder: Encoder) -> dict[str, Any]:
    """The fields of a Q that has this encoder."""
    return {"encoder": encoder, "contexts": encoder.contexts, "features": encoder.features}


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
