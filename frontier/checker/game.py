"""The game that a document describes, but for Nature and the level of the main constraint."""

import numpy as np

from frontier.base.files import Document
from frontier.base.labels import label_from_json
from frontier.checker.entries import number, require
from frontier.checker.law import Law

PARITY, DISTRIBUTIONS = "demographic-parity", "distribution-parity"
NO_GAP = {PARITY: 0.0, DISTRIBUTIONS: 0.0}  # of a response that ignores the context
ON_REWARDS = ("regret", "group-regret", "equalized-payoffs", "loss")
GIVEN_OUTCOMES = ("equalized-odds", "equal-opportunity")
WORST, WEIGHTED = "worst-group-calibration", "weighted-group-calibration"


class Game:
    """`names` is the objective, then the constraints."""

    def __init__(self, document: Document) -> None:
        self.law = Law(document["distribution"])
        self.actions = [label_from_json(action) for action in document["actions"]]
        self.outcomes = [label_from_json(outcome) for outcome in document["outcomes"]]
        require(self.actions and len(self.outcomes) > 1, "it lacks actions or outcomes")
        self.is_binary = self.outcomes == [0, 1]
        self.is_forecasting = all(
            isinstance(choice, int | float) and 0 <= choice <= 1
            for choice in self.actions + self.outcomes
        )
        self.has_custom_reward = bool(document["custom_reward"])
        self.custom = {
            name: {"measure": saved["measure"], "by_group": saved["by_group"]}
            for name, saved in document["custom_criteria"].items()
        }

        self.subject_to = document["subject_to"]
        main = [] if self.subject_to == "none" else [self.subject_to]
        self.names = [document["minimize"], *main, *document["also"]]
        self.built_in_names = ["" if name in self.custom else name for name in self.names]
        self.needs_fixed_outcomes = any(name in GIVEN_OUTCOMES for name in self.names)
        self.has_tau = bool(main) and self.built_in_names[1] in NO_GAP
        self.is_continuous = bool(document.get("continuous"))
        if self.is_continuous:
            self._require_a_continuum()
        self._also = [number(level, "a level") for level in document["also"].values()]

    def _require_a_continuum(self) -> None:
        """The actions are then the knots of a direction, and each payoff is known between them."""
        require(self.is_forecasting, "continuous actions are forecasts")
        knots = np.array(self.actions, dtype=float)
        is_rising = (knots[0], knots[-1]) == (0, 1) and (np.diff(knots) > 0).all()
        require(is_rising, "the continuum's actions do not rise from 0 to 1")
        unknown = ("", "regret", "group-regret", *ON_REWARDS * self.has_custom_reward)
        require(not set(unknown) & set(self.built_in_names), "a criterion needs a grid of actions")

    def levels(self, point: Document) -> list[float]:
        """The level of each constraint."""
        main = [] if self.subject_to == "none" else [number(point["delta"], "δ")]
        return main + self._also
