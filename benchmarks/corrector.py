"""The corrector on real streams, on fair models and under drift, and the time of its rounds.

The streams need --data: a folder with UCI's adult.test, and ProPublica's two-year COMPAS table,
under its usual filter, as compas-rows.csv.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, xlog1py, xlogy

import frontier as fr
from benchmarks.measuring import Row, data_folder, duration, require
from frontier.corrector.rounds import play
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


def gap_of(forecasts: np.ndarray, groups: np.ndarray) -> float:
    return np.ptp(np.bincount(groups, forecasts) / np.bincount(groups))


def figures(forecasts: np.ndarray, people: People) -> tuple[float, ...]:
    """Group-calibration, of the forecasts rounded to 21 actions; the gap; the two losses."""
    sizes, actions, y = np.bincount(people.groups), np.rint(20 * forecasts), people.outcomes
    errors = np.zeros((len(sizes), 21))
    np.add.at(errors, (people.groups, actions.astype(int)), actions / 20 - y)
    log_loss = -np.mean(xlogy(y, forecasts) + xlog1py(1 - y, -forecasts))
    calibration, brier = abs(errors).sum(axis=1) @ (1 / sizes), np.mean((forecasts - y) ** 2)
    return calibration, gap_of(forecasts, people.groups), brier, log_loss


def shrunk(people: People, delta: float) -> np.ndarray:
    mean, gap = people.scores.mean(), gap_of(people.scores, people.groups)
    return mean + min(delta / gap, 1) * (people.scores - mean)


def learned(people: People, delta: float) -> np.ndarray:
    deciles = pd.qcut(people.scores, 10, labels=False)
    rows = {"sensitive_features": people.groups, "y_true": people.outcomes}
    return fr.replay(deciles, forecasts=people.scores, delta=delta, actions=21, **rows).forecasts


def corrected(
    people: People, delta: float, delay: int = 0, is_known: bool = False, **options: Any
) -> np.ndarray:
    corrector, forecasts = fr.Corrector(range(people.chances.shape[1]), delta=delta, **options), []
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
    "… with calibration weight 0.03": lambda people, delta: corrected(
        people, delta, calibration_weight=0.03
    ),
}


def corrected_streams() -> Iterator[str]:
    if (folder := data_folder()) is None:
        yield "The corrector's streams need --data FOLDER, with adult.test and compas-rows.csv."
        return
    yield "| stream | forecasts | group-calibration | parity gap | Brier score | log loss |"
    yield "|---|---|---|---|---|---|"
    for task in tasks(folder):
        streams = [stream_of(task, seed) for seed in range(SHUFFLES)]
        title = f"{task.name}, δ = {task.delta}"
        for name, method in METHODS.items():
            means = np.mean([figures(method(one, task.delta), one) for one in streams], axis=0)
            yield f"| {title} | {name} | {cells(means)} |"
            title = ""


def cells(values: Any) -> str:
    return " | ".join("∞" if np.isinf(value) else f"{value:.3f}" for value in values)


def corrected_at_small_deltas() -> Iterator[str]:
    if (folder := data_folder()) is None:
        return
    deltas, task = (0.05, 0.02, 0.01, 0.005, 0), next(tasks(folder))
    streams = [stream_of(task, seed) for seed in range(SHUFFLES)]
    yield f"| Brier score on {task.name} | {' | '.join(f'δ = {delta}' for delta in deltas)} |"
    yield "|---" * (len(deltas) + 1) + "|"
    for name, is_known in (("the group's chances", False), ("the group known", True)):
        losses = [
            np.mean([figures(compiled(one, delta, is_known)[0], one)[2] for one in streams])
            for delta in deltas
        ]
        yield f"| {name} | {cells(losses)} |"


FAIR_MODELS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "a constant": lambda rng, rounds: np.full(rounds, 0.3),
    "scores of a 1.2% event": lambda rng, rounds: expit(1.05 * rng.normal(size=rounds) - 4.95),
    "uniform scores": lambda rng, rounds: rng.random(rounds),
    "decisions, 6% of them 1": lambda rng, rounds: (rng.random(rounds) < 0.06) * 1.0,
    "decisions, half of them 1": lambda rng, rounds: (rng.random(rounds) < 0.5) * 1.0,
}


def corrected_fair_models(streams: int = 200, rounds: int = 10_000) -> Iterator[str]:
    """The forecasts are drawn apart from two equal groups, so any gap is noise. δ is 0.05."""
    yield "| model | group | streams unchanged | forecasts changed: mean | most | mean distance |"
    yield "|---|---|---|---|---|---|"
    for name, model in FAIR_MODELS.items():
        for is_known in (True, False):
            changes, options = np.empty((streams, rounds)), {"actions": 2} if "dec" in name else {}
            for seed in range(streams):
                rng = np.random.default_rng(seed)
                scores, groups = model(rng, rounds), rng.integers(2, size=rounds)
                people = People(scores, np.full((rounds, 2), 0.5), groups, np.zeros(rounds))
                changes[seed] = abs(compiled(people, 0.05, is_known, **options)[0] - scores)
            shares = (changes > 0).mean(axis=1)
            yield (
                f"| {name} | {'known' if is_known else 'unknown'} | {np.mean(shares == 0):.0%} | "
                f"{shares.mean():.2%} | {shares.max():.1%} | {changes.mean():.5f} |"
            )


def corrected_many_groups(streams: int = 20, rounds: int = 10_000) -> Iterator[str]:
    """A fair model's uniform scores, for equal groups that are known. δ is 0.05."""
    yield "| groups | streams unchanged | forecasts changed | rise in the Brier score | most |"
    yield "|---|---|---|---|---|"
    for count in (4, 8, 16):
        changes = np.empty((streams, rounds))
        for seed in range(streams):
            rng = np.random.default_rng(seed)
            scores, groups = rng.random(rounds), rng.integers(count, size=rounds)
            people = People(scores, np.eye(count)[groups], groups, np.zeros(rounds))
            changes[seed] = compiled(people, 0.05, True)[0] - scores
        shares, rises = (changes != 0).mean(axis=1), (changes**2).mean(axis=1)
        yield (
            f"| {count} | {np.mean(shares == 0):.0%} | {shares.mean():.1%} | {rises.mean():.4f} | "
            f"{rises.max():.4f} |"
        )


def corrected_drift(streams: int = 20, part: int = 20_000) -> Iterator[str]:
    """A model is fair, then unfair, then fair again. The group is known, and δ is 0.05."""
    yield "| half-life | gap while it is unfair | forecasts changed once it is fair again |"
    yield "|---|---|---|"
    unfair, after = slice(part, 2 * part), slice(2 * part, None)
    for half_life in (None, 5000, 1000, 200):
        found = []
        for seed in range(streams):
            rng = np.random.default_rng(seed)
            groups, logits = rng.integers(2, size=3 * part), rng.normal(size=3 * part)
            logits[unfair] += groups[unfair] - 0.5
            people = People(expit(logits), np.eye(2)[groups], groups, np.zeros(3 * part))
            forecasts = compiled(people, 0.05, True, half_life=half_life)[0]
            changed = np.mean(forecasts[after] != people.scores[after])
            found.append([gap_of(forecasts[unfair], groups[unfair]), changed])
        gap, changed = np.mean(found, axis=0)
        yield f"| {f'{half_life:,}' if half_life else 'none'} | {gap:.3f} | {changed:.0%} |"


def random_people(rounds: int, groups: int, is_hostile: bool) -> People:
    """Hostile scores are 0 or 1 by the group, and the chances say nothing: the shield must work."""
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(groups), rounds)
    members = (rng.random((rounds, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    scores = (chances[:, 0] + rng.random(rounds)) / 2
    if is_hostile:
        scores, chances = (members == 0) * 1.0, np.full_like(chances, 1 / groups)
    return People(scores, chances, members, (rng.random(rounds) < scores) * 1.0)


def compiled(
    people: People, delta: float, is_known: bool = False, **options: Any
) -> tuple[np.ndarray, float]:
    """The forecasts, and the seconds of CPU that the kernel took."""
    groups, forecasts = people.chances.shape[1], np.empty(len(people.scores))
    state, members = (
        Settings.checked(delta=delta, **options).start(groups),
        np.eye(groups)[people.groups],
    )
    told, outcomes = members if is_known else people.chances, people.outcomes.astype(float)
    scores, start = np.ascontiguousarray(people.scores), time.process_time()
    play(tuple(state), scores, told, is_known, members, outcomes, forecasts)
    return forecasts, time.process_time() - start


SETTINGS: dict[str, dict[str, Any]] = {
    "": {},
    ", with a half-life": {"half_life": 5000},
    ", with a calibration weight": {"calibration_weight": 0.03},
}


def live_round(people: People, options: dict[str, Any]) -> float:
    """Seconds of CPU for a round of a new corrector, in a caller's own loop."""
    corrector = fr.Corrector(range(people.chances.shape[1]), delta=0.05, **options)
    rows = list(zip(*(column.tolist() for column in people), strict=True))
    start = time.process_time()
    for score, chances, group, outcome in rows:
        corrector.predict(score, chances)
        corrector.update(outcome, group)
    return (time.process_time() - start) / len(rows)


def corrector_rounds() -> Iterator[Row]:
    """CPU time: the least of a few runs, on the slower of two streams."""
    for groups, setting in [*((2, setting) for setting in SETTINGS), (16, "")]:
        inside, outside, options = [], [], SETTINGS[setting]
        for is_hostile in (False, True):
            many = random_people(10**6 // groups, groups, is_hostile)
            few = People(*(column[:20_000] for column in many))
            quick, seconds = min(
                (compiled(many, 0.05, **options) for _ in range(3)), key=lambda run: run[1]
            )
            inside.append(seconds / len(quick))
            outside.append(min(live_round(few, options) for _ in range(5)))
            live = corrected(People(*(column[:2000] for column in few)), 0.05, **options)
            require(np.allclose(live, quick[:2000], 0, 1e-9), "compiled and live forecasts")
        yield Row(f"A compiled round, {groups} groups{setting}", duration(max(inside)))
        yield Row(f"`predict` and `update`, {groups} groups{setting}", duration(max(outside)))


BENCHMARKS = [
    corrected_streams,
    corrected_at_small_deltas,
    corrected_fair_models,
    corrected_many_groups,
    corrected_drift,
    corrector_rounds,
]
