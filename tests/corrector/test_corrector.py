import json
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import frontier as fr


def run(corrector, people, rows, delay=0):
    forecasts = []
    for t in rows:
        chance = people.chance[t]
        forecasts.append(corrector.predict(people.score[t], [1 - chance, chance], key=t))
        if t >= delay:
            corrector.update(people.outcome[t - delay], people.group[t - delay], key=t - delay)
    return np.array(forecasts)


def gap(forecasts, groups):
    return abs(forecasts[groups == 0].mean() - forecasts[groups == 1].mean())


def saved(corrector, path):
    corrector.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("delay", [0, 500])
def test_parity_costs_about_what_it_must(people, delay):
    """With true chances, the least loss at a gap of δ is that of f − c·(π₁/γ₁ − π₀/γ₀)."""
    share, outcome = people.group.mean(), people.outcome
    lean = people.chance / share - (1 - people.chance) / (1 - share)
    shifted = (np.clip(people.score - c * lean, 0, 1) for c in np.arange(0, 0.2, 0.0005))
    best = next(forecasts for forecasts in shifted if gap(forecasts, people.group) <= 0.05)
    corrector = fr.Corrector([0, 1], delta=0.05)
    forecasts = run(corrector, people, range(len(outcome)), delay)
    assert gap(people.score, people.group) > 0.12 and gap(forecasts, people.group) < 0.053
    assert np.mean((forecasts - outcome) ** 2) < np.mean((best - outcome) ** 2) + 0.002
    assert corrector.status().overruled < 0.01 * len(outcome)


def test_the_status_is_what_the_forecasts_show(people):
    corrector = fr.Corrector([0, 1], delta=0.05, actions=21)
    forecasts, status = run(corrector, people, range(2000)), corrector.status()
    _, group, _, score, outcome = (column[:2000] for column in people)

    def calibration(values):
        errors = pd.Series(values - outcome).groupby([group, values]).sum().abs()
        return (errors.groupby(level=0).sum() / np.bincount(group)).sum()

    assert (status.rounds, status.answered, status.pending) == (2000, 2000, 0)
    assert [status.gap, status.model_gap] == pytest.approx(
        [gap(forecasts, group), gap(score, group)]
    )
    assert status.bound == pytest.approx(0.05 + (2 / np.bincount(group)).sum())
    assert status.loss == pytest.approx(np.mean((forecasts - outcome) ** 2))
    assert status.model_loss == pytest.approx(np.mean((score - outcome) ** 2))
    assert status.calibration == pytest.approx(calibration(forecasts))
    assert status.model_calibration == pytest.approx(calibration(np.round(score * 20) / 20))
    assert status.change == pytest.approx(np.abs(forecasts - score).mean())
    assert status.changed == np.count_nonzero(forecasts != score)
    for own, losses in ((forecasts, status.losses), (score, status.model_losses)):
        assert losses == pytest.approx(pd.Series((own - outcome) ** 2).groupby(group).mean())
    assert status.model_log_loss == pytest.approx(log_loss(outcome, score))
    earlier = status.to_frame().set_index("rounds").loc[1024]
    assert earlier["gap"] == pytest.approx(gap(forecasts[:1024], group[:1024]))


def test_with_no_grid_calibration_is_in_bins_of_equal_mass():
    """Forecasts of 0.01 and 0.02, whose chances are the other way round, share an even bin."""
    scores, groups = np.resize([0.01, 0.02], 400), np.resize([0, 0, 1, 1], 400)
    rows = {"sensitive_features": groups, "y_true": 0.03 - scores, "sees_group": True}
    result = fr.correct(scores, delta=0.05, **rows)
    assert result.calibration == result.model_calibration == pytest.approx(2 * 0.01)


def test_a_weight_on_calibration_buys_it_on_21_actions(people):
    rows = {"sensitive_features": people.group, "y_true": people.outcome, "sees_group": True}
    biased = people.score**2
    plain = fr.correct(biased, delta=0.5, actions=21, **rows)
    weighted = fr.correct(biased, delta=0.5, calibration_weight=1, **rows)
    assert weighted.actions == plain.actions and weighted.calibration < plain.calibration / 2


@pytest.mark.parametrize("told", [lambda p: 0.5, lambda p: 1 - p, lambda p: p / 4])
def test_wrong_chances_do_no_worse_than_shrinking_the_scores(people, told):
    mean, ratio = people.score.mean(), 0.05 / gap(people.score, people.group)
    shrunk = np.mean((mean + ratio * (people.score - mean) - people.outcome) ** 2)
    corrector = fr.Corrector([0, 1], delta=0.05)
    run(corrector, people._replace(chance=list(map(told, people.chance))), range(12_000))
    assert corrector.status().loss < shrunk + 0.003


def test_a_wrong_certainty_has_an_infinite_log_loss_which_a_file_keeps(tmp_path):
    rows = {"sensitive_features": [0, 1, 0, 1], "y_true": [1, 0, 1, 0], "sees_group": True}
    fr.correct([0.0, 0.0, 0.5, 0.5], delta=1, **rows).save(tmp_path / "r.json")
    result = fr.load(tmp_path / "r.json")
    assert result.log_loss == np.inf and "∞" in repr(result)
    right = fr.correct([1.0, 0.0, 0.5, 0.5], delta=1, **rows)
    assert right.log_loss == pytest.approx(np.log(2) / 2)


def test_a_tiny_group_leaves_the_other_pairs_their_own_bounds():
    scores, groups = np.resize([0.3, 0.3002], 2001), [*["a", "b"] * 1000, "one"]
    result = fr.correct(scores, sensitive_features=groups, delta=0.05, sees_group=True)
    bounds = {pair.groups: pair.bound for pair in result.pairs}
    assert bounds == pytest.approx({("a", "b"): 0.054, ("a", "one"): 2.052, ("b", "one"): 2.052})
    assert result.pairs[0].gap == pytest.approx(0.0002)
    assert "0.0540" in repr(result) and "2.05" not in repr(result) and "0.00020" in repr(result)


def test_a_fresh_corrector_has_a_status():
    status = fr.Corrector(["a", "b"], delta=0.1).status()
    assert status.gap is status.bound is status.loss is None and "undefined" in repr(status)


def test_answers_may_come_together_or_apart_in_either_order(tmp_path):
    both = {"outcome": 1, "group": "b"}
    files = set()
    for answers in ([both], [{"outcome": 1}, {"group": "b"}], [{"group": "b"}, {"outcome": 1}]):
        for key in (None, "k"):
            corrector = fr.Corrector(["a", "b"], delta=0.1)
            for _ in range(20):
                corrector.predict(0.62, [0.3, 0.7], key=key)
                for answer in answers:
                    assert corrector.pending == 1
                    corrector.update(**answer, key=key)
            files.add(saved(corrector, tmp_path / "corrector.json"))
    assert len(files) == 1 and corrector.pending == 0


def test_without_keys_groups_and_outcomes_each_go_oldest_first():
    corrector = fr.Corrector(["a", "b"], delta=1)
    for suggestion, group in [(0.2, "a"), (0.9, "b")]:
        assert corrector.predict(suggestion, [0.5, 0.5]) == suggestion
        corrector.update(group=group)
    corrector.update(outcome=0)
    assert corrector.status().loss == pytest.approx(0.04)
    corrector.update(outcome=1, group="b")  # a group that it knows may be repeated
    assert corrector.status().loss == pytest.approx(0.025) and corrector.status().guaranteed


@pytest.mark.parametrize("step", [lambda c: c.predict(0.5, group="a"), lambda c: c.forget("k")])
def test_a_late_or_forgotten_group_ends_the_guarantee_with_one_notice(step):
    corrector = fr.Corrector(["a", "b"], delta=0.1)
    for group in "ab":
        corrector.predict(0.5, group=group)
    corrector.predict(0.5, [0.5, 0.5], key="k")
    assert corrector.status().bound == 4.1
    with pytest.warns(fr.Notice, match="no longer proved"):
        step(corrector)
    with warnings.catch_warnings(action="error"):
        for _ in range(2):
            corrector.predict(0.5, [0.5, 0.5])
    status = corrector.status()
    assert (status.guaranteed, status.bound, status.late_groups) == (False, None, 2)
    assert "No bound is proved" in repr(status)


def test_late_groups_in_any_order_leave_the_true_sums(people, tmp_path):
    corrector = fr.Corrector([0, 1], delta=0.05)
    forecasts = run(corrector, people, range(200), delay=200)
    for t in np.random.default_rng(0).permutation(200):
        corrector.update(people.outcome[t], people.group[t], key=t)
    state = json.loads(saved(corrector, tmp_path / "corrector.json"))["state"]
    assert state["groups.size"] == pytest.approx(np.bincount(people.group[:200]))
    assert state["groups.total"] == pytest.approx(np.bincount(people.group[:200], forecasts))


def test_memory_does_not_grow_with_the_rounds_answered_or_forgotten():
    corrector, sizes = fr.Corrector(["a", "b"], delta=0.1), []
    corrector.predict(0.5, [0.5, 0.5])
    corrector.update(outcome=1)  # its group never comes, and it holds nothing else up
    for t in range(1, 8000):
        corrector.predict(0.5, [0.5, 0.5], key=t if t % 2 else None)
        corrector.forget(t) if t % 2 else corrector.update(1, "ab"[t % 4 // 2])
        if t in (999, 7999):
            sizes.append(len(pickle.dumps(corrector)))
    assert corrector.pending == 1 and sizes[1] < 1.05 * sizes[0]


@pytest.mark.parametrize(
    ("group", "members"),
    [
        (1, (1, 0, 0)),
        (np.float32(1), (1, 0, 0)),
        (" young ", (0, 1, 0)),
        (("f", 2), (0, 0, 1)),
        ({"1", "Young"}, (1, 1, 0)),
        ((1, "Young"), (1, 1, 0)),
        ([("F", 2), 1], (1, 0, 1)),
        (set(), (0, 0, 0)),
    ],
)
def test_groups_are_matched_as_labels_are(group, members):
    corrector = fr.Corrector(["1", "Young", "F & 2"], delta=0.1)
    corrector.predict(0.5, group=group)
    assert corrector.status().members == members


def test_chances_come_in_any_usual_form(people):
    forms = [
        lambda p: (1 - p, p),
        lambda p: np.array([[1 - p, p]]),
        lambda p: {"B": p, "a": 1 - p},
        lambda p: pd.Series({"b": p, "a": 1 - p}),
    ]
    runs = set()
    for form in forms:
        corrector = fr.Corrector(["a", "b"], delta=0.05)
        for t in range(100):
            corrector.predict(people.score[t], form(people.chance[t]))
            corrector.update(bool(people.outcome[t]), "ab"[people.group[t]])
        runs.add(corrector.status().means)
    assert len(runs) == 1


def test_the_seed_breaks_ties_both_ways():
    def first(seed):
        return fr.Corrector(["a", "b"], delta=0.1, actions=11, seed=seed).predict(0.25, group="a")

    forecasts = [first(seed) for seed in range(100)]
    assert set(forecasts) == {0.2, 0.3} and 35 < forecasts.count(0.2) < 65


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.predict(0.5), "either"),
        (lambda c: c.predict(0.5, [0.5, 0.5], group="a"), "either"),
        (lambda c: c.predict(1.2, group="a"), "suggestion"),
        (lambda c: c.predict(float("nan"), group="a"), "suggestion"),
        (lambda c: c.predict(0.5, group="c"), "Unknown group 'c'"),
        (lambda c: c.predict(0.5, group={"a", "c"}), "Unknown group 'c'"),
        (lambda c: c.predict(0.5, 0.3), "a chance for each"),
        (lambda c: c.predict(0.5, [0.5, float("nan")]), "chance"),
        (lambda c: c.predict(0.5, {"a": 0.5, "A": 0.5}), "twice"),
        (lambda c: c.predict(0.5, group="a", key="open"), "still awaits"),
        (lambda c: c.predict(0.5, group="a", key=object()), "A key must"),
        (lambda c: c.update(key="open"), "call forget"),
        (lambda c: c.update(2, "a", key="open"), "outcome"),
        (lambda c: c.update(1, "c", key="open"), "Unknown group"),
        (lambda c: c.update(1, "b", key="known"), "already known: 'a'"),
        (lambda c: c.update(group="a", key="known"), "awaits its group"),
        (lambda c: c.update(1, "a"), "Call predict first"),
        (lambda c: c.forget("other"), "No forecast with key"),
    ],
)
def test_a_refused_call_changes_nothing(tmp_path, call, message):
    corrector = fr.Corrector(["a", "b"], delta=0.1)
    corrector.predict(0.5, group="a", key="known")
    corrector.predict(0.5, [0.5, 0.5], key="open")
    before = saved(corrector, tmp_path / "before.json")
    with pytest.raises(fr.InputError, match=message):
        call(corrector)
    assert saved(corrector, tmp_path / "after.json") == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delta": 0.02, "actions": 21}, "actions=51"),
        ({"delta": 0.03, "calibration_weight": 0.1}, "actions=35"),
        ({"delta": 0, "actions": 3}, "without a grid"),
        ({"actions": "continuous", "calibration_weight": 0.1}, "needs a grid"),
        ({"actions": "continous"}, "Did you mean 'continuous'"),
        ({"half_life": 0}, "half-life"),
        ({"delta": 5}, "between 0 and 1"),
        ({"actions": [0, 0.1, 0.5]}, "step is 0.4"),
        ({"actions": ["low", "high"]}, "numbers in"),
        ({"groups": ["a"]}, "only one"),
        ({"groups": "ab"}, "list of labels"),
        ({"calibration_weight": -1}, "calibration weight"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(fr.InputError, match=message):
        fr.Corrector(**{"groups": ["a", "b"], "delta": 0.1} | options)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_group_keeps_the_forecasts_of_a_fair_model(seed):
    rng = np.random.default_rng(seed)
    scores, is_rare = rng.uniform(0.2, 0.8, 10_000), rng.random(10_000) < 0.01
    rows = {"sensitive_features": is_rare, "y_true": rng.random(10_000) < scores}
    forecasts = fr.correct(scores, delta=0.1, sees_group=True, **rows).forecasts
    assert np.corrcoef(forecasts[is_rare], scores[is_rare])[0, 1] > 0.75


def test_tiny_groups_that_cannot_be_foreseen_do_not_ruin_the_model():
    rng = np.random.default_rng(0)
    scores, groups = rng.random(6_000), rng.choice(4, 6_000, p=[0.6, 0.393, 0.004, 0.003])
    rows = {"sensitive_features": groups, "y_true": rng.random(6_000) < scores}
    with pytest.warns(fr.Notice, match="Fewer than 50 rows are in '2', '3'"):
        result = fr.correct(scores, delta=0.05, **rows)
    assert result.loss < 0.2 and result.model_loss > 0.16  # a constant has 0.25


def test_numpy_values_are_read_as_they_print():
    corrector = fr.Corrector(["a", "b"], delta=np.float32(0.01), actions=101)
    assert corrector.predict(0.3, group=np.array("a")) == 0.3
    fr.Corrector(["a", "b"], delta=0.1, actions=np.linspace(0, 1, 11, dtype=np.float32))
    with pytest.raises(fr.InputError, match="predict_proba"):
        corrector.predict(np.array([0.3, 0.7]), group="a")
