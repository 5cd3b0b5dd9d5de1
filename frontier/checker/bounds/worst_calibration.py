"""The response for the worst group's calibration."""

from frontier.base.files import Document
from frontier.checker.game import PARITY
from frontier.checker.setting import Promise, Setting, stored_delta


def midrange(setting: Setting, parameters: Document) -> Promise:
    setting.require_unaware("midrange")
    setting.require_both_ends("midrange")
    delta = stored_delta(parameters)
    return setting.in_each_group(max(setting.law.tv - delta, 0) / 2 + setting.rho) | {PARITY: delta}


TWINS = {"midrange": midrange}
