"""Q: the joint law of the context that the Player sees and the sensitive group."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from frontier.data import checks
from frontier.data.atoms import Atoms, by_group, mean_outcomes, one_family
from frontier.data.binning import bin_labels, density_edges
from frontier.data.encoder import Encoder
from frontier.data.labels import Label, label_text, listing
from frontier.data.options import Bins, Names, table_options
from frontier.data.sample import Sample, sample_from_data, sample_from_file
from frontier.data.sampling import (
    effective_counts,
    is_survey,
    largest_tv,
    sample_notices,
    tv_bounds,
)
from frontier.errors import InputError, notify, option
from frontier.storage.files import PathLike


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Distribution:
    """The joint law Q of contexts and groups. Build one with a ``from_…`` method.

    Attributes
    ----------
    masses : ndarray of shape (contexts, groups)
        Q(x, s), the chance of context x and group s. They sum to 1, or if the groups overlap,
        to 1 within each family.
    groups : tuple
        The groups' labels.
    outcome_rates : ndarray of shape (contexts, groups), or None
        The mean outcome of each cell, and 0 where it has no mass.
    counts : ndarray of shape (contexts, groups), or None
        The records in each cell, if Q comes from an unweighted sample.
    fractional_outcomes : bool
        Whether some record's outcome lay strictly between 0 and 1.
    encoder : Encoder
        What turns a row of features into a context.
    overlapping_atoms : Atoms or None
        The `atoms`, if the groups overlap.
    name : str
        A short description, possibly empty.
    notices : tuple of str
        Every notice raised when Q was built.
    """

    masses: np.ndarray
    groups: tuple[Label, ...]
    encoder: Encoder
    outcome_rates: np.ndarray | None = None
    counts: np.ndarray | None = None
    fractional_outcomes: bool = False
    overlapping_atoms: Atoms | None = None
    name: str = ""
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for array in (*vars(self).values(), *vars(self.atoms).values()):
            if isinstance(array, np.ndarray):
                _read_only(array)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()  # unpickled arrays come back writable

    @classmethod
    def from_joint(
        cls,
        masses: Any,
        outcome_rates: Any = None,
        *,
        contexts: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> "Distribution":
        """Q from a table of masses.

        Parameters
        ----------
        masses : array-like of shape (contexts, groups)
            Non-negative numbers, which are normalised.
        outcome_rates : array-like of shape (contexts, groups), optional
            The mean outcome of each cell, in [0, 1].
        contexts, groups : iterable, optional
            The labels, which are 0, 1, 2, … by default.
        """
        table = checks.scaled(checks.mass_table(masses, "Masses"))
        return labelled(table / table.sum(), outcome_rates, contexts, groups)

    @classmethod
    def from_counts(
        cls,
        counts: Any,
        outcome_rates: Any = None,
        *,
        contexts: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> "Distribution":
        """Q from a table of counts. It knows its sampling error.

        Parameters
        ----------
        counts : array-like of shape (contexts, groups)
            The number of records in each cell.
        outcome_rates : array-like of shape (contexts, groups), optional
            The mean outcome of each cell, in [0, 1].
        contexts, groups : iterable, optional
            The labels, which are 0, 1, 2, … by default.
        """
        table = checks.count_table(counts)
        Q = labelled(table / table.sum(), outcome_rates, contexts, groups)
        return replace(Q, counts=table, notices=_raised(sample_notices(table, Q.groups)))

    @classmethod
    def from_conditionals(
        cls,
        laws: Any,
        shares: Any = None,
        *,
        outcome_rates: Any = None,
        contexts: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> "Distribution":
        """Q from each group's law over contexts.

        Parameters
        ----------
        laws : array-like of shape (groups, contexts), or dict
            One law for each group. A dict's keys name the groups.
        shares : array-like or dict, optional
            The groups' probabilities, which are equal by default.
        outcome_rates : array-like of shape (contexts, groups), optional
            The mean outcome of each cell, in [0, 1].
        contexts, groups : iterable, optional
            The labels, which are 0, 1, 2, … by default.
        """
        if isinstance(laws, Mapping):
            if isinstance(shares, Mapping) and shares.keys() == laws.keys():
                shares = [shares[group] for group in laws]
            groups = list(laws) if groups is None else groups
            laws = list(laws.values())
        table = checks.real_array(laws, "The groups' laws")
        if table.ndim != 2 or not table.size:
            raise InputError("Give one law for each group, as in [[0.8, 0.2], [0.3, 0.7]].")
        count = len(table)
        checks.check_size(table.shape[1], count)
        names = checks.distinct_labels(groups, count, "groups")
        columns = [
            checks.probabilities(law, f"The law of group {label_text(name)}")
            for name, law in zip(names, table, strict=True)
        ]
        shares = checks.probabilities([1 / count] * count if shares is None else shares, "Shares")
        if len(shares) != count:
            raise InputError(f"There are {count} groups but {len(shares)} shares. Give one each.")
        masses = np.column_stack(columns) * shares
        return cls.from_joint(masses, outcome_rates, contexts=contexts, groups=names)

    @classmethod
    def from_densities(
        cls, laws: Mapping[Any, Any], bins: int | Sequence[float] = 200, shares: Any = None
    ) -> "Distribution":
        """Q from a frozen SciPy law for each group, with bins of the real line as contexts.

        Parameters
        ----------
        laws : dict
            The law of each group, such as ``{"a": norm(0, 1), "b": norm(1, 1)}``.
        bins : int or sequence of float, default 200
            A number of bins of about equal mass, or increasing edges. The two tails beyond the
            edges are bins too. Binning can only lower TV.
        shares : array-like or dict, optional
            The groups' probabilities, which are equal by default.
        """
        edges = density_edges(laws, bins)
        binned = {
            group: np.diff(law.cdf(edges), prepend=0, append=1).clip(0)
            for group, law in laws.items()
        }
        encoder = Encoder(bin_labels(edges), ("x",), (edges,))
        return replace(cls.from_conditionals(binned, shares), encoder=encoder)

    @classmethod
    def from_data(
        cls,
        X: Any,
        *,
        sensitive_features: Any,
        y_true: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        positive: Any = None,
        bins: Bins | None = None,
        drop_missing: bool = False,
        keep_case: bool = False,
        learn_contexts: int | None = None,
        estimator: Any = None,
        seed: int = 0,
        only_group: Any = None,
        overlap: bool = False,
    ) -> "Distribution":
        """Q from rows in memory: pandas, Polars, NumPy, lists or dicts, paired by position.

        Parameters
        ----------
        X : table, or None
            What the Player sees. Each distinct row is a context; with None there is one context.
        sensitive_features : column or table
            Each row's group. Several columns give their intersections.
        y_true : column, optional
            The outcomes: numbers in [0, 1], or labels.
        sample_weight : column, optional
            Each row's mass. It gives no sampling interval.
        counts : column, optional
            The number of records that each row stands for.
        positive : label, optional
            The outcome that counts as 1, if the outcomes are labels.
        only_group : label or list of labels, optional
            The groups to keep.
        overlap : bool, default False
            Make each value of each sensitive column a group, such as ``"sex=Female"``, in place
            of their intersections.
        bins : int, list or dict, optional
            A number of quantile bins, or a list of edges, for every numeric feature. A dict gives
            either by name, and may name a sensitive column.
        drop_missing : bool, default False
            Drop the rows with no group or outcome, which are otherwise refused.
        keep_case : bool, default False
            Keep labels apart that differ only in case.
        learn_contexts : int, optional
            Learn at most this many contexts from half of the rows, and count the other half in
            them. Use it when the features are many.
        estimator : scikit-learn classifier, optional
            What learns the contexts, in place of gradient-boosted trees. It is cloned.
        seed : int, default 0
            The seed of that split and fit.
        """
        options = table_options(locals())
        return distribution_of(
            sample_from_data(X, sensitive_features, y_true, None, counts, sample_weight, options)
        )

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        *,
        group: Names,
        features: Names | None = None,
        count: str | None = None,
        weight: str | None = None,
        outcome: str | None = None,
        positive: Any = None,
        only_group: Any = None,
        overlap: bool = False,
        bins: Bins | None = None,
        columns: Names | None = None,
        drop_missing: bool = False,
        keep_case: bool = False,
        learn_contexts: int | None = None,
        estimator: Any = None,
        seed: int = 0,
        encoding: str | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        sheet: str | int | None = None,
    ) -> "Distribution":
        """Q from a CSV or TSV file (compressed or not), or from a Parquet or Excel file.

        Parameters
        ----------
        path : str or path
            The file. Its extension gives its format.
        group : str or list of str
            The sensitive column. Several give their intersections.
        features : str or list of str, optional
            What the Player sees. Each distinct combination is a context. To learn contexts, the
            default is every column that plays no other part.
        count : str, optional
            A column with the number of records that each row stands for.
        weight : str, optional
            A column with each row's mass. It gives no sampling interval.
        outcome : str, optional
            A column of numbers in [0, 1], or of labels.
        positive : label, optional
            The outcome that counts as 1, if the outcomes are labels.
        only_group : label or list of labels, optional
            The groups to keep.
        overlap : bool, default False
            Make each value of each sensitive column a group, such as ``"sex=Female"``, in place
            of their intersections.
        bins : int, list or dict, optional
            A number of quantile bins, or a list of edges, for every numeric feature. A dict gives
            either by name, and may name a sensitive column.
        drop_missing : bool, default False
            Drop the rows with no group or outcome, which are otherwise refused.
        keep_case : bool, default False
            Keep labels apart that differ only in case.
        learn_contexts : int, optional
            Learn at most this many contexts from half of the rows, and count the other half in
            them. Use it when the features are many.
        estimator : scikit-learn classifier, optional
            What learns the contexts, in place of gradient-boosted trees. It is cloned.
        seed : int, default 0
            The seed of that split and fit.
        columns : list of str, optional
            The names of the columns, for a file with no header.
        encoding : str, default "utf-8"
            The text's encoding. It is never guessed.
        separator : str, optional
            One character, or "tab". A comma, semicolon, tab or bar is found without it.
        decimal : {".", ","}, optional
            The decimal mark. The other mark may then separate thousands.
        sheet : str or int, optional
            The Excel sheet, if several have the columns.
        """
        return distribution_of(sample_from_file(path, table_options(locals(), of_file=True)))

    @property
    def contexts(self) -> Sequence[Label]:
        """The contexts' labels."""
        return self.encoder.contexts

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the values that make up a context."""
        return self.encoder.features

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

    @property
    def rows(self) -> int | None:
        """The number of records behind Q, if it comes from an unweighted sample."""
        return None if self.counts is None else int(self.counts.sum()) // len(self.atoms.groups)

    @cached_property
    def tv_interval(self) -> tuple[float, float] | None:
        """A 95% confidence interval for the population's TV, if Q knows its `rows`."""
        atoms = self.atoms
        if atoms.counts is None:
            return None
        return tv_bounds(atoms.counts, 0.05, np.random.default_rng(0), atoms.groups)

    def context_of(self, row: Any) -> Label:
        """The context of raw feature values: a scalar, a sequence, a dict or a Series.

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
        from frontier.data.arrays import feature_columns  # it imports pandas

        return self.encoder.positions(feature_columns(X, self.features or ("x",)))

    def _summary(self) -> str:
        parts = [
            f"{len(self.contexts):,} {'learned ' * self.encoder.is_learned}contexts",
            f"TV {self.tv:.4g}",
        ]
        if self.rows is not None:
            parts.append(f"{self.rows:,} rows")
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


def distribution_of(sample: Sample) -> Distribution:
    """The Q that a sample's rows add up to."""
    _raised(sample.notices)
    Q = from_atoms(sample.added_up(), sample.grouping.groups, sample.encoder)
    return replace(
        Q,
        fractional_outcomes=sample.has_fractional_outcomes(),
        name=sample.name,
        notices=sample.notices + _raised(_sampling_notices(Q, sample)),
    )


def _sampling_notices(Q: Distribution, sample: Sample) -> list[str]:
    atom_groups = Q.atoms.groups
    fewer = f"Ask for fewer with {option('learn_contexts')}." if Q.encoder.is_learned else None
    if Q.counts is not None:
        return sample_notices(Q.counts, Q.groups, len(atom_groups), fewer)
    if not is_survey(sample.cell, sample.outcome, Q.tv):
        return []
    weights, squares = (by_group(sample.total(sample.mass**n), atom_groups) for n in (1, 2))
    opening = "If the weighted rows are a sample, counted at their effective size: "
    counts = effective_counts(weights, squares)
    return [
        opening + notice for notice in sample_notices(counts, Q.groups, len(atom_groups), fewer)
    ]


def from_atoms(atoms: Atoms, groups: Iterable[Any], encoder: Encoder) -> Distribution:
    masses, rates = by_group(atoms.masses, atoms.groups), atoms.outcome_rates
    names = tuple(checks.distinct_labels(groups, masses.shape[1], "groups"))
    checks.check_groups_have_mass(masses, names)
    overlaps = len(atoms.groups) > 1
    if rates is not None and overlaps:
        rates = mean_outcomes(by_group(rates * atoms.masses, atoms.groups), masses)
    return Distribution(
        masses=masses,
        groups=names,
        encoder=encoder,
        outcome_rates=rates,
        counts=None if atoms.counts is None else by_group(atoms.counts, atoms.groups),
        overlapping_atoms=atoms if overlaps else None,
    )


def labelled(
    masses: np.ndarray,
    outcome_rates: Any,
    contexts: Iterable[Any] | None,
    groups: Iterable[Any] | None,
) -> Distribution:
    names = tuple(checks.distinct_labels(groups, masses.shape[1], "groups"))
    checks.check_groups_have_mass(masses, names)
    return Distribution(
        masses=masses,
        encoder=Encoder(checks.distinct_labels(contexts, len(masses), "contexts")),
        groups=names,
        outcome_rates=None if outcome_rates is None else checks.rate_table(outcome_rates, masses),
    )


def _raised(notices: Sequence[str]) -> tuple[str, ...]:
    for notice in notices:
        notify(notice)
    return tuple(notices)


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
