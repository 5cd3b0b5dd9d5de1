import numpy as np
import pandas as pd
import polars as pl
import pytest

from frontier.base.errors import InputError, Notice
from frontier.population.distribution import Distribution
from frontier.population.records import records_from_data
from frontier.tables.options import TableOptions

pytestmark = pytest.mark.filterwarnings("ignore::frontier.base.errors.Notice")

COLUMNS = {"level": [10, 2, 10, 2], "town": ["b", "a", "b", None]}
ROWS = list(zip(*COLUMNS.values(), strict=True))
GROUPS = ["m", "f", "f", "m"]


def records_of(X, **given):
    columns = ("sensitive_features", "y_true", "forecasts", "sample_weight", "counts")
    arrays = {name: given.pop(name, None) for name in columns}
    return records_from_data(X, **arrays, options=TableOptions(**given))


@pytest.mark.parametrize(
    ("X", "vector"),
    [
        (COLUMNS, list),
        (ROWS, tuple),
        ([dict(zip(COLUMNS, row, strict=True)) for row in ROWS], list),
        (np.array(ROWS, dtype=object), np.array),
        (pd.DataFrame(COLUMNS), pd.Series),
        (pd.DataFrame(COLUMNS).convert_dtypes(), lambda v: pd.Series(v).convert_dtypes()),
        (pd.DataFrame(COLUMNS).astype("category"), pd.Categorical),
        (pl.DataFrame(COLUMNS), pl.Series),
    ],
)
def test_every_container_gives_the_same_records(X, vector):
    records = records_of(
        X,
        sensitive_features=vector(GROUPS),
        y_true=vector([True, False, False, True]),
        counts=vector([1, 2, 3, 4]),
    )
    Q = records.distribution
    assert repr(Q.contexts) == "((2, 'a'), (2, None), (10, 'b'))"
    assert (Q.groups, Q.rows, Q.fractional_outcomes) == (("f", "m"), 10, False)
    assert Q.masses.tolist() == [[0.2, 0], [0, 0.4], [0.3, 0.1]]
    assert Q.outcome_rates.tolist() == [[0, 0], [0, 1], [0, 1]]
    assert records.context.tolist() == [2, 0, 2, 1]
    assert [Q.context_of(row) for row in ROWS] == [Q.contexts[x] for x in records.context]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([1, 2, 3], {}, "4 rows but X has 3"),
        (pd.Series(range(4)), {"y_true": pd.Series([0, 1] * 2, [3, 2, 1, 0])}, "indexes"),
        ([[1, 2], [1], [1, 2], [1, 2]], {}, "same length"),
        ("abcd", {}, "not this str"),
        ({"a": [[1]] * 4}, {}, "one label or number"),
        (None, {"y_true": np.zeros((4, 2))}, "one column"),
        (None, {"y_true": ["yes", "no"] * 2}, "'no', 'yes'.*positive="),
        (None, {"y_true": [0, 1, np.nan, 1]}, "1 of 4 rows.*position 2"),
        (None, {"y_true": [None] * 4, "drop_missing": True}, "No row is left"),
        (None, {"y_true": [">5", ">5.", "<5", "<5."], "positive": ">5"}, "give both in positive="),
        (None, {"y_true": ["yes", "no", "NA", "no"], "positive": "yes"}, "missing in 1"),
        (None, {"positive": 1}, "needs outcomes: add y_true="),
        (None, {"counts": [0.5] * 4}, "use sample_weight="),
        (None, {"forecasts": [0, 1, np.inf, 0]}, "'forecasts', position 2"),
        (None, {"sample_weight": [0] * 4}, "all zero"),
        ([1, 2, 3, 4], {"bins": 0}, "bins must be"),
    ],
)
def test_bad_rows_are_refused(X, options, message):
    with pytest.raises(InputError, match=message):
        records_of(X, sensitive_features=GROUPS, **options)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["Yes", "no", "NO", "yes "], "YES"),
        ([1, -1, -1, 1], "1"),
        (["1", "2", "2", "1.0"], 1),
        (["Severe", "None", "Mild", "Severe"], "Severe"),
        (["TRUE", "false", "False", "true"], None),
    ],
)
def test_labelled_outcomes(labels, positive):
    records = records_of(None, sensitive_features=GROUPS, y_true=labels, positive=positive)
    assert records.outcome.tolist() == [1, 0, 0, 1]


def test_weights_give_masses_and_rates_but_no_interval():
    Q = Distribution.from_data(
        None, sensitive_features=GROUPS, y_true=[1, 1, 0, 0], sample_weight=[0.5, 1, 3, 0.5]
    )
    assert (Q.masses.tolist(), Q.outcome_rates.tolist()) == ([[0.8, 0.2]], [[0.25, 0.5]])
    assert Q.rows is Q.tv_interval is None


def test_case_merges_into_the_commonest_spelling_unless_kept():
    groups = ["MALE", "male", "male", "f"]
    with pytest.warns(Notice, match="'MALE' into 'male'.*keep_case=True"):
        assert Distribution.from_data(None, sensitive_features=groups).groups == ("f", "male")
    kept = Distribution.from_data(None, sensitive_features=groups, keep_case=True)
    assert kept.groups == ("f", "MALE", "male")


def test_values_that_python_holds_equal_are_one_label():
    Q = Distribution.from_data([1, True, 1.0, 2], sensitive_features=GROUPS)
    assert Q.masses.sum(axis=1).tolist() == [0.75, 0.25]


def test_intersections_stay_distinct_and_can_be_selected():
    groups = {"a": ["x & y", "x", "x"], "b": ["z", "y & z", "z"]}
    Q = Distribution.from_data(None, sensitive_features=groups)
    assert Q.groups == ('x & "y & z"', "x & z", '"x & y" & z')
    for wanted in "X & z", ("x", "z"):
        only = Distribution.from_data(None, sensitive_features=groups, only_group=wanted)
        assert only.groups == ("x & z",)


@pytest.mark.parametrize(
    ("values", "options", "contexts"),
    [
        (range(1, 9), {}, ("(-inf, 2]", "(2, 4]", "(4, 6]", "(6, inf)")),
        ([0] * 7 + [9], {}, ("(-inf, 0]", "(0, inf)")),
        ([0] + [9] * 7, {}, ("(-inf, 0]", "(0, inf)")),
        ([3, 3, None], {}, ("(-inf, inf)", None)),
        (range(5), {"counts": [1, 1, 1, 96, 1]}, ("(-inf, 1]", "(1, 2]", "(2, 3]", "(3, inf)")),
        (["a", "b"], {}, ("a", "b")),
    ],
)
def test_quantile_bins_merge_ties_and_are_kept(values, options, contexts):
    records = records_of(values, sensitive_features=[0] * len(values), bins=4, **options)
    Q = records.distribution
    assert Q.contexts == contexts
    assert [Q.context_of(value) for value in values] == [contexts[x] for x in records.context]


def test_bins_come_from_the_groups_that_are_kept():
    Q = Distribution.from_data([1, 50, 60, 2], sensitive_features=GROUPS, only_group="f", bins=2)
    assert Q.contexts == ("(-inf, 50]", "(50, inf)")


def test_counts_agree_with_pandas_on_random_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, [3, 12, 200, 4], (500, 4)), columns=[*"abcs"])
    Q = Distribution.from_data(frame[[*"abc"]], sensitive_features=frame.s, learn_contexts=False)
    expected = pd.crosstab([frame.a, frame.b, frame.c], frame.s)
    assert list(Q.contexts) == list(expected.index)
    np.testing.assert_allclose(Q.masses * 500, expected)


def test_a_date_has_one_label_in_every_type():
    dates = np.array(["2020-01-31", "NaT"], dtype="datetime64[D]")
    Q = Distribution.from_data(dates, sensitive_features=[0, 1])
    assert Q.contexts == ("2020-01-31", None) == tuple(map(Q.context_of, dates))
    assert Q.context_of(pd.Timestamp("2020-01-31")) == Q.context_of(dates[0].item()) == "2020-01-31"
