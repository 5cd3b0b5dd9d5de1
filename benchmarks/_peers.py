"""The post-processor and its peers, behind one signature.

Each takes a task, rows to fit, new rows and δ. It returns the new rows' forecasts, or for decisions
their chances of a 1, and the processor seconds of the whole fit.
"""

import json
import os
import subprocess
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

import frontier as fr

# Each names the interpreter of an environment that has the package.
EQUIPY = "EQUIPY_PYTHON"
ERROR_PARITY = "ERROR_PARITY_PYTHON"
PARITY, ODDS = "demographic-parity", "equalized-odds"


class Rows(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    s: np.ndarray


class Task(NamedTuple):
    decides: bool
    sees_group: bool
    subject_to: str

    def gap(self, forecasts, rows):
        parts = [rows.y >= 0] if self.subject_to == PARITY else [rows.y == 0, rows.y == 1]
        means = [[forecasts[p & (rows.s == s)].mean() for s in np.unique(rows.s)] for p in parts]
        return np.ptp(means, axis=1).max()

    def loss(self, forecasts, rows):
        return np.mean(np.abs(forecasts - rows.y) ** (1 if self.decides else 2))

    def played(self, scores):
        return (scores > 0.5).astype(float) if self.decides else scores


def learner():
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000)


def fitted(model, rows, **groups):
    start = time.process_time()
    model.fit(rows.X, rows.y, **groups)
    return model, time.process_time() - start


_last_fit = {}


def post_processor(task, rows, new, delta):
    """One fit serves every δ."""
    if _last_fit.get("rows") is not rows:
        options = {"subject_to": task.subject_to, "sees_group": task.sees_group, "random_state": 0}
        model = fr.PostProcessor(learner(), actions=2 if task.decides else None, **options)
        _last_fit.update(rows=rows, fit=fitted(model, rows, sensitive_features=rows.s))
    model, seconds = _last_fit["fit"]
    model.set_params(delta=delta)
    if task.decides:
        return model.mean_forecast(new.X, sensitive_features=new.s), seconds
    return model.predict_proba(new.X, sensitive_features=new.s)[:, 1], seconds


def shrinkage(task, rows, new, delta):
    """Towards the best constant, until the gap on the fitted rows is δ."""
    model, seconds = fitted(learner(), rows)
    own, later = (task.played(model.predict_proba(part.X)[:, 1]) for part in (rows, new))
    kept = min(1, delta / task.gap(own, rows))
    return kept * later + (1 - kept) * task.played(rows.y.mean()), seconds


def threshold_optimizer(task, rows, new, delta):
    from fairlearn.postprocessing import ThresholdOptimizer

    model = ThresholdOptimizer(
        estimator=learner(),
        constraints=task.subject_to.replace("-", "_"),
        tol=delta if task.subject_to == PARITY else None,  # it cannot relax equalized odds
    )
    model, seconds = fitted(model, rows, sensitive_features=rows.s)
    return model._pmf_predict(new.X, sensitive_features=new.s)[:, 1], seconds


def exponentiated_gradient(task, rows, new, delta):
    from fairlearn.reductions import DemographicParity, EqualizedOdds, ExponentiatedGradient

    # It bounds each group's distance from the overall mean, which for two is this part of the gap.
    bound = delta * np.bincount(rows.s).max() / len(rows.s)
    moment = DemographicParity if task.subject_to == PARITY else EqualizedOdds
    model = ExponentiatedGradient(learner(), moment(difference_bound=bound))
    model, seconds = fitted(model, rows, sensitive_features=rows.s)
    return model._pmf_predict(new.X)[:, 1], seconds


def error_parity(task, rows, new, delta):
    model, seconds = fitted(learner(), rows)
    job = {
        "constraint": task.subject_to.replace("-", "_"),
        "delta": delta,
        "scores": model.predict_proba(rows.X)[:, 1],
        "y": rows.y,
        "s": rows.s,
        "new_scores": model.predict_proba(new.X)[:, 1],
        "new_s": new.s,
    }
    chances, its_seconds = _asked(ERROR_PARITY, "_error_parity.py", job)
    return np.array(chances), seconds + its_seconds


def equipy(scores, s, new_scores, new_s):
    """The new rows' predictions at exact parity, and the seconds to fit and to give them."""
    job = {"scores": scores, "s": s, "new_scores": new_scores, "new_s": new_s}
    predictions, seconds = _asked(EQUIPY, "_equipy.py", job)
    return np.array(predictions), seconds


def _asked(python, script, job):
    worker = _worker(python, script)
    print(json.dumps(job, default=np.ndarray.tolist), file=worker.stdin, flush=True)
    if not (answer := worker.stdout.readline()):
        raise SystemExit(f"{script} failed. Check {python}.")
    return json.loads(answer)


@cache
def _worker(python, script):
    command = [os.environ[python], "-I", Path(__file__).with_name(script)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def missing():
    """How to get the peers that are not there."""
    if not find_spec("fairlearn"):
        yield "Fairlearn is left out: install the extra `peers`."
    if ERROR_PARITY not in os.environ:
        yield f"error-parity is left out: set {ERROR_PARITY} to a Python that has it."


def methods(task):
    """Those that can do the task, with the post-processor first."""
    has_fairlearn, thresholds = find_spec("fairlearn"), task.decides and task.sees_group
    found = {
        "PostProcessor": post_processor,
        "ThresholdOptimizer": thresholds and has_fairlearn and threshold_optimizer,
        "error-parity": thresholds and ERROR_PARITY in os.environ and error_parity,
        "ExponentiatedGradient": task.decides and has_fairlearn and exponentiated_gradient,
        "shrinkage": shrinkage,
    }
    return {name: method for name, method in found.items() if method}
