import numpy as np
import pandas as pd
import polars as pl
import pytest

from frontier.base.errors import InputError
from frontier.base.labels import LabelFinder
from frontier.population.distribution import Distribution


def contexts(labels, **options):
    return Distribution.from_data(labels, sensitive_features=[0, 1], **options).contexts


@pytest.mark.parametrize(
    "labels",
    [
        ["25 - 45", "25 – 45"],
        ["25-45", "25 − 45"],
        ["d'Ivoire", "d’Ivoire"],
        ["Côte", "Cote"],
        ["Male", "Male\u200e"],
        ["Male\u200e", "Ma\u00adle"],
        ["Male", "'Male'"],
        ["Male", "Mаlе"],
        ["African-American", "African American"],
    ],
)
def test_labels_that_look_alike_are_refused_until_the_user_says(labels):
    with pytest.raises(InputError, match=r"'x', position .*look alike"):
        contexts(labels)
    first, second = labels
    assert contexts(labels, read_as={second: first}) == (first,)
    assert len(contexts(labels, read_as={second: second})) == 2


@pytest.mark.parametrize(
    "labels", [["0.5", "0.50"], ["1e3", "1000"], [0.3, 0.1 + 0.2], np.array([0.3, 0.1 + 0.2])]
)
def test_spellings_of_one_number_are_one_context(labels):
    assert contexts(labels) == (labels[0],)
    assert len(contexts(labels, read_as={labels[1]: labels[1]})) == 2


@pytest.mark.parametrize(
    "labels",
    [
        ["A+", "A-"],
        ["<=50K", ">50K"],
        ["1-2", "12"],
        ["1.5", "15"],
        ["-1", "1"],
        ["01", "1"],
        ["か", "が"],
        ["12345678901234567890", "12345678901234567891"],
    ],
)
def test_labels_that_differ_stay_apart(labels):
    assert len(contexts(labels)) == 2


SIZES = ["small", "medium", "large"]


@pytest.mark.parametrize(
    ("column", "order"),
    [
        (pd.Categorical(SIZES[::-1], SIZES, ordered=True), SIZES),
        (pl.Series(SIZES[::-1], dtype=pl.Enum(SIZES)), SIZES),
        (pd.Categorical([1, 2, 3], [3, 2, 1], ordered=True), [3, 2, 1]),
        (pd.cut([12, 7, 1], [0, 5, 10, 15]), ["(0, 5]", "(5, 10]", "(10, 15]"]),
        (["[10, 15)", "[5, 10)", "[-inf, 5)"], ["[-inf, 5)", "[5, 10)", "[10, 15)"]),
        (pd.Categorical(SIZES, SIZES), sorted(SIZES)),
    ],
)
def test_ordered_categories_and_bands_keep_their_order(column, order):
    Q = Distribution.from_data(column, sensitive_features=column)
    assert list(Q.contexts) == list(Q.groups) == order


def test_parquet_keeps_the_order_too(tmp_path):
    pd.DataFrame({"g": pd.Categorical(SIZES, SIZES, ordered=True)}).to_parquet(tmp_path / "t.pq")
    assert list(Distribution.from_file(tmp_path / "t.pq", group="g", features=[]).groups) == SIZES


def test_a_value_finds_its_label_however_it_is_typed():
    finder = LabelFinder(["0", "1", "F & 2"])
    values = 1, 1.0, np.int8(1), np.array(1), " 1", ("f ", 2), 2
    assert list(map(finder.position, values)) == [1, 1, 1, 1, 1, 2, None]


def test_a_feature_that_gives_the_group_or_the_outcome_away_draws_a_notice(write):
    path = write("sex,score,y\nF,1,0\nM,1,1\nF,2,1\n")

    def notices(*features):
        return " ".join(
            Distribution.from_file(path, group="sex", features=features, outcome="y").notices
        )

    assert "'sex' gives the group away" in notices("score", "sex")
    assert "'y' gives the outcome away" in notices("y") and "away" not in notices("score")
    sex = np.random.default_rng(0).choice([*"FM"], 200)
    recoded = Distribution.from_data({"is_male": sex == "M"}, sensitive_features=sex)
    assert "'is_male' gives the group away" in recoded.notices[0]
