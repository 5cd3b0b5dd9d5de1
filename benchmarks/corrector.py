"""The corrector beside shrinkage and the learner on real streams, and the time of its rounds.

The streams need --data: a folder with UCI's adult.test, and ProPublica's two-year COMPAS table,
under its usual filter, as compas-rows.csv.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import frontier as fr
from benchmarks.measuring import Row, data_folder, duration, require, timed
from frontier.corrector.rounds import Stream, play
from frontier.corrector.settings import Settings

SHUFFLES, LATE = 5, 1000
ADULT = """age workclass fnlwgt education education_num marital_status occupation relationship race
sex capital_gain capital_loss hours_per_week native_country income"""
COMPAS = ["age", "age_cat", "juv_fel_count", "priors_count", "c_charge_degree", "decile_score"]


class Task(NamedTuple):
    name: str
    delta: float
    features: pd.DataFrame
    groups: pd.Series
    outcomes: pd.Series
    training_rows: int


class People(NamedTuple):
    scores: np.ndarray
    chances: np.ndarray
    groups: np.ndarray
    outcomes: np.ndarray


def tasks(folder: Path) -> Iterator[Task]:
    adult = pd.read_csv(
        folder / "adult.test", skiprows=1, names=ADULT.split(), skipinitialspace=True
    )
    unused = ["sex", "race", "income", "fnlwgt", "education", "native_country"]
    features, rich = adult.drop(columns=unused), adult.income == ">50K."
    yield Task("Adult, sex", 0.09, features, adult.sex, rich, 4000)
    groups = adult.sex + (adult.race == "White").astype(str)
    yield Task("Adult, sex × white or not", 0.07, features, groups, rich, 4000)
    compas = pd.read_csv(folder / "compas-rows.csv")
    compas = compas[compas.race.isin(["African-American", "Caucasian"])]
    yield Task("COMPAS, two races", 0.06, compas[COMPAS], compas.race, compas.two_year_recid, 1500)


def stream_of(task: Task, seed: int) -> People:
    """Logistic regressions are fitted on the first shuffled rows, and score the rest."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X = pd.get_dummies(task.features).to_numpy(float)
    groups, outcomes = pd.factorize(task.groups, sort=True)[0], task.outcomes.to_numpy(int)
    fitted, rest = np.split(np.random.default_rng(seed).permutation(len(X)), [task.training_rows])

    def chances(labels: np.ndarray) -> np.ndarray:
        model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        return model.fit(X[fitted], labels[fitted]).predict_proba(X[rest])

    return People(chances(outcomes)[:, 1], chances(groups), groups[rest], outcomes[rest])


def figures(forecasts: np.ndarray, people: People) -> tuple[float, float, float]:
    """Group-calibration, of the forecasts rounded to 21 actions; the gap; the Brier score."""
    sizes, actions = np.bincount(people.groups), np.rint(20 * forecasts).astype(int)
    errors = np.zeros((len(sizes), 21))
    np.add.at(errors, (people.groups, actions), actions / 20 - people.outcomes)
    gap = np.ptp(np.bincount(people.groups, forecasts) / sizes)
    return abs(errors).sum(axis=1) @ (1 / sizes), gap, np.mean((forecasts - people.outcomes) ** 2)


def shrunk(people: People, delta: float) -> np.ndarray:
    mean, gap = people.scores.mean(), figures(people.scores, people)[1]
    return mean + min(delta / gap, 1) * (people.scores - mean)


def learned(people: People, delta: float) -> np.ndarray:
    deciles = pd.qcut(people.scores, 10, labels=False)
    rows = {"sensitive_features": people.groups, "y_true": people.outcomes}
    return fr.replay(deciles, forecasts=people.scores, delta=delta, actions=21, **rows).forecasts


def corrected(people: People, delta: float, delay: int = 0, is_known: bool = False) -> np.ndarray:
    corrector, forecasts = fr.Corrector(range(people.chances.shape[1]), delta=delta), []
    scores, chances, groups, outcomes = (column.tolist() for column in people)
    for t, score in enumerate(scores):
        told = {"group": groups[t]} if is_known else {"group_chances": chances[t]}
        forecasts.append(corrector.predict(score, **told))
        if t >= delay:
            corrector.update(outcomes[t - delay], groups[t - delay])
    return np.array(forecasts)


METHODS = {
    "the model": lambda people, delta: people.scores,
    "shrinkage": shrunk,
    "the learner": learned,
    "the corrector": corrected,
    f"… answers {LATE:,} rounds late": lambda people, delta: corrected(people, delta, delay=LATE),
    "… with the group known": lambda people, delta: corrected(people, delta, is_known=True),
}


def corrected_streams() -> Iterator[str]:
    if (folder := data_folder()) is None:
        yield "The corrector's streams need --data FOLDER, with adult.test and compas-rows.csv."
        return
    yield "| stream | forecasts | group-calibration | parity gap | Brier score |"
    yield "|---|---|---|---|---|"
    for task in tasks(folder):
        streams = [stream_of(task, seed) for seed in range(SHUFFLES)]
        title = f"{task.name}, δ = {task.delta}"
        for name, method in METHODS.items():
            means = np.mean([figures(method(one, task.delta), one) for one in streams], axis=0)
            yield f"| {title} | {name} | {' | '.join(f'{mean:.3f}' for mean in means)} |"
            title = ""


def random_people(rounds: int, groups: int, is_hostile: bool) -> People:
    """Hostile scores are 0 or 1 by the group, and the chances say nothing: the shield must work."""
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(groups), rounds)
    members = (rng.random((rounds, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    scores = (chances[:, 0] + rng.random(rounds)) / 2
    if is_hostile:
        scores, chances = (members == 0) * 1.0, np.full_like(chances, 1 / groups)
    return People(scores, chances, members, (rng.random(rounds) < scores) * 1.0)


def compiled(people: People, delta: float) -> np.ndarray:
    groups = people.chances.shape[1]
    state, actions = (
        Settings.checked(delta, 21, 0.03, 0).start(groups),
        np.empty_like(people.groups),
    )
    stream = Stream(people.scores, people.chances, np.eye(groups)[people.groups], people.outcomes)
    play(state, stream, False, np.empty(groups), actions)
    return state.actions[actions]


def corrector_rounds() -> Iterator[Row]:
    for groups in (2, 16):
        inside, outside = [], []
        for is_hostile in (False, True):
            many = random_people(10**6 // groups, groups, is_hostile)
            few = People(*(column[:20_000] for column in many))
            seconds, quick = timed(lambda many=many: compiled(many, 0.05))
            inside.append(seconds / len(quick))
            seconds, live = timed(lambda few=few: corrected(few, 0.05))
            outside.append(seconds / len(live))
            require(np.array_equal(live[:2000], quick[:2000]), "compiled and live forecasts")
        yield Row(f"A compiled round, {groups} groups", duration(max(inside)))
        yield Row(f"`predict` and `update` from Python, {groups} groups", duration(max(outside)))


BENCHMARKS = [corrected_streams, corrector_rounds]
