"""What a reader who meets a report cold needs: its terms, and what its numbers say of the data."""

import math

from frontier.base.labels import label_text
from frontier.base.printing import printable
from frontier.base.tolerances import EXACT
from frontier.display.phrases import between, counted, joined, level_name
from frontier.frontiers import phrases
from frontier.frontiers.bands.phrases import band_name
from frontier.frontiers.result import Comparison, Frontier
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.rules import CriterionLike, Rules
from frontier.population.distribution import Distribution
from frontier.population.sampling import furthest_pair

_NATURES = {
    "aware": "sees each person's context and group, and may choose any outcome: the worst case",
    "unaware": "may choose any outcome, but sees only the context, as the Player does",
    "observed": "keeps to the outcome rates in these data, so it is no adversary",
}
_MEASURES = {
    "l1": "the sum of the absolute values of",
    "linf": "the largest absolute value in",
    "shortfall": "the largest shortfall below 0 in",
    "range": "the largest gap in",
}


def terms(comparison: Comparison) -> dict[str, str]:
    """Each criterion, Nature and symbol that the report uses, in a line."""
    first, Q = phrases.first_of(comparison), comparison.distribution
    rules = first.rules
    cells = (
        f"which of {len(Q.contexts):,} cells they fall in, by a model of " * Q.encoder.is_learned
    )
    seen = f": here, {cells}{joined(Q.features)}" if Q.features else ""
    defined = {"context": f"all that the Player knows of a person{seen}"}
    for basic in ("calibration", "regret"):  # the group-wise criteria are defined by these
        if any(name in BUILT_IN and basic in name for name in rules.names):
            defined[basic] = _meaning(basic, rules)
    defined |= {n: _meaning(c, rules) for n, c in zip(rules.names, rules.criteria, strict=True)}
    if getattr(comparison, "accuracy", None):
        defined.setdefault(PARITY, _meaning(PARITY, rules))
        defined["Brier score"] = "the mean squared difference between forecast and outcome"
    for nature, frontier in comparison.items():
        near = f"keeps each outcome rate within {frontier.radius:g} of that in these data"
        partly = "may choose any outcome, and sees the context and that much of the group"
        meaning = near if frontier.radius else _NATURES.get(nature, partly)
        defined[f"{frontier.rules.nature.label} Nature"] = meaning
    if getattr(comparison, "fan", None):
        defined["awareness"] = (
            "the share of rounds in which Nature learns the group. It is also the most by which "
            "Nature can set two groups' outcome rates apart within a context"
        )
    if first.band is not None:
        defined[band_name(first)] = (
            "where the frontier of the population lies, if these rows are a random sample of it"
        )
    defined["ε"] = f"the violation of {first.minimize}; smaller is better"
    if rules.subject_to is not None:
        defined["δ"] = f"the most that is allowed of {first.subject_to}"
    defined["TV"] = (
        "how well contexts tell two groups apart, from 0 (not at all) to 1 (always): the largest "
        "total variation distance between two groups' laws over the contexts"
    )
    if first.points[0].tau is not None:
        defined["τ"] = (
            "the level δ as a share of TV: 0 asks for exact parity, and 1 asks for nothing"
        )
    return {printable(term): printable(f"{m[0].upper()}{m[1:]}.") for term, m in defined.items()}


def _meaning(criterion: CriterionLike, rules: Rules) -> str:
    if isinstance(criterion, Criterion):
        given = ", given each group" * criterion.by_group
        return f"the author's own: {_MEASURES[criterion.measure]} its mean payoff{given}"
    definition = BUILT_IN[criterion]
    is_own = definition.uses_reward and rules.reward is not None
    return definition.meaning + "; here with the author's own reward" * is_own


def reading(comparison: Comparison) -> list[str]:
    """The numbers in the data's own terms, by way of one level of the main table."""
    first, Q = phrases.first_of(comparison), comparison.distribution
    order = phrases.ordered_levels(first)
    binding = [
        i for i in order if all(f.upper[i] > f.upper.min() + EXACT for f in comparison.values())
    ]
    at = (binding or order)[len(binding or order) // 2]
    point, sentences = first.points[at], []
    if first.rules.is_forecasting and len(Q.groups) > 1:
        sentences.append(_widest_gap(Q))
    if point.delta is not None:
        limit = f"{first.subject_to} may be at most {point.delta:.4g}"
        if first.subject_to == PARITY:
            limit = f"no two groups' mean forecasts may differ by more than {_points(point.delta)}"
        sentences.append(f"Take the row {level_name(point.tau, point.delta)}: {limit}.")
    sentences += [_at_level(frontier, at) for frontier in comparison.values()]
    return [printable(sentence) for sentence in sentences]


def _points(share: float) -> str:
    return f"{100 * share:.1f} percentage points"


def _widest_gap(Q: Distribution) -> str:
    if Q.tv < EXACT:
        return "TV is 0: the contexts say nothing of the group, so all forecasts have parity."
    one, other = (label_text(Q.groups[s]) for s in furthest_pair(Q.conditionals))
    return (
        f"TV is {Q.tv:.4f}: forecasts made from these contexts can put the means of two groups at "
        f"most {_points(Q.tv)} apart. The groups that differ that much are “{one}” and “{other}”."
    )


def _at_level(frontier: Frontier, at: int) -> str:
    point, groups = frontier.points[at], len(frontier.distribution.groups)
    opening = f"Against the {phrases.nature_name(frontier)} Nature"
    opening += " and in-sample" * (frontier.nature == "observed" or frontier.band is not None)
    if point.status == "infeasible":
        return f"{opening}, no Player can guarantee the constraints."
    value = between(point.lower, point.upper)
    sentence = f"{opening}, the best Player holds {frontier.minimize} to {value}."
    if point.status != "exact":
        sentence = f"{opening}, the least {frontier.minimize} that a Player can hold is {value}."
    if frontier.minimize == GROUP_CALIBRATION and EXACT < point.upper < math.inf:
        sentence += (
            f" That is a sum over {counted(groups, 'group')}, so in the average group a forecast "
            f"misses the outcome rate by {'' if point.status == 'exact' else 'up to '}"
            f"{_points(point.upper / groups)}."
        )
    return sentence
