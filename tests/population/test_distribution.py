import dataclasses
import json
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from frontier.base.codec import decode, encode
from frontier.base.errors import InputError, Notice
from frontier.base.files import reading
from frontier.population.distribution import Distribution
from frontier.population.examples import EXAMPLES, example
from frontier.population.stored import StoredDistribution

pytestmark = pytest.mark.filterwarnings("ignore::frontier.base.errors.Notice")

GAUSSIAN_TV = 0.382924923  # 2Φ(½) − 1


def test_masses_are_normalised_into_shares_and_conditionals():
    Q = Distribution.from_joint([[6, 1], [2, 1], [0, 0]])
    np.testing.assert_allclose(Q.shares, [0.8, 0.2])
    np.testing.assert_allclose(Q.conditionals, [[0.75, 0.5], [0.25, 0.5], [0, 0]])
    assert Q.tv == pytest.approx(0.25)
    assert (Q.contexts, Q.groups, Q.rows, Q.tv_interval) == (range(3), (0, 1), None, None)


@pytest.mark.parametrize(
    ("masses", "tv"),
    [
        ([[1], [2]], 0),
        ([[1, 0], [0, 1e-13]], 1),
        ([[1e308, 1e308], [1e308, 0]], 0.5),
        ([[5, 9, 2], [5, 1, 8]], 0.7),
    ],
)
def test_tv_at_the_edges(masses, tv):
    assert Distribution.from_joint(masses).tv == pytest.approx(tv)


def test_q_is_immutable_and_owns_its_arrays_even_after_pickling():
    masses = np.asfortranarray([[0.25, 0.25], [0.25, 0.25]])
    original = Distribution.from_joint(masses, masses)
    masses[0, 0] = 0
    for Q in original, pickle.loads(pickle.dumps(original)):
        assert Q.masses[0, 0] == Q.outcome_rates[0, 0] == 0.25
        assert Q.masses.flags.c_contiguous
        assert not any(a.flags.writeable for a in (Q.masses, Q.outcome_rates, Q.conditionals))
        with pytest.raises(AttributeError):
            Q.tv = 1


def test_a_cell_with_no_mass_may_have_no_rate():
    Q = Distribution.from_joint([[1, 1], [0, 1]], [[0.5, 1], [np.nan, 0]])
    assert Q.outcome_rates.tolist() == [[0.5, 1], [0, 0]]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda D: D.from_joint([[1, -1], [1, 2]]), r"not negative, but entry \[0, 1\]"),
        (lambda D: D.from_joint([[1, np.nan]]), "finite"),
        (lambda D: D.from_joint([[0, 0]]), "all zero"),
        (lambda D: D.from_joint([[1, 0]], groups=["a", "b"]), "'b' has no mass"),
        (lambda D: D.from_joint([1, 2]), "a row for each context"),
        (lambda D: D.from_joint([[1, 2], [1]]), "equal length"),
        (lambda D: D.from_joint([[1, 1]], groups=["a", "a"]), "'a' is repeated"),
        (lambda D: D.from_joint([[1, 1]], contexts=["a", "b"]), "2 labels"),
        (lambda D: D.from_joint([[1, 1]], [[0.5, 2]]), r"in \[0, 1\]"),
        (lambda D: D.from_joint([[1, 1]], [[0.5, np.nan]]), r"in \[0, 1\]"),
        (lambda D: D.from_joint(np.ones((2, 201))), "201 groups"),
        (lambda D: D.from_joint(np.broadcast_to(1.0, (10**10, 2))), "limit is 10,000,000"),
        (lambda D: D.from_joint(np.broadcast_to(1.0, (10**7, 200))), "cells"),
        (lambda D: D.from_counts([[1.5, 1]]), "whole"),
        (lambda D: D.from_conditionals([[0.5, 0.4], [0.5, 0.5]]), "group 0 must sum to 1"),
        (lambda D: D.from_conditionals([[1], [1]], [1]), "2 groups but 1 shares"),
        (lambda D: D.from_conditionals([[1], [1]], [1, 0]), "no mass"),
        (lambda D: D.from_densities({"a": stats.norm(0, -1)}), "valid parameters"),
        (lambda D: D.from_densities({"a": stats.norm()}, bins=[1, 0]), "increasing"),
        (lambda D: example("compass"), "Did you mean 'compas'"),
    ],
)
def test_bad_input_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        build(Distribution)


def test_conditionals_take_their_shares_by_name():
    Q = Distribution.from_conditionals({"a": [0.8, 0.2], "b": [0.2, 0.8]}, {"b": 0.1, "a": 0.9})
    assert Q.groups == ("a", "b")
    np.testing.assert_allclose(Q.masses, [[0.72, 0.02], [0.18, 0.08]])


@pytest.mark.parametrize(("bins", "contexts"), [(200, 200), ([0.5], 2), ([-np.inf, 0, 0.5], 3)])
def test_densities_keep_their_tails(bins, contexts):
    Q = Distribution.from_densities({"a": stats.norm(0, 1), "b": stats.norm(1, 1)}, bins=bins)
    assert Q.tv == pytest.approx(GAUSSIAN_TV, abs=1e-9)
    assert len(Q.contexts) == contexts
    assert (Q.context_of(-99), Q.context_of(99)) == (Q.contexts[0], Q.contexts[-1])


def test_densities_with_heavy_tails_or_atoms():
    cauchy = Distribution.from_densities({0: stats.cauchy(0), 1: stats.cauchy(2)})
    coins = Distribution.from_densities({0: stats.bernoulli(0.2), 1: stats.bernoulli(0.9)})
    assert (cauchy.tv, coins.tv) == pytest.approx((0.5, 0.7), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "rows", "contexts", "tv"),
    [  # computed independently of this package
        ("compas", 5278, 10, 0.245107215),
        ("compas-all", 6172, 10, 0.651026393),
        ("adult", 32561, 96, 0.565021650),
        ("gaussian", None, 30, GAUSSIAN_TV),
    ],
)
def test_examples(name, rows, contexts, tv):
    Q = example(name)
    assert (Q.name, Q.rows, len(Q.contexts)) == (name, rows, contexts)
    assert Q.tv == pytest.approx(tv, abs=1e-9)


def test_examples_carry_their_outcomes():
    assert example("compas").outcome_rates[0, 0] == 85 / (280 + 85)
    adult = example("adult")
    assert (adult.masses * adult.outcome_rates).sum() * adult.rows == pytest.approx(7841)


def test_examples_load_without_the_slow_imports():
    code = (
        "import sys; from frontier.population.examples import example;"
        "example('adult').tv_interval;"
        "assert not {'pandas', 'scipy.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def distribution_to_json(Q):
    return encode(Q, StoredDistribution)


def distribution_from_json(stored):
    with reading("Q"):
        return decode(StoredDistribution, stored)


def awkward():
    rows = {"age": [1.5, 20, 30, None], "code": ["01", 1, "a & b", None]}
    return Distribution.from_data(
        rows, sensitive_features=[0, 1, 0, 1], y_true=[0, 0.3, 1, 1], bins={"age": 2}
    )


def numbered():
    return Distribution.from_joint(np.random.default_rng(0).random((7, 3)))


@pytest.mark.parametrize("build", [awkward, numbered, *(lambda n=n: example(n) for n in EXAMPLES)])
def test_json_keeps_everything_and_raises_no_notice_again(build):
    Q = build()
    with warnings.catch_warnings():
        warnings.simplefilter("error", Notice)
        stored = json.loads(json.dumps(distribution_to_json(Q), allow_nan=False))
        again = distribution_from_json(stored)
    assert again.masses.tobytes() == Q.masses.tobytes()
    assert repr(again.contexts) == repr(Q.contexts)
    assert (again.notices, again.tv_interval) == (Q.notices, Q.tv_interval)
    assert distribution_to_json(again) == stored


def test_bin_edges_survive_json():
    Q = distribution_from_json(distribution_to_json(awkward()))
    assert Q.context_of({"age": 20, "code": "01"}) == ("(-inf, 20]", "01")


@pytest.mark.parametrize(
    "damage",
    [
        {"masses": [[1, 1]]},
        {"counts": np.ones((10, 2)).tolist()},
        {"groups": ["a"]},
        {"contexts": 3},
        {"contexts": [{}] * 10},
        {"bin_edges": []},
        {"features": None},
    ],
)
def test_damaged_json_is_refused(damage):
    with pytest.raises(InputError):
        distribution_from_json(distribution_to_json(example("compas")) | damage)


def test_context_of_cleans_values_as_the_file_was_cleaned(write):
    path = write("g,n,town\na,5,New York\nb,07,Bath\n")
    Q = Distribution.from_file(path, group="g", features=["n", "town"])
    for row in (
        (5, " new  york"),
        np.array([5.0, "New York"], dtype=object),
        {"Town": "NEW YORK", "n": "5", "other": 0},
        pd.Series({"town": "New York", "n": 5}),
    ):
        assert Q.context_of(row) == ("5", "New York")
    assert Q.context_of([7, None]) == ("07", None)
    assert Q.context_of(["7", "bath"]) == ("7", "Bath")
    assert Q.context_of([9, "Oslo"]) == ("9", "Oslo")
    with pytest.raises(InputError, match="one value for each"):
        Q.context_of(5)
    with pytest.raises(InputError, match="no column 'town'"):
        Q.context_of({"n": 5})


def test_html_escapes_labels():
    page = Distribution.from_counts([[1, 1]], groups=["<b>", "a"])._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;" in page


def test_q_can_be_made_and_changed_by_its_fields():
    Q = Distribution(masses=np.eye(2) / 2, contexts=("u", "v"), groups=(0, 1), features=("x",))
    assert (Q.tv, Q.context_of({"x": "v"})) == (1, "v")
    renamed = dataclasses.replace(Q, contexts=("left", "right"), name="sides")
    assert renamed.contexts_of(["right", "v"]).tolist() == [1, -1] and "sides" in repr(renamed)
