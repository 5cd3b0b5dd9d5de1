"""What a competent user would write: sparse matrices, handed to HiGHS through linprog."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

METHODS = ("highs-ds", "highs-ipm")  # simplex and interior points; the quicker one is the baseline


def whole_lp(laws: np.ndarray, rates: np.ndarray, actions: int, delta: float, method: str) -> float:
    """The least group-calibration with a parity gap of at most δ, for two groups.

    The variables are p(x, a), then the positive and the negative part of each residual.
    """
    contexts, grid, parts = len(laws), np.linspace(0, 1, actions), sparse.eye_array(2 * actions)
    residuals = sparse.kron(laws.T, sparse.diags_array(grid)) - sparse.kron(
        (laws * rates).T, sparse.eye_array(actions)
    )
    one_action = sparse.kron(sparse.eye_array(contexts), np.ones((1, actions)))
    gap = np.r_[np.kron(laws[:, 0] - laws[:, 1], grid), np.zeros(4 * actions)]
    found = linprog(
        np.r_[np.zeros(contexts * actions), np.ones(4 * actions)],
        A_ub=sparse.csr_array([gap, -gap]),
        b_ub=[delta, delta],
        A_eq=sparse.block_array([[residuals, -parts, parts], [one_action, None, None]]),
        b_eq=np.r_[np.zeros(2 * actions), np.ones(contexts)],
        method=method,
    )
    if not found.success:
        raise RuntimeError(found.message)
    return found.fun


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
