"""The closed forms, written a second time, and the figures that a file derives from them."""

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import EXACT
from frontier.checker.game import PARITY, Game


def closed_form(game: Game, nature: str, tau: float | None) -> float | None:
    return (
        _frontier(nature, tau, game.law.tv, 0.0)
        if tau is not None and _has_one(game, nature)
        else None
    )


def sampling_interval(
    game: Game, nature: str, point: Document, document: Document
) -> list[float] | None:
    step = _grid_step(game)
    if not (step and _has_one(game, nature) and document["tv_interval"]):
        return None

    def at(tv: float) -> float:
        if document["held_fixed"] == "tau":
            return _frontier(nature, point["tau"], tv, step)
        return _frontier(
            nature, 1.0 if point["delta"] > tv else point["delta"] / (tv or 1), tv, step
        )

    return sorted(map(at, document["tv_interval"]))


def cross_check(game: Game, nature: str, point: Document) -> Document | None:
    tau, lower, step = point["tau"], point["lower"], _grid_step(game)
    published = closed_form(game, nature, tau)
    if published is None:
        return None
    on_grid = _frontier(nature, tau, game.law.tv, step) if step else None
    if on_grid is not None and lower > on_grid + EXACT:
        verdict = "disagrees"
    elif lower < (published if on_grid is None else on_grid) - EXACT:
        verdict = "unfinished" if point["timed_out"] else "disagrees"
    else:
        verdict = "grid" if lower > published + EXACT else "agrees"
    figures = {"numerical": lower, "published": published, "on_grid": on_grid}
    return {"nature": nature, "tau": tau, **figures, "verdict": verdict}


def _has_one(game: Game, nature: str) -> bool:
    is_the_papers = game.names == ["group-calibration", PARITY] and game.subject_to == PARITY
    has_two_groups = len(game.law.groups) == 2 and not game.law.overlaps
    return is_the_papers and has_two_groups and game.is_binary and nature != "observed"


def _frontier(nature: str, tau: float, tv: float, step: float) -> float:
    """On the even grid with this step. The published formulas are those of step 0."""
    return max(tv - tau * tv, step) if nature == "unaware" else 1 - tv * min(tau, 1 - step)


def _grid_step(game: Game) -> float | None:
    if not game.is_forecasting or len(game.actions) < 2:
        return None
    steps = len(game.actions) - 1
    actions = np.sort(np.array(game.actions, dtype=float))
    is_even = (abs(actions - np.arange(steps + 1) / steps) < 1e-14).all()
    return 1 / steps if is_even else None
