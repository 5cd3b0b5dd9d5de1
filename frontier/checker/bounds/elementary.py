"""The responses that serve many criteria at once."""

from frontier.checker.entries import require
from frontier.checker.game import NO_GAP
from frontier.checker.setting import Promise, Setting


def best_constant(setting: Setting, _: object) -> Promise:
    return {"regret": 0.0, **NO_GAP}


def mean(setting: Setting, _: object) -> Promise:
    promise = _informed(setting) | NO_GAP
    if "equalized-payoffs" in setting.game.names:
        promise["equalized-payoffs"] = setting.nature.reaches.max()
    return setting.for_squared_loss(promise)


def coin(setting: Setting, _: object) -> Promise:
    a = setting.forecasts
    require(a[0] <= 0.5 <= a[-1], "coin needs an action on each side of ½")
    loss = 0.25 + (0.5 - a[a <= 0.5].max()) * (a[a >= 0.5].min() - 0.5)
    promise = {
        "calibration": 0.5,
        **setting.in_each_group(0.5),
        **NO_GAP,
        "regret": loss,
        "group-regret": setting.law.shares.max() * loss,
        "equalized-payoffs": 0.0,
        "loss": loss,
    }
    return setting.for_squared_loss(promise)


def follow(setting: Setting, _: object) -> Promise:
    setting.require_unaware("follow")
    promise = _informed(setting) | setting.in_each_group(setting.rho)
    promise["group-regret"] = 0.0
    promise["equalized-payoffs"] = promise["loss"] * setting.law.tv
    return setting.for_squared_loss(promise)


def _informed(setting: Setting) -> Promise:
    """The action nearest q loses most at 0, at 1, or midway between two actions."""
    a = setting.forecasts
    q = (a[1:] + a[:-1]) / 2
    loss = max(a[0] ** 2, (1 - a[-1]) ** 2, ((q - a[:-1]) ** 2 + q * (1 - q)).max(initial=0.0))
    return {
        "calibration": setting.rho,
        "regret": 0.0,
        "loss": 0.25 if setting.game.is_continuous else loss,
    }


TWINS = {"best-constant": best_constant, "mean": mean, "coin": coin, "follow": follow}
