"""The Blackwell strategy for a caller's own loop."""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from datetime import date
from itertools import islice
from typing import Any
from uuid import UUID

import numpy as np

from frontier.data.distribution import Distribution
from frontier.data.labels import label_from_json, label_to_json, listing, plain_label
from frontier.errors import InputError, number_within, one_of, whole_number
from frontier.game.criteria import GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.game import Game
from frontier.game.kinds import Kinds
from frontier.game.levels import one_level
from frontier.game.nature import Nature
from frontier.game.options import documented, game_options
from frontier.game.rules import Actions, Also, CriterionLike, Reward, Rules
from frontier.game.stored import StoredRules
from frontier.limits import MAX_CONTEXTS, MAX_GROUPS
from frontier.online.player import Knowledge, Player
from frontier.online.rounds import NO_SUGGESTION, choose, record
from frontier.online.targets import Estimates, checked_knowledge, target_of
from frontier.storage.codec import decode, encode, supplying
from frontier.storage.files import PathLike, new_document, read_document, reading, write_document


@documented
class Learner:
    """Forecasts so that the criteria approach their levels, whatever the outcomes are.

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
    >>> learner.predict("young", suggestion=0.31)
    0.3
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
        if (Q is None) == (groups is None):
            raise InputError("Give either Q or groups=[...].")
        if targets is not None and epsilon is not None:
            raise InputError("targets replaces epsilon. Give one of them.")
        rules = Rules.checked(nature=nature, **game_options(locals()))
        if targets is None or Q is not None or tau is not None or delta is not None:
            tau, delta = one_level(rules, tau, delta)
        new_contexts = new_contexts or ("add" if Q is None else "refuse")
        self._adds = one_of(new_contexts, ("refuse", "add"), "value of new_contexts") == "add"
        self._rng = np.random.default_rng(whole_number(seed, "The seed", 0))
        if Q is None:
            labels = _checked_groups(groups)
            knowledge = _without_q(rules, len(labels), knows, tau, delta, epsilon, targets)
            if not self._adds:
                raise InputError("A learner with no Q knows no context, so it must add new ones.")
            cells = rules.nature.cells(len(labels))
            self._start(rules, labels, [], Nature.free(cells, 2).limits, knowledge)
        else:
            built, knows = Game(Q, rules), knows or "all"
            estimates = checked_knowledge(knows, rules, built.groups, tau, epsilon, targets)
            knowledge = Knowledge.about(
                built, knows, target_of(built, tau, delta, epsilon, estimates), estimates
            )
            self._start(rules, Q.groups, Q.contexts, built.nature.limits, knowledge)

    def _start(
        self,
        rules: Rules,
        groups: Sequence[Hashable],
        contexts: Sequence[Hashable],
        limits: np.ndarray,
        knowledge: Knowledge,
    ) -> None:
        self._rules, self._kinds = rules, Kinds(rules, groups)
        self._groups = {label: s for s, label in enumerate(groups)}
        self._outcomes = {label: float(y) for y, label in enumerate(rules.outcomes)}
        self._contexts = {label: x for x, label in enumerate(contexts)}
        self._unkeyed: deque[tuple[int, int]] = deque()
        self._keyed: dict[Hashable, tuple[int, int]] = {}
        kinds = self._kinds.of_all(contexts)
        self._player = Player(rules, self._kinds.payoffs(), kinds, limits, knowledge)

    def predict(self, x: Hashable, suggestion: Any = None, key: Hashable = None) -> Any:
        """The action for context `x`; the one nearest `suggestion` whenever that is safe.

        A `key` pairs the forecast with its outcome. Those with no key are answered in order.
        """
        wish = NO_SUGGESTION if suggestion is None else self._position(suggestion)
        if key is not None and (key := _storable(key, "A key")) in self._keyed:
            raise InputError(f"The forecast with key {key!r} still awaits its outcome.")
        context = _find(self._contexts, x)
        if context is None:
            context = self._add_context(x)
        player = self._player
        action = choose(player.memory, player.aim, context, wish, self._rng.random())
        if key is None:
            self._unkeyed.append((context, action))
        else:
            self._keyed[key] = context, action
        return self._rules.actions[action]

    def update(self, outcome: Any, group: Hashable, key: Hashable = None) -> None:
        """Learn the outcome and the group of the forecast with this key, or else the oldest."""
        s, y = _find(self._groups, group), _find(self._outcomes, outcome)
        if s is None:
            raise InputError(f"Unknown group {group!r}. The groups are {listing(self.groups)}.")
        if y is None:
            y = self._fraction(outcome)
        if key is None and not self._unkeyed:
            raise InputError("No forecast awaits an outcome. Call predict first, or give its key.")
        if key is not None and _find(self._keyed, key) is None:
            raise InputError(f"No forecast with key {key!r} awaits an outcome.")
        context, action = (
            self._unkeyed.popleft() if key is None else self._keyed.pop(plain_label(key))
        )
        player = self._player
        phase_end = player.phase_end
        record(player.memory, context, s, action, y)
        if player.rounds == phase_end:
            player.begin_phase()

    @property
    def groups(self) -> tuple[Hashable, ...]:
        return tuple(self._groups)

    @property
    def rounds(self) -> int:
        """How many outcomes it has learned."""
        return self._player.rounds

    @property
    def pending(self) -> int:
        """How many forecasts await their outcome."""
        return len(self._unkeyed) + len(self._keyed)

    @property
    def violations(self) -> dict[str, float | None]:
        """Each criterion's violation so far; None before any outcome or estimate of γ."""
        player, scale = self._player, self._player.scale()
        if scale is None or not player.rounds:
            return dict.fromkeys(self._rules.names)
        values = player.payoffs.violations(player.memory.sums * scale / player.rounds)
        return dict(zip(self._rules.names, values.tolist(), strict=True))

    @property
    def target(self) -> dict[str, float] | None:
        """The level that it now aims at for each criterion; None while it has no estimate."""
        aim = self._player.aim
        levels: dict[str, float] = {}
        for name, level in zip(self._rules.names, aim.levels.tolist(), strict=True):
            levels[name] = min(level, levels.get(name, level))  # `also` may repeat a criterion
        return levels if aim.scale.any() else None

    def __repr__(self) -> str:
        return (
            f"Learner(nature={self._rules.nature.value!r}, rounds={self.rounds:,}, "
            f"pending={self.pending:,}, violations={self.violations}, target={self.target})"
        )

    def save(self, path: PathLike) -> None:
        """Write all of its state, atomically. Once loaded, it continues exactly as this would."""
        rules, player = self._rules, self._player
        aim, knowledge = player.aim, player.knowledge
        body = {
            **encode(StoredRules(**StoredRules.fields_of(rules))),
            "nature": rules.nature,
            "radius": rules.radius,
            "groups": [label_to_json(group) for group in self._groups],
            "contexts": [label_to_json(context) for context in self._contexts],
            "adds_contexts": self._adds,
            "limits": aim.limits.tolist(),
            "known_scale": None if knowledge.scale is None else knowledge.scale.tolist(),
            "targets": knowledge.targets,
            "tau": knowledge.tau,
            "state": {name: array.tolist() for name, array in player.state().items()},
            "unkeyed": list(self._unkeyed),
            "keyed": [[label_to_json(key), *forecast] for key, forecast in self._keyed.items()],
            # As text, since many JSON readers would round these 128-bit numbers.
            "generator": {k: str(v) for k, v in self._rng.bit_generator.state["state"].items()},
        }
        write_document(path, new_document("learner", body))

    @classmethod
    def load(
        cls, path: PathLike, *, criteria: Iterable[Criterion] = (), reward: Reward | None = None
    ) -> "Learner":
        """Open a saved learner. Pass its custom criteria and reward again, if it has any."""
        stored, self = read_document(path, ["learner"]), cls.__new__(cls)
        with reading(path), supplying(criteria=criteria, reward=reward):
            rules = decode(StoredRules, stored).rules(stored["nature"], stored["radius"])
            scale = stored["known_scale"]
            groups = [label_from_json(group) for group in stored["groups"]]
            contexts = [label_from_json(context) for context in stored["contexts"]]
            cells = rules.nature.cells(len(groups))
            limits = np.array(stored["limits"], dtype=float).reshape(-1, cells, 2)
            if not (limits.size and ((limits >= 0) & (limits <= 1)).all()):
                raise ValueError("Nature's limits are not chances")
            if len({*groups}) < len(groups) or len({*contexts}) < len(contexts):
                raise ValueError("a label is repeated")
            if not stored["targets"] and stored["tau"] is None:
                raise ValueError("it has no target")
            knowledge = Knowledge(None, scale and np.array(scale), stored["targets"], stored["tau"])
            self._start(rules, groups, contexts, limits, knowledge)
            self._player.restore(stored["state"])
            # Compiled code trusts these numbers, so `range` checks them.
            numbers = range(len(contexts)).index, range(len(rules.actions)).index
            self._unkeyed.extend((numbers[0](x), numbers[1](a)) for x, a in stored["unkeyed"])
            for key, x, a in stored["keyed"]:
                self._keyed[label_from_json(key)] = numbers[0](x), numbers[1](a)
            self._adds, self._rng = bool(stored["adds_contexts"]), np.random.default_rng(0)
            generator = {name: int(text) for name, text in stored["generator"].items()}
            self._rng.bit_generator.state = {**self._rng.bit_generator.state, "state": generator}
        return self

    def _position(self, suggestion: Any) -> float:
        rules = self._rules
        if rules.is_forecasting:
            is_plain = type(suggestion) is float and 0 <= suggestion <= 1
            return suggestion if is_plain else number_within(suggestion, "The suggestion", 0, 1)
        if suggestion not in rules.actions:
            raise InputError(f"The suggestion must be one of {listing(rules.actions)}.")
        return float(rules.forecasts[rules.actions.index(suggestion)])

    def _fraction(self, outcome: Any) -> float:
        if not self._rules.is_binary:
            raise InputError(f"The outcome must be one of {listing(self._rules.outcomes)}.")
        fraction = number_within(outcome, "The outcome", 0, 1)
        if names := self._rules.non_affine():
            raise InputError(f"{names[0]} needs an outcome of 0 or 1, not {outcome!r}.")
        return fraction

    def _add_context(self, x: Hashable) -> int:
        if not self._adds:
            some = ", ".join(map(repr, islice(self._contexts, 10)))
            raise InputError(
                f"Unknown context {x!r}. Q's contexts begin {some}. Turn a raw row into one with "
                'Q.context_of(row), or build the learner with new_contexts="add".'
            )
        label = _storable(x, "A context")
        whole_number(len(self._contexts) + 1, "The number of contexts", 1, MAX_CONTEXTS)
        known, kind = self._kinds.count, self._kinds.of(label)
        if kind == known:
            self._player.add_kind(kind, self._kinds.payoffs(kind))
        self._contexts[label] = self._player.add_context(kind)
        return self._contexts[label]


def _find(numbers: dict[Hashable, Any], label: Any) -> Any:
    try:
        found = numbers.get(label)
    except TypeError:  # an unhashable value, such as a list, is no label
        return None
    return numbers.get(plain_label(label)) if found is None else found


def _storable(label: Any, what: str) -> Hashable:
    """A label that `save` keeps exactly."""
    if isinstance(label, tuple):
        return tuple(_storable(part, what) for part in label)
    plain = plain_label(label)
    is_text_enough = isinstance(label, UUID | date | np.datetime64) and plain is not None
    if not is_text_enough and (not isinstance(label, Hashable) or plain != label):
        raise InputError(
            f"{what} must be text, a number, a tuple of them, a date or a UUID, not {label!r}."
        )
    return plain


def _checked_groups(groups: Any) -> list[Hashable]:
    if isinstance(groups, str) or not isinstance(groups, Iterable):
        raise InputError(f"groups must be a list of labels, not {groups!r}.")
    labels = [_storable(group, "A group") for group in groups]
    whole_number(len(labels), "The number of groups", 1, MAX_GROUPS)
    if len(set(labels)) < len(labels):
        raise InputError("The groups must all differ. List each label once.")
    return labels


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
    estimates = checked_knowledge(knows or "nothing", rules, groups, tau, epsilon, targets)
    return Knowledge(targets=estimates, tau=tau)
