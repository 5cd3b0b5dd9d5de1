"""The Blackwell strategy for a caller's own loop."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.base.codec import decode, encode, finite_or_null
from frontier.base.errors import InputError, notify, one_of
from frontier.base.files import Document, new_document, read_document, reading
from frontier.base.labels import LabelFinder, listing
from frontier.base.paths import PathLike
from frontier.game.criteria import GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.kinds import Kinds
from frontier.game.levels import one_level
from frontier.game.moves import Moves
from frontier.game.nature import NatureLike, nature_of
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.game.stored import OwnFunctions
from frontier.learning.arrays import NO_LIMIT
from frontier.learning.contexts import Contexts
from frontier.learning.group_cells import atom_of_cells
from frontier.learning.player import Knowledge, Player, own_generator
from frontier.learning.plug_in import PlugIn
from frontier.learning.rounds import NO_SUGGESTION
from frontier.learning.saved import Matching, SavedAtoms, SavedGenerator, SavedLearner
from frontier.learning.targets import (
    Estimates,
    aimed,
    check_grid,
    check_outcomes,
    checked_knowledge,
)
from frontier.live.forgetting import checked_half_life
from frontier.live.groups import Groups, Membership
from frontier.live.loop import Live, Pending, Ticket, chance
from frontier.population.distribution import Distribution
from frontier.population.encoder import Encoder

ABOUT_SUGGESTIONS = (
    "The learner guards against the worst Nature, and drops a suggestion whenever that helps. Its "
    "forecasts can be less accurate than a constant, and need not keep your model's order. To "
    "narrow a model's parity gap and keep its accuracy, use the corrector: frontier.Corrector in "
    "Python, or the command frontier correct."
)


@dataclass(eq=False, slots=True)
class _Choice(Ticket):
    context: int
    action: int


@documented
class Learner(Live):
    """Forecasts so that the criteria approach their levels, whatever the outcomes are.

    It gives up accuracy to do so. To narrow a real model's parity gap, use `Corrector`. Any thread
    may call it, and a call that is refused changes nothing.

    Parameters
    ----------
    Q : Distribution, optional
    groups : list, optional
        In place of Q, which it then learns as it goes. Give `tau` or `delta` alone, or
        `epsilon` and `delta`.
    {level}
    {learner}
    half_life : float, optional
        Forget: a round that lies this many back weighs half as much as the latest, in the means
        that it steers by and in its estimates. Recent figures are then given beside overall ones.
    new_contexts : {"refuse", "add"}, optional
        What to do with a context that Q lacks. It refuses by default, and adds if there is no Q.
    {nature}
    {game}

    Examples
    --------
    >>> learner = Learner(groups=["a", "b"], actions=11, tau=0.5)
    >>> learner.predict("young")
    0.5
    >>> learner.update(outcome=1, group="a")
    """

    def __init__(
        self,
        Q: Distribution | None = None,
        *,
        groups: Iterable[Hashable] | None = None,
        tau: float | None = None,
        delta: float | None = None,
        epsilon: float | None = None,
        knows: str | None = None,
        targets: Estimates = None,
        new_contexts: str | None = None,
        seed: int = 0,
        half_life: float | None = None,
        nature: NatureLike = "aware",
        actions: Actions = 101,
        minimize: CriterionLike = GROUP_CALIBRATION,
        subject_to: CriterionLike | None = PARITY,
        also: Also = None,
        radius: float | None = None,
        reward: Reward | None = None,
        outcomes: Iterable[Any] | None = None,
    ) -> None:
        super().__init__()
        self._coding = None if Q is None else Q.coding
        if (Q is None) == (groups is None):
            raise InputError("Give either Q or groups=[...].")
        if targets is not None and epsilon is not None:
            raise InputError("targets replaces epsilon. Give one of them.")
        rules = Rules.checked(
            nature=nature,
            actions=actions,
            minimize=minimize,
            subject_to=subject_to,
            also=also,
            radius=radius,
            reward=reward,
            outcomes=outcomes,
        )
        if targets is None or Q is not None or tau is not None or delta is not None:
            tau, delta = one_level(rules, tau, delta)
        new_contexts = new_contexts or ("add" if Q is None else "refuse")
        adds = one_of(new_contexts, ("refuse", "add"), "value of new_contexts") == "add"
        self._rng = own_generator(seed)
        half_life = checked_half_life(half_life)
        if Q is None:
            membership = Membership.disjoint(Groups.checked(groups))
            check_grid(rules, len(membership.labels))
            contexts = Contexts([], Encoder(range(0), keep_case=False), adds)
            knowledge = Knowledge(_without_q(rules, knows, tau, delta, epsilon, targets))
            if not adds:
                raise InputError("A learner with no Q knows no context, so it must add new ones.")
            moves = Moves.free(rules.nature.matrix(membership.labels), len(rules.outcomes))
        else:
            game, knows = Game(Q, rules), knows or "all"
            if knows == "nothing" and targets is None:  # it has no use for Q's own target
                check_grid(rules, game.groups)
                check_outcomes(Q, rules)
                knowledge = Knowledge(checked_knowledge(knows, epsilon, targets))
            else:
                aim = aimed(game, knows, tau, delta, epsilon, targets)
                knowledge = Knowledge.about(game, knows, *aim)
            # A model that learned the contexts could not be saved, so only its labels are matched.
            encoder = Q.encoder if type(Q.encoder) is Encoder else Encoder(Q.contexts)
            encoder = replace(encoder, keep_case=Q.encoder.keep_case, reading=Q.encoder.reading)
            named = Groups(Q.groups, encoder.keep_case)
            membership = Membership(named, Q.atoms.labels, Q.atoms.groups)
            contexts, moves = Contexts(Q.contexts, encoder, adds), game.nature
        if not knowledge.targets:
            rates = None if Q is None or rules.nature.is_free else Q.atoms.outcome_rates
            knowledge = _plugging_in(rules, tau, delta, membership, contexts, rates)
        self._start(rules, membership, contexts, moves, knowledge, half_life)

    def _start(
        self,
        rules: Rules,
        membership: Membership,
        contexts: Contexts,
        nature: Moves,
        knowledge: Knowledge,
        half_life: float | None,
    ) -> None:
        self._rules, self._membership, self._contexts = rules, membership, contexts
        self._kinds = Kinds(rules, membership.labels, membership.atom_groups)
        self._outcomes = {label: float(y) for y, label in enumerate(rules.outcomes)}
        self._pending: Pending[_Choice] = Pending("outcome")
        self._is_warned = not rules.is_forecasting
        kinds = self._kinds.of_all(list(contexts.numbers))
        self._player = Player(rules, self._kinds.payoffs(), kinds, nature, knowledge, half_life)

    def predict(self, x: Any, suggestion: Any = None, key: Hashable = None) -> Any:
        """The action for a context.

        Parameters
        ----------
        x : label
            One of Q's contexts, or a value that `Q.context_of` matches to one.
        suggestion : optional
            Your model's forecast. It plays the nearest action while it is within its target, and
            otherwise ignores it, which can cost much of the model's accuracy.
        key : optional
            Pairs the forecast with its outcome: text, a number, a tuple of them, a date or a UUID.
            Forecasts with no key are answered oldest first.
        """
        wish = NO_SUGGESTION if suggestion is None else self._position(suggestion)
        with self._lock:
            key = self._pending.free_key(key)
            if suggestion is not None and not self._is_warned:
                self._is_warned = True
                notify(ABOUT_SUGGESTIONS)
            context = self._context(x)
            action = self._player.choose(context, wish, self._rng.random())
            self._pending.add(_Choice(key, context, action))
        return self._rules.actions[action]

    def action_chances(self, x: Any) -> np.ndarray:
        """The chance of each action, were it asked to predict now with no suggestion.

        Parameters
        ----------
        x : label
            The context.
        """
        with self._lock:
            return self._player.chances_at(self._context(x))

    def update(self, outcome: Any, group: Any, key: Hashable = None) -> None:
        """Learn the outcome and the group of a forecast.

        Parameters
        ----------
        outcome : number or label
        group : label
            Matched as `Q.context_of` matches, so 1 finds "1", and a raw cell is renamed or binned
            as in Q's table. A tuple names an intersection. If groups overlap, give the person's
            intersection, or the set of their groups.
        key : optional
            The forecast's key. With none, it is the oldest forecast without a key.
        """
        s, y = self._atom(group), self._outcome(outcome)
        with self._lock:
            choice = self._pending.find(key)
            self._pending.discard(choice)
            self._player.record(choice.context, s, choice.action, y)

    def forget(self, key: Hashable = None) -> None:
        """Stop waiting for a forecast's outcome. It then counts for nothing.

        Parameters
        ----------
        key : optional
            The forecast's key. With none, it is the oldest forecast without a key.
        """
        with self._lock:
            self._pending.discard(self._pending.find(key))

    @property
    def groups(self) -> tuple[Hashable, ...]:
        """The groups' labels."""
        return self._membership.groups.labels

    @property
    def rounds(self) -> int:
        """How many outcomes it has learned."""
        with self._lock:
            return self._player.rounds

    @property
    def pending(self) -> int:
        """How many forecasts await their outcome."""
        with self._lock:
            return len(self._pending)

    @property
    def violations(self) -> dict[str, float | None]:
        """Each criterion's violation so far, with each group's means over its members who came.

        It is None before any outcome, and for a gap until two groups have had one.
        """
        return self._violations(is_recent=False)

    @property
    def recent_violations(self) -> dict[str, float | None] | None:
        """With a `half_life`, the violations that it steers by: recent rounds weigh more."""
        return self._violations(is_recent=True) if self.half_life else None

    @property
    def half_life(self) -> float | None:
        """In rounds, or None if it never forgets."""
        return self._player.half_life

    @property
    def target(self) -> dict[str, float] | None:
        """The level that it now aims at for each criterion; None while it has no estimate.

        The objective's is infinite while the frequencies so far give it no finite bound.
        """
        with self._lock:
            aims = [
                math.inf if level == NO_LIMIT else level for level in self._player.levels.tolist()
            ]
        levels: dict[str, float] = {}
        for name, level in zip(self._rules.names, aims, strict=True):
            levels[name] = min(level, levels.get(name, level))  # `also` may repeat a criterion
        return levels if min(aims) < math.inf else None

    def _violations(self, *, is_recent: bool) -> dict[str, float | None]:
        with self._lock:
            values = self._player.violations(is_recent=is_recent)
        return dict(zip(self._rules.names, map(finite_or_null, values), strict=True))

    def __repr__(self) -> str:
        with self._lock:
            recent = f"recent_violations={self.recent_violations}, " if self.half_life else ""
            return (
                f"Learner(nature={self._rules.nature.name!r}, rounds={self.rounds:,}, "
                f"pending={self.pending:,}, violations={self.violations}, {recent}"
                f"target={self.target})"
            )

    @classmethod
    def load(
        cls, path: PathLike, *, criteria: Iterable[Criterion] = (), reward: Reward | None = None
    ) -> "Learner":
        """Open a saved learner.

        Parameters
        ----------
        path : str or path
            A file that `save` wrote.
        criteria, reward : optional
            Its custom criteria and reward, if it has any. Files hold no code.
        """
        document, self = read_document(path, ["learner"]), cls.__new__(cls)
        Live.__init__(self)
        own = OwnFunctions(tuple(criteria), reward)
        with reading(path):
            saved = decode(SavedLearner, document)
            saved.check()
            self._coding = saved.coding
            rules = saved.rules(nature_of(saved.nature, saved.signal), saved.radius, own)
            encoder = saved.encoder()
            membership = saved.membership(encoder.keep_case)
            contexts = Contexts(saved.contexts, encoder, saved.adds_contexts)
            signal = rules.nature.matrix(membership.labels)
            limits = saved.limits.reshape(-1, signal.shape[1], 2)
            knowledge = Knowledge(saved.targets, shares=saved.known_shares)
            if not saved.targets:
                levels = one_level(rules, saved.tau, saved.delta)
                knowledge = _plugging_in(rules, *levels, membership, contexts, saved.outcome_rates)
            nature = Moves(signal, limits, len(rules.outcomes))
            half_life = checked_half_life(saved.half_life)
            self._start(rules, membership, contexts, nature, knowledge, half_life)
            self._player.restore(saved.state)
            for choice in (*((None, *pair) for pair in saved.unkeyed), *saved.keyed):
                self._pending.add(_Choice(*choice))
            self._rng = saved.generator.resumed()
        return self

    def _document(self) -> Document:
        rules, player, pending = self._rules, self._player, list(self._pending)
        atoms = SavedAtoms(self._membership.labels, self._membership.atom_groups)
        plug_in = player.knowledge.plug_in
        saved = SavedLearner(
            **SavedLearner.fields_of(rules),
            nature=rules.nature.name,
            signal=rules.nature.signal,
            radius=rules.radius,
            half_life=player.half_life,
            groups=self.groups,
            atoms=atoms if len(atoms.groups) > 1 else None,
            contexts=tuple(self._contexts.numbers),
            adds_contexts=self._contexts.adds,
            matching=Matching.of(self._contexts.encoder),
            coding=self._coding,
            limits=player.arrays.limits,
            known_shares=player.knowledge.shares,
            targets=player.knowledge.targets,
            tau=plug_in.tau if plug_in else None,
            delta=plug_in.delta if plug_in else None,
            outcome_rates=plug_in.outcome_rates if plug_in else None,
            state=player.state(),
            unkeyed=[(one.context, one.action) for one in pending if one.key is None],
            keyed=[(one.key, one.context, one.action) for one in pending if one.key is not None],
            generator=SavedGenerator.of(self._rng),
        )
        return new_document("learner", encode(saved))

    def _constants(self) -> list[object]:
        rules = self._rules
        functions = [rules.reward, *(criterion.payoff for criterion in rules.custom.values())]
        return [rules, self._membership, self._contexts.encoder, *functions]

    def _position(self, suggestion: Any) -> float:
        rules = self._rules
        if rules.is_forecasting:
            return chance(suggestion, "The suggestion")
        if suggestion not in rules.actions:
            raise InputError(f"The suggestion must be one of {listing(rules.actions)}.")
        return float(rules.forecasts[rules.actions.index(suggestion)])

    def _atom(self, group: Any) -> int:
        try:
            return self._membership.atom(group)
        except InputError:
            coding, encoder = self._coding, self._contexts.encoder
            if not coding or (s := atom_of_cells(group, self._membership, coding, encoder)) is None:
                raise
        return s

    def _outcome(self, outcome: Any) -> float:
        """The outcome's number. A fraction counts as a mixture of 0 and 1."""
        try:
            return self._outcomes[outcome]
        except (KeyError, TypeError):
            pass
        if not self._rules.is_binary:
            if (y := LabelFinder(self._rules.outcomes, keep_case=True).position(outcome)) is None:
                raise InputError(f"The outcome must be one of {listing(self._rules.outcomes)}.")
            return float(y)
        fraction = chance(outcome, "The outcome")
        if 0 < fraction < 1 and (names := self._rules.non_affine()):
            raise InputError(f"{names[0]} needs an outcome of 0 or 1, not {outcome!r}.")
        return fraction

    def _context(self, x: Any) -> int:
        if (number := self._contexts.get(x)) is not None:
            return number
        label = self._contexts.new_label(x)
        known, kind = self._kinds.count, self._kinds.of(label)
        if kind == known:
            self._player.add_kind(kind, self._kinds.payoffs(kind))
        self._contexts.numbers[label] = number = self._player.add_context(kind)
        return number


def _without_q(
    rules: Rules,
    knows: str | None,
    tau: float | None,
    delta: float | None,
    epsilon: float | None,
    targets: Estimates,
) -> list[list[float]] | None:
    """The targets of a learner with no Q, or None if it is to find its own."""
    if not rules.nature.is_free or knows == "all" or rules.custom or rules.reward:
        raise InputError(
            'The observed Nature, knows="all", and custom criteria or rewards need a Q. To learn '
            'it all the same, build the learner on a rough Q with knows="target" or "nothing".'
        )
    if targets is None and (knows == "target" or (knows is None and epsilon is not None)):
        if epsilon is None or tau is not None:
            raise InputError("With no Q, give tau or delta alone, or both epsilon and delta.")
        targets = [(epsilon, delta or 0.0)]
    return checked_knowledge(knows or "nothing", epsilon, targets)


def _plugging_in(
    rules: Rules,
    tau: float | None,
    delta: float | None,
    membership: Membership,
    contexts: Contexts,
    outcome_rates: np.ndarray | None,
) -> Knowledge:
    names = contexts.numbers, membership.groups.labels, membership.labels, membership.atom_groups
    return Knowledge(plug_in=PlugIn(rules, tau, delta, *names, outcome_rates))
