"""Upper bounds. Violations are convex, so a mixture of responses keeps the mixture of bounds."""

import math
import pkgutil
from functools import cached_property
from importlib import import_module

import numpy as np

from frontier.base.files import Document, unknown_certificate
from frontier.checker import bounds, ceilings
from frontier.checker.entries import TOLERANCE, chances, number, numbers, position, require
from frontier.checker.setting import Promise, Setting

TWINS = {
    kind: twin
    for module in pkgutil.iter_modules(bounds.__path__, f"{bounds.__name__}.")
    for kind, twin in getattr(import_module(module.name), "TWINS", {}).items()
}


class UpperBounds:
    """Checks the points of one frontier, which often share a policy."""

    def __init__(self, setting: Setting, policies: list[Document]) -> None:
        self._setting, self._names, self._policies = setting, setting.game.names, policies
        self._proved: dict[tuple[str, int], np.ndarray] = {}

    def check(self, point: Document, levels: list[float]) -> tuple[float, bool]:
        """Raise a Flaw unless `upper` follows. Give the responses' bound, and if it is SCIP's."""
        upper, parts = number(point["upper"], "upper"), point["responses"]
        require(parts, "no response stands behind upper")
        weights = chances([part["weight"] for part in parts], "responses' weights")
        played = [(weight, part) for weight, part in zip(weights, parts, strict=True) if weight]
        with np.errstate(all="ignore"):  # a bound that overflows fails the comparisons below
            objective, *constraints = np.sum([w * self._bounds(part) for w, part in played], axis=0)
        for name, bound, level in zip(self._names[1:], constraints, levels, strict=True):
            require(
                bound <= level + TOLERANCE,
                f"the responses keep {name} within {bound:.10g}, and its level is {level:.10g}",
            )
        require(
            objective <= upper + TOLERANCE,
            f"upper is {upper:.10g}, but its responses give {objective:.10g}",
        )
        for _, part in played:
            stored = [math.inf if bound is None else bound for bound in part["bounds"]]
            require(
                len(stored) == len(self._names)
                and (self._bounds(part) - TOLERANCE <= stored).all(),
                f"the stored bounds of {part['response']} are below those that it proves",
            )
        return objective, any(part["response"] == "scip" for _, part in played)

    def _bounds(self, part: Document) -> np.ndarray:
        kind = part["response"]
        if kind == "scip":
            return numbers(part["bounds"], (len(self._names),), "SCIP's bound").clip(0)
        parameters = part["parameters"]
        if kind == "policy":
            parameters = self._policies[position(part["policy"], len(self._policies), "policy")]
        if (key := (kind, id(parameters))) not in self._proved:
            promise = TWINS[kind](self._setting, parameters)
            listed = self._listed(promise, is_computed=kind == "policy")
            self._proved[key] = np.minimum(listed, self._ceilings)
        proved = self._proved[key]
        # A constraint's own ceiling is dear, so it is computed only where the file relies on it.
        for index, stored in enumerate(part["bounds"][: len(proved)]):
            if index and stored is not None and proved[index] > stored + TOLERANCE / 10:
                proved[index] = min(proved[index], self._setting.once(ceilings.computed, index))
        return proved

    def _listed(self, promise: Promise, *, is_computed: bool = False) -> np.ndarray:
        """A theorem says nothing of a user's criterion, even one with a built-in's name."""
        names = self._names if is_computed else self._setting.game.built_in_names
        return np.array([promise.get(name, math.inf) for name in names])

    @cached_property
    def _ceilings(self) -> np.ndarray:
        return self._listed(ceilings.by_name(self._setting))


def require_known(frontier: Document) -> None:
    """A response that a later release added asks for an upgrade, whatever else the file holds."""
    for point in frontier["points"]:
        for part in point["responses"]:
            if part["response"] != "scip" and part["response"] not in TWINS:
                raise unknown_certificate(part["response"])
