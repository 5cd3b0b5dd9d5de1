"""Numbers, times and labels, and what a feature gives away."""

import numpy as np
import pandas as pd
import pytest

import frontier as fr
from frontier.tables.arrays import column_of, same_index
from frontier.tables.features import Feature
from frontier.tables.files import table_from_file
from frontier.tables.leaks import gives_away
from frontier.tables.options import TableOptions


def in_memory(cells):
    return Feature(column_of("x", cells, np.arange(len(cells))))


@pytest.fixture(params=["memory", "file"])
def feature(request, write):
    def in_file(cells):
        path = write("g,x\n" + "".join(f'a,"{cell}"\n' for cell in cells))
        return Feature(table_from_file(path, TableOptions(group="g", features="x")).features[0])

    return in_memory if request.param == "memory" else in_file


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4,760.5", "12"], [4760.5, 12]),
        (["4.760,5", "0,25"], [4760.5, 0.25]),
        (["1,250", "3.5"], [1250, 3.5]),
        (["1,250,000", "2,500"], [1_250_000, 2500]),
        (["1.250.000", "7"], [1_250_000, 7]),
        (["43%", "7.3 %", "0", "NA"], [0.43, 0.073, 0, np.nan]),
        (["43,5%", "-2%"], [0.435, -0.02]),
        (["$30000", "-$5", "12"], [30_000, -5, 12]),
        (["$30,000", "$1,250"], [30_000, 1250]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
    ],
)
def test_ordinary_numbers_are_read(feature, cells, numbers):
    assert feature(cells).kind == "numbers"
    np.testing.assert_array_equal(feature(cells).numbers(), numbers)


@pytest.mark.parametrize(
    ("form", "stray"), [("{}", "12 yrs"), ("${}", "€12"), ("{}%", "0.5"), ("{}", "1e999")]
)
def test_a_stray_cell_among_many_numbers_is_refused(feature, form, stray):
    with pytest.raises(fr.InputError, match=f"(line 52|position 50), holds '{stray}'.*read_as="):
        feature([*map(form.format, range(1, 51)), stray]).check()


def test_the_user_says_what_a_stray_cell_is():
    ages, s = [*map(str, np.arange(999) % 40), "12 yrs"], np.arange(1000) // 500

    def contexts(**options):
        return fr.Distribution.from_data(ages, sensitive_features=s, bins=4, **options).contexts

    with pytest.raises(fr.InputError, match="position 999, holds '12 yrs'"):
        contexts()
    assert len(contexts(read_as={"12 yrs": 12})) == 4
    assert contexts(read_as={"12 yrs": None})[4:] == (None,)
    assert len(contexts(read_as={"12 yrs": "12 yrs"}, learn_contexts=False)) == 41


@pytest.mark.parametrize("top", ["3+", ">2", "3 or more"])
def test_a_short_scale_is_labels(top):
    cells = ["0", "1", "2", top]
    Q = fr.Distribution.from_data(cells, sensitive_features=[0, 1] * 2, bins=2)
    assert list(Q.contexts) == cells


DAYS = pd.to_datetime(["2019-12-31", "2020-02-03", "2021-07-14"])
FORMS = "%Y-%m-%d|%Y-%m-%dT%H:%M:%SZ|%d/%m/%Y|%m/%d/%y %H:%M|%d.%m.%Y|%b %d, %Y|%d-%b-%Y"


@pytest.mark.parametrize("form", FORMS.split("|"))
def test_dates_are_days(feature, form):
    dates = feature([*DAYS.strftime(form), ""])
    assert dates.kind == "times"
    np.testing.assert_array_equal(dates.numbers(), [18_261, 18_295, 18_822, np.nan])


@pytest.mark.parametrize(
    "cells", [DAYS, list(DAYS.date), DAYS.tz_localize("UTC"), DAYS - pd.Timestamp(0)]
)
def test_times_in_memory_are_days(cells):
    assert in_memory(cells).numbers().tolist() == [18_261, 18_295, 18_822]


def test_dates_whose_order_nothing_shows_are_not_guessed():
    cells = [f"{day:02}/{month:02}/2020" for day in range(1, 13) for month in (1, 2)]
    with pytest.raises(fr.InputError, match="the day or the month"):
        in_memory(cells).check()
    in_memory(cells[:4]).check()


@pytest.mark.parametrize("bins", [2, {"x": ["2020-02-03"]}])
def test_binned_dates_have_dates_for_edges_and_keep_their_format(bins):
    cells = ["31/12/2019", "03/02/2020", "14/07/2021", "15/07/2021"]
    Q = fr.Distribution.from_data(cells, sensitive_features=[0, 1] * 2, bins=bins)
    assert Q.contexts == ("(-inf, 2020-02-03]", "(2020-02-03, inf)")
    assert Q.contexts_of(["02/03/2020", "2020-01-01"]).tolist() == [1, 0]
    assert Q.context_of(pd.Timestamp("2020-02-03")) == Q.contexts[0]


def test_indexes_of_two_types_are_equal():
    plain, nullable = pd.Index([3, 1, 2]), pd.Index([3, 1, 2], dtype="Int64")
    x, s = pd.Series([0, 1, 1], plain), pd.Series([*"aab"], nullable)
    assert fr.Distribution.from_data(x, sensitive_features=s).tv == 0.5
    assert same_index(nullable, plain) and not same_index(nullable, plain.sort_values())


RNG = np.random.default_rng(0)
Y, NOISE = (RNG.random(2000) < 0.3).astype(float), RNG.random(2000)
TELLING = {
    "copy": np.where(Y, "yes", "no"),
    "copy with a blank": np.r_[[""], np.where(Y, "yes", "no")[1:]],
    "copy with slips": np.where(NOISE < 0.005, 1 - Y, Y),
    "finer labels": np.char.add(Y.astype(str), (NOISE * 5).astype(int).astype(str)).astype(object)
    + "x",
    "threshold": Y + NOISE,
    "only filled for some": np.where(Y, NOISE, np.nan),
    "date only filled for some": pd.Series(pd.to_datetime(NOISE * 1e4, unit="D")).where(Y > 0),
    "text only filled for some": [f"case {at}" if y else "" for at, y in enumerate(Y)],
}


@pytest.mark.parametrize("kind", TELLING)
def test_a_feature_gives_the_outcome_away(kind):
    assert gives_away(in_memory(TELLING[kind]), Y)


def test_good_predictors_identifiers_and_constants_give_nothing_away():
    rare = (NOISE < 0.01).astype(float)
    assert not gives_away(in_memory(Y + 0.4 * np.random.default_rng(1).normal(size=2000)), Y)
    assert not gives_away(in_memory([f"p{at}" for at in range(2000)]), Y)
    assert not gives_away(in_memory(np.zeros(2000)), rare)
    assert not gives_away(in_memory(Y[:20]), Y[:20])
