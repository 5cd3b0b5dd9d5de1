"""Opens a PostProcessor that release 1.1.0 pickled, and tunes it again from the rows that it holds.

It keeps its estimators and its options. Stored again, it holds no row.
"""

from importlib import import_module
from typing import Any

import numpy as np

from frontier.postprocessing.cells import checked_cells
from frontier.postprocessing.chances import Scores
from frontier.postprocessing.models import Model, Models
from frontier.postprocessing.rows import KnownStrata
from frontier.postprocessing.thresholds import declared_cut
from frontier.postprocessing.truth import Truth

NEW_OPTIONS = ("positive", "threshold", "limit_decisions", "confidence")
# A pickle looks its classes up by name. These are gone, and the others only lend their names.
GONE = {"prices": ("Pricing", "PricedPolicy"), "cells": ("CellPolicy",), "draws": ("_copied",)}


class Relic:
    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments


for _module, _names in GONE.items():
    for _name in _names:
        setattr(import_module(f"{__package__}.{_module}"), _name, Relic)


def upgrade(model: Any) -> None:
    vars(model).update(dict.fromkeys(NEW_OPTIONS))
    if (old := vars(model).pop("_tuning", None)) is None:
        return
    was, seed = old.truth, int(model._draws.arguments[0])
    model.positive = model.classes_.tolist()[1]  # as it always was
    # Options that were set after the fit had no effect, and have none now.
    asked = {name: getattr(model, name) for name in ("minimize", "subject_to", "actions")}
    vars(model).update(vars(was.goal))
    goal = model._with_cut(model._goal(), declared_cut(model.estimator_, model.classes_, 1))
    vars(model).update(asked)

    whole, of_group = Model(model.estimator_, model._labels), model.group_estimator_
    of_group = () if of_group is None else (Model(of_group, tuple(range(was.groups))),)
    model._models = Models(whole, (whole,), of_group)
    model._strata, model.strata_, model._tables = KnownStrata(), (), []

    rows = np.arange(len(was.group))
    truth = Truth(goal, was.groups, was.group, was.outcome, np.ones(len(rows)), 0 * rows, rows)
    outcome = np.column_stack([1 - old._scores.outcome, old._scores.outcome])
    scores, cells = Scores(outcome, old._scores.group, outcome), checked_cells(model.cells, truth)
    model._tune(scores, truth, model._delta(goal), cells, None, np.random.default_rng(seed))
