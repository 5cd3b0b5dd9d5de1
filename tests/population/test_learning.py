import json
import pickle
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from frontier.base.codec import decode, encode
from frontier.base.errors import InputError
from frontier.population.distribution import Distribution
from frontier.population.records import records_from_data
from frontier.population.stored import StoredDistribution
from frontier.tables.options import TableOptions

FIXTURE = Path(__file__).parents[1] / "fixtures/release-1.1/learned-distribution.json"
TV = 2 * NormalDist().cdf(0.5) - 1  # of two normal laws whose means are 1 apart


def people(rows, groups=2):
    """Only `a` tells the groups apart, and only `town` tells the outcome."""
    rng = np.random.default_rng(0)
    s = rng.choice(groups, rows, p=[0.75, 0.25] if groups == 2 else None)
    X = pd.DataFrame({"a": rng.normal(s), "noise": rng.random(rows), "empty": np.nan})
    X["town"] = rng.choice(np.array(["north", "south", None]), rows)
    X.loc[::7, "noise"] = np.nan
    return X, s, rng.random(rows) < np.where(X.town == "north", 0.9, 0.1)


def learned(X, s, cells=8, **options):
    return Distribution.from_data(X, sensitive_features=s, learn_contexts=cells, **options)


@pytest.fixture(scope="module")
def fitted():
    X, s, y = people(8000)
    options = TableOptions(learn_contexts=8)
    return X, s, records_from_data(X, sensitive_features=s, y_true=y, options=options)


def test_cells_keep_the_tv_and_the_outcomes_signal(fitted):
    Q = fitted[2].distribution
    assert Q.contexts == tuple(f"cell {number}" for number in range(1, 9))
    assert Q.tv == pytest.approx(TV, abs=0.04) and Q.tv_interval[0] < TV < Q.tv_interval[1]
    assert (Q.masses * Q.outcome_rates * (1 - Q.outcome_rates)).sum() < 0.1  # at best 0.09
    assert "only those cells" in Q.notices[0] and "8 learned contexts" in repr(Q)


def test_q_counts_half_of_each_group_and_records_keep_every_row(fitted):
    X, s, records = fitted
    Q = records.distribution
    assert np.abs(Q.counts.sum(axis=0) - np.bincount(s) / 2).max() <= 0.5
    assert Q.rows + Q.encoder.learning.rows == len(records.line) == len(X)
    counted = records.mass > 0
    np.testing.assert_array_equal(pd.crosstab(records.context[counted], s[counted]), Q.counts)


def test_a_model_that_memorises_its_rows_cannot_inflate_tv():
    X, s, _ = people(3000)
    Q = learned(X, np.random.default_rng(1).permutation(s), estimator=KNeighborsClassifier(1))
    assert Q.tv < 0.06 and Q.tv_interval[0] == 0


def test_two_cells_are_cut_where_the_likelihood_ratio_is_one():
    X, s, _ = people(8000)
    Q = learned(X.a, s, 2, estimator=LogisticRegression())
    assert (Q.context_of(0.42), Q.context_of(0.58)) == ("cell 1", "cell 2")


def test_new_rows_find_the_cells_that_the_table_did(fitted):
    X, _, records = fitted
    Q = pickle.loads(pickle.dumps(records.distribution))
    for rows in X, X[X.columns[::-1]].assign(other=1), X.to_numpy():
        np.testing.assert_array_equal(Q.contexts_of(rows), records.context)
    rows = X[:3].to_dict("records")
    assert [Q.context_of(row) for row in rows] == [Q.contexts[x] for x in records.context[:3]]
    assert Q.context_of([0.3, None, 5, "NORTH "]) == Q.context_of([0.3, None, None, "north"])
    assert Q.context_of([0.3, 0.5, None, "never seen"]) in Q.contexts
    assert Q.contexts_of(X[:0]).size == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.drop(columns="noise"), "no column 'noise'"),
        (lambda X: X.to_numpy()[:, :3], "3 columns, but Q was built from 4"),
        (lambda X: X.assign(a="tall"), "'a', position 0, holds 'tall'"),
    ],
)
def test_columns_that_differ_are_refused(fitted, change, message):
    with pytest.raises(InputError, match=message):
        fitted[2].distribution.contexts_of(change(fitted[0]))


def test_columns_named_like_x1_are_not_taken_by_position():
    Q = Distribution.from_data({"x1": [0, 1], "x2": [0, 1]}, sensitive_features=[0, 1])
    with pytest.raises(InputError, match="no column 'x1'"):
        Q.contexts_of({"x2": [0], "x3": [0]})


def test_a_file_gives_the_same_cells_and_the_seed_decides_them(tmp_path):
    X, s, _ = people(600)
    X.assign(s=s).to_csv(tmp_path / "t.csv")
    Q = Distribution.from_file(tmp_path / "t.csv", group="s", features=[*X], learn_contexts=8)
    assert (
        Q.counts.tolist() == learned(X, s).counts.tolist() != learned(X, s, seed=1).counts.tolist()
    )


def test_many_groups_and_overlapping_ones():
    X, s, y = people(6000, groups=3)
    far = 2 * NormalDist().cdf(1) - 1
    assert learned(X, s, 12).tv == pytest.approx(far, abs=0.05)
    Q = learned(X, {"s": s, "y": y}, 12, overlap=True, estimator=LogisticRegression())
    assert Q.overlaps and Q.tv > 0.7  # the towns tell the second family apart


def test_counts_are_split_by_record_and_weights_by_row():
    table = {"X": [0, 1, 0, 1], "s": [*"aabb"], "cells": 2}
    Q = learned(**table, counts=[8000, 2000, 3000, 7000])
    assert Q.tv == pytest.approx(0.5, abs=0.03) and Q.rows == pytest.approx(10_000, abs=300)
    X, s, _ = people(2000)
    weighted = learned(X, s, 2, sample_weight=np.where(s, 3.0, 1.0))
    assert weighted.rows is None and weighted.shares[0] == pytest.approx(0.5, abs=0.03)


def test_a_pipeline_gets_the_columns_by_name_and_is_left_unfitted():
    X, s, _ = people(1000)
    blind = make_pipeline(make_column_transformer(("passthrough", ["a"])), LogisticRegression())
    assert learned(X, s, 2, estimator=blind).tv > 0.25 and not hasattr(blind[-1], "coef_")


@pytest.mark.parametrize(("rows", "cells"), [(20, 1), (40, 2)])
def test_the_smallest_tables_that_are_allowed(rows, cells):
    Q = learned(range(rows), [0, 1] * (rows // 2), cells, y_true=[1] + [0] * (rows - 1))
    assert len(Q.contexts) <= cells and Q.rows == rows // 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cells": 11}, "200 rows are too few.*at most learn_contexts=10"),
        ({"cells": 0}, "whole number"),
        ({"s": ["a"] * 197 + ["b"] * 3}, "'b' has 3 row.*too few to split"),
        ({"X": None}, "needs features"),
        ({"bins": 3}, "leave them out of bins="),
        ({"cells": False, "estimator": LogisticRegression()}, "An estimator learns"),
        ({"estimator": LinearRegression()}, "predict_proba"),
        ({"estimator": make_pipeline(LogisticRegression())}, "cannot be fitted"),
        ({"estimator": KNeighborsClassifier(), "sample_weight": [0.5] * 200}, "does not take"),
    ],
)
def test_what_cannot_be_learned_is_refused(options, message):
    X, s, _ = people(200)
    with pytest.raises(InputError, match=message):
        learned(**{"X": X, "s": s} | options)


def test_json_keeps_the_cells_and_no_model(fitted):
    Q = fitted[2].distribution
    stored = json.loads(json.dumps(encode(Q, StoredDistribution)))
    assert encode(decode(StoredDistribution, stored), StoredDistribution) == stored
    assert decode(StoredDistribution, stored).encoder.learning == Q.encoder.learning


def test_the_stored_fixture_opens_and_says_why_it_cannot_place_a_row():
    Q = decode(StoredDistribution, json.loads(FIXTURE.read_text()))
    assert (Q.contexts, Q.features, Q.rows) == (("cell 1", "cell 2"), ("a", "b"), 200)
    with pytest.raises(InputError, match=r"not the model.*seed 3"):
        Q.context_of([0, 0])
