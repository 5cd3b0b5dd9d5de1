"""Natures that see a signal, against the theorem, a dense LP and the checker."""

from itertools import product

import numpy as np
import pytest

import frontier as fr
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver.bounds import signals
from frontier.solver.bracketing import Bracketing, Goal
from frontier.solver.deadline import Deadline
from frontier.solver.methods import FORMULAS
from tests import oracle

PARITY = "demographic-parity"
TAUS = np.array([0, 0.3, 0.6, 0.9, 1])


def law(rng, contexts, groups):
    return fr.Distribution.from_joint(rng.random((contexts, groups)) ** 2)


def is_rechecked(result):
    verification = fr.verify(result)
    assert verification.sound and not verification.not_rechecked, verification
    return True


def some_nature(rng, groups, kind):
    if kind == 0:
        return fr.Nature(awareness=rng.uniform(0.05, 0.95))
    if kind == 1:
        return fr.Nature(signal=rng.dirichlet([0.5] * 3, groups))
    return fr.Nature(signal=[s % 2 for s in range(groups)])


@pytest.mark.parametrize(("seed", "p"), [(0, 0.01), (1, 0.137), (2, 0.5), (3, 0.97)])
def test_two_groups_are_within_a_step_of_the_closed_form(seed, p):
    Q = law(np.random.default_rng(seed), 4, 2)
    curve = fr.solve(Q, nature=fr.Nature(awareness=p), actions=21, tau=TAUS)
    formula = p + (1 - p - TAUS) * Q.tv
    assert curve.closed_form == pytest.approx(formula)
    assert (formula - 1e-9 <= curve.lower).all() and (curve.upper <= formula + 0.05 + 1e-9).all()
    if p >= 0.1:  # the grid then costs nothing until the unaware part is spent
        assert curve.upper[1 - p >= TAUS] == pytest.approx(formula[1 - p >= TAUS])
    assert {check.verdict for check in fr.cross_check(curve)} <= {"agrees", "grid"}
    assert is_rechecked(curve)


@pytest.mark.parametrize("seed", range(4))
def test_any_signal_of_two_groups_keeps_to_the_theorem(seed):
    rng = np.random.default_rng(seed)
    Q, W = law(rng, 3, 2), rng.dirichlet([0.5] * 3, 2) if seed else np.array([[4, 1], [1, 4]]) / 5
    curve = fr.solve(Q, nature=fr.Nature(signal=W), actions=21, tau=TAUS)
    w, p = Q.conditionals, np.abs(W[0] - W[1]).sum() / 2
    seen = np.abs(np.outer(w[:, 0], W[0]) - np.outer(w[:, 1], W[1])).sum() / 2
    rates = np.array(list(product([0, 1], repeat=W.shape[1]))) @ W.T
    reach = sum(
        max((x[1] - x[0]) * q[x.argmax()] + x.min() * abs(q[1] - q[0]) for q in rates) for x in w
    )
    low, high = (np.maximum(top - curve.delta, p * (1 - Q.tv)) for top in (seen, reach))
    assert (low - 1e-9 <= curve.lower).all() and (curve.upper <= high + 0.05 + 1e-9).all()
    assert seed or curve.closed_form == pytest.approx(low)
    assert is_rechecked(curve)


def test_the_signals_of_the_two_ends_give_their_frontiers(small):
    signals = [fr.Nature(signal=["x", "y"]), fr.Nature(signal=[[0.3, 0.7]] * 2)]
    all_four = fr.compare(small, nature=["aware", "unaware", *signals], actions=11, tau=TAUS)
    for end, signal in zip(("aware", "unaware"), signals, strict=True):
        assert all_four[signal].lower == pytest.approx(all_four[end].lower)
        assert all_four[signal].upper == pytest.approx(all_four[end].upper)
    assert is_rechecked(all_four)


@pytest.mark.parametrize("seed", range(9))
def test_no_strategy_beats_any_formula(seed):
    """Each response's bounds must be within reach of the dense LP, whatever Nature plays."""
    rng, groups = np.random.default_rng(seed), 2 + seed // 3
    Q, nature = law(rng, 3, groups), some_nature(rng, groups, seed % 3)
    parity = "distribution-parity" if seed in (1, 3, 8) else PARITY
    rules = Rules.checked(nature=nature, actions=9, subject_to=parity)
    levels = [np.array([tau * Q.tv]) for tau in (0, 0.2, 0.6, 1)]
    state = Bracketing(Game(Q, rules), levels, Goal(), Deadline())
    for method in FORMULAS:
        state.add(method.run(state) if method.applies(state) else ())
    state.search.draw_seed_lines(lambda: False)
    W = nature.matrix(Q.groups)
    for index, (delta,) in enumerate(levels):
        state.search.climb(index, state.search.lines[index])
        tried = [rng.random((3, W.shape[1])).round(digits) for digits in (0, 0, 2)]
        values = [
            oracle.best_reply(Q.masses, r @ W.T, rules.forecasts, rules.minimize, {parity: delta})
            for r in [state.search.lines[index].strategy[..., 1], *tried]
        ]
        assert state.search.lower(index) - 1e-7 <= values[0]
        assert max(values) <= state.upper(index) + 1e-7


@pytest.mark.parametrize("kind", range(3))
def test_lean_median_keeps_its_promise_when_played(kind):
    rng, slopes = np.random.default_rng(kind), np.array([0, 0.25, 0.5, 1, 2])
    Q, nature = law(rng, 4, 3 + kind), some_nature(rng, 3 + kind, kind)
    game, w = Game(Q, Rules.checked(nature=nature)), Q.conditionals
    reaches = signals.lean_median_reaches(w, signals.corners(game), 4, slopes, Deadline())
    chances, highest = np.linspace(0, 1, 5)[:, None], -np.inf
    for trial in range(1000):
        q = rng.random((4, game.nature.cells)).round(trial % 2 * 3) @ game.nature.signal.T
        errors = (w[:, None] * np.abs(q[:, None] - q[..., None])).sum(axis=2)
        medians, means = q[range(4), errors.argmin(axis=1)], (w * q).sum(axis=0)
        pooled, gap = np.abs(means - np.median(means)).sum(), np.ptp(medians @ w)
        played = (1 - chances) * pooled + chances * errors.min(axis=1).sum() + slopes * gap
        highest = np.maximum(highest, played)
    assert (highest <= reaches + 1e-12).all() and (highest >= 0.8 * reaches).all()


@pytest.mark.parametrize(
    ("kind", "minimize"),
    [
        (0, "group-calibration"),
        (1, "group-calibration"),
        (2, "weighted-group-calibration"),
        (0, "weighted-group-calibration"),
        (0, "worst-group-calibration"),
        (1, "group-regret"),
        (0, "equalized-payoffs"),
    ],
)
def test_many_groups_are_rechecked_from_a_file(tmp_path, three_groups, kind, minimize):
    nature = some_nature(np.random.default_rng(3), 3, kind)
    curve = fr.solve(three_groups, nature=nature, minimize=minimize, actions=9, tau=[0, 0.4])
    curve.save(path := tmp_path / "frontier.json")
    assert is_rechecked(path) and fr.load(path).rules.nature == nature
    assert curve.points[1].outcome_chances.shape == (3, 3, 2)


def test_the_worst_group_is_exact_at_any_awareness(three_groups):
    options = {"minimize": "worst-group-calibration", "actions": 11, "tau": [0, 0.5]}
    curve = fr.solve(three_groups, nature=fr.Nature(awareness=0.4), **options)
    expected = (0.4 + 0.6 * three_groups.tv - curve.delta) / 2
    assert curve.lower == pytest.approx(expected) and curve.upper == pytest.approx(expected)


def test_scip_keeps_to_the_signal(small):
    nature, options = fr.Nature(signal=[[0.9, 0.1], [0.5, 0.5]]), {"actions": 3, "tau": 0.9}
    both = fr.compare(small, nature=[nature, "aware"], gap=1e-3, time_limit=30, **options)
    assert both[nature].upper - both[nature].lower <= 1e-3
    assert both[nature].upper < both["aware"].lower - 0.05 and fr.verify(both)


def test_overlapping_groups_take_a_signal_of_their_atoms():
    rng = np.random.default_rng(0)
    sex, age = rng.integers(2, size=(2, 600))
    Q = fr.Distribution.from_data(
        (sex + age + rng.integers(2, size=600)) % 3,
        sensitive_features={"sex": sex, "age": age},
        overlap=True,
    )
    natures = [fr.Nature(awareness=0.3), fr.Nature(signal=Q.atoms.groups[0].tolist())]
    assert is_rechecked(fr.compare(Q, nature=natures, actions=5, tau=[0, 0.5], confidence=None))


def test_check_and_export_take_any_nature(small, tmp_path):
    options = {"nature": fr.Nature(awareness=0.5), "actions": 11, "tau": 0.25}
    verdicts = [fr.check(small, epsilon=epsilon, **options).verdict for epsilon in (0.59, 0.61)]
    assert verdicts == ["no", "yes"]
    assert fr.export(small, out=tmp_path / "reply.lp", **options).lower == pytest.approx(0.6)


def test_cells_bound_what_the_pool_saves(monkeypatch):
    monkeypatch.setattr("frontier.solver.climbing.MOST_STARTS", 0)  # this is about the upper end
    rng, p, C = np.random.default_rng(0), 0.3, 4
    Q = law(rng, 15, C)
    curve = fr.solve(Q, nature=fr.Nature(awareness=p), actions="continuous", tau=0.3)
    cells = next(g for _, g in curve.points[0].mixture if g.response.kind == "pool-by-cells")
    z, delta = cells.response.place, cells.response.delta
    sigma = rng.uniform(-2, 2, (100_000, C)).round(1).clip(-1, 1)
    sigma *= np.where(sigma.sum(axis=1, keepdims=True) < 0, -1, 1)
    mu = sigma * rng.random((len(sigma), C)).round() * rng.uniform(0, 1.5, (len(sigma), 1))
    mu -= mu.mean(axis=1, keepdims=True)
    m, s = mu @ Q.conditionals.T, sigma @ Q.conditionals.T
    either = ((1 - z) * np.minimum(m, s).clip(0) + z * np.minimum(-m, -s).clip(0)).sum(axis=1)
    pooled = ((1 - z) * s.clip(0) + z * (-s).clip(0)).sum(axis=1)
    pooled -= p / 2 / (1 - p) * (C - np.abs(sigma).sum(axis=1))
    highest = (np.minimum(either, pooled) - delta * np.abs(mu).sum(axis=1) / 2).max()
    assert (1 - p) * highest + C * p / 2 <= cells.bounds[0] + 1e-9 and is_rechecked(curve)
