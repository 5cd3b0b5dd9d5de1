"""The closed forms, written a second time, and the figures that a file derives from them."""

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import EXACT, TOLERANCE
from frontier.checker.game import PARITY, Game
from frontier.checker.nature import Nature


class Formulas:
    """Those of one frontier. They are for two groups, and group-calibration against a parity."""

    def __init__(self, game: Game, nature: Nature) -> None:
        self._game, self._nature, law = game, nature, game.law
        is_the_papers = game.has_tau and game.built_in_names[:-1] == ["group-calibration"]
        is_a_pair = len(law.groups) == 2 and not law.overlaps
        self._apply = is_the_papers and is_a_pair and game.is_binary and not nature.is_observed
        self._reach = nature.awareness + (1 - nature.awareness) * law.tv if self._apply else 0.0
        if self._apply and nature.has_own_signal:
            self._reach = nature.reaches[0, 1]
            meet = larger_group_reach(game, nature) <= self._reach + TOLERANCE
            self._apply = meet and game.subject_to == PARITY
        has_grid_formula = nature.name in ("aware", "unaware") and game.subject_to == PARITY
        self._step = _grid_step(game) if self._apply and has_grid_formula else None

    def closed_form(self, tau: float | None) -> float | None:
        if tau is None or not self._apply:
            return None
        tv = self._game.law.tv
        return float(max(self._reach - tau * tv, self._nature.awareness * (1 - tv)))

    def sampling_interval(self, point: Document, document: Document) -> list[float] | None:
        if not (self._step and document["tv_interval"]):
            return None

        def at(tv: float) -> float:
            if document["held_fixed"] == "tau":
                return self._on_grid(point["tau"], tv)
            return self._on_grid(1.0 if point["delta"] > tv else point["delta"] / (tv or 1), tv)

        return sorted(map(at, document["tv_interval"]))

    def cross_check(self, point: Document) -> Document | None:
        game, tau, lower = self._game, point["tau"], point["lower"]
        published = self.closed_form(tau)
        if published is None or (game.is_continuous and self._nature.has_own_signal):
            return None
        on_grid = self._on_grid(tau, game.law.tv) if self._step else None
        low, high = (
            (published, published + _widest_step(game)) if on_grid is None else [on_grid] * 2
        )
        if lower > high + EXACT:
            verdict = "disagrees"
        elif lower < low - EXACT:
            verdict = "unfinished" if point["timed_out"] else "disagrees"
        else:
            verdict = "grid" if lower > published + EXACT else "agrees"
        figures = {"numerical": lower, "published": published, "on_grid": on_grid}
        return {"nature": self._nature.name, "tau": tau, **figures, "verdict": verdict}

    def _on_grid(self, tau: float, tv: float) -> float:
        step = self._step or 0.0
        return 1 - tv * min(tau, 1 - step) if self._nature.awareness else max(tv - tau * tv, step)


def larger_group_reach(game: Game, nature: Nature) -> float:
    """T, for two groups. In each context, Nature chooses which of them has the higher rate."""
    laws, signal = game.law.conditionals, nature.signal
    larger = laws.argmax(axis=1)
    lead, smaller = laws[:, 1] - laws[:, 0], laws.min(axis=1)
    totals = np.zeros((2, len(laws)))
    for chances in signal.T:
        for total, sign in zip(totals, (1, -1), strict=True):
            total += (lead * chances[larger] + sign * smaller * (chances[0] - chances[1])).clip(0)
    return float(totals.max(axis=0).sum())


def _widest_step(game: Game) -> float:
    """The most that the grid can add to a closed form."""
    actions = np.sort(np.array(game.actions, dtype=float))
    if (actions[0], actions[-1]) != (0, 1):
        return np.inf
    return 0.0 if game.is_continuous else np.diff(actions).max()


def _grid_step(game: Game) -> float | None:
    if not game.is_forecasting or game.is_continuous or len(game.actions) < 2:
        return None
    steps = len(game.actions) - 1
    actions = np.sort(np.array(game.actions, dtype=float))
    is_even = (abs(actions - np.arange(steps + 1) / steps) < 1e-14).all()
    return 1 / steps if is_even else None
