"""Rules as a file holds them. Files hold no code, so a user's functions are supplied again."""

from dataclasses import dataclass, replace
from typing import Any

from frontier.base.errors import InputError
from frontier.game.criteria import Criterion
from frontier.game.nature import NatureLike
from frontier.game.rules import Reward, Rules, name_of
from frontier.population.stored import StoredLabel


@dataclass(frozen=True)
class OwnFunctions:
    """What a user passes again. A `stand_in` takes the place of each, where none is called."""

    criteria: tuple[Criterion, ...] = ()
    reward: Reward | None = None
    stand_in: Reward | None = None


@dataclass(frozen=True)
class CriterionShape:
    measure: str
    by_group: bool


@dataclass(frozen=True, kw_only=True)
class StoredRules:
    """All but Nature and its radius. A document that holds these keys subclasses it."""

    actions: tuple[StoredLabel, ...]
    outcomes: tuple[StoredLabel, ...]
    minimize: str
    subject_to: str
    also: dict[str, float]
    custom_reward: bool
    custom_criteria: dict[str, CriterionShape]
    continuous: bool = False  # every forecast may be played, and `actions` is the search's grid

    @staticmethod
    def fields_of(rules: Rules) -> dict[str, Any]:
        return {
            "actions": rules.actions,
            "continuous": rules.is_continuous,
            "outcomes": rules.outcomes,
            "minimize": rules.names[0],
            "subject_to": "none" if rules.subject_to is None else rules.names[1],
            "also": {name_of(criterion): level for criterion, level in rules.also},
            "custom_reward": rules.reward is not None,
            "custom_criteria": {
                name: CriterionShape(own.measure, own.by_group)
                for name, own in rules.custom.items()
            },
        }

    def rules(self, nature: NatureLike, radius: float, own: OwnFunctions | None) -> Rules:
        own = own or OwnFunctions()
        given, stand_in = {criterion.name: criterion for criterion in own.criteria}, own.stand_in
        for name, shape in self.custom_criteria.items():
            if stand_in:
                given[name] = Criterion(name, stand_in, shape.measure, by_group=shape.by_group)
            if name not in given:
                raise InputError(
                    f"This file uses the custom criterion {name!r}, and files hold no code. "
                    "Open it from Python, and pass that criterion in criteria=[...]."
                )
            if shape != CriterionShape(given[name].measure, given[name].by_group):
                raise InputError(
                    f"The criterion {name!r} was saved with {vars(shape)}. Pass that one."
                )
        reward = (own.reward or stand_in) if self.custom_reward else None
        if self.custom_reward and reward is None:
            raise InputError(
                "This file uses a custom reward, and files hold no code. Open it from Python, "
                "and pass that function as reward=."
            )
        rules = Rules.checked(
            nature=nature,
            radius=radius,
            actions=self.actions,
            outcomes=self.outcomes,
            reward=reward,
            minimize=given.get(self.minimize, self.minimize),
            subject_to=given.get(self.subject_to, self.subject_to),
            also={given.get(name, name): level for name, level in self.also.items()},
        )
        return replace(rules, is_continuous=self.continuous)
