"""Cells of a classifier's predictions.

A context matters only through the groups' likelihood ratios and the outcome's chance. Classifiers
estimate those, and a small tree cuts their estimates into cells. The likeliest group is among the
estimates, so for two groups the first cut is where the ratio is 1, and TV loses nothing there.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from frontier.base.labels import Label, LabelFinder, label_text
from frontier.base.progress import task
from frontier.population.encoder import found_label
from frontier.population.matching import Ends, Usage, refuse_mismatch, refuse_other_scale
from frontier.population.models import (
    MOST_LABELS,
    Model,
    check_estimator,
    estimator_name,
    fit_model,
)
from frontier.tables.cleaning import Labelled
from frontier.tables.features import Feature
from frontier.tables.options import TableOptions

_BATCH = 50_000  # rows
_NUMBER = "a number"  # the one label, when it only matters whether a number is there


@dataclass(frozen=True, eq=False)
class Scorer:
    """A fitted classifier of the group within one family, or of the outcome."""

    model: Model
    shares: np.ndarray | None  # of the groups that it knows

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        chances = self.model.chances(frame)
        if self.shares is None:
            return chances
        ratios = chances / self.shares
        ratios /= ratios.sum(axis=1, keepdims=True)
        is_likeliest = np.eye(len(self.shares))[ratios.argmax(axis=1)]
        # With more groups no one cut keeps TV, so this one weighs less.
        return np.hstack([ratios, is_likeliest / (len(self.shares) - 1)])


@dataclass(frozen=True, eq=False)
class Input:
    """How a feature is given to the models: as numbers, or as the labels that they know."""

    labels: list[Label] | None
    keep_case: bool
    time_format: str | None
    usage: Usage
    ends: Ends | None = None  # of numbers; later times are to be expected

    @classmethod
    def of(
        cls, feature: Feature, fitted: np.ndarray, keep_case: bool, notices: list[str]
    ) -> "Input":
        if feature.kind != "labels":
            missing = float(np.isnan(feature.numbers()[fitted]).mean())
            usage = Usage({_NUMBER: 1 - missing, None: missing}, 0.0)
            ends = None if feature.time_format else Ends.of(feature.numbers()[fitted])
            return cls(None, keep_case, feature.time_format, usage, ends)
        seen = feature.labels(keep_case, notices)
        counts = np.bincount(seen.codes[fitted])
        # Among many, a label of one row teaches nothing, and it could name that person.
        least = 2 if np.count_nonzero(counts) > MOST_LABELS else 1
        shares = {
            seen.labels[at]: counts[at] / len(fitted) for at in np.flatnonzero(counts >= least)
        }
        novelty = counts[counts <= least].sum() / len(fitted)
        return cls([x for x in shares if x is not None], keep_case, None, Usage(shares, novelty))

    def values(self, feature: Feature) -> Any:
        if self.labels is None:
            return feature.numbers_as_before(self.time_format)
        found = self.found(feature)
        codes = np.array([self._places.get(label, -1) for label in found.labels], int)
        return pd.Categorical.from_codes(codes[found.codes], dtype=self._dtype)

    def found(self, feature: Feature) -> Labelled:
        if self.labels is None:
            return Labelled([_NUMBER, None], np.isnan(self.values(feature)).astype(np.int32))
        seen = feature.labels(self.keep_case)
        return Labelled([found_label(self._finder, label) for label in seen.labels], seen.codes)

    @cached_property
    def _finder(self) -> LabelFinder:
        return LabelFinder(self.labels or (), self.keep_case)

    @cached_property
    def _places(self) -> dict[Label, int]:
        return {label: at for at, label in enumerate(self.labels or ())}

    @cached_property
    def _dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(list(map(label_text, self.labels or ())))


@dataclass(frozen=True, eq=False)
class Cells:
    """Puts rows into cells, which are numbered from 0."""

    inputs: list[Input]
    scorers: list[Scorer]
    tree: DecisionTreeRegressor
    cell_of_node: np.ndarray
    estimator: str

    @property
    def count(self) -> int:
        return int(self.tree.get_n_leaves())

    def __call__(self, features: list[Feature]) -> np.ndarray:
        return self.of_frame(_frame(self.inputs, features))

    def refuse_mismatches(self, features: list[Feature], records: np.ndarray) -> list[str]:
        notices, total = [], records.sum()
        for feature, given in zip(features, self.inputs, strict=True):
            new = refuse_mismatch(feature.column, given.found(feature), given.usage, records)
            if given.ends:
                refuse_other_scale(feature.column, given.values(feature), records, given.ends)
            if new > 1.5 * given.usage.novelty * total:
                notices.append(
                    f"The feature {feature.name!r} has a label that Q's rows lack in {new:,} of "
                    f"{total:,} new rows. It counts as missing there."
                )
        return notices

    def of_frame(self, frame: pd.DataFrame) -> np.ndarray:
        cells = np.empty(len(frame), dtype=np.int32)
        for start in range(0, len(frame), _BATCH):
            scores = _scores(self.scorers, frame.iloc[start : start + _BATCH])
            cells[start : start + _BATCH] = self.cell_of_node[self.tree.apply(scores)]
        return cells


def fit_cells(
    features: list[Feature],
    fitted: np.ndarray,
    families: list[np.ndarray],
    outcomes: np.ndarray | None,
    weights: np.ndarray | None,
    most: int,
    options: TableOptions,
    rng: np.random.Generator,
    notices: list[str],
) -> tuple[Cells, np.ndarray]:
    """At most `most` cells from the rows `fitted`, and every row's cell.

    `families` holds those rows' groups, for each family. A model is surer of the rows that it has
    seen than of others, so a quarter of them is kept from it, to place the cuts.
    """
    estimator, seed = options.estimator, int(rng.integers(2**31))
    check_estimator(estimator)
    inputs = [Input.of(feature, fitted, options.keep_case, notices) for feature in features]
    frame = _frame(inputs, features)
    cutting, training = np.split(np.arange(len(fitted)), [max(1, len(fitted) // 4)])
    targets = families if outcomes is None else [*families, outcomes]
    scorers = []
    with task("Learning contexts", len(targets) + 1) as advance:
        for target in targets:
            classes, codes = np.unique(target[training], return_inverse=True)
            if len(classes) > 1:
                mass = None if weights is None else weights[training]
                model = fit_model(estimator, frame.iloc[fitted[training]], codes, mass, seed)
                scorers.append(
                    Scorer(model, None if target is outcomes else np.bincount(codes, mass))
                )
            advance(1)
        scores = _scores(scorers, frame.iloc[fitted[cutting]])
        tree = _cut(scores, _balanced(families, weights)[cutting], most, seed)
        cells = Cells(inputs, scorers, tree, _numbered(tree, scores), estimator_name(estimator))
        return cells, cells.of_frame(frame)


def _frame(inputs: list[Input], features: list[Feature]) -> pd.DataFrame:
    pairs = zip(inputs, features, strict=True)
    return pd.DataFrame(
        {feature.name: given.values(feature) for given, feature in pairs}, copy=False
    )


def _scores(scorers: list[Scorer], frame: pd.DataFrame) -> np.ndarray:
    return np.hstack([scorer(frame) for scorer in scorers] or [np.zeros((len(frame), 1))])


def _balanced(families: list[np.ndarray], weights: np.ndarray | None) -> np.ndarray:
    """Weights that give each group the same mass, as the criteria do."""
    mass = np.ones(len(families[0])) if weights is None else weights
    return np.sum([mass / np.bincount(groups, mass)[groups] for groups in families], axis=0)


def _cut(scores: np.ndarray, weights: np.ndarray, most: int, seed: int) -> DecisionTreeRegressor:
    tree = DecisionTreeRegressor(
        max_leaf_nodes=max(most, 2),
        min_samples_split=2 if most > 1 else len(scores) + 1,
        min_samples_leaf=max(2, min(20, len(scores) // (4 * most))),  # so that none is left empty
        random_state=seed,
    )
    return tree.fit(scores, scores, sample_weight=weights)


def _numbered(tree: DecisionTreeRegressor, scores: np.ndarray) -> np.ndarray:
    """Each leaf's cell. They run from the likeliest for the first group to the least likely."""
    leaves = np.unique(tree.apply(scores))
    cell_of_node = np.zeros(tree.tree_.node_count, dtype=np.int32)
    cell_of_node[leaves[np.argsort(-tree.tree_.value[leaves, 0, 0], kind="stable")]] = range(
        len(leaves)
    )
    return cell_of_node
