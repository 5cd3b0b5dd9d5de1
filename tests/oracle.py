"""The game written densely from its definitions, on scipy's linprog. It uses none of frontier."""

from itertools import permutations

import numpy as np
from scipy.optimize import linprog

OBJECTIVES = [
    "calibration",
    "group-calibration",
    "regret",
    "group-regret",
    "equalized-payoffs",
    "loss",
]


def payoff(name, forecasts, shares):
    """m as (groups, outcomes, actions, coordinates)."""
    groups, actions = np.eye(len(shares))[:, None, None, :], np.eye(len(forecasts))
    residual = (forecasts - np.array([[0.0], [1.0]]))[None, :, :, None]
    reward = -(residual**2)
    regret = reward - reward.swapaxes(2, 3)

    def by_group(m, weights):
        return ((groups * weights)[..., None] * m[..., None, :]).reshape(
            len(shares), 2, len(forecasts), -1
        )

    m = {
        "calibration": residual * actions,
        "group-calibration": by_group(residual * actions, 1 / shares),
        "regret": regret,
        "group-regret": by_group(regret, 1),
        "demographic-parity": by_group(np.tile(forecasts[:, None], (1, 2, 1, 1)), 1 / shares),
        "distribution-parity": by_group(
            np.tile(1.0 * (forecasts[:, None] >= forecasts), (1, 2, 1, 1)), 1 / shares
        ),
        "equalized-payoffs": by_group(reward, 1 / shares),
        "loss": reward,
    }[name]
    return np.broadcast_to(m, (len(shares), *m.shape[1:]))


def violation(name, v):
    if name.endswith("calibration"):
        return np.abs(v).sum()
    return max(0, -v.min()) if name.endswith(("regret", "loss")) else np.ptp(v)


def context_payoffs(name, masses, rates, forecasts):
    """m_x(a, q) as (contexts, actions, coordinates); `rates` broadcasts to (contexts, groups)."""
    outcome_masses = np.stack([masses * (1 - rates), masses * rates], axis=-1)
    return np.einsum("xsy,syad->xad", outcome_masses, payoff(name, forecasts, masses.sum(axis=0)))


def violation_of(name, masses, rates, forecasts, policy):
    return violation(
        name, np.einsum("xa,xad->d", policy, context_payoffs(name, masses, rates, forecasts))
    )


def best_reply(masses, rates, forecasts, objective, constraints):
    """The response LP's value. The variables are p, then t, then the absolute values."""
    plays = len(masses) * len(forecasts)
    criteria = [(objective, None), *constraints.items()]
    matrices = [
        context_payoffs(n, masses, rates, forecasts).reshape(plays, -1).T for n, _ in criteria
    ]
    width = plays + 1 + sum(map(len, matrices))
    unit, rows, limits, start = np.eye(width), [], [], plays + 1
    for (name, level), matrix in zip(criteria, matrices, strict=True):
        v = np.pad(matrix, [(0, 0), (0, width - plays)])
        if name.endswith("calibration"):
            sizes = unit[start : start + len(v)]
            rows += [*(v - sizes), *(-v - sizes)]
            limits += [0] * (2 * len(v))
            faces = [sizes.sum(axis=0)]
        elif name.endswith(("regret", "loss")):
            faces = list(-v)
        elif name == "distribution-parity":
            tails = v.reshape(masses.shape[1], -1, width)
            faces = [face for one, other in permutations(tails, 2) for face in one - other]
        else:
            faces = [one - other for one, other in permutations(v, 2)]
        rows += [face - unit[plays] * (level is None) for face in faces]
        limits += [level or 0] * len(faces)
        start += len(v)
    simplex = np.pad(
        np.kron(np.eye(len(masses)), np.ones(len(forecasts))), [(0, 0), (0, width - plays)]
    )
    found = linprog(unit[plays], rows, limits, simplex, np.ones(len(masses)))
    assert found.status in (0, 2), found.message
    return found.fun if found.status == 0 else np.inf


def stage_value(games):
    """min over p of Σ_j max_v games[j, v]·p."""
    cells, choices, actions = games.shape
    scale = np.abs(games).max() or 1.0
    rows = np.hstack(
        [games.reshape(-1, actions) / scale, -np.repeat(np.eye(cells), choices, axis=0)]
    )
    is_action = np.r_[np.ones(actions), np.zeros(cells)]
    bounds = [(0, None)] * actions + [(None, None)] * cells
    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    found = linprog(
        1 - is_action, rows, np.zeros(len(rows)), [is_action], [1], bounds, options=tight
    )
    assert found.status == 0, found.message
    return found.fun * scale


def grid_formula(nature, tau, tv, actions):
    h = 1 / (actions - 1)
    return 1 - np.minimum(tau, 1 - h) * tv if nature == "aware" else np.maximum((1 - tau) * tv, h)


def projection(name, v, level):
    """Onto {violation ≤ level}, by bisection on the one multiplier."""

    def root(falling, low, high):
        for _ in range(100):
            middle = (low + high) / 2
            low, high = (middle, high) if falling(middle) > 0 else (low, middle)
        return high

    if violation(name, v) <= level:
        return v
    if name.endswith("calibration"):
        cut = root(lambda c: np.maximum(np.abs(v) - c, 0).sum() - level, 0, np.abs(v).max())
        return np.sign(v) * np.maximum(np.abs(v) - cut, 0)
    if name.endswith(("regret", "loss")):
        return np.maximum(v, -level)
    floor = root(lambda f: (v - np.clip(v, f, f + level)).sum(), v.min(), v.max())
    return np.clip(v, floor, floor + level)
