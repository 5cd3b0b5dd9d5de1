"""The Blackwell strategy for a caller's own loop."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.base.codec import decode, encode
from frontier.base.errors import InputError, notify, one_of, whole_number
from frontier.base.files import Document, new_document, read_document, reading
from frontier.base.labels import LabelFinder, listing
from frontier.base.paths import PathLike
from frontier.game.criteria import GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.docstrings import documented
from frontier.game.game import Game
from frontier.game.kinds import Kinds
from frontier.game.levels import one_level
from frontier.game.nature import Nature
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.game.stored import OwnFunctions
from frontier.learning.contexts import Contexts
from frontier.learning.player import Knowledge, Player
from frontier.learning.rounds import NO_SUGGESTION, STEERED, choose, record
from frontier.learning.saved import Matching, SavedAtoms, SavedGenerator, SavedLearner
from frontier.learning.targets import Estimates, aimed, checked_knowledge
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
        In place of Q, which it then learns as it goes. Give `tau` alone, or `epsilon` and `delta`.
    {level}
    {learner}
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
        nature: str = "aware",
        actions: Actions = 101,
        minimize: CriterionLike = GROUP_CALIBRATION,
        subject_to: CriterionLike | None = PARITY,
        also: Also = None,
        radius: float | None = None,
        reward: Reward | None = None,
        outcomes: Iterable[Any] | None = None,
    ) -> None:
        super().__init__()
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
        self._rng = np.random.default_rng(whole_number(seed, "The seed", 0))
        if Q is None:
            membership = Membership.disjoint(Groups.checked(groups))
            count = len(membership.labels)
            knowledge = _without_q(rules, count, knows, tau, delta, epsilon, targets)
            if not adds:
                raise InputError("A learner with no Q knows no context, so it must add new ones.")
            contexts = Contexts([], Encoder(range(0), keep_case=False), adds)
            limits = Nature.free(rules.nature.cells(count), 2).limits
        else:
            game, knows = Game(Q, rules), knows or "all"
            target, estimates = aimed(game, knows, tau, delta, epsilon, targets)
            knowledge, limits = Knowledge.about(game, knows, target, estimates), game.nature.limits
            # A model that learned the contexts could not be saved, so only its labels are matched.
            encoder = Q.encoder if type(Q.encoder) is Encoder else Encoder(Q.contexts)
            encoder = replace(encoder, keep_case=Q.encoder.keep_case)
            named = Groups(Q.groups, encoder.keep_case)
            membership = Membership(named, Q.atoms.labels, Q.atoms.groups)
            contexts = Contexts(Q.contexts, encoder, adds)
        self._start(rules, membership, contexts, limits, knowledge)

    def _start(
        self,
        rules: Rules,
        membership: Membership,
        contexts: Contexts,
        limits: np.ndarray,
        knowledge: Knowledge,
    ) -> None:
        self._rules, self._membership, self._contexts = rules, membership, contexts
        self._kinds = Kinds(rules, membership.labels, membership.atom_groups)
        self._outcomes = {label: float(y) for y, label in enumerate(rules.outcomes)}
        self._pending: Pending[_Choice] = Pending("outcome")
        self._is_warned = not rules.is_forecasting
        kinds = self._kinds.of_all(list(contexts.numbers))
        self._player = Player(rules, self._kinds.payoffs(), kinds, limits, knowledge)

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
            context, player = self._context(x), self._player
            action = choose(player.memory, player.aim, context, wish, self._rng.random())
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
            context, player = self._context(x), self._player
            steered = player.memory.clock[STEERED]
            choose(player.memory, player.aim, context, NO_SUGGESTION, 0.0)
            player.memory.clock[STEERED] = steered  # no choice was made
            return player.aim.stage.player.copy()

    def update(self, outcome: Any, group: Any, key: Hashable = None) -> None:
        """Learn the outcome and the group of a forecast.

        Parameters
        ----------
        outcome : number or label
        group : label
            Matched as `Q.context_of` matches, so 1 finds "1". A tuple names an intersection. If
            groups overlap, give the person's intersection, or the set of their groups.
        key : optional
            The forecast's key. With none, it is the oldest forecast without a key.
        """
        s, y = self._membership.atom(group), self._outcome(outcome)
        with self._lock:
            choice, player = self._pending.find(key), self._player
            self._pending.discard(choice)
            phase_end = player.phase_end
            record(player.memory, choice.context, s, choice.action, y)
            if player.rounds == phase_end:
                player.begin_phase()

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
        """Each criterion's violation so far; None before any outcome or estimate of γ."""
        with self._lock:
            player, scale = self._player, self._player.scale()
            if scale is None or not player.rounds:
                return dict.fromkeys(self._rules.names)
            values = player.payoffs.violations(player.memory.sums * scale / player.rounds)
        return dict(zip(self._rules.names, values.tolist(), strict=True))

    @property
    def target(self) -> dict[str, float] | None:
        """The level that it now aims at for each criterion; None while it has no estimate."""
        with self._lock:
            aim = self._player.aim
            levels: dict[str, float] = {}
            for name, level in zip(self._rules.names, aim.levels.tolist(), strict=True):
                levels[name] = min(level, levels.get(name, level))  # `also` may repeat a criterion
            return levels if aim.scale.any() else None

    def __repr__(self) -> str:
        with self._lock:
            return (
                f"Learner(nature={self._rules.nature.value!r}, rounds={self.rounds:,}, "
                f"pending={self.pending:,}, violations={self.violations}, target={self.target})"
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
            rules, encoder = saved.rules(saved.nature, saved.radius, own), saved.encoder()
            membership = saved.membership(encoder.keep_case)
            self._start(
                rules,
                membership,
                Contexts(saved.contexts, encoder, saved.adds_contexts),
                saved.limits.reshape(-1, rules.nature.cells(len(membership.labels)), 2),
                Knowledge(None, saved.known_scale, saved.targets, saved.tau),
            )
            self._player.restore(saved.state)
            for choice in (*((None, *pair) for pair in saved.unkeyed), *saved.keyed):
                self._pending.add(_Choice(*choice))
            self._rng = saved.generator.resumed()
        return self

    def _document(self) -> Document:
        rules, player, pending = self._rules, self._player, list(self._pending)
        atoms = SavedAtoms(self._membership.labels, self._membership.atom_groups)
        saved = SavedLearner(
            **SavedLearner.fields_of(rules),
            nature=rules.nature.value,
            radius=rules.radius,
            groups=self.groups,
            atoms=atoms if len(atoms.groups) > 1 else None,
            contexts=tuple(self._contexts.numbers),
            adds_contexts=self._contexts.adds,
            matching=Matching.of(self._contexts.encoder),
            limits=player.aim.limits,
            known_scale=player.knowledge.scale,
            targets=player.knowledge.targets,
            tau=player.knowledge.tau,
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

    def _outcome(self, outcome: Any) -> float:
        """The outcome's number. A fraction counts as a mixture of 0 and 1."""
        if isinstance(outcome, Hashable) and outcome in self._outcomes:
            return self._outcomes[outcome]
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
    groups: int,
    knows: str | None,
    tau: float | None,
    delta: float | None,
    epsilon: float | None,
    targets: Estimates,
) -> Knowledge:
    if not rules.nature.is_free or knows == "all" or rules.custom or rules.reward:
        raise InputError(
            'The observed Nature, knows="all", and custom criteria or rewards need a Q. To learn '
            'it all the same, build the learner on a rough Q with knows="target".'
        )
    if targets is None and (knows == "target" or (knows is None and tau is None)):
        if epsilon is None or tau is not None:
            raise InputError("With no Q, give tau alone, or both epsilon and delta.")
        targets = [(epsilon, delta or 0.0)]
    estimates = checked_knowledge(knows or "nothing", rules, groups == 2, tau, epsilon, targets)
    return Knowledge(targets=estimates, tau=tau)
