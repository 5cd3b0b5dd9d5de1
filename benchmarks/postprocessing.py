"""The post-processor beside its peers, on held-out rows of Adult and COMPAS.

`--data` holds UCI's adult.test, and compas-rows.csv with ProPublica's columns.
"""

import os
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

import frontier as fr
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


def postprocessor_defaults():
    """On Adult by sex, with the group unseen and every option at its default."""
    from sklearn.metrics import log_loss, roc_auc_score

    if (folder := data_folder()) is None:
        yield "The post-processor's benchmark needs --data."
        return
    (_, *columns), task, figures = next(tables(folder)), TASKS[0], {}
    for seed in range(2 * SPLITS):
        rows, new = halves(*columns, task, seed)
        model = fr.PostProcessor(_peers.learner(), random_state=0)
        model.fit(rows.X, rows.y, sensitive_features=rows.s)
        for name, one in {"the model": model.estimator_, "post-processed": model}.items():
            forecasts = one.predict_proba(new.X)[:, 1]
            gaps = [task.gap(answers, new) for answers in (forecasts, one.predict(new.X))]
            scores = [score(new.y, forecasts) for score in (log_loss, roc_auc_score)]
            zeros = np.sum(forecasts == 0)
            figures.setdefault(name, []).append([*gaps, task.loss(forecasts, new), *scores, zeros])
    yield "| Adult | gap of forecasts | gap of `predict` | Brier | log loss | AUC | zeros |"
    yield "|---|---|---|---|---|---|---|"
    for name, runs in figures.items():
        *means, zeros = np.mean(runs, axis=0)
        yield f"| {name} | {' | '.join(f'{mean:.4f}' for mean in means)} | {zeros:g} |"


def regressions(folder):
    """Each table's name, features, targets and groups."""
    (_, adult, _, sex), (_, compas, _, race) = tables(folder)
    yield "Adult, weekly hours", adult.drop(columns="hours_per_week"), adult.hours_per_week, sex
    yield "COMPAS, prior charges", compas.drop(columns="priors_count"), compas.priors_count, race


def one_regression(rows, new, sees_group):
    """For each method: its distance, error and seconds, and its error at a distance of δ."""
    from scipy.stats import ks_2samp
    from sklearn.linear_model import Ridge

    def point(predictions):
        distance = ks_2samp(*(predictions[new.s == s] for s in (0, 1)), method="asymp").statistic
        return distance, np.mean((predictions - new.y) ** 2)

    model = fr.RegressionPostProcessor(Ridge(), sees_group=sees_group, random_state=0)
    model, seconds = _peers.fitted(model, rows, sensitive_features=rows.s)
    own, levels = model.estimator_.predict(new.X), np.linspace(0, 0.1, 11)
    ends = [point(np.full(len(own), rows.y.mean())), point(own)]
    ours = [
        point(model.set_params(delta=d).predict(new.X, sensitive_features=new.s)) for d in levels
    ]
    figures = {
        "the model": (*ends[1], np.nan, loss_at(DELTA, ends)),
        "ours, δ = 0.05": (*ours[5], seconds, loss_at(DELTA, ours + ends)),
        "ours, δ = 0": (*ours[0], seconds, np.nan),
    }
    if sees_group and _peers.EQUIPY in os.environ:
        fair, seconds = _peers.equipy(model.estimator_.predict(rows.X), rows.s, own, new.s)
        # Its `epsilon` is this share of the model's own prediction.
        theirs = [point((1 - share) * fair + share * own) for share in np.linspace(0, 0.5, 11)]
        figures["EquiPy"] = (*theirs[0], seconds, loss_at(DELTA, theirs + ends))
    return figures


def regression_peers():
    if (folder := data_folder()) is None:
        yield "The post-processor's benchmark needs --data."
        return
    if _peers.EQUIPY not in os.environ:
        yield f"EquiPy is left out: set {_peers.EQUIPY} to a Python that has it."
    yield f"| task | method | distance | squared error | at distance {DELTA} | above ours | fit |"
    yield "|---|---|---|---|---|---|---|"
    for (table, *columns), seen in product(regressions(folder), (True, False)):
        parts = [halves(*columns, Task(False, seen, PARITY), seed) for seed in range(SPLITS)]
        with threadpool_limits(1):
            splits = [one_regression(*part, seen) for part in parts]
        figures = {name: np.array([split[name] for split in splits]) for name in splits[0]}
        for name, runs in figures.items():
            distance, loss, seconds, at_gap = runs.mean(axis=0)
            excess = runs[:, -1] - figures["ours, δ = 0.05"][:, -1]
            versus = f"{excess.mean():+.3f} ± {excess.std(ddof=1) / SPLITS**0.5:.3f}"
            cells = [f"{distance:.3f}", f"{loss:.2f}", f"{at_gap:.2f}", versus, f"{seconds:.2f} s"]
            shown = " | ".join("" if "nan" in cell else cell for cell in cells)
            yield f"| {table}, {'seen' if seen else 'unseen'} | {name} | {shown} |"


BENCHMARKS = [postprocessor_defaults, peers, regression_peers]
