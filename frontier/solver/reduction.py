"""Smaller games with the same frontier, which more methods can bound.

A constraint goes if no way of playing can break it. Outcomes between the least and the greatest go
if Nature does as well by mixing those two. The evidence is then written out for the whole game.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from frontier.game.criteria import BUILT_IN, PARITY
from frontier.game.game import Game
from frontier.solver.bounds.ceilings import ceilings
from frontier.solver.bracketing import Bracket
from frontier.solver.evidence import SLACK, Direction, Guarantee, Line, Mixture


@dataclass(frozen=True, eq=False)
class Reduction:
    whole: Game
    game: Game
    kept: np.ndarray  # for each of the whole game's criteria
    places: list[int]  # of its levels among the whole game's
    levels: list[np.ndarray]

    def restored(self, brackets: list[Bracket]) -> Iterator[tuple[int, Bracket]]:
        strategies: dict[int, np.ndarray] = {}  # what the points shared, they still share
        for place, found in zip(self.places, brackets, strict=True):
            if self.game is self.whole:
                yield place, found
                continue
            line, mixture = found.line, found.mixture
            if id(line.strategy) not in strategies:
                strategies[id(line.strategy)] = self._strategy(line.strategy)
            parts = tuple((weight, self._guarantee(part)) for weight, part in mixture.parts)
            line = self._line(line, strategies[id(line.strategy)])
            yield place, replace(found, line=line, mixture=Mixture(mixture.upper, parts))

    def _line(self, line: Line, strategy: np.ndarray) -> Line:
        lengths = [part.stop - part.start for part in self.whole.payoffs.slices]
        points, prices = np.zeros(sum(lengths)), np.zeros(len(lengths) - 1)
        points[np.repeat(self.kept, lengths)] = line.direction.points
        prices[self.kept[1:]] = line.direction.prices
        return replace(line, direction=Direction(points, prices), strategy=strategy)

    def _guarantee(self, guarantee: Guarantee) -> Guarantee:
        bounds = ceilings(self.whole).copy()
        bounds[self.kept] = guarantee.bounds
        return Guarantee(guarantee.response, bounds)

    def _strategy(self, strategy: np.ndarray) -> np.ndarray:
        outcomes, ends = self.whole.rules.outcomes, self.game.rules.outcomes
        if outcomes == ends:
            return strategy
        whole = np.zeros((*strategy.shape[:2], len(outcomes)))
        low, high = map(outcomes.index, ends)
        whole[..., low] = strategy[..., 0]
        whole[..., high] = 1 - strategy[..., 0]  # so that the two sum to exactly 1
        return whole


def reductions_of(game: Game, levels: Sequence[np.ndarray]) -> list[Reduction]:
    """One for each set of constraints that can bind, among the rows of levels."""
    places: dict[tuple[bool, ...], list[int]] = {}
    for place, row in enumerate(levels):
        places.setdefault((True, *_can_bind(game, row)), []).append(place)
    found = []
    for listed, members in places.items():
        kept = np.array(listed)
        rows = [levels[place][kept[1:]] for place in members]
        found.append(Reduction(game, _reduced(game, kept), kept, members, rows))
    return found


def _can_bind(game: Game, levels: np.ndarray) -> list[bool]:
    if game.nature.is_fixed:  # one LP is exact, whatever its constraints
        return [True] * len(levels)
    binds = (ceilings(game)[1:] > levels + SLACK).tolist()
    # Every method knows the ceiling of parity, and its levels gain from sharing their evidence.
    return [True, *binds[1:]] if game.rules.subject_to == PARITY else binds


def _reduced(game: Game, kept: np.ndarray) -> Game:
    rules, count = game.rules, len(game.rules.also)
    reduced = replace(
        rules,
        subject_to=rules.subject_to if rules.subject_to is not None and kept[1] else None,
        also=tuple(
            pair for pair, stays in zip(rules.also, kept[len(kept) - count :], strict=True) if stays
        ),
    )
    if _only_the_ends_matter(game, kept):
        ends = min(rules.outcomes), max(rules.outcomes)
        reduced = replace(reduced, outcomes=ends)
    return game if reduced == rules else Game(game.distribution, reduced)


def _only_the_ends_matter(game: Game, kept: np.ndarray) -> bool:
    """Whether each criterion is affine in the outcome, or is the squared loss, which is convex."""
    rules = game.rules
    if rules.is_binary or not all(isinstance(y, Real) and math.isfinite(y) for y in rules.outcomes):
        return False
    outcomes = np.array(rules.outcomes, dtype=float)
    low, high = outcomes.argmin(), outcomes.argmax()
    shares = (outcomes - outcomes[low]) / np.ptp(outcomes)

    def is_affine(part: slice) -> bool:
        rows = np.arange(game.table.shape[0]).reshape(game.payoffs.shape)
        table = game.table[:, part]
        least, most = (table[rows[:, :, end].ravel()] for end in (low, high))
        misses = (
            abs(table[rows[:, :, y].ravel()] - (1 - share) * least - share * most).max()
            for y, share in enumerate(shares)
        )
        return max(misses) <= 1e-14 * abs(table).max()

    def serves(name: str, part: slice) -> bool:
        if name and not (BUILT_IN[name].uses_reward and rules.reward):
            return BUILT_IN[name].affine or name == "loss"
        return is_affine(part)

    criteria = zip(rules.built_in_names, game.payoffs.slices, kept, strict=True)
    return all(serves(name, part) for name, part, stays in criteria if stays)
