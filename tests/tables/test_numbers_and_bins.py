import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import frontier as fr
from frontier.base.errors import InputError
from frontier.population.binning import quantile_edges
from frontier.population.distribution import Distribution
from frontier.population.records import records_from_data, records_from_file
from frontier.tables.options import TableOptions

G = list("aaaabbbb")


def test_underscores_make_no_number(write):
    bands = ["18_24", "25_34", "35_44", "45_54"]
    path = write("g,x\n" + "".join(f"{g},{x}\n" for g, x in zip("abab", bands, strict=True)))
    assert Distribution.from_file(path, group="g", features="x", bins=2).tv == 1
    assert Distribution.from_data(bands, sensitive_features=[*"abab"], bins=2).tv == 1
    with pytest.raises(InputError, match="line 2, holds '18_24'"):
        Distribution.from_file(path, group="g", features=[], count="x")
    with pytest.raises(InputError, match="must be numbers"):
        Distribution.from_counts([["1_0", "2"]])


@pytest.mark.parametrize("decimal", [None, ","])
@pytest.mark.parametrize("space", [" ", "\u00a0", "\u202f", "'"])
def test_spaces_separate_thousands(write, space, decimal):
    path = write(f"g;w\na;1{space}154,75\nb;2{space}000{space}000\nb;0,5\n")
    records = records_from_file(path, TableOptions(group="g", weight="w", decimal=decimal))
    assert records.weight.tolist() == [1154.75, 2e6, 0.5]


def test_a_column_that_seldom_repeats_is_read_whole(write):
    weights = np.r_[np.arange(120_000) / 8, [7.5] * 1000]
    path = write("g;w\n" + "".join(f"a;{w}\n".replace(".", ",") for w in weights))
    records = records_from_file(path, TableOptions(group="g", weight="w", decimal=","))
    assert records.weight.tolist() == weights.tolist()


@pytest.mark.parametrize("text", ['g,n\na,"3,587"\nb,"2,000"\n', "g;n\na;3.587\nb;2.000\n"])
def test_a_count_has_no_decimals_so_its_mark_parts_thousands(write, text):
    assert Distribution.from_file(write(text), group="g", features=[], count="n").rows == 5587


def test_two_numbers_in_a_cell_are_not_one(write):
    with pytest.raises(InputError, match="holds '1 15'"):
        Distribution.from_file(write("g,w\na,1 15\n"), group="g", features=[], weight="w")


def test_rounding_errors_in_outcomes_and_rates_are_forgiven():
    Q = Distribution.from_data(None, sensitive_features=[0, 1], y_true=[1 + 2e-16, -1e-17])
    assert Q.outcome_rates.tolist() == [[1, 0]] and not Q.fractional_outcomes
    assert Distribution.from_joint([[1]], [[1 + 2e-16]]).outcome_rates[0, 0] == 1
    with pytest.raises(InputError, match="between 0 and 1"):
        Distribution.from_data(None, sensitive_features=[0], y_true=[1.001])


@pytest.mark.parametrize(
    ("others", "sizes"),
    [
        (range(1, 181), [1840] + [20] * 9),
        (range(-180, 0), [20] * 9 + [1840]),
        ([*range(-40, 0), *range(1, 141)], [20, 20, 1840] + [20] * 7),
        ([-1, *range(1, 161)], [1, 1840] + [20] * 8),
    ],
)
def test_a_tied_value_gets_a_bin_and_the_other_rows_share_the_rest(others, sizes):
    x = [0] * 1840 + list(others)
    Q = Distribution.from_data(x, sensitive_features=[0] * len(x), bins=10)
    assert Q.counts[:, 0].tolist() == sizes


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([1, 1, 2, 7, 50, 400]), min_size=1, max_size=30), st.integers(1, 12)
)
def test_there_are_as_many_bins_as_asked_or_as_values_and_none_is_empty(masses, bins):
    values = np.arange(len(masses), dtype=float)
    edges = quantile_edges(values, np.array(masses), bins)
    assert len(set(np.searchsorted(edges, values))) == len(edges) + 1 == min(bins, len(masses))


def test_a_sensitive_column_is_binned_by_name_only(write):
    path = write("age,x,n\n20,1,1\n30,2,1\n40,3,1\n50,4,5\n")

    def groups(bins, **options):
        return Distribution.from_file(path, group="age", features="x", bins=bins, **options).groups

    assert groups(2) == ("20", "30", "40", "50")
    assert groups({"Age": 2}) == ("(-inf, 30]", "(30, inf)")
    assert groups({"age": 2}, count="n") == ("(-inf, 40]", "(40, inf)")
    assert groups({"age": [25, 45]}, only_group="(25, 45]") == ("(25, 45]",)


@pytest.mark.parametrize("bins", [{"x": [2, 6.5]}, [2, 6.5], np.array([-np.inf, 2, 6.5])])
def test_a_list_gives_the_edges(bins):
    Q = Distribution.from_data(range(8), sensitive_features=G, bins=bins)
    assert Q.contexts == ("(-inf, 2]", "(2, 6.5]", "(6.5, inf)")
    assert Q.counts.sum(axis=1).tolist() == [3, 4, 1]


def test_many_rows_find_the_contexts_that_each_alone_does():
    X = pd.DataFrame({"n": [1, 2, 3, 4, 5, 6, 7, None], "t": [*"uvuvuuuu"]})
    Q = Distribution.from_data(X, sensitive_features=G, bins={"n": 2})
    new = pd.DataFrame({"t": ["V ", "v", "u", "w", "u"], "n": [-9, 99, None, 1, 4], "z": 0})
    found = [Q.context_of(row) for row in new.to_dict("records")]
    assert Q.contexts_of(new).tolist() == [1, -1, 3, -1, 0]
    assert [Q.contexts.index(x) if x in Q.contexts else -1 for x in found] == [1, -1, 3, -1, 0]
    assert Distribution.from_joint([[1], [1]], contexts=[*"ab"]).contexts_of([*"bc"]).tolist() == [
        1,
        -1,
    ]


def decisions(forecasts, y_true, positive):
    options = TableOptions(positive=positive)
    given = {"forecasts": forecasts, "y_true": y_true, "sensitive_features": [0] * len(forecasts)}
    return records_from_data(None, **given, options=options)


@pytest.mark.parametrize(
    ("forecasts", "y_true", "positive"),
    [
        (["Grant", "deny", "deny"], ["deny", "grant", "deny"], "grant"),
        (["grant", "deny", "deny"], ["grant"] * 3, "grant"),
        (["grant", "deny", "deny"], None, "grant"),
        ([2, 1, 1], [1, 2, 2], 2),
        ([-1, 1, 1], ["1", "-1", "1"], -1),
        (["TRUE", "false", "false"], [0, 1, 1], None),
    ],
)
def test_predictions_written_like_the_outcomes_are_read_like_them(forecasts, y_true, positive):
    records = decisions(forecasts, y_true, positive)
    assert records.forecast.tolist() == [1, 0, 0]
    assert not any("chances" in notice for notice in records.notices)


@pytest.mark.parametrize("odd", ["review", None])
def test_a_prediction_that_is_no_outcome_is_refused(odd):
    with pytest.raises(InputError, match=r"position 1.*one of the outcomes 'deny', 'grant'"):
        decisions(["grant", odd], ["deny", "grant"], "grant")


@pytest.mark.parametrize(
    ("forecasts", "y_true", "positive", "is_doubtful"),
    [
        ([1, 0], [0, 1], 0, True),
        ([0.9, 0.2], [False, True], False, True),
        ([1, 0], ["no", "yes"], "no", True),
        ([1, 0], [0, 1], "1", False),
        ([0.9, 0.2], ["no", "yes"], "yes", False),
    ],
)
def test_numbers_stay_chances_of_the_positive_label(forecasts, y_true, positive, is_doubtful):
    records = decisions(forecasts, y_true, positive)
    assert records.forecast.tolist() == forecasts
    assert any("chances of the positive label" in x for x in records.notices) == is_doubtful


@pytest.mark.parametrize("value", [0.3, 0.7])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_an_edge_taken_from_a_float32_column_closes_that_values_bin(value, kind):
    x = np.float32([0.1, value, value, value, 0.8, 0.8, 0.8, 0.8])
    for edge in (x[1], float(x[1])):
        rows = {"sensitive_features": list("aaaabbbb"), "bins": [edge]}
        assert fr.Distribution.from_data(x.astype(kind), **rows).tv == 1


def test_rounding_errors_in_levels_and_actions_are_forgiven():
    Q, over = fr.Distribution.from_conditionals([[1, 0], [0, 1]]), 1 + 2e-16
    curve = fr.solve(Q, actions=[0, 0.5, over], tau=[np.float32(0.3), over])
    assert curve.tau.tolist() == [0.3, 1] and curve.actions == (0, 0.5, 1)
    assert curve.at(tau=0.3) is curve.at(tau=np.float32(0.3))


@pytest.mark.parametrize("classes", [(-1, 1), (1, 2), ("no", "yes")])
def test_scores_for_the_first_class_draw_a_notice(classes):
    rows = {"y_true": list(classes) * 4, "sensitive_features": list("aaaabbbb")}
    with pytest.warns(fr.Notice, match="chances of the positive label"):
        fr.audit([0.2, 0.8] * 4, positive=classes[0], **rows)
    notices = fr.audit([0.2, 0.8] * 4, positive=classes[1], **rows).notices
    assert not any("positive label" in notice for notice in notices)
