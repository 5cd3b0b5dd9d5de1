"""Held-out scores, against a computation on the rows themselves."""

import ast
import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app

FIXTURE = Path(__file__).parents[1] / "fixtures/release-1.1/evaluation.json"
ACTIONS = np.linspace(0, 1, 5)
GAME = {"nature": "observed", "actions": 5, "delta": [0, 0.05, 1]}


def people(seed, towns="uv", rows=600):
    rng = np.random.default_rng(seed)
    t = pd.DataFrame({"sex": rng.choice([*"FM"], rows), "race": rng.choice([*"abc"], rows)})
    t["x"], t["town"] = rng.normal(t.sex == "M"), rng.choice([*towns], rows)
    return t.assign(y=1 * (rng.normal(t.x) > 0.5), w=rng.integers(1, 4, rows))


OLD, NEW = people(0), people(1, "uvw")


def given(t, groups="sex"):
    return {"X": t[["x", "town"]], "sensitive_features": t[groups], "y_true": t.y}


def fitted(groups="sex", **options):
    return fr.Distribution.from_data(**given(OLD, groups), **{"bins": {"x": 4}} | options)


@pytest.fixture(scope="module")
def curve():
    return fr.solve(fitted(), **GAME)


def directly(point, t, members, weights=None):
    """Each criterion by its definition. `members` has a mask of the rows of each group."""
    Q, policy = point.distribution, point.policy
    at = Q.contexts_of(t[["x", "town"]])
    plays = np.where(at[:, None] >= 0, policy[at], Q.atoms.masses.sum(axis=1) @ policy)
    y, w = t.y.to_numpy(), np.ones(len(t)) if weights is None else np.asarray(weights)
    residuals, forecasts = ACTIONS - y[:, None], plays @ ACTIONS

    def means(values, among=True):
        return np.array([np.average(values, 0, w * rows * among) for rows in members])

    errors = np.abs(means(plays * residuals)).sum(axis=1)
    return {
        "group-calibration": errors.sum(),
        "worst-group-calibration": errors.max(),
        "demographic-parity": np.ptp(means(forecasts)),
        "equalized-odds": max(np.ptp(means(forecasts, y == label)) for label in (0, 1)),
        "loss": np.average((plays * residuals**2).sum(axis=1), 0, w),
        "in town w": np.average(forecasts * (t.town == "w"), 0, w),
    }


def masks(t, *columns):
    return [(t[name] == label).to_numpy() for name in columns for label in t[name].unique()]


def assert_direct(result, t, members, weights=None):
    for at, point in enumerate(result.frontier.points):
        expected = directly(point, t, members, weights)
        for name, values in result.violations.items():
            assert values[at] == pytest.approx(expected[name], abs=1e-12)
    assert fr.verify(result)


IN_TOWN = fr.Criterion("in town w", lambda a, y, x, s: a * (x[1] == "w"), "l1")


@pytest.mark.parametrize(
    "game",
    [
        {},
        {"radius": 0.05},
        {"minimize": "loss", "subject_to": "equalized-odds"},
        {"minimize": "loss", "subject_to": None, "delta": None},
        {"also": {"loss": 0.3, IN_TOWN: 1}},
    ],
)
def test_scores_are_those_of_the_rows(game):
    result = fr.evaluate(fr.solve(fitted(), **GAME | game), **given(NEW))
    assert_direct(result, NEW, masks(NEW, "sex"))
    assert result.new_share == pytest.approx((NEW.town == "w").mean())
    assert f"{(NEW.town == 'w').sum()} of 600 held-out rows have a context" in result.notices[0]


@pytest.mark.parametrize("masses", ["sample_weight", "counts"])
def test_weights_and_counts(curve, masses):
    result = fr.evaluate(curve, **given(NEW), **{masses: NEW.w})
    assert_direct(result, NEW, masks(NEW, "sex"), NEW.w)


def test_overlapping_groups_with_a_new_intersection_and_columns_in_another_order():
    old = OLD[(OLD.sex != "F") | (OLD.race != "a")]
    Q = fr.Distribution.from_data(**given(old, ["sex", "race"]), bins=3, overlap=True)
    curve = fr.solve(Q, minimize="worst-group-calibration", **GAME)
    assert_direct(fr.evaluate(curve, **given(NEW, ["race", "sex"])), NEW, masks(NEW, "sex", "race"))


def test_learned_contexts(tmp_path):
    curve = fr.solve(fitted(bins=None, learn_contexts=4), **GAME)
    assert_direct(fr.evaluate(curve, **given(NEW)), NEW, masks(NEW, "sex"))
    curve.save(tmp_path / "c.json")
    with pytest.raises(fr.InputError, match="not the model"):
        fr.evaluate(fr.load(tmp_path / "c.json"), **given(NEW))


def test_on_its_own_rows_a_policy_scores_what_it_claims(curve):
    result = fr.evaluate(curve, **given(OLD))
    assert result.epsilon == pytest.approx(curve.upper, abs=1e-6)
    assert (result.delta <= curve.delta + 1e-8).all() and not result.notices


def test_a_context_with_no_mass_is_new_and_an_infeasible_level_has_no_score():
    Q = fr.Distribution.from_joint([[3, 1], [1, 3], [0, 0]], [[0, 0], [1, 1], [0, 0]])
    curve = fr.solve(Q, nature="observed", actions=2, delta=[0, 1], also={"loss": 0})
    result = fr.evaluate(curve, [2, 7], sensitive_features=[0, 1], y_true=[1, 1])
    assert np.isnan(result.epsilon[0]) and result.violations["loss"][1] == pytest.approx(0.5)
    assert result.new_share == 1 and fr.verify(result) and "infeasible" in repr(result)


def test_groups_that_either_side_lacks_are_named():
    curve = fr.solve(fitted("race"), **GAME)
    result = fr.evaluate(curve, **given(NEW.replace({"race": {"a": "z", "b": " B"}}), "race"))
    kept = NEW[NEW.race != "a"]
    assert_direct(result, kept, masks(kept, "race"))
    assert "no group 'z'" in result.notices[0] and "No new row is in 'a'" in result.notices[1]


def test_a_loaded_frontier_reads_new_rows_as_its_own_were(tmp_path):
    options = {"positive": 0, "bins": {"x": 3}}
    fr.solve(fitted("x", **options), **GAME).save(tmp_path / "c.json")
    result = fr.evaluate(fr.load(tmp_path / "c.json"), **given(NEW, "x"))
    band = np.searchsorted(np.sort(OLD.x)[[199, 399]], NEW.x)
    assert_direct(result, NEW.assign(y=1 - NEW.y), [band == s for s in range(3)])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": NEW[["town", "w"]]}, "no column 'x'"),
        ({"X": None}, "X has 0 columns, but Q was built from 2"),
        ({"y_true": None}, "y_true"),
        ({"y_true": NEW.y.where(NEW.x > 0)}, "drop_missing=True"),
        ({"sensitive_features": NEW.race.to_numpy()}, "No new row"),
        ({"sensitive_features": ["F"] * 600}, "cannot be scored.*only one"),
        ({"curve": fr.example("gaussian")}, "not a Distribution"),
    ],
)
def test_what_cannot_be_scored_is_refused(curve, change, message):
    with pytest.raises(fr.InputError, match=message):
        fr.evaluate(**{"curve": curve} | given(NEW) | change)


def test_only_the_observed_nature_is_scored():
    both = fr.compare(fitted(holdout=0.3), nature=["unaware", "observed"], actions=3, tau=1)
    assert both.to_frame().held_out_epsilon.isna().tolist() == [True, False]
    with pytest.raises(fr.InputError, match="nature='observed'"):
        fr.evaluate(both["unaware"])


def held_rows(**options):
    """With each row as its own context, Q's contexts tell which rows were held out."""
    rows = given(OLD, **options) | {"X": OLD.index}
    Q = fr.Distribution.from_data(**rows, learn_contexts=False, holdout=0.25, seed=2)
    return ~OLD.index.isin(Q.contexts)


@pytest.mark.parametrize("contexts", [{"bins": {"x": 4}}, {"learn_contexts": 3}])
def test_holdout_is_a_fit_on_the_other_rows_and_then_evaluate(contexts):
    held = held_rows()
    assert (abs(OLD[held].sex.value_counts() - OLD.sex.value_counts() / 4) < 1).all()
    curve = fr.solve(
        fr.Distribution.from_data(**given(OLD), **contexts, holdout=0.25, seed=2), **GAME
    )
    apart = fr.Distribution.from_data(**given(OLD[~held]), **contexts, seed=2)
    assert curve.distribution.contexts == apart.contexts
    assert curve.distribution.counts.tolist() == apart.counts.tolist()
    assert_direct(fr.evaluate(curve), OLD[held], masks(OLD[held], "sex"))


def test_held_out_rows_do_not_move_the_bins_of_a_sensitive_column():
    rows = given(OLD, "x") | {"X": {"id": OLD.index}}
    Q = fr.Distribution.from_data(**rows, bins={"x": 2}, holdout=0.5, learn_contexts=False)
    kept = OLD.x[list(Q.contexts)]
    assert (
        Q.groups == fr.Distribution.from_data(None, sensitive_features=kept, bins={"x": 2}).groups
    )


def test_counts_are_held_out_record_by_record():
    whole, Q = fr.example("compas"), fr.example("compas", holdout=0.3)
    assert Q.contexts == Q.held_out.contexts == whole.contexts
    assert (Q.counts + Q.held_out.counts).tolist() == whole.counts.tolist()
    assert Q.held_out.counts.all() and Q.held_out.rows == pytest.approx(0.3 * whole.rows, rel=0.07)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"holdout": 1}, "some rows and not all"),
        ({"holdout": 30}, "between 0 and 1"),
        ({"y_true": None}, "add y_true="),
        ({"sensitive_features": ["a"] * 599 + ["b"]}, "'b' has 1 row.*too few to hold out"),
        ({"counts": [-1] * 600}, "cannot be negative"),
    ],
)
def test_what_cannot_be_split_is_refused(change, message):
    with pytest.raises(fr.InputError, match=message):
        fr.Distribution.from_data(**given(OLD) | {"holdout": 0.3} | change)


def test_it_prints_plots_and_saves(curve, tmp_path):
    result = fr.evaluate(curve, **given(NEW))
    result.save(tmp_path / "e.json")
    loaded = fr.load(tmp_path / "e.json")
    assert repr(loaded) == repr(result) and f"{result.epsilon[1]:.4f}" in repr(result)
    assert loaded.to_frame().held_out_delta.tolist() == result.delta.tolist()
    assert all("overall mix" in fr.to_table(result, form) for form in ("latex", "csv"))
    lines = {line.get_label(): line.get_xydata() for line in loaded.plot().lines}
    plt.close()
    np.testing.assert_array_equal(
        lines["observed, on held-out rows"].T, [result.delta, result.epsilon]
    )
    np.testing.assert_array_equal(lines["observed, in-sample"].T, [curve.delta, curve.upper])


def test_the_stored_fixture_opens_and_an_edited_score_is_unsound(tmp_path):
    assert fr.load(FIXTURE).epsilon.tolist() == [0.5]  # the mean of the losses 0, 1 and ½
    assert "held-out rows played no part" in repr(fr.verify(FIXTURE)) and fr.verify(FIXTURE)
    document = json.loads(FIXTURE.read_text())
    document["frontiers"][0]["points"][0]["held_out"]["loss"] = 0.3
    (tmp_path / "e.json").write_text(json.dumps(document))
    assert "held_out" in fr.verify(tmp_path / "e.json").problems[0]


def run(words):
    return CliRunner().invoke(app, words.split())


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    OLD.to_csv("t.csv")
    options = "t.csv --group sex --features x,town --bins x=4 --outcome y --actions 5 --tau 0,1"
    options += " --nature observed --holdout 0.25 --seed 2"
    assert "held-out ε" in run(f"solve {options} --out s.json").stdout
    held = OLD[held_rows()]
    result = fr.evaluate(fr.load("s.json"))
    assert_direct(result, held, masks(held, "sex"))
    assert "On 150 held-out rows" in run(f"report {options} --out r").stdout
    assert f"{result.epsilon[0]:.4f}" in Path("r/report.html").read_text(encoding="utf-8")
    assert fr.evaluate(fr.load("r/results.json")).epsilon.tolist() == result.epsilon.tolist()
    assert run("verify r/results.json").exit_code == 0


@pytest.mark.parametrize(
    "source", ["--example gaussian", "--example compas --nature aware", "--conditional 0.5,0.5"]
)
def test_holdout_is_never_ignored(source):
    done = run(f"solve {source} --holdout 0.3")
    assert done.exit_code == 2 and "--holdout" in done.output


def test_a_learned_feature_that_is_recoded_or_empty_is_caught():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"job": rng.choice(["cook", "nurse", "pilot"], 600), "age": rng.random(600)})
    rows = {"sensitive_features": rng.integers(2, size=600), "y_true": rng.integers(2, size=600)}
    Q = fr.Distribution.from_data(X, learn_contexts=3, **rows)
    curve = fr.solve(Q, nature="observed", actions=3, delta=0)
    for name, other in [
        ("job", pd.factorize(X.job)[0]),
        ("job", None),
        ("age", np.nan),
        ("job", X.job.replace("cook", "chef")),
    ]:
        with pytest.raises(fr.InputError, match=f"the feature '{name}' is"):
            fr.evaluate(curve, X.assign(**{name: other}), **rows)
    respelt = fr.evaluate(curve, X.replace("cook", "chef"), **rows, read_as={"chef": "chef"})
    assert f"{(X.job == 'cook').sum()} of 600 new rows" in respelt.notices[0]
    same = fr.evaluate(curve, X, **rows)
    assert same.notices == ()
    assert fr.to_table({"a": same, "b": respelt}, "markdown").count("counts as missing") == 1


@pytest.mark.parametrize("options", [{"bins": 4}, {"learn_contexts": 4}])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (lambda x: 40 + 8 * x, lambda x: x),
        (lambda x: 40 + 8 * x, lambda x: 12 * (40 + 8 * x)),
        (lambda x: 1 * (x > 0.5), lambda x: 1 + (x > 0.5)),
    ],
    ids=["standardised", "months for years", "coded from 1"],
)
def test_numbers_on_another_scale_are_refused(options, old, new):
    Q = fr.Distribution.from_data(old(OLD.x), sensitive_features=OLD.sex, y_true=OLD.y, **options)
    curve, rows = fr.solve(Q, **GAME), {"sensitive_features": NEW.sex, "y_true": NEW.y}
    assert fr.evaluate(curve, old(NEW.x), **rows).delta[-1] > 0.1
    with pytest.raises(fr.InputError, match="same unit and coding") as refusal:
        fr.evaluate(curve, new(NEW.x), **rows)
    remedy = ast.literal_eval(str(refusal.value).partition("read_as=")[2].rstrip("."))
    assert fr.evaluate(curve, new(NEW.x), **rows, read_as=remedy).delta[-1] < 0.1
