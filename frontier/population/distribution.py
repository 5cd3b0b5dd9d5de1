"""The ways to build Q: from masses, counts, laws, rows in memory or a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.base.errors import InputError, notify, option, spelled
from frontier.base.labels import label_text
from frontier.base.origin import recorded
from frontier.base.paths import PathLike
from frontier.population.atoms import Atoms, by_group, mean_outcomes
from frontier.population.binning import bin_labels, density_edges
from frontier.population.encoder import Encoder
from frontier.population.held_out import placed, split
from frontier.population.law import Law, encoded_by
from frontier.population.sample import AS_ARGUMENTS, Sample, sample_of
from frontier.population.sampling import (
    effective_counts,
    sample_notices,
)
from frontier.tables import checks
from frontier.tables.columns import Table
from frontier.tables.files import table_from_file
from frontier.tables.options import Bins, Names, ReadAs, TableOptions, learning, written


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Distribution(Law):
    """The joint law Q of contexts and groups. Build one with a ``from_…`` method.

    Attributes
    ----------
    masses : ndarray of shape (contexts, groups)
        Q(x, s), the chance of context x and group s. They sum to 1, or if the groups overlap,
        to 1 within each family.
    contexts, groups : sequence
        The labels of the two axes.
    features : tuple of str
        The names of the values that make up a context.
    outcome_rates : ndarray of shape (contexts, groups), or None
        The mean outcome of each cell, and 0 where it has no mass.
    counts : ndarray of shape (contexts, groups), or None
        The records in each cell, if Q comes from an unweighted sample.
    fractional_outcomes : bool
        Whether some record's outcome lay strictly between 0 and 1.
    squared_weights, outcome_shortfalls : ndarray or None
        As in `atoms`, if the groups do not overlap.
    encoder : Encoder
        What turns a row of features into a context.
    overlapping_atoms : Atoms or None
        The `atoms`, if the groups overlap.
    coding : Coding or None
        How a table's groups and outcomes were read, so that new rows can be read alike.
    held_out : Distribution or None
        The law of the rows that were held out. Its contexts are Q's, and then any new ones.
    name : str
        A short description, possibly empty.
    notices : tuple of str
        Every notice raised when Q was built.
    origin : dict or None
        The call that built Q, its options, and each table's name and SHA-256 hash.
    """

    @classmethod
    @recorded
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
    @recorded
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
    @recorded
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
    @recorded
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
        return replace(cls.from_conditionals(binned, shares), **encoded_by(encoder))

    @classmethod
    @recorded
    def from_data(
        cls,
        X: Any,
        *,
        sensitive_features: Any,
        y_true: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        positive: Any = None,
        read_as: ReadAs | None = None,
        bins: Bins | None = None,
        drop_missing: bool = False,
        keep_case: bool = False,
        learn_contexts: int | bool | None = None,
        estimator: Any = None,
        seed: int = 0,
        only_group: Any = None,
        overlap: bool = False,
        holdout: float | None = None,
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
        positive : label or list of labels, optional
            The outcomes that count as 1, if the outcomes are labels.
        read_as : dict, optional
            What cells mean, such as ``{"M.": "M", "n/a": None}``, or ``{"sex": {"M.": "M"}}`` for
            one column. ``{"NA": "NA"}`` says that a doubtful label is meant as it is.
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
        learn_contexts : int or bool, optional
            Learn at most this many contexts from half of the rows, and count the other half in
            them. True chooses their number, and False keeps the raw contexts. By default they are
            learned if the raw ones are too fine for the sample.
        estimator : scikit-learn classifier, optional
            What learns the contexts, in place of gradient-boosted trees. It is cloned.
        holdout : float, optional
            The share of the rows to keep out of Q, at random. The observed frontier's policies
            are then scored on them.
        seed : int, default 0
            The seed of those splits and that fit.
        """
        options = TableOptions(
            positive=positive,
            read_as=read_as,
            bins=bins,
            drop_missing=drop_missing,
            keep_case=keep_case,
            learn_contexts=learn_contexts,
            estimator=estimator,
            seed=seed,
            only_group=only_group,
            overlap=overlap,
            holdout=holdout,
        )
        from frontier.tables.arrays import table_from_data  # it imports pandas

        table = table_from_data(X, sensitive_features, y_true, None, counts, sample_weight)
        with spelled(**AS_ARGUMENTS):
            return _from_table(table, options)

    @classmethod
    @recorded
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
        read_as: ReadAs | None = None,
        only_group: Any = None,
        overlap: bool = False,
        bins: Bins | None = None,
        columns: Names | None = None,
        drop_missing: bool = False,
        keep_case: bool = False,
        learn_contexts: int | bool | None = None,
        estimator: Any = None,
        holdout: float | None = None,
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
        features : str or list of str
            What the Player sees, or ``[]`` for nothing. Each distinct combination is a context.
            With `learn_contexts`, the default is every column that plays no other part.
        count : str, optional
            A column with the number of records that each row stands for.
        weight : str, optional
            A column with each row's mass. It gives no sampling interval.
        outcome : str, optional
            A column of numbers in [0, 1], or of labels.
        positive : label or list of labels, optional
            The outcomes that count as 1, if the outcomes are labels.
        read_as : dict, optional
            What cells mean, such as ``{"M.": "M", "n/a": None}``, or ``{"sex": {"M.": "M"}}`` for
            one column. ``{"NA": "NA"}`` says that a doubtful label is meant as it is.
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
        learn_contexts : int or bool, optional
            Learn at most this many contexts from half of the rows, and count the other half in
            them. True chooses their number, and False keeps the raw contexts. By default they are
            learned if the raw ones are too fine for the sample.
        estimator : scikit-learn classifier, optional
            What learns the contexts, in place of gradient-boosted trees. It is cloned.
        holdout : float, optional
            The share of the rows to keep out of Q, at random. The observed frontier's policies
            are then scored on them.
        seed : int, default 0
            The seed of those splits and that fit.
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
        options = TableOptions(
            group=group,
            features=features,
            count=count,
            weight=weight,
            outcome=outcome,
            positive=positive,
            read_as=read_as,
            only_group=only_group,
            overlap=overlap,
            bins=bins,
            columns=columns,
            drop_missing=drop_missing,
            keep_case=keep_case,
            learn_contexts=learn_contexts,
            estimator=estimator,
            holdout=holdout,
            seed=seed,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            sheet=sheet,
        )
        table = table_from_file(path, options)  # a file that cannot be read is the first fault
        require_features(options)
        return _from_table(table, options)


def require_features(options: TableOptions) -> None:
    """With none, TV is 0 and parity costs nothing, which nobody should learn by an oversight."""
    if options.features is None and not options.asks_to_learn:
        raise InputError(
            f"Name the columns that the Player sees with {option('features')}, or learn contexts "
            f"from all the others with {learning(True)}. If it sees nothing, say "
            f"{written('features', [], 'none')}."
        )


def _from_table(table: Table, options: TableOptions) -> Distribution:
    if options.holdout is None:
        return distribution_of(sample_of(table, options))
    sample, held_out = split(table, options)
    Q = distribution_of(sample)
    return with_held_out(Q, placed(Q, held_out))


def with_held_out(Q: Distribution, sample: Sample) -> Distribution:
    return replace(Q, held_out=_added_up(sample))


def distribution_of(sample: Sample) -> Distribution:
    """The Q that a sample's rows add up to."""
    Q = _added_up(sample)
    return replace(Q, notices=Q.notices + _raised(_sampling_notices(Q, sample)))


def _added_up(sample: Sample) -> Distribution:
    notices = _raised(sample.notices)
    return replace(
        from_atoms(sample.added_up(), sample.grouping.groups, sample.encoder),
        fractional_outcomes=sample.has_fractional_outcomes(),
        coding=sample.coding,
        name=sample.name,
        notices=notices,
    )


def _sampling_notices(Q: Distribution, sample: Sample) -> list[str]:
    atom_groups = Q.atoms.groups
    fewer = f"Ask for fewer with {option('learn_contexts')}." if Q.encoder.is_learned else None
    if Q.counts is not None:
        return sample_notices(Q.counts, Q.groups, len(atom_groups), fewer)
    if Q.atoms.squared_weights is None:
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
        **encoded_by(encoder),
        outcome_rates=rates,
        counts=None if atoms.counts is None else by_group(atoms.counts, atoms.groups),
        squared_weights=None if overlaps else atoms.squared_weights,
        outcome_shortfalls=None if overlaps else atoms.outcome_shortfalls,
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
        contexts=checks.distinct_labels(contexts, len(masses), "contexts"),
        groups=names,
        outcome_rates=None if outcome_rates is None else checks.rate_table(outcome_rates, masses),
    )


def _raised(notices: Sequence[str]) -> tuple[str, ...]:
    for notice in notices:
        notify(notice)
    return tuple(notices)
