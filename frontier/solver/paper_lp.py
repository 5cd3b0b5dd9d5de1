"""The response LP written a second time, whole and as on paper, in PuLP.

It checks the fast one, and it is the route to LP and MPS files and to other solvers.

    minimise    epsilon
    subject to  Σ_a p(x, a) = 1                          for each context x
                v_j = Σ_x Σ_a m_x(a, q)_j · p(x, a)      for each coordinate j
                objective(v) ≤ epsilon,  constraint_k(v) ≤ level_k
"""

import math
import re
from collections.abc import Iterable
from typing import Any

import highspy
import numpy as np
import pulp
from scipy import sparse

from frontier.base.errors import InputError, SolverError
from frontier.base.labels import label_text
from frontier.base.limits import MAX_EXPORT
from frontier.game.criteria import DISTRIBUTION_PARITY, thresholds
from frontier.game.game import Game
from frontier.game.measures import L1, Measure, Shortfall


def size(game: Game) -> int:
    """About how many coefficients the whole LP has."""
    return game.contexts * game.table.nnz // game.payoffs.shape[0]


def check_size(game: Game) -> None:
    if size(game) > MAX_EXPORT:
        raise InputError(
            f"The whole LP has about {size(game):,} coefficients, and the limit is "
            f"{MAX_EXPORT:,}. Use fewer actions or contexts."
        )


def response_lp(game: Game, strategy: np.ndarray, levels: np.ndarray) -> pulp.LpProblem:
    problem = pulp.LpProblem("best_response", pulp.LpMinimize)
    contexts, actions = _names(game.distribution.contexts, "x"), _names(game.rules.actions, "a")
    epsilon = problem.add_variable("epsilon", lowBound=0)
    problem += epsilon, "objective"

    p = [[problem.add_variable(f"p_{x}_{a}", lowBound=0) for a in actions] for x in contexts]
    for x, row in zip(contexts, p, strict=True):
        problem += pulp.lpSum(row) == 1, f"one_action_{x}"

    payoffs = _mean_payoffs(game, strategy)
    plays = [variable for row in p for variable in row]
    limits = [epsilon, *levels.tolist()]
    criteria = zip(game.payoffs.measures, game.payoffs.slices, limits, strict=True)
    for k, (name, (measure, part, level)) in enumerate(
        zip(_names(game.rules.names, "c"), criteria, strict=True)
    ):
        mean = {}
        for j, coordinate in enumerate(_coordinates(game, k), start=part.start):
            label, entries = f"{name}_{coordinate}", slice(*payoffs.indptr[j : j + 2])
            mean[label] = problem.add_variable(f"mean_{label}")
            terms = zip(payoffs.indices[entries], payoffs.data[entries].tolist(), strict=True)
            total = pulp.LpAffineExpression([(plays[play], weight) for play, weight in terms])
            problem += mean[label] == total, f"define_{label}"
        _bound(problem, name, measure, mean, level)
    return problem


def _bound(
    problem: pulp.LpProblem, name: str, measure: Measure, mean: dict[str, Any], level: Any
) -> None:
    """Add violation(v) ≤ level."""
    if isinstance(measure, L1):
        sizes = [problem.add_variable(f"abs_{label}", lowBound=0) for label in mean]
        for absolute, (label, v) in zip(sizes, mean.items(), strict=True):
            problem += v <= absolute, f"above_{label}"
            problem += -v <= absolute, f"below_{label}"
        length = len(sizes) // measure.parts
        for part in range(measure.parts):
            total = pulp.lpSum(sizes[part * length : (part + 1) * length])
            problem += total <= level, f"level_{name}" + f"_{part}" * (measure.parts > 1)
    elif isinstance(measure, Shortfall):
        for label, v in mean.items():
            problem += -v <= level, f"level_{label}"
    else:
        floors = [problem.add_variable(f"least_{name}_{part}") for part in range(measure.parts)]
        for j, (label, v) in enumerate(mean.items()):
            floor = floors[j * measure.parts // len(mean)]
            problem += floor <= v, f"floor_{label}"
            problem += v - floor <= level, f"level_{label}"


def value(problem: pulp.LpProblem) -> float:
    """The LP's optimum, which is infinite if it has no feasible point."""
    problem.solve(pulp.HiGHS(msg=False))
    highs: Any = problem.solverModel  # PuLP's own status differs between its versions
    status = highs.getModelStatus()
    if status == highspy.HighsModelStatus.kInfeasible:
        return math.inf
    if status != highspy.HighsModelStatus.kOptimal:
        raise SolverError(f"PuLP's HiGHS ended with: {highs.modelStatusToString(status)}.")
    return highs.getObjectiveValue()


def _mean_payoffs(game: Game, strategy: np.ndarray) -> sparse.csr_array:
    """m_x(a, q): a row for each coordinate, and a column for each (context, action)."""
    masses = game.outcome_masses(strategy).reshape(game.contexts, -1)
    x, cell = np.nonzero(masses)
    shape = (game.contexts, game.payoffs.shape[0] * masses.shape[1])
    weights = sparse.coo_array(
        (masses[x, cell], (x, game.kinds[x] * masses.shape[1] + cell)), shape
    )
    return sparse.csr_array((sparse.kron(weights, sparse.eye_array(game.actions)) @ game.table).T)


def _coordinates(game: Game, criterion: int) -> list[str]:
    part, payoffs = game.payoffs.slices[criterion], game.payoffs
    groups, actions = _names(game.distribution.groups, "s"), _names(game.rules.actions, "a")
    length = part.stop - part.start
    if not game.rules.custom.get(game.rules.names[criterion]):
        if game.rules.names[criterion] == DISTRIBUTION_PARITY:
            return [
                f"{s}_from_{t}"
                for t in _names(thresholds(game.rules.forecasts).tolist(), "t")
                for s in groups
            ]
        if payoffs.given_outcome[part.start] >= 0:
            given = zip(payoffs.given_group[part], payoffs.given_outcome[part], strict=True)
            return [f"{groups[s]}_y{y}" for s, y in given]
        if payoffs.given_group[part.start] >= 0 and length == len(groups):
            return groups
        if length == len(actions):
            return actions
        if length == len(groups) * len(actions):
            return [f"{s}_{a}" for s in groups for a in actions]
    return [str(j) for j in range(length)]


def _names(labels: Iterable[Any], letter: str) -> list[str]:
    """Names that LP files allow. The position keeps them distinct, and the label readable."""
    return [
        f"{letter}{position}_{re.sub(r'[^A-Za-z0-9.]+', '_', label_text(label))[:30]}"
        for position, label in enumerate(labels)
    ]
