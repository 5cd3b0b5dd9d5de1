"""The post-processor beside its peers, on held-out rows of Adult and COMPAS.

`--data` holds UCI's adult.test, and compas-rows.csv with ProPublica's columns.
"""

import os
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import _peers
from benchmarks._peers import ODDS, PARITY, Rows, Task
from benchmarks.measuring import data_folder, duration

SPLITS = int(os.environ.get("SPLITS", 5))
DELTA, LEVELS = 0.05, (0.02, 0.05, 0.08)
TASKS = [
    Task(decides=False, sees_group=False, subject_to=PARITY),
    *(Task(True, seen, name) for name in (PARITY, ODDS) for seen in (False, True)),
]
ADULT = (
    "age workclass fnlwgt education education_num marital_status occupation relationship race sex "
    "capital_gain capital_loss hours_per_week native_country income"
)


def tables(folder):
    """Each table's name, features, outcomes and groups."""
    import pandas as pd

    adult = pd.read_csv(folder / "adult.test", skiprows=1, names=ADULT.split())
    features = adult.drop(columns=["fnlwgt", "sex", "income"])
    yield "Adult", features, adult.income.str.contains(">"), adult.sex.str.contains("Male")
    compas = pd.read_csv(folder / "compas-rows.csv")
    compas = compas[compas.days_b_screening_arrest.abs() <= 30]
    compas = compas[compas.race.isin(["African-American", "Caucasian"])]
    features = compas[["sex", "age", "age_cat", "juv_fel_count", "priors_count", "c_charge_degree"]]
    yield "COMPAS", features, compas.two_year_recid, compas.race == "Caucasian"


def halves(features, y, s, task, seed):
    """Rows to fit and new rows. A group that is seen is a feature, for every method."""
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    first, second = np.array_split(np.random.default_rng(seed).permutation(len(y)), 2)
    features = features.assign(group=s.astype(int)) if task.sees_group else features
    encoder = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", min_frequency=50, sparse_output=False),
    )
    X = encoder.fit(features.iloc[first]).transform(features)
    return [Rows(X[at], y.to_numpy(int)[at], s.to_numpy(int)[at]) for at in (first, second)]


def loss_at(gap, points):
    """The least loss of a coin toss between two of the (gap, loss) points, within this gap."""
    within = [point for point in points if point[0] <= gap]
    beyond = [point for point in points if point[0] > gap]
    mixed = [np.interp(gap, *zip(*pair, strict=True)) for pair in product(within, beyond)]
    return min([loss for _, loss in within] + mixed)


def one_split(task, rows, new):
    """For each method: its gap, loss and seconds at δ, and its loss at a held-out gap of δ."""

    def point(forecasts):
        return task.gap(forecasts, new), task.loss(forecasts, new)

    ends = [point(_peers.shrinkage(task, rows, new, delta)[0]) for delta in (0, 1)]
    figures = {}
    for name, method in _peers.methods(task).items():
        runs = {delta: method(task, rows, new, delta) for delta in LEVELS}
        points = [point(forecasts) for forecasts, _ in runs.values()]
        seconds = np.median([seconds for _, seconds in runs.values()])
        figures[name] = (*point(runs[DELTA][0]), seconds, loss_at(DELTA, points + ends))
    return figures


def peers():
    if (folder := data_folder()) is None:
        yield "The post-processor's benchmark needs --data."
        return
    yield from _peers.missing()
    for table, *columns in tables(folder):
        yield f"\n| {table} | method | gap | loss | loss at gap {DELTA} | above ours | fit |"
        yield "|---|---|---|---|---|---|---|"
        for task in TASKS:
            parts = [halves(*columns, task, seed) for seed in range(SPLITS)]
            with threadpool_limits(1):  # on fits this small, more threads only spin
                splits = [one_split(task, *part) for part in parts]
            figures = {name: np.array([split[name] for split in splits]) for name in splits[0]}
            for name, runs in figures.items():
                gap, loss, seconds, at_gap = runs.mean(axis=0)
                excess = runs[:, -1] - figures["PostProcessor"][:, -1]
                versus = f"{excess.mean():+.4f} ± {excess.std(ddof=1) / SPLITS**0.5:.4f}"
                label, versus = (title(task), "") if name == "PostProcessor" else ("", versus)
                shown = f"{gap:.3f} | {loss:.4f} | {at_gap:.4f} | {versus} | {duration(seconds)}"
                yield f"| {label} | {name} | {shown} |"


def title(task):
    kind = "decisions" if task.decides else "forecasts"
    return f"{kind}, {task.subject_to}, {'seen' if task.sees_group else 'unseen'}"


BENCHMARKS = [peers]
