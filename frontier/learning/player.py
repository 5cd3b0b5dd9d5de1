"""The Player's state. It is built from what the Player may know, and never sees Q itself."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from frontier.base.codec import Floats, Integers, key
from frontier.base.errors import whole_number
from frontier.game.game import Game
from frontier.game.measures import Range
from frontier.game.moves import Moves
from frontier.game.payoffs import Payoffs
from frontier.game.rules import Rules
from frontier.learning import arrays as at
from frontier.learning.arrays import NO_LIMIT, condition_count, conditions_of, new_arrays
from frontier.learning.plug_in import PlugIn
from frontier.learning.projection import set_prices
from frontier.learning.rounds import FAILED, NO_SUGGESTION, choose, play, record, unfinished
from frontier.learning.targets import Target
from frontier.live.forgetting import retention

CHUNK = 2**15  # rounds in one compiled call
SHORTEST_PHASE = 1024  # once forgetting has stopped the doubling; each phase costs a solve
FORGOTTEN = 1e-100  # a weight below this is dropped, before it slows the arithmetic


@dataclass(frozen=True)
class Knowledge:
    """What the Player is told. It has `targets`, or finds its own by `plug_in`."""

    targets: list[list[float]] | None = None  # (ε, δ) for each phase; the last one stays
    plug_in: PlugIn | None = None
    posteriors: np.ndarray | None = None  # (contexts, atoms), proportional to P(s|x)
    shares: np.ndarray | None = None  # of the atoms, where those posteriors hold
    scale: np.ndarray | None = None  # Q's 1/γ, if it is to steer by that and not by who came

    @classmethod
    def about(
        cls,
        game: Game,
        knows: str,
        target: Target,
        estimates: list[list[float]] | None,
        *,
        is_drawn_from_q: bool = False,
    ) -> "Knowledge":
        if knows == "nothing":
            return cls(estimates, None if estimates else PlugIn.in_game(game, target))
        targets = estimates or [[target.epsilon, target.delta or 0.0]]
        scale = game.scale if is_drawn_from_q else None
        if knows == "target":
            return cls(targets, scale=scale)
        return cls(targets, posteriors=game.masses, shares=game.masses.sum(axis=0), scale=scale)


@dataclass(frozen=True)
class PlayerState:
    """The parts of the Player's arrays that play changes."""

    sums: Floats
    overall_sums: Floats
    counts: Floats
    overall_counts: Floats
    arrivals: Floats
    clock: Floats  # the rounds, those that were steered, and the latest one's weight
    known: Integers
    tallies: Annotated[Floats, key("notes")]
    levels: Floats
    thresholds: Floats


class Player:
    def __init__(
        self,
        rules: Rules,
        payoffs: Payoffs,
        kinds: np.ndarray,
        nature: Moves,
        knowledge: Knowledge,
        half_life: float | None = None,
    ) -> None:
        self.rules, self.payoffs, self.half_life = rules, payoffs, half_life
        self.contexts, self.atoms, self.rounds = len(kinds), payoffs.shape[1], 0
        self.arrays = new_arrays(rules, payoffs, kinds, nature)
        self.arrays.book[at.CLOCK, at.GROWTH] = 1 / retention(half_life)
        self._conditions, self._pause = conditions_of(payoffs), 1
        self.tell(knowledge, nature)

    @classmethod
    def in_game(cls, game: Game, knowledge: Knowledge, half_life: float | None = None) -> "Player":
        return cls(game.rules, game.payoffs, game.kinds, game.nature, knowledge, half_life)

    def tell(self, knowledge: Knowledge, nature: Moves) -> None:
        """Take up what is told of Q and of Nature's limits, and keep the history."""
        self.knowledge = knowledge
        self.arrays = self.arrays._replace(limits=np.array(nature.limits, order="C"))
        book, layout, _, tallies, *_ = self.arrays
        if knowledge.posteriors is not None:
            totals = knowledge.posteriors.sum(axis=1, keepdims=True)
            layout[at.SIZES, at.KNOWN] = known = len(totals)
            tallies[:known, : self.atoms] = 1 / self.atoms
            np.divide(knowledge.posteriors, totals, tallies[:known, : self.atoms], where=totals > 0)
        if knowledge.shares is not None:
            book[at.KNOWN_SHARES, : self.atoms] = np.maximum(knowledge.shares, FORGOTTEN)
        if knowledge.scale is not None:
            book[at.KNOWN_SCALE, self._conditions] = knowledge.scale
            layout[at.SIZES, at.BY_KNOWN_SHARES] = 1
        if knowledge.targets:
            self._aim()

    def choose(self, x: int, suggestion: float, uniform: float, steers: bool = True) -> int:
        if (action := choose(*self.arrays, x, suggestion, steers, uniform)) == FAILED:
            raise unfinished()
        return action

    def chances(self) -> np.ndarray:
        """The p of its latest choice."""
        book, layout, *_ = self.arrays
        p, count = np.zeros(len(self.rules.actions)), layout[at.SIZES, at.SUPPORTED]
        p[layout[at.SUPPORT, :count]] = book[at.CHANCES, :count]
        return p

    def chances_at(self, x: int) -> np.ndarray:
        """The p that it would play now. No choice is counted."""
        steered = self.steered
        self.choose(x, NO_SUGGESTION, 0.0)
        self.arrays.book[at.CLOCK, at.STEERED] = steered
        return self.chances()

    def pretend(self, p: np.ndarray) -> None:
        """Show an adversary another forecaster's p in place of its own."""
        book, layout, *_ = self.arrays
        (support,) = p.nonzero()
        layout[at.SIZES, at.SUPPORTED] = count = len(support)
        layout[at.SUPPORT, :count], book[at.CHANCES, :count] = support, p[support]

    def record(self, x: int, s: int, a: int, outcome: float) -> None:
        book, layout, weights, tallies, _, _, _, _ = self.arrays
        record(book, layout, weights, tallies, x, s, a, outcome)
        self.advance(1)

    def play(self, steers: bool, *columns: np.ndarray) -> np.ndarray:
        """The actions for at most `room` contexts, atoms, outcomes, suggestions and uniforms."""
        actions = np.empty(len(columns[0]), dtype=np.int64)
        if not play(*self.arrays, steers, *columns, actions):  # type: ignore[call-arg]
            raise unfinished()
        self.advance(len(actions))
        return actions

    @property
    def room(self) -> int:
        """How many rounds compiled code may record before `advance` is called."""
        return min(self._pause - self.rounds, CHUNK)

    def advance(self, recorded: int) -> None:
        """Count rounds that have been recorded, and begin a phase if one is due."""
        self.rounds += recorded
        if self.rounds < self._pause:
            return
        self._set_pause()
        if self.half_life:
            self._rescale()
        if self.rounds % self._phase_length() == 0:
            self._aim()

    def _phase_length(self) -> int:
        """Phases double, until they are about as long as its memory."""
        doubling = _power_below(self.rounds)
        if self.half_life and self.knowledge.plug_in:
            return min(doubling, max(_power_below(self.half_life), SHORTEST_PHASE))
        return doubling

    def _set_pause(self) -> None:
        step = self._phase_length()
        if self.half_life:  # weights grow by at most 2^256 between two pauses
            step = min(step, _power_below(256 * self.half_life))
        self._pause = (self.rounds // step + 1) * step

    def _rescale(self) -> None:
        """Give the latest round the weight 1 again."""
        book, layout, _, tallies, *_ = self.arrays
        weight, known = book[at.CLOCK, at.WEIGHT], layout[at.SIZES, at.KNOWN]
        counted, outcomes = tallies[known:, : self.atoms], tallies[:, at.OUTCOME_SUM : at.KIND]
        for part in (book[at.SUMS], book[at.COUNTS], book[at.ARRIVALS], counted, outcomes):
            part /= weight
            part[abs(part) < FORGOTTEN] = 0.0
        outcomes[known:][~counted.any(axis=1)] = 0.0
        book[at.CLOCK, at.WEIGHT] = 1.0

    def _aim(self) -> None:
        book, _, _, tallies, *_ = self.arrays
        targets, plug_in = self.knowledge.targets, self.knowledge.plug_in
        delta: float | None
        if targets:
            epsilon, delta = targets[min(max(self.rounds.bit_length() - 1, 0), len(targets) - 1)]
        else:
            assert plug_in is not None
            counts = tallies[: self.contexts, : self.atoms] / book[at.CLOCK, at.WEIGHT]
            if (estimate := plug_in.target(counts, self.rounds)) is None:
                return
            epsilon, delta = estimate
        self.levels[:] = min(epsilon, NO_LIMIT), *self.rules.levels(delta)

    @property
    def levels(self) -> np.ndarray:
        """Those that it aims at. They are NO_LIMIT, and play is free, until it has a target."""
        return self.arrays.book[at.LEVELS, : len(self.rules.names)]

    @property
    def steered(self) -> int:
        return int(self.arrays.book[at.CLOCK, at.STEERED])

    def violations(self, *, is_recent: bool = False) -> np.ndarray:
        """Each criterion's, over the people who came. NaN where they are too few to define it."""
        book = self.arrays.book
        rows = (at.SUMS, at.COUNTS) if is_recent else (at.OVERALL_SUMS, at.OVERALL_COUNTS)
        sums, counts = book[rows[0], : self.payoffs.size], book[rows[1], self._conditions]
        came = counts > at.FADED * (book[at.CLOCK, at.WEIGHT] if is_recent else 1)
        means = np.divide(sums, counts, out=np.zeros_like(sums), where=came)
        found = []
        for measure, part in zip(self.payoffs.measures, self.payoffs.slices, strict=True):
            mean, has_mean = (one[part].reshape(measure.parts, -1) for one in (means, came))
            needed = 1
            if isinstance(measure, Range):  # an absent group takes the place of one that came
                mean = np.where(has_mean, mean, mean[range(len(mean)), has_mean.argmax(1), None])
                needed = min(2, mean.shape[1])
            is_defined = has_mean.sum(axis=1).max() >= needed
            found.append(measure.violation(mean.ravel()) if is_defined else np.nan)
        return np.array(found)

    def distance(self, levels: np.ndarray) -> float:
        """From the mean that it steers by to the target of these levels."""
        book, layout = self.arrays.book.copy(), self.arrays.layout
        book[at.LEVELS, : len(levels)] = levels
        set_prices(book, layout, False)
        shares = book[at.COUNTS, self._conditions] / book[at.COUNTS, at.EVERYONE]
        if self.knowledge.scale is not None:
            shares = 1 / self.knowledge.scale
        return float(np.linalg.norm(book[at.PRICES, : len(shares)] * shares))

    def state(self) -> PlayerState:
        """Views of its own arrays, and no copies."""
        book, layout, _, tallies, *_ = self.arrays
        size, conditions = self.payoffs.size, condition_count(int(layout[at.SIZES, at.GROUPS]))
        return PlayerState(
            sums=book[at.SUMS, :size],
            overall_sums=book[at.OVERALL_SUMS, :size],
            counts=book[at.COUNTS, :conditions],
            overall_counts=book[at.OVERALL_COUNTS, :conditions],
            arrivals=book[at.ARRIVALS, : self.atoms],
            clock=book[at.CLOCK, : at.GROWTH],
            known=layout[at.SIZES, at.KNOWN : at.KNOWN + 1],
            tallies=tallies[: self.contexts, : at.KIND],
            levels=self.levels,
            thresholds=book[at.THRESHOLDS, : layout[at.SIZES, at.SEGMENTS]],
        )

    def restore(self, stored: PlayerState) -> None:
        """Take up a saved state. Compiled code trusts these numbers, so they are checked."""
        for name, array in vars(self.state()).items():
            values = getattr(stored, name).reshape(array.shape)
            if not name.endswith("sums") and (values < 0).any():
                raise ValueError(f"its {name} are out of range")
            array[:] = values
        rounds, _, weight = stored.clock
        totals = np.array([stored.arrivals.sum(), self.arrays.tallies[:, at.VISITS].sum()])
        is_weighed = np.allclose(totals, stored.counts[at.EVERYONE], rtol=1e-6)
        if not (is_weighed and rounds == stored.overall_counts[at.EVERYONE] and 1 <= weight < 1e80):
            raise ValueError("its counts of rounds disagree")
        if stored.known[0] > self.contexts or (stored.known[0] and self.knowledge.shares is None):
            raise ValueError("its known contexts do not fit")
        self.rounds = int(rounds)
        self._set_pause()

    def add_kind(self, kind: int, payoffs: Payoffs) -> None:
        """Give the next kind of context its payoffs. The array grows by doubling."""
        weights = self.arrays.weights
        if kind == len(weights):
            weights = np.r_[weights, np.zeros_like(weights)]
        weights[kind, ..., : payoffs.shape[3]] = payoffs.terms.weights[0]
        self.arrays = self.arrays._replace(weights=weights)

    def add_context(self, kind: int) -> int:
        """Number a new context, where Nature is free. The tallies grow by doubling."""
        tallies, limits, x = self.arrays.tallies, self.arrays.limits, self.contexts
        if x == len(tallies):
            tallies = np.r_[tallies, np.zeros((max(x, 8), tallies.shape[1]))]
        if (limits[-1] != (0, 1)).any():
            limits = np.r_[limits, Moves.free(self.arrays.signal, 2).limits]
        tallies[x, at.KIND] = kind
        self.arrays = self.arrays._replace(tallies=tallies, limits=limits)
        self.contexts += 1
        return x


def own_generator(seed: int) -> np.random.Generator:
    """Not `default_rng(seed)`: people drawn from that would know the Player's draws in advance."""
    return np.random.default_rng([whole_number(seed, "The seed", 0), *b"learner"])


def _power_below(number: float) -> int:
    """The largest power of two that is at most this, or 1."""
    return 1 << max(int(number).bit_length() - 1, 0)
