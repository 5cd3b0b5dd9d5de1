"""Q: the joint law of the context that the Player sees and the sensitive group."""

import html
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from frontier.data import checks
from frontier.data.binning import Edges, bin_label, bin_labels, mixture_edges
from frontier.data.columns import positions_of, require_columns
from frontier.data.labels import (
    EVERYONE,
    NO_NUMBER,
    Label,
    LabelFinder,
    as_printed,
    clean_label,
    label_from_json,
    label_key,
    label_number,
    label_text,
    label_to_json,
    listing,
    plain_label,
)
from frontier.data.sampling import largest_tv, sample_notices, tv_bounds
from frontier.errors import InputError, notify, whole_number
from frontier.limits import MAX_CONTEXTS
from frontier.storage.files import Document, PathLike, reading

Names = str | Sequence[str]
Bins = int | Mapping[str, int]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Distribution:
    """The joint law Q of contexts and groups. Build one with a `from_…` method.

    Attributes:
        masses: Q(x, s), as (contexts, groups). They sum to 1.
        contexts, groups: the labels of the two axes.
        outcome_rates: the mean outcome of each cell (0 where it has no mass), or None.
        fractional_outcomes: whether some record's outcome lay strictly between 0 and 1.
        features: the names of the values that make up a context.
        name: a short description, possibly empty.
        notices: every notice raised when Q was built.
    """

    masses: np.ndarray
    contexts: Sequence[Label]
    groups: tuple[Label, ...]
    outcome_rates: np.ndarray | None = None
    fractional_outcomes: bool = False
    features: tuple[str, ...] = ()
    name: str = ""
    notices: tuple[str, ...] = ()
    _counts: np.ndarray | None = None
    _edges: tuple[Edges | None, ...] = ()  # for each feature; None where it is not binned
    _keep_case: bool = True

    def __post_init__(self) -> None:
        for array in (self.masses, self.outcome_rates, self._counts):
            if array is not None:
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
        """Q from non-negative (contexts, groups) masses, which are normalised."""
        table = _normalised(checks.mass_table(masses, "Masses"))
        return _labelled(table, outcome_rates, contexts, groups)

    @classmethod
    def from_counts(
        cls,
        counts: Any,
        outcome_rates: Any = None,
        *,
        contexts: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> "Distribution":
        """Q from (contexts, groups) counts of records. It knows its sampling error."""
        table = checks.count_table(counts)
        Q = _labelled(table / table.sum(), outcome_rates, contexts, groups)
        notices = tuple(sample_notices(table, Q.groups))
        for notice in notices:
            notify(notice)
        return replace(Q, _counts=table, notices=notices)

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
        """Q from each group's law over contexts, as a list or as a dict by group.

        `shares` are the groups' probabilities, equal by default.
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

        `bins` is a number of bins of about equal mass, or increasing edges; the two tails
        beyond the edges are bins too. Binning can only lower TV.
        """
        frozen = list(laws.values()) if isinstance(laws, Mapping) else []
        if not frozen or not all(map(_is_frozen_law, frozen)):
            raise InputError(
                "Give a dict of frozen SciPy laws with valid parameters, "
                "such as {'a': norm(0, 1), 'b': norm(1, 1)}."
            )
        if np.ndim(bins) == 0:
            count = whole_number(bins, "bins", 1, MAX_CONTEXTS)
            checks.check_size(count, len(frozen))
            edges = mixture_edges(frozen, count)
        else:
            edges = _checked_edges(bins)
            checks.check_size(len(edges) + 1, len(frozen))
        binned = {
            group: np.diff(law.cdf(edges), prepend=0, append=1).clip(0)
            for group, law in laws.items()
        }
        Q = cls.from_conditionals(binned, shares, contexts=bin_labels(edges))
        return replace(Q, features=("x",), _edges=(edges,))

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
        only_group: Any = None,
    ) -> "Distribution":
        """Q from rows in memory: pandas, Polars, NumPy, lists or dicts, paired by position.

        Each distinct row of `X` is a context; with `X=None` there is one context. Several
        columns of `sensitive_features` give their intersections. `y_true` holds the outcomes,
        `sample_weight` each row's mass, and `counts` how many records it stands for. The other
        options are those of `from_file`.
        """
        from frontier.data.records import records_from_data

        return records_from_data(
            X,
            sensitive_features=sensitive_features,
            y_true=y_true,
            sample_weight=sample_weight,
            counts=counts,
            positive=positive,
            bins=bins,
            drop_missing=drop_missing,
            keep_case=keep_case,
            only_group=only_group,
        ).distribution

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
        bins: Bins | None = None,
        columns: Names | None = None,
        drop_missing: bool = False,
        keep_case: bool = False,
        encoding: str | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        sheet: str | int | None = None,
    ) -> "Distribution":
        """Q from a CSV or TSV file (compressed or not), or from a Parquet or Excel file.

        Args:
            group: the sensitive column. Several give their intersections.
            features: what the Player sees. Each distinct combination is a context.
            count: a column with the number of records that each row stands for.
            weight: a column with each row's mass. It gives no sampling interval.
            outcome: a column of numbers in [0, 1], or of labels with `positive` naming the 1.
            only_group: the group, or list of groups, to keep.
            bins: how many quantile bins to cut numeric features into, or a dict by feature.
            columns: the names for a file with no header.
            drop_missing: drop rows with no group or outcome, which are otherwise refused.
            keep_case: keep labels apart that differ only in case.
            encoding, separator, decimal, sheet: how to read the file. Text is UTF-8 unless told.
        """
        from frontier.data.records import records_from_file

        return records_from_file(
            path,
            group=group,
            features=features,
            count=count,
            weight=weight,
            outcome=outcome,
            positive=positive,
            only_group=only_group,
            bins=bins,
            columns=columns,
            drop_missing=drop_missing,
            keep_case=keep_case,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            sheet=sheet,
        ).distribution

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
        return None if self._counts is None else int(self._counts.sum())

    @cached_property
    def tv_interval(self) -> tuple[float, float] | None:
        """A 95% confidence interval for the population's TV, if Q knows its `rows`."""
        if self._counts is None:
            return None
        return tv_bounds(self._counts, 0.05, np.random.default_rng(0))

    def context_of(self, row: Any) -> Label:
        """The context of raw feature values: a scalar, a sequence, a dict or a Series.

        Values are cleaned and binned as the data was. A combination that the data lacks gets
        the label that it would have had.
        """
        if not self.features:
            if isinstance(self.contexts, range):
                return plain_label(row)
            return EVERYONE if self.contexts == (EVERYONE,) else self._finders[0].find(row)
        labels = tuple(
            self._feature_label(position, value)
            for position, value in enumerate(self._feature_values(row))
        )
        return labels if len(labels) > 1 else labels[0]

    def _feature_values(self, row: Any) -> list[Any]:
        if hasattr(row, "_asdict"):  # as from DataFrame.itertuples
            row = row._asdict()
        if hasattr(row, "keys"):
            cells = list(dict(row).items())
            header = [str(name) for name, _ in cells]
            require_columns(self.features, header)
            return [cells[positions_of(feature, header)[0]][1] for feature in self.features]
        values = list(np.asarray(row, dtype=object).ravel())
        if len(values) != len(self.features):
            raise InputError(
                f"A row needs one value for each of {listing(self.features)}, not {len(values)}."
            )
        return values

    def _feature_label(self, position: int, value: Any) -> Label:
        edges = self._edges[position]
        if edges is None:
            return self._finders[position].find(value)
        label = clean_label(value)
        number = label_number(label)
        if number is not None:
            printed = as_printed(number)
            at = bisect_left(edges, printed)
            is_an_edge = edges[at : at + 1] == (printed,)
            return bin_label(edges, at if is_an_edge else bisect_left(edges, number))
        if label_key(label) in NO_NUMBER:
            return None
        raise InputError(f"{self.features[position]!r} is binned: give a number, not {value!r}.")

    @cached_property
    def _finders(self) -> list[LabelFinder]:
        columns = zip(*self.contexts, strict=True) if len(self.features) > 1 else [self.contexts]
        return [LabelFinder(column, self._keep_case) for column in columns]

    def _summary(self) -> str:
        parts = [f"{len(self.contexts):,} contexts", f"TV {self.tv:.4g}"]
        if self.rows is not None:
            parts.append(f"{self.rows:,} rows")
        if self.outcome_rates is not None:
            parts.append("with outcomes")
        return f"Distribution{f' {self.name}' if self.name else ''}: {', '.join(parts)}"

    def __repr__(self) -> str:
        return f"<{self._summary()}; groups {listing(self.groups)}>"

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


def distribution_to_json(Q: Distribution) -> Document:
    """Plain JSON for Q. Contexts labelled 0, 1, 2, … are stored as their number."""
    numbered = isinstance(Q.contexts, range)
    return {
        "name": Q.name,
        "groups": [label_to_json(group) for group in Q.groups],
        "contexts": len(Q.contexts) if numbered else [label_to_json(x) for x in Q.contexts],
        "masses": Q.masses.tolist(),
        "counts": None if Q._counts is None else Q._counts.tolist(),
        "outcome_rates": None if Q.outcome_rates is None else Q.outcome_rates.tolist(),
        "fractional_outcomes": Q.fractional_outcomes,
        "features": list(Q.features),
        "bin_edges": [None if edges is None else list(edges) for edges in Q._edges],
        "keep_case": Q._keep_case,
        "notices": list(Q.notices),
    }


def distribution_from_json(stored: Document) -> Distribution:
    """Check a stored Q and rebuild it bit for bit, raising none of its notices again."""
    with reading("The saved distribution"):
        masses = checks.mass_table(stored["masses"], "The saved masses")
        if abs(masses.sum() - 1) > 1e-9:
            raise ValueError(f"its masses sum to {masses.sum()}")
        counts = None if stored["counts"] is None else checks.count_table(stored["counts"])
        if counts is not None and not np.array_equal(counts / counts.sum(), masses):
            raise ValueError("its counts and masses disagree")
        contexts = stored["contexts"]
        Q = _labelled(
            masses,
            stored["outcome_rates"],
            None if contexts == len(masses) else map(label_from_json, contexts),
            map(label_from_json, stored["groups"]),
        )
        features = tuple(map(str, stored["features"]))
        edges = tuple(None if e is None else _checked_edges(e) for e in stored["bin_edges"])
        width = len(features)
        if len(edges) != width or (
            width > 1 and not all(isinstance(x, tuple) and len(x) == width for x in Q.contexts)
        ):
            raise ValueError("its features, contexts and bin edges disagree")
        return replace(
            Q,
            fractional_outcomes=bool(stored["fractional_outcomes"]),
            features=features,
            name=str(stored["name"]),
            notices=tuple(map(str, stored["notices"])),
            _counts=counts,
            _edges=edges,
            _keep_case=bool(stored["keep_case"]),
        )


def _labelled(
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


def _normalised(masses: np.ndarray) -> np.ndarray:
    # Scaling by a power of two loses nothing, and keeps the sum from overflowing.
    scaled = np.ldexp(masses, -np.frexp(masses.max())[1])
    return scaled / scaled.sum()


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _is_frozen_law(law: Any) -> bool:
    return hasattr(law, "dist") and np.ndim(law.median()) == 0 and np.isfinite(law.median())


def _checked_edges(values: Any) -> Edges:
    edges = checks.real_array(values, "Bin edges").astype(float)
    if edges.ndim != 1 or np.isnan(edges).any() or (edges[1:] <= edges[:-1]).any():
        raise InputError("Bin edges must be one list of strictly increasing numbers.")
    return tuple(edges[np.isfinite(edges)].tolist())
