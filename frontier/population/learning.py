"""Contexts learned from many features: half of the rows draw the cells, and Q counts the rest.

The counted rows play no part in drawing the cells, so they are an honest sample of them.
"""

from collections.abc import Mapping

import numpy as np

from frontier.base.errors import InputError, option, whole_number
from frontier.base.labels import label_text
from frontier.base.limits import MAX_LEARNED_CONTEXTS
from frontier.population.binning import named_bins
from frontier.population.encoder import LearnedEncoder, Learning
from frontier.population.observations import Observations
from frontier.population.sampling import set_aside
from frontier.tables.columns import Column
from frontier.tables.options import TableOptions

ROWS_PER_CELL = 20
SMALLEST_GROUP = 10  # rows
MOST_FITTED = 200_000  # rows; more would cost time and hardly move the cells


def learn_contexts(
    rows: Observations, options: TableOptions, notices: list[str]
) -> tuple[LearnedEncoder, np.ndarray, np.ndarray]:
    """The encoder, each row's cell, and the mass that each row has left for Q."""
    from frontier.population.cells import fit_cells  # it imports scikit-learn

    most = whole_number(
        options.learn_contexts, "The number of contexts to learn", 1, MAX_LEARNED_CONTEXTS
    )
    seed = whole_number(options.seed, "The seed", 0)
    _check_features(rows.features, options)
    _check_sizes(rows, most)
    rng = np.random.default_rng(seed)
    is_weighted, is_disjoint = rows.weight is not None, len(rows.grouping.atom_groups) == 1
    aside = set_aside(rows.records, rows.group if is_disjoint else None, 0.5, rng)
    fitted = _drawn(aside, rng)
    targets = [family[rows.group[fitted]] for family in rows.grouping.atom_groups]
    # A fractional outcome is a chance, so a draw from it has the right mean.
    outcomes = None if rows.outcome is None else rng.random(len(fitted)) < rows.outcome[fitted]
    weights = rows.mass[fitted] / rows.mass[fitted].mean() if is_weighted else None
    cells, context = fit_cells(
        rows.features, fitted, targets, outcomes, weights, most, options, rng, notices
    )
    encoder = LearnedEncoder(
        tuple(f"cell {number}" for number in range(1, cells.count + 1)),
        tuple(column.name for column in rows.features),
        (None,) * len(rows.features),
        options.keep_case,
        learning=Learning(cells.estimator, seed, int(aside.sum())),
        cells=cells,
    )
    notices.append(
        f"The contexts are {cells.count:,} cell{'s' * (cells.count > 1)} learned from "
        f"{aside.sum():,} rows, and Q counts the other {(rows.records - aside).sum():,}. Results "
        "hold for a Player who sees only those cells. The raw features' TV can be higher, so of "
        "the TV interval only the lower end holds for them."
    )
    return encoder, context, rows.mass * (1 - aside) if is_weighted else rows.mass - aside


def _check_features(features: list[Column], options: TableOptions) -> None:
    names = [column.name for column in features]
    if not names:
        raise InputError(f"{option('learn_contexts')} needs features to learn from. Give some.")
    if len(set(names)) < len(names):
        raise InputError(f"The feature {max(names, key=names.count)!r} is given twice. Drop one.")
    is_for_all = options.bins is not None and not isinstance(options.bins, Mapping)
    if is_for_all or any(named_bins(options.bins, column) is not None for column in features):
        raise InputError(
            f"{option('learn_contexts')} cuts the features itself, so leave them out of "
            f"{option('bins')}."
        )


def _check_sizes(rows: Observations, cells: int) -> None:
    sizes = rows.group_sizes()
    if sizes.min() < SMALLEST_GROUP:
        raise InputError(
            f"The group {label_text(rows.grouping.groups[sizes.argmin()])!r} has "
            f"{sizes.min()} row(s), too few to split between learning contexts and counting "
            f"them: each group needs {SMALLEST_GROUP}. Merge it with another, or keep the others "
            f"with {option('only_group')}."
        )
    if (total := int(rows.records.sum())) < ROWS_PER_CELL * cells:
        fewer = option("learn_contexts", total // ROWS_PER_CELL)
        remedy = f"Ask for at most {fewer}." if total >= ROWS_PER_CELL else "Give more rows."
        raise InputError(
            f"{total:,} rows are too few to learn {cells:,} contexts, which need "
            f"{ROWS_PER_CELL} each. {remedy}"
        )


def _drawn(aside: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows of the records to fit, in random order."""
    total = int(aside.sum())
    records = rng.choice(total, min(total, MOST_FITTED), replace=False)
    return np.searchsorted(np.cumsum(aside), records, side="right")
