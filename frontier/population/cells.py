"""Cells of a classifier's predictions.

A context matters only through the groups' likelihood ratios and the outcome's chance. Classifiers
estimate those, and a small tree cuts their estimates into cells. The likeliest group is among the
estimates, so for two groups the first cut is where the ratio is 1, and TV loses nothing there.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.validation import has_fit_parameter

from frontier.base.errors import InputError
from frontier.base.labels import Label, LabelFinder, label_text
from frontier.base.progress import task
from frontier.population.encoder import new_numbers
from frontier.population.features import numbers_if_all
from frontier.tables.cleaning import read_labels
from frontier.tables.columns import Column
from frontier.tables.options import TableOptions

MOST_LABELS = 250  # of one feature; rarer ones count as missing
_ENOUGH = 20  # new rows, for a feature that none of them has to be a mistake
_BATCH = 50_000  # rows


@dataclass(frozen=True, eq=False)
class Scorer:
    """A fitted classifier of the group within one family, or of the outcome."""

    model: Any
    shares: np.ndarray | None  # of the groups that it knows

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        chances = self.model.predict_proba(frame)
        if self.shares is None:
            return chances
        ratios = chances / self.shares
        ratios /= ratios.sum(axis=1, keepdims=True)
        is_likeliest = np.eye(len(self.shares))[ratios.argmax(axis=1)]
        # With more groups no one cut keeps TV, so this one weighs less.
        return np.hstack([ratios, is_likeliest / (len(self.shares) - 1)])


@dataclass(frozen=True, eq=False)
class Cells:
    """Puts rows into cells, which are numbered from 0."""

    labels: list[list[Label] | None]  # for each feature; None if it is numeric
    keep_case: bool
    scorers: list[Scorer]
    tree: DecisionTreeRegressor
    cell_of_node: np.ndarray
    estimator: str
    filled: list[float]  # for each feature, the share of the rows whose value the models could use

    @property
    def count(self) -> int:
        return int(self.tree.get_n_leaves())

    def __call__(self, columns: list[Column]) -> np.ndarray:
        return self.of_frame(self._frame(columns))

    def doubts(self, columns: list[Column]) -> list[str]:
        """Notices about features that the models can use far less often than in Q's own rows."""
        notices, rows = [], len(columns[0].codes)
        for (name, now), then in zip(
            self._frame(columns).count().items(), self.filled, strict=True
        ):
            expected = then * rows
            fact = (
                f"The feature {name!r} is missing, or has a label that Q's rows lack, in "
                f"{rows - now:,} of {rows:,} new rows, against {1 - then:.0%} of Q's."
            )
            if not now and then > 0.75 and rows >= _ENOUGH:
                raise InputError(f"{fact} Give it as it was written there.")
            if then > 0.75 and now < 0.95 * expected - 3 * (expected * (1 - then)) ** 0.5:
                notices.append(f"{fact} It counts as missing there.")
        return notices

    def _frame(self, columns: list[Column]) -> pd.DataFrame:
        values = {
            column.name: new_numbers(column)
            if known is None
            else _categories(column, known, self.keep_case)
            for column, known in zip(columns, self.labels, strict=True)
        }
        return pd.DataFrame(values, copy=False)

    def of_frame(self, frame: pd.DataFrame) -> np.ndarray:
        cells = np.empty(len(frame), dtype=np.int32)
        for start in range(0, len(frame), _BATCH):
            scores = _scores(self.scorers, frame.iloc[start : start + _BATCH])
            cells[start : start + _BATCH] = self.cell_of_node[self.tree.apply(scores)]
        return cells


def fit_cells(
    columns: list[Column],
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
    if estimator is not None and (
        isinstance(estimator, type) or not hasattr(estimator, "predict_proba")
    ):
        raise InputError(
            "The estimator must be a scikit-learn classifier with predict_proba, such as "
            f"LogisticRegression(), not {estimator!r}."
        )
    labels, frame = _read(columns, fitted, options.keep_case, notices)
    cutting, training = np.split(np.arange(len(fitted)), [max(1, len(fitted) // 4)])
    targets = families if outcomes is None else [*families, outcomes]
    scorers = []
    with task("Learning contexts", len(targets) + 1) as advance:
        for target in targets:
            classes, codes = np.unique(target[training], return_inverse=True)
            if len(classes) > 1:
                mass = None if weights is None else weights[training]
                model = _fit(estimator, frame.iloc[fitted[training]], codes, mass, seed)
                scorers.append(
                    Scorer(model, None if target is outcomes else np.bincount(codes, mass))
                )
            advance(1)
        scores = _scores(scorers, frame.iloc[fitted[cutting]])
        tree = _cut(scores, _balanced(families, weights)[cutting], most, seed)
        name = HistGradientBoostingClassifier if estimator is None else type(estimator)
        numbers, filled = _numbered(tree, scores), (frame.count() / len(frame)).tolist()
        cells = Cells(labels, options.keep_case, scorers, tree, numbers, name.__name__, filled)
        return cells, cells.of_frame(frame)


def _read(
    columns: list[Column], fitted: np.ndarray, keep_case: bool, notices: list[str]
) -> tuple[list[list[Label] | None], pd.DataFrame]:
    """Each feature's commonest labels, or None if it is numeric, and the table for the models."""
    labels, values = list[list[Label] | None](), dict[str, Any]()
    for column in columns:
        known, numbers = None, numbers_if_all(column, notices)
        if numbers is None:
            seen = read_labels(column, keep_case, notices)
            counts = np.bincount(seen.codes[fitted])
            common = np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS])
            known = [seen.labels[at] for at in common if counts[at] and seen.labels[at] is not None]
        labels.append(known)
        values[column.name] = numbers if known is None else _categories(column, known, keep_case)
    return labels, pd.DataFrame(values, copy=False)


def _categories(column: Column, known: list[Label], keep_case: bool) -> pd.Categorical:
    seen, finder = read_labels(column, keep_case, []), LabelFinder(known, keep_case)
    codes = np.array([-1 if at is None else at for at in map(finder.position, seen.labels)], int)
    return pd.Categorical.from_codes(codes[seen.codes], list(map(label_text, known)))


def _fit(
    estimator: Any, frame: pd.DataFrame, classes: np.ndarray, weights: np.ndarray | None, seed: int
) -> Any:
    model = _boosted_trees(classes) if estimator is None else _prepared(estimator)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    model.set_params(**dict.fromkeys(unseeded, seed))
    step, last = model.steps[-1]
    if weights is not None and not has_fit_parameter(last, "sample_weight"):
        raise InputError(f"The rows have weights, which {type(last).__name__} does not take.")
    # A feature that is missing throughout has nothing to teach, and no median.
    empty = frame.select_dtypes("number").isna().all()
    frame = frame.assign(**dict.fromkeys(empty.index[empty], 0.0))
    try:
        return model.fit(
            frame, classes, **{} if weights is None else {f"{step}__sample_weight": weights}
        )
    except (TypeError, ValueError) as error:
        if estimator is None:
            raise
        raise InputError(f"The estimator cannot be fitted to these features: {error}") from error


def _boosted_trees(classes: np.ndarray) -> Pipeline:
    """Each round adds a tree for each class, so many classes get fewer and longer steps."""
    sizes = np.bincount(classes)
    rounds = int(np.clip(400 // len(sizes), 10, 100))
    trees = HistGradientBoostingClassifier(
        max_iter=rounds,
        learning_rate=min(0.3, 10 / rounds),
        max_leaf_nodes=15,
        min_samples_leaf=int(np.clip(len(classes) // 20, 2, 20)),
        l2_regularization=1.0,
        early_stopping=bool(sizes.min() > 1),  # its own split needs two rows of each class
        validation_fraction=max(len(sizes), len(classes) // 10),
    )
    return make_pipeline(trees)


def _prepared(estimator: Any) -> Pipeline:
    """A pipeline prepares the table itself. Any other estimator is given plain numbers."""
    if isinstance(estimator, Pipeline):
        return clone(estimator)
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    labels = OneHotEncoder(handle_unknown="ignore", max_categories=50, sparse_output=False)
    is_label = make_column_selector(dtype_include="category")
    preparation = make_column_transformer((labels, is_label), remainder=numbers)
    return make_pipeline(preparation, clone(estimator))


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
