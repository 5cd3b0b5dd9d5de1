"""The responses for calibration weighted by the groups' shares."""

from frontier.checker.bounds.group_calibration import lighter_sides
from frontier.checker.game import NO_GAP, WEIGHTED
from frontier.checker.setting import Promise, Setting


def pool(setting: Setting, _: object) -> Promise:
    error = setting.nature.reaches.max() * lighter_sides(setting.law.shares[None])
    return {WEIGHTED: setting.rho * sum(setting.law.shares) + error, **NO_GAP}


def median(setting: Setting, _: object) -> Promise:
    return {WEIGHTED: setting.rho * sum(setting.law.shares) + setting.once(_overlap)}


def _overlap(setting: Setting) -> float:
    return setting.nature.awareness * lighter_sides(setting.law.masses)


TWINS = {"weighted-pool": pool, "weighted-median": median}
