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
from frontier.population.features import reading_of
from frontier.population.fineness import Excess, automatic_size
from frontier.population.observations import Observations
from frontier.population.sampling import set_aside
from frontier.population.screening import refuse_copied_outcome
from frontier.tables.features import Feature
from frontier.tables.options import TableOptions, learning

ROWS_PER_CELL = 20
SMALLEST_GROUP = 10  # rows
FEWEST_UNASKED = 200  # rows, from which contexts are learned if nobody asked for it
MOST_FITTED = 200_000  # rows; more would cost time and hardly move the cells


def learn_contexts(
    rows: Observations, options: TableOptions, notices: list[str], excess: Excess | None = None
) -> tuple[LearnedEncoder, np.ndarray, np.ndarray]:
    """The encoder, each row's cell, and the mass that each row has left for Q.

    `excess` is why they are learned, if nobody asked for it.
    """
    if options.learn_contexts is None or options.learn_contexts is True:
        most = automatic_size(rows)
    else:
        what = "The number of contexts to learn"
        most = whole_number(options.learn_contexts, what, 1, MAX_LEARNED_CONTEXTS)
    seed = whole_number(options.seed, "The seed", 0)
    _check_features(rows.features, options if excess is None else TableOptions())
    cause = "" if excess is None else f"The features make {excess}. "
    for feature in rows.features:
        refuse_copied_outcome(feature, rows)
    _check_sizes(rows, most, cause)
    from frontier.population.cells import fit_cells  # it imports scikit-learn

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
        tuple(feature.name for feature in rows.features),
        (None,) * len(rows.features),
        options.keep_case,
        reading_of(rows.features, options),
        learning=Learning(cells.estimator, seed, int(aside.sum())),
        cells=cells,
    )
    notices.append(
        f"{cause}The contexts are {cells.count:,} cell{'s' * (cells.count > 1)} learned from "
        f"{aside.sum():,} rows, and Q counts the other {(rows.records - aside).sum():,}. Results "
        "hold for a Player who sees only those cells. The raw features' TV can be higher, so of "
        "the TV interval only the lower end holds for them."
        + f" To keep the raw contexts, pass {learning(False)}."
        * bool(cause)
    )
    return encoder, context, rows.mass * (1 - aside) if is_weighted else rows.mass - aside


def _check_features(features: list[Feature], options: TableOptions) -> None:
    names = [feature.name for feature in features]
    if not names:
        raise InputError(f"{option('learn_contexts')} needs features to learn from. Give some.")
    if len(set(names)) < len(names):
        raise InputError(f"The feature {max(names, key=names.count)!r} is given twice. Drop one.")
    is_for_all = options.bins is not None and not isinstance(options.bins, Mapping)
    if is_for_all or any(named_bins(options.bins, one.column) is not None for one in features):
        raise InputError(
            f"{option('learn_contexts')} cuts the features itself, so leave them out of "
            f"{option('bins')}."
        )


def _check_sizes(rows: Observations, cells: int, cause: str) -> None:
    sizes, raw = rows.group_sizes(), learning(False)
    if cause and rows.records.sum() < FEWEST_UNASKED:
        raise InputError(
            f"{cause}Learning fewer takes {FEWEST_UNASKED} rows. Name fewer features, cut numbers "
            f"with {option('bins')}, or keep the raw contexts with {raw}."
        )
    if sizes.min() < SMALLEST_GROUP:
        raise InputError(
            f"{cause}The group {label_text(rows.grouping.groups[sizes.argmin()])!r} has "
            f"{sizes.min()} row(s), too few to split between learning contexts and counting "
            f"them: each group needs {SMALLEST_GROUP}. Merge it with another, or keep the others "
            f"with {option('only_group')}"
            + (f", or the raw contexts with {raw}." if cause else ".")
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
