"""Opens a PostProcessor that release 1.1.0 pickled, and tunes it again from the rows that it holds.

It keeps its estimators and its options. Stored again, it holds no row.
"""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from frontier.postprocessing.chances import Scores
from frontier.postprocessing.goal import Goal
from frontier.postprocessing.models import Model, Models
from frontier.postprocessing.rows import KnownStrata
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


class OldFit(NamedTuple):
    """What the estimator needs to tune itself again."""

    options: dict[str, Any]  # those of the goal, as they were at the fit
    scores: Scores
    rows: Any
    seed: int

    def truth(self, goal: Goal) -> Truth:
        old, each = self.rows, np.arange(len(self.rows.group))
        return Truth(goal, old.groups, old.group, old.outcome, np.ones(len(each)), 0 * each, each)


def upgrade(state: dict[str, Any]) -> OldFit | None:
    """Brings a pickle's state up to date, and takes out the rows of any fit."""
    state.update(dict.fromkeys(NEW_OPTIONS))
    if (old := state.pop("_tuning", None)) is None:
        return None
    labels, was, scored = tuple(state["classes_"].tolist()), old.truth, vars(old)["_scores"]
    whole, of_group = Model(state["estimator_"], labels), state["group_estimator_"]
    of_group = () if of_group is None else (Model(of_group, tuple(range(was.groups))),)
    state.update(_models=Models(whole, (whole,), of_group), _strata=KnownStrata(), _tables=[])
    state.update(strata_=(), positive=labels[1])  # the last label, as it always was
    outcome = np.column_stack([1 - scored.outcome, scored.outcome])
    seed = int(state.pop("_draws").arguments[0])
    return OldFit(vars(was.goal), Scores(outcome, scored.group, outcome), was, seed)
