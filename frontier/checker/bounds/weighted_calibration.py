"""The responses for calibration weighted by the groups' shares."""

from frontier.checker.bounds.group_calibration import lighter_sides
from frontier.checker.game import PARITY, WEIGHTED
from frontier.checker.setting import Promise, Setting


def pool(setting: Setting, _: object) -> Promise:
    reach = setting.law.tv if setting.nature.is_unaware else 1.0
    error = reach * lighter_sides(setting.law.shares[None])
    return {WEIGHTED: setting.rho * sum(setting.law.shares) + error, PARITY: 0.0}


def median(setting: Setting, _: object) -> Promise:
    return {WEIGHTED: setting.rho * sum(setting.law.shares) + setting.once(_overlap)}


def _overlap(setting: Setting) -> float:
    return lighter_sides(setting.law.masses)


TWINS = {"weighted-pool": pool, "weighted-median": median}
