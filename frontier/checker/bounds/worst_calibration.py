"""The response for the worst group's calibration."""

from frontier.base.files import Document
from frontier.checker.game import NO_GAP, PARITY
from frontier.checker.setting import Promise, Setting, stored_delta


def midrange(setting: Setting, parameters: Document) -> Promise:
    setting.require_both_ends("midrange")
    delta = stored_delta(parameters)
    error, gap = setting.narrowed(max(setting.law.tv - delta, 0) / 2, 1.0, delta)
    return setting.in_each_group(error) | ({PARITY: gap} if delta else NO_GAP)


TWINS = {"midrange": midrange}
