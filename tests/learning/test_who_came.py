"""The learner measures, and steers by, the people who came and not those whom Q expected."""

import numpy as np
import pytest

import frontier as fr

LAWS = np.array([[0.8, 0.2], [0.2, 0.8]])


def stream(learner, laws, shares, rounds=20_000):
    rng = np.random.default_rng(0)
    s = rng.choice(len(shares), rounds, p=shares)
    x = (rng.random(rounds) < laws[s, 1]).astype(int)
    forecasts = []
    for context, group in zip(x.tolist(), s.tolist(), strict=True):
        forecasts.append(learner.predict(context))
        learner.update(outcome=context, group=group)
    return np.array(forecasts), x, s


@pytest.mark.parametrize("knows", ["all", "target"])
@pytest.mark.parametrize("share", [0.35, 0.9])
def test_rough_shares_still_bring_the_real_gap_to_delta(knows, share):
    Q = fr.Distribution.from_conditionals(LAWS)
    learner = fr.Learner(Q, nature="unaware", actions=21, tau=0.5, knows=knows)
    forecasts, y, s = stream(learner, LAWS, [1 - share, share])
    audited = fr.audit(forecasts, y_true=y, sensitive_features=s, calibration_bins="values")
    assert learner.violations == pytest.approx({n: audited.violations[n] for n in learner.target})
    assert learner.violations == pytest.approx(learner.target, abs=0.02)


@pytest.mark.parametrize("told", [True, False])
def test_a_group_that_never_comes_neither_counts_nor_stops_the_steering(told):
    laws = np.r_[LAWS, [[0.5, 0.5]]]
    given = {"Q": fr.Distribution.from_conditionals(laws)} if told else {"groups": [0, 1, 2]}
    learner = fr.Learner(**given, nature="unaware", actions=5, delta=0.1)
    forecasts, _, s = stream(learner, laws, [0.5, 0.5, 0], rounds=4000)
    gap = abs(forecasts[s == 0].mean() - forecasts[s == 1].mean())
    assert learner.violations["demographic-parity"] == pytest.approx(gap) and gap < 0.12


def test_means_given_an_outcome_are_over_those_who_had_it():
    Q = fr.Distribution.from_conditionals(LAWS, outcome_rates=[[0.3, 0.3], [0.6, 0.6]])
    game = {"nature": "observed", "minimize": "loss", "subject_to": "equalized-odds", "actions": 5}
    learner = fr.Learner(Q, delta=0.05, **game)
    forecasts, y, s = stream(learner, LAWS, [0.3, 0.7], rounds=500)
    means = [[forecasts[(y == o) & (s == g)].mean() for g in (0, 1)] for o in (0, 1)]
    assert learner.violations["equalized-odds"] == pytest.approx(np.ptp(means, axis=1).max())


def test_a_simulation_reports_no_gap_for_a_constant(small):
    runs = fr.simulate(small, forecaster="constant", actions=3, tau=0.5, rounds=500)
    assert runs.violations[..., 1].max() < 1e-12


def test_a_replay_leaves_out_the_rows_whose_outcomes_made_its_contexts():
    rng = np.random.default_rng(0)
    rows = {"sensitive_features": rng.integers(2, size=2000), "y_true": rng.integers(2, size=2000)}
    with pytest.warns(fr.Notice, match="only these 1,0"):
        replayed = fr.replay(rng.random((2000, 3)), learn_contexts=8, actions=5, tau=1, **rows)
    errors = replayed.forecasts - rows["y_true"][replayed.lines]
    assert replayed.loss == pytest.approx(np.mean(errors**2)) and replayed.loss > 0.24
