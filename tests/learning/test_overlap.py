"""The learner with overlapping groups, and with each measure of the groups' errors."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import frontier as fr

BIAS = fr.Criterion("bias", lambda a, y, x, s: a - y, "linf", by_group=True)
OBJECTIVES = ["group-calibration", "worst-group-calibration", "weighted-group-calibration", BIAS]
GAME = {"actions": 11, "tau": 0.3}


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    x = rng.integers(3, size=3000)
    sex = np.where(rng.random(3000) < 0.2 + 0.3 * x, "f", "m")
    race = np.where(rng.random(3000) < 0.25 + 0.5 * (x == 1), "u", "v")
    race[(sex == "m") & (x == 2)] = "w"  # so that no woman is of race w
    y = (rng.random(3000) < 0.1 + 0.3 * x + 0.2 * (race == "u")).astype(int)
    return pd.DataFrame({"x": x, "sex": sex, "race": race, "y": y})


def columns(people):
    return {"sensitive_features": people[["sex", "race"]], "y_true": people.y, "overlap": True}


@pytest.fixture(scope="module")
def overlapping(people):
    return fr.Distribution.from_data(people.x, **columns(people))


@pytest.mark.parametrize(
    ("nature", "objective"),
    [
        ("unaware", OBJECTIVES[0]),
        *product(["observed"], OBJECTIVES),
        *(
            pytest.param(*case, marks=pytest.mark.slow)  # for their solves
            for case in [
                *product(["aware"], OBJECTIVES[:3]),
                *product(["unaware"], OBJECTIVES[1:3]),
            ]
        ),
    ],
)
def test_the_frontier_is_reached_and_not_passed(overlapping, nature, objective):
    game = {"nature": nature, "minimize": objective, **GAME}
    (point,) = fr.solve(overlapping, **game).points
    runs = fr.simulate(overlapping, rounds=100_000, **game)
    line = point.certificate.intercept - point.certificate.prices[0] * runs.delta[0]
    assert line - 0.02 <= runs.epsilon[0] <= point.upper + 0.02
    assert runs.delta[0] <= point.delta + 0.02 and runs.distance[0, -1] <= runs.bound[-1]


@pytest.mark.parametrize("objective", OBJECTIVES[1:])
@pytest.mark.parametrize("adversary", ["greedy", "lookahead", "switching"])
def test_no_adversary_keeps_it_from_the_frontier(small, objective, adversary):
    options = {"minimize": objective, "adversary": adversary, "knows": "target", "tau": 0.3}
    runs = fr.simulate(small, nature="unaware", actions=3, rounds=40_000, **options)
    assert runs.epsilon[0] <= runs.target["epsilon"] + 0.02
    assert runs.delta[0] <= runs.target["delta"] + 0.02


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_replay_and_a_learner_measure_each_named_group(people, overlapping, objective, tmp_path):
    game = {"nature": "observed", "minimize": objective, **GAME}
    replayed = fr.replay(people.x, **columns(people), **game)
    rows = people.assign(a=replayed.forecasts, error=replayed.forecasts - people.y)
    groups = [part for column in ("sex", "race") for _, part in rows.groupby(column)]
    errors = np.array([part.groupby("a").error.sum().abs().sum() / len(part) for part in groups])
    expected = [
        errors.sum(),
        errors.max(),
        errors @ [len(part) / len(rows) for part in groups],
        max(abs(part.error.mean()) for part in groups),
    ][OBJECTIVES.index(objective)]
    gap = np.ptp([part.a.mean() for part in groups])
    assert [replayed.epsilon, replayed.delta] == pytest.approx([expected, gap])

    learner = fr.Learner(overlapping, **game)
    for t, x, sex, race, y, a, _ in rows.itertuples():
        if t == 1500:
            learner.save(tmp_path / "learner.json")
            learner = fr.Learner.load(tmp_path / "learner.json", criteria=[BIAS])
        assert learner.predict(x) == a
        learner.update(y, (sex, race) if t % 2 else {f"sex={sex}", f"race={race}"})
    assert learner.groups == overlapping.groups
    assert learner.violations == pytest.approx(replayed.violations)


@pytest.mark.parametrize("group", ["sex=f", ("f", "w"), {"sex=f", "sex=m"}])
def test_a_person_must_be_in_an_intersection_that_q_has(overlapping, group):
    learner = fr.Learner(overlapping, nature="observed", **GAME)
    learner.predict(0)
    with pytest.raises(fr.InputError, match="none of the intersections"):
        learner.update(1, group)
    assert learner.pending == 1


def test_own_code_is_told_the_intersection(overlapping):
    seen = set()

    def adversary(round, context, group, chances):
        seen.add(group)
        return 0.5

    game = {"actions": 2, "tau": 1}
    learner = fr.Learner(overlapping, knows="nothing", **game)
    fr.simulate(overlapping, adversary=adversary, forecaster=learner, rounds=100, **game)
    assert seen == set(overlapping.atoms.labels) and len(seen) == 5
