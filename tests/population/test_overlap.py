import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from frontier.base.codec import decode, encode
from frontier.base.errors import InputError
from frontier.population.distribution import Distribution
from frontier.population.records import records_from_data
from frontier.population.sampling import largest_tv, tv_bounds
from frontier.population.stored import StoredDistribution
from frontier.tables.options import TableOptions

FIXTURE = Path(__file__).parents[1] / "fixtures/release-1.1/overlapping-distribution.json"
GROUPS = ("sex=F", "sex=M", "race=a", "race=b", "race=c")


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": rng.choice([*"FM"], 900), "race": rng.choice([*"abc"], 900)})
    table["x"] = rng.integers(3, size=900) + (table.sex == "M")
    table["y"] = rng.integers(2, size=900)
    return table[(table.sex == "F") | (table.race != "c")]


def overlapping(table, **options):
    return Distribution.from_data(
        table.x, sensitive_features=table[["sex", "race"]], y_true=table.y, overlap=True, **options
    )


def test_each_group_has_the_law_and_rates_that_its_column_alone_gives(table):
    Q = overlapping(table)
    alone = [
        Distribution.from_data(table.x, sensitive_features=table[name], y_true=table.y)
        for name in ("sex", "race")
    ]
    assert (Q.groups, Q.overlaps, Q.rows) == (GROUPS, True, len(table))
    for name in "masses", "outcome_rates", "counts", "conditionals", "shares":
        np.testing.assert_allclose(getattr(Q, name), np.hstack([getattr(P, name) for P in alone]))
    assert Q.tv == pytest.approx(largest_tv(np.hstack([P.conditionals for P in alone])))


def test_the_atoms_are_the_intersections_that_occur(table):
    given = {"sensitive_features": table[["sex", "race"]], "y_true": table.y}
    records = records_from_data(table.x, **given, options=TableOptions(overlap=True))
    atoms, disjoint = records.distribution.atoms, Distribution.from_data(table.x, **given)
    assert atoms.labels == disjoint.groups == ("F & a", "F & b", "F & c", "M & a", "M & b")
    assert atoms.groups.tolist() == [[0, 0, 0, 1, 1], [2, 3, 4, 2, 3]]
    np.testing.assert_array_equal(atoms.masses, disjoint.masses)
    np.testing.assert_array_equal(atoms.outcome_rates, disjoint.outcome_rates)
    assert [GROUPS[s] for s in atoms.groups[1, records.group]] == list("race=" + table.race)
    assert not pickle.loads(pickle.dumps(records.distribution)).atoms.masses.flags.writeable


def test_disjoint_groups_are_their_own_atoms():
    Q = Distribution.from_joint([[1, 2, 3]], groups=[*"abc"])
    assert not Q.overlaps and Q.atoms.masses is Q.masses
    assert (Q.atoms.labels, Q.atoms.groups.tolist()) == (Q.groups, [[0, 1, 2]])


def test_one_column_has_nothing_to_overlap(table):
    Q = Distribution.from_data(None, sensitive_features=table.sex, overlap=True)
    assert (Q.groups, Q.overlaps) == (GROUPS[:2], False)


def test_only_group_narrows_the_families_that_it_names(table):
    Q = overlapping(table, only_group=["race=a", "RACE=c"])
    assert Q.groups == ("sex=F", "sex=M", "race=a", "race=c")
    assert Q.rows == (table.race != "b").sum()
    with pytest.raises(InputError, match="The groups are 'sex=F'"):
        overlapping(table, only_group="a")


def test_notices_are_about_groups_and_count_each_row_once():
    groups = {"a": [0] * 99 + [1] * 101, "b": [0] * 100 + [1] * 100}  # one atom has a single row
    assert not Distribution.from_data(None, sensitive_features=groups, overlap=True).notices
    for mass in {}, {"sample_weight": [0.5] * 200}:
        Q = Distribution.from_data(
            range(200), sensitive_features=groups, overlap=True, learn_contexts=False, **mass
        )
        assert "200 contexts and 200 rows" in Q.notices[-1]


def test_atoms_may_outnumber_the_limit_on_groups_but_have_their_own():
    def bits(count):
        return np.arange(2**count)[:, np.newaxis] >> np.arange(count) & 1

    Q = Distribution.from_data(None, sensitive_features=bits(8), overlap=True)
    assert len(decode(StoredDistribution, encode(Q, StoredDistribution)).atoms.labels) == 256
    with pytest.raises(InputError, match=r"8,192 combinations.*4,096"):
        Distribution.from_data(None, sensitive_features=bits(13), overlap=True)


@pytest.mark.parametrize("shares", [[0.25] * 4, [0.48, 0.02, 0.02, 0.48]])
def test_the_interval_covers_though_groups_share_rows(shares):
    rng, atom_groups = np.random.default_rng(0), np.array([[0, 0, 1, 1], [2, 3, 2, 3]])
    masses = rng.dirichlet(np.ones(6), 4).T * shares
    joint = masses @ np.array([[1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1]])
    truth = largest_tv(joint / joint.sum(axis=0))
    samples = rng.multinomial(4000, masses.ravel(), 200).reshape(200, 6, 4)
    low, high = np.transpose([tv_bounds(counts, 0.05, rng, atom_groups) for counts in samples])
    assert np.mean((low <= truth) & (truth <= high)) >= 0.95 and (high - low).max() < 0.25


def test_json_keeps_the_atoms(table):
    Q = overlapping(table)
    stored = json.loads(json.dumps(encode(Q, StoredDistribution)))
    again = decode(StoredDistribution, stored)
    assert (again.overlaps, again.rows, again.tv_interval) == (True, Q.rows, Q.tv_interval)
    assert encode(again, StoredDistribution) == stored


def test_the_stored_fixture_opens():
    Q = decode(StoredDistribution, json.loads(FIXTURE.read_text()))
    assert Q.groups == ("sex=F", "sex=M", "race=a", "race=b")
    assert Q.counts.tolist() == [[30, 0, 10, 20], [0, 70, 30, 40]]


@pytest.mark.parametrize(
    "damage",
    [
        {"groups": [[0, 0, 1, 1], [3, 2, 2, 3]]},
        {"groups": [[0, 0, 1, 1], [1, 3, 2, 3]]},
        {"groups": [[0, 1, 2, 3]]},
        {"counts": None},
        {"outcome_rates": [[0.0] * 4] * 2},
        {"labels": ["a"]},
    ],
)
def test_atoms_that_do_not_add_up_to_the_groups_are_refused(damage):
    stored = json.loads(FIXTURE.read_text())
    with pytest.raises(ValueError, match=r"atoms|family"):
        decode(StoredDistribution, stored | {"atoms": stored["atoms"] | damage})
