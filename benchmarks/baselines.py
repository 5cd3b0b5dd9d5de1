"""What a competent user would write: sparse matrices, handed to HiGHS through linprog."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

METHODS = ("highs-ds", "highs-ipm")  # simplex and interior points; the quicker one is the baseline


def whole_lp(
    laws: np.ndarray,
    rates: np.ndarray,
    actions: int,
    delta: float,
    method: str,
    seconds: float = np.inf,
) -> float | None:
    """The least group-calibration with a parity gap of at most δ, or None if time runs out.

    The variables are p(x, a), the positive and the negative part of each residual, and the
    groups' lowest mean forecast.
    """
    contexts, groups = laws.shape
    grid, parts = np.linspace(0, 1, actions), sparse.eye_array(groups * actions)
    residuals = sparse.kron(laws.T, sparse.diags_array(grid)) - sparse.kron(
        (laws * rates).T, sparse.eye_array(actions)
    )
    one_action = sparse.kron(sparse.eye_array(contexts), np.ones((1, actions)))
    idle = np.zeros((groups, 2 * groups * actions))
    above_lowest = np.hstack([np.kron(laws.T, grid), idle, -np.ones((groups, 1))])
    if groups == 2:
        gap = above_lowest[0] - above_lowest[1]
        parity, limits = np.array([gap, -gap]), [delta, delta]
    else:
        parity, limits = np.r_[above_lowest, -above_lowest], np.repeat([delta, 0], groups)
    unused = sparse.csr_array((contexts, 1))
    found = linprog(
        np.r_[np.zeros(contexts * actions), np.ones(2 * groups * actions), 0],
        A_ub=sparse.csr_array(parity),
        b_ub=limits,
        A_eq=sparse.block_array(
            [[residuals, -parts, parts, None], [one_action, None, None, unused]]
        ),
        b_eq=np.r_[np.zeros(groups * actions), np.ones(contexts)],
        method=method,
        options={"time_limit": seconds},
    )
    if found.status not in (0, 1):
        raise RuntimeError(found.message)
    return found.fun if found.success else None


def stage_game(games: np.ndarray) -> float:
    """min over p of Σ_j max_y games[j, y]·p. The variables are p, then one t for each j."""
    cells, outcomes, actions = games.shape
    is_action = np.r_[np.ones(actions), np.zeros(cells)]
    found = linprog(
        1 - is_action,
        A_ub=np.hstack([games.reshape(-1, actions), -np.repeat(np.eye(cells), outcomes, axis=0)]),
        b_ub=np.zeros(cells * outcomes),
        A_eq=[is_action],
        b_eq=[1],
        bounds=[(0, None)] * actions + [(None, None)] * cells,
    )
    if not found.success:
        raise RuntimeError(found.message)
    return found.fun
