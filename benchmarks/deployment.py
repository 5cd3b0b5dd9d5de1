"""The post-processor on many rows, and how often `confidence=` holds. Times are the processor's."""

import os
import subprocess
import sys
import time

import numpy as np

import frontier as fr
from benchmarks.measuring import data_folder
from benchmarks.postprocessing import TASKS, halves, tables

RUNS = int(os.environ.get("RUNS", 100))
POPULATION = 100_000
# How far the features tell the group, and to how many values they are rounded.
FAMILIES = {"plain": (1.0, None), "faint groups": (0.15, None), "tied scores": (1.0, 1)}


def people(count, seed, shares=(0.5, 0.5), signal=1.0, rounding=None):
    """Features, outcomes, amounts and groups."""
    rng = np.random.default_rng(seed)
    s = rng.choice(len(shares), count, p=shares)
    X = rng.normal(size=(count, 4)) + signal * (np.outer(s, [0.5, 1, 0, 0]) + np.eye(4)[s])
    X = X if rounding is None else X.clip(-1, 2).round()
    score = 1.2 * X[:, 0] - X[:, 2] + 0.8 * X[:, 1] - 1.5
    return X, rng.logistic(size=count) < score, score + rng.normal(size=count), s


def one_large_fit(task, family):
    """Prints the seconds beyond the models' own fits, the peak megabytes, and the fitted gap."""
    import resource

    from sklearn.linear_model import LinearRegression, LogisticRegression

    def timed(kind):
        class Timed(kind):
            def fit(self, X, y):
                start = time.process_time()
                super().fit(X, y)
                fits.append(time.process_time() - start)
                return self

        return Timed()

    fits, count = [], 10**6 if task == "forecasts" else 10**5
    X, y, amounts, s = people(count, 0, (0.5, 0.3, 0.15, 0.05), *FAMILIES[family])
    options = {"group_estimator": timed(LogisticRegression), "random_state": 0}
    if task == "forecasts":
        model = fr.PostProcessor(timed(LogisticRegression), delta=0.02, **options)
    else:
        model, y = fr.RegressionPostProcessor(timed(LinearRegression), **options), amounts
    start = time.process_time()
    model.fit(X, y, sensitive_features=s)
    seconds = time.process_time() - start - sum(fits)
    curve, peak = model.tradeoff(delta=model.delta).fitted, resource.getrusage(resource.RUSAGE_SELF)
    gaps = f"{curve.model.gap:.3f} → {curve.points[0].gap:.3f}"
    print(f"{count:,} | {seconds:.0f} s | {peak.ru_maxrss / 1e3:.0f} MB | {gaps}")


def postprocessor_scale():
    yield "| task | scores | rows | time | peak memory | gap |\n|---|---|---|---|---|---|"
    for task in ("forecasts", "regression"):
        for family in FAMILIES:
            script = f"from {__name__} import *; one_large_fit({task!r}, {family!r})"
            done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
            yield f"| {task} | {family} | {done.stdout.decode().strip()} |"


def settings():
    """A name, a population as (X, y, s, weights), the rows of a sample, and a model."""
    from sklearn.linear_model import LinearRegression, LogisticRegression

    def classifier(**options):
        return fr.PostProcessor(LogisticRegression(max_iter=1000), **options)

    X, y, amounts, s = people(POPULATION, 0)
    weights = np.exp(0.5 * X[:, 2].clip(-2, 2))
    yield "made up, weighted", (X, y, s, weights), 20_000, classifier()
    regressor = fr.RegressionPostProcessor(
        LinearRegression(), delta=0.1, sees_group=True, actions=12
    )
    yield "made up, regression, seen", (X, amounts, s, None), 6_000, regressor
    X, y, _, s = people(POPULATION, 0, (0.6, 0.37, 0.03))
    yield "made up, a group of 3%", (X, y, s, None), 20_000, classifier(delta=0.15, actions=2)
    if (folder := data_folder()) is not None:
        adult, compas = (
            (*map(np.concatenate, zip(*halves(*columns, TASKS[0], 0), strict=True)), None)
            for _, *columns in tables(folder)
        )
        yield "Adult", adult, 8_000, classifier()
        odds = {"subject_to": "equalized-odds", "actions": 2, "sees_group": True}
        yield "COMPAS, equalized odds, seen", compas, 5_000, classifier(delta=0.15, **odds)


def on_population(model, population, count, seed):
    """The population's gap and loss after a fit on a sample of it, or NaN if that is refused."""
    X, y, s, weights = population
    at = np.random.default_rng(seed).integers(len(y), size=count)
    own = None if weights is None else weights[at]
    try:
        model.set_params(random_state=seed).fit(X[at], y[at], own, sensitive_features=s[at])
    except fr.InputError as refusal:
        if "cannot show" not in str(refusal):
            raise
        return np.nan, np.nan
    curve = model.tradeoff(X, y, sensitive_features=s, sample_weight=weights, delta=model.delta)
    (point,) = curve.held_out.points
    return max(point.gap, point.decision_gap or 0), point.loss


def postprocessor_confidence():
    """Samples are drawn with replacement, so the population's gap is known exactly."""
    yield "| population | rows | δ | confidence | refused | over δ | mean gap | loss |"
    yield "|---|---|---|---|---|---|---|---|"
    for name, population, count, model in settings():
        for confidence, runs in ((None, RUNS // 4), (0.95, RUNS)):
            model.set_params(confidence=confidence)
            gaps, losses = np.array(
                [on_population(model, population, count, i) for i in range(runs)]
            ).T
            counts = f"{np.isnan(gaps).sum()} | {np.sum(gaps > model.delta)} of {runs}"
            means = f"{np.nanmean(gaps):.3f} | {np.nanmean(losses):.4f}"
            asked = f"{count:,} | {model.delta} | {confidence or ''}"
            yield f"| {name} | {asked} | {counts} | {means} |"


BENCHMARKS = [postprocessor_scale, postprocessor_confidence]
