"""With no option, Q is right or is refused."""

import hashlib
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import frontier as fr
from frontier.base.codec import decode, encode
from frontier.population.stored import StoredDistribution

from_data, from_file = fr.Distribution.from_data, fr.Distribution.from_file


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", ["plain", "weighted", "bins that cut nothing", "reals"])
def test_groups_drawn_apart_from_fine_features_have_a_tv_near_zero(rng, kind):
    X = rng.random((5000, 2)) if kind == "reals" else rng.choice([*"abcd"], (5000, 7))
    options = {
        "weighted": {"sample_weight": rng.random(5000)},
        "bins that cut nothing": {"bins": 4},
    }
    Q = from_data(X, sensitive_features=rng.integers(2, size=5000), **options.get(kind, {}))
    assert Q.encoder.is_learned and Q.tv < 0.1 and "learn_contexts=False" in Q.notices[0]


def test_learned_by_default_keeps_a_real_difference(rng):
    s = rng.integers(2, size=8000)
    Q = from_data(rng.normal(s), sensitive_features=s)
    assert Q.tv == pytest.approx(0.383, abs=0.04)  # 2·Φ(1/2) − 1


def test_one_groups_outcome_rates_do_not_fit_the_noise(rng):
    Q = from_data(
        rng.random(4000), sensitive_features=[0] * 4000, y_true=rng.integers(2, size=4000)
    )
    assert (Q.masses * Q.outcome_rates * (1 - Q.outcome_rates)).sum() > 0.24


def test_raw_contexts_stay_where_they_are_asked_for_counted_or_few(rng):
    x, s = rng.integers(40, size=150), rng.integers(2, size=150)
    with pytest.raises(fr.InputError, match=r"too many for 150 rows.*learn_contexts=False"):
        from_data(x, sensitive_features=s)
    for options in {"learn_contexts": False}, {"counts": [1] * 150}, {"bins": 50}:
        assert len(from_data(x, sensitive_features=s, **options).contexts) == len(set(x))
    assert len(from_data(x % 20, sensitive_features=s).contexts) == 20
    masses = {"sensitive_features": [0, 1] * 100, "sample_weight": rng.random(200)}
    assert len(from_data(np.arange(200) // 2, **masses).contexts) == 100


@pytest.mark.parametrize("code", [lambda n: f"d{n}", int], ids=["text", "whole numbers"])
def test_a_feature_of_many_labels_is_not_lost(rng, code):
    district = rng.integers(800, size=24_000)
    s = rng.random(24_000) < np.where(rng.random(800) < 0.5, 0.9, 0.1)[district]
    Q = from_data(list(map(code, district)), sensitive_features=s, learn_contexts=4)
    assert Q.tv == pytest.approx(0.8, abs=0.03)


def test_a_date_gives_the_tv_of_its_number(rng):
    s = rng.integers(2, size=2000)
    days = rng.normal(15_000 + 600 * s, 400).round()
    dates = pd.to_datetime(days, unit="D")
    tvs = {
        from_data(x, sensitive_features=s, learn_contexts=4).tv
        for x in (days, dates, dates.strftime("%d/%m/%Y"))
    }
    assert len(tvs) == 1 and tvs.pop() == pytest.approx(0.547, abs=0.06)


@pytest.mark.parametrize(
    "config", [{"enable_metadata_routing": True}, {"transform_output": "pandas"}]
)
@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
def test_scikit_learns_settings_change_nothing(rng, config, estimator):
    s = rng.integers(2, size=600)
    X = {
        "x": rng.normal(s),
        "few": rng.choice([*"ab"], 600),
        "many": [f"m{at % 70}" for at in range(600)],
    }
    X |= {"self": np.full(600, np.nan), "y": [1.0] + [None] * 599, "z": ["a"] + [None] * 599}
    options = {"sample_weight": rng.random(600), "learn_contexts": 3, "estimator": estimator}
    with sklearn.config_context(**config):
        changed = from_data(X, sensitive_features=s, **options)
    assert changed.tv == from_data(X, sensitive_features=s, **options).tv > 0.15


def test_a_feature_with_one_filled_cell_wherever_it_lies(rng):
    s = rng.integers(2, size=60)
    X = np.column_stack([rng.normal(3 * s), np.where(np.eye(60), 1.0, np.nan)])
    assert from_data(X, sensitive_features=s, learn_contexts=2).tv > 0.5


def test_one_seed_gives_one_q_even_with_a_shuffling_splitter(rng):
    s, folds = rng.integers(2, size=400), StratifiedKFold(2, shuffle=True)
    X, model = rng.normal(0.3 * s[:, None], size=(400, 6)), CalibratedClassifierCV(cv=folds)
    masses = [
        from_data(X, sensitive_features=s, estimator=model, learn_contexts=8).masses for _ in "abc"
    ]
    assert len({one.tobytes() for one in masses}) == 1 and folds.random_state is None


def test_frozen_classifiers_are_refused_and_frozen_transformers_are_not(rng):
    s = rng.integers(2, size=300)
    X = pd.DataFrame({"x": rng.normal(2 * s)})
    frozen = FrozenEstimator(LogisticRegression().fit(X, s))
    for model in frozen, CalibratedClassifierCV(frozen), make_pipeline(StandardScaler(), frozen):
        with pytest.raises(fr.InputError, match="frozen classifier"):
            from_data(X, sensitive_features=s, estimator=model)
    scaled = make_pipeline(FrozenEstimator(StandardScaler().fit(X)), LogisticRegression())
    assert from_data(X, sensitive_features=s, estimator=scaled).tv > 0.5


@pytest.fixture
def people(rng):
    table = pd.DataFrame({"sex": rng.choice([*"FM"], 400), "y": rng.integers(2, size=400)})
    return table.assign(x=rng.normal(size=400))


@pytest.mark.parametrize(
    "options", [{}, {"learn_contexts": False}, {"learn_contexts": 2}, {"bins": 3}]
)
def test_text_that_names_people_is_refused(people, options):
    emails = [f"p{at}@example.org" for at in range(400)]
    for cells in emails, emails[:250] + [None] * 150:
        with pytest.raises(fr.InputError, match=r"'email'.*identifier") as refusal:
            from_data({"email": cells}, sensitive_features=people.sex, **options)
        assert "@" not in str(refusal.value)


def test_whole_numbers_that_may_name_people(people, rng):
    rows = {"sensitive_features": people.sex}
    for numbers in np.arange(400), rng.integers(10**8, 10**9, 400):
        with pytest.raises(fr.InputError, match="identifier"):
            from_data(numbers, **rows)
    incomes = rng.integers(20_000, 150_000, 400)
    assert from_data(incomes, **rows).encoder.is_learned
    with pytest.raises(fr.InputError, match="identifier"):
        from_data(incomes, **rows, counts=[1] * 400)
    assert len(from_data(range(400), **rows, bins=4).contexts) == 4
    assert len(from_data(range(400), **rows, learn_contexts=False).contexts) == 400


def test_columns_that_nobody_named(people, tmp_path):
    def learned(features=None, **columns):
        people.assign(**columns).to_csv(tmp_path / "t.csv", index=False)
        roles = {"group": "sex", "outcome": "y", "features": features}
        return from_file(tmp_path / "t.csv", **roles, learn_contexts=4)

    copy = people.y.map({0: "no", 1: "yes"})
    with pytest.raises(fr.InputError, match=r"'hired' gives the outcome away.*features="):
        learned(hired=copy)
    with pytest.raises(fr.InputError, match="'title' gives the group away"):
        learned(title=people.sex.map({"F": "Ms", "M": "Mr"}))
    assert "gives the outcome away" in learned(["x", "hired"], hired=copy).notices[0]
    assert learned(id=range(400), name=[f"p{at}" for at in range(400)]).features == ("x",)
    with pytest.raises(fr.InputError, match="'y' gives the outcome away"):
        from_data(
            people[["x", "y"]], sensitive_features=people.sex, y_true=people.y, learn_contexts=4
        )


@pytest.fixture(scope="module", params=[None, 4], ids=["raw", "learned"])
def scored(request):
    rng = np.random.default_rng(0)
    s = rng.integers(2, size=2000)
    band = pd.Series(np.array(["lo", "mid", "hi"])[rng.binomial(2, 0.2 + 0.3 * s)], name="band")
    band, y = band.mask(rng.random(2000) < 0.3), rng.random(2000) < 0.2 + 0.5 * (band == "lo")
    Q = from_data(band, sensitive_features=s, y_true=y, learn_contexts=request.param)
    curve = fr.solve(Q, nature="observed", actions=5, minimize="loss", delta=0.1)

    def gap(change, groups=s, **options):
        return fr.evaluate(
            curve, change(band), sensitive_features=groups, y_true=y, **options
        ).delta[0]

    return gap


@pytest.mark.parametrize(
    "change",
    [
        lambda band: band.str[0],
        lambda band: band.replace("hi", "high"),
        lambda band: band.mask(band.notna()),
        lambda band: band.fillna("unknown"),
        lambda band: band.mask(band.index < 500, band.str[0]),
    ],
    ids=["recoded", "one label recoded", "empty", "filled", "partly recoded"],
)
def test_new_rows_that_do_not_match_are_refused(scored, change):
    with pytest.raises(fr.InputError, match=r"feature 'band'.*read_as="):
        scored(change)


def test_new_rows_with_a_few_new_labels_are_scored(scored):
    same = scored(lambda band: band)
    assert scored(lambda band: band.mask(band.index < 30, "new")) == pytest.approx(same, abs=0.02)
    assert scored(lambda band: band.replace("hi", "H"), read_as={"H": "hi"}) == same
    with pytest.raises(fr.InputError, match="leaves one group"):
        scored(lambda band: band, groups=[0, 2] * 1000)


def test_awareness_is_the_widest_spread_among_cells_with_mass():
    Q = fr.Distribution.from_joint([[1, 1, 1], [1, 0, 1]], [[0.5, 0.25, 0.375], [1, 0, 0.875]])
    assert Q.awareness == 0.25 and fr.Distribution.from_joint([[1, 1]]).awareness is None
    assert round(fr.example("compas").awareness, 2) == 0.14


def test_q_knows_its_table_but_not_the_path(write):
    path = write("g,x\na,1\nb,2\n")
    Q = from_file(path, group="g", features="x")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert Q.origin["tables"] == [{"name": "table.csv", "sha256": digest}]
    stored = encode(Q, StoredDistribution)
    assert (
        decode(StoredDistribution, stored).origin
        == pickle.loads(pickle.dumps(Q)).origin
        == Q.origin
    )
    assert path.parent.name not in str(stored)
    assert fr.example("compas").origin["options"]["name"] == "compas"


@pytest.mark.parametrize("overlap", [False, True])
def test_second_moments_follow_q_into_a_file(overlap):
    rows = {"y_true": [1, 1, 0, 0.5], "sample_weight": [1, 1, 2, 4], "overlap": overlap}
    Q = from_data(None, sensitive_features={"a": [0, 0, 0, 1], "b": [0, 0, 0, 1]}, **rows)
    atoms = decode(StoredDistribution, encode(Q, StoredDistribution)).atoms
    assert (atoms.squared_weights * 64).tolist() == [[[4, 2], [8, 8]]]
    assert atoms.outcome_shortfalls.tolist() == [0, 0.25]


def test_many_combinations_are_saved_as_codes_and_verified(tmp_path):
    at = np.arange(24_000) // 2
    X = {"a": at // 100, "b": [f"b{x}" if x else None for x in at % 100]}
    Q = from_data(X, sensitive_features=[0, 1] * 12_000, counts=1 + np.arange(24_000) % 7)
    assert encode(Q, StoredDistribution)["contexts"]["codes"].shape == (12_000, 2)
    fr.solve(Q, nature="aware", actions=2, tau=1).save(path := tmp_path / "c.json")
    assert fr.load(path).distribution.contexts == Q.contexts and fr.verify(path)
