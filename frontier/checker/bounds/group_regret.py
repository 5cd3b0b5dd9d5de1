"""The responses for group-regret against parity."""

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import numbers, require
from frontier.checker.game import NO_GAP, PARITY
from frontier.checker.setting import Promise, Setting, stored_delta


def centre(setting: Setting, _: object) -> Promise:
    return {"group-regret": _apart(setting) + _rounding(setting, "centre"), **NO_GAP}


def shrink(setting: Setting, parameters: Document) -> Promise:
    setting.require_unaware("shrink")
    delta, tv = stored_delta(parameters), setting.law.tv
    pooled = 1 - delta / tv if delta < tv else 0.0
    regret = pooled**2 * _apart(setting) + _rounding(setting, "shrink")
    return {"group-regret": regret, PARITY: delta}


def blend(setting: Setting, parameters: Document) -> Promise:
    weights = numbers(parameters["weights"], (setting.groups,), "blend's list of weights")
    require((weights >= 0).all() and weights.any(), "blend needs weights of at least 0")
    pulls = setting.law.masses * (weights / weights.max())
    totals = pulls.sum(axis=1, keepdims=True)
    say = np.divide(pulls, totals, out=np.zeros_like(pulls), where=totals > 0)
    regrets = (setting.law.masses * (1 - say) ** 2).sum(axis=0)
    return {
        "group-regret": setting.nature.awareness**2 * regrets.max() + _rounding(setting, "blend")
    }


def _rounding(setting: Setting, name: str) -> float:
    """What a group's regret gains when a forecast is rounded at random to two actions."""
    require(not setting.game.has_custom_reward, f"{name} needs the default reward")
    setting.require_both_ends(name)
    return setting.law.shares.max() * setting.rho**2


def _apart(setting: Setting) -> float:
    """The most that Nature can make min_c max_s γ_s·(c − q̄_s)²."""
    widths = setting.law.shares**-0.5
    return (setting.nature.reaches / np.add.outer(widths, widths)).max() ** 2


TWINS = {"centre": centre, "shrink": shrink, "blend": blend}
