"""The theorem, against streams that choose each group after they see the forecast."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import frontier as fr
from frontier.corrector.history import bound_of
from frontier.corrector.settings import Settings
from frontier.corrector.shield import safe_interval


def split_by_forecast(forecast, means, rng):
    return {0} if forecast > np.mean(means) else {1}


def widen_the_extremes(forecast, means, rng):
    """Groups overlap: the forecast goes to every group that it would move outwards."""
    middle = np.median(means)
    return {s for s, mean in enumerate(means) if (forecast - mean) * (mean - middle + 1e-9) > 0}


def starve_one(forecast, means, rng):
    return {0} if forecast >= max(means) and rng.random() < 0.1 else {rng.integers(1, len(means))}


def at_random(forecast, means, rng):
    return set(np.flatnonzero(rng.random(len(means)) < 0.5))


STREAMS = [split_by_forecast, widen_the_extremes, starve_one, at_random]


def largest_excess(corrector, delta, stream, seed, rounds, known_share=0.0, half_life=np.inf):
    """Over all rounds and pairs, the gap less its bound, from sums that are kept here."""
    rng, groups = np.random.default_rng(seed), len(corrector.groups)
    (sizes, totals), largest = np.zeros((2, groups)), -np.inf
    for t in range(rounds):
        means = [total / size if size else 0.5 for total, size in zip(totals, sizes, strict=True)]
        suggestion = float(rng.integers(2)) if rng.random() < 0.8 else rng.random()
        if rng.random() < known_share:
            members = stream(suggestion, means, rng)
            forecast = corrector.predict(suggestion, group=members, key=t)
        else:
            forecast = corrector.predict(suggestion, rng.random(groups), key=t)  # they say nothing
            members = stream(forecast, means, rng)
            corrector.update(group=members, key=t)
        if t >= 7 and t % 3:  # outcomes are late, and some never come
            corrector.update(outcome=rng.integers(2), key=t - 7)
        sizes, totals = sizes * 0.5 ** (1 / half_life), totals * 0.5 ** (1 / half_life)
        for s in members:
            sizes[s] += 1
            totals[s] += forecast
        for s, r in permutations(np.flatnonzero(sizes).tolist(), 2):
            gap = totals[s] / sizes[s] - totals[r] / sizes[r]
            largest = max(largest, gap - delta - 2 / sizes[s] - 2 / sizes[r])
    return largest


@settings(max_examples=40)
@given(
    groups=st.integers(2, 5),
    actions=st.sampled_from([None, None, None, 5, 21, 101, [0.2, 0.25, 0.4, 0.5, 0.7]]),
    room=st.sampled_from([0, 0, 0.01, 0.2]),
    weight=st.sampled_from([0, 0.03, 5]),
    half_life=st.sampled_from([np.inf, np.inf, 1, 30, 200]),
    stream=st.sampled_from(STREAMS),
    known_share=st.sampled_from([0, 0, 0.5, 1]),
    seed=st.integers(0, 1000),
)
def test_the_bound_holds_after_every_round(
    groups, actions, room, weight, half_life, stream, known_share, seed
):
    step = 0 if actions is None else 1 / (actions - 1) if isinstance(actions, int) else 0.2
    delta, grid = step + room, {"actions": actions, "calibration_weight": weight * bool(actions)}
    corrector = fr.Corrector(range(groups), delta=delta, half_life=half_life, **grid)
    assert largest_excess(corrector, delta, stream, seed, 300, known_share, half_life) <= 1e-9
    status, held = corrector.status(), "recent_" * (half_life < np.inf)
    assert status.guaranteed and (status.bound is None or not held)
    for one in (*status.history, *status.pairs):
        gap, bound = getattr(one, f"{held}gap"), getattr(one, f"{held}bound")
        assert gap is None or gap <= bound


@pytest.mark.parametrize(
    "options",
    [
        {"delta": 0},
        {"delta": 0, "half_life": 300},
        {"delta": 0.05, "actions": 21, "sees_group": True},
        {"delta": 0.1, "actions": 2, "sees_group": True},
    ],
)
def test_a_gap_that_meets_its_bound_is_not_reported_above_it(options):
    groups, held = np.arange(600) // 100 % 2, "recent_" * ("half_life" in options)
    result = fr.correct(0.01 + 0.98 * groups, sensitive_features=groups, **options)
    figures = [(getattr(x, f"{held}gap"), getattr(x, f"{held}bound")) for x in result.history]
    assert -1e-9 < max(gap - bound for gap, bound in figures if gap is not None) <= 0


def test_a_gap_that_breaks_the_bound_is_not_hidden():
    assert bound_of(0.05, (100, 200), gap=0.08 + 1e-8) == pytest.approx(0.08, abs=1e-15)


@pytest.mark.parametrize("half_life", [np.inf, 100])
@pytest.mark.parametrize("delta", [0, 0.05])
def test_a_hostile_stream_reaches_the_bound_and_would_break_it_unchecked(delta, half_life):
    def excess(corrector):
        return largest_excess(corrector, delta, split_by_forecast, 0, 1500, half_life=half_life)

    corrector = fr.Corrector([0, 1], delta=delta, half_life=half_life)
    assert -0.002 < excess(corrector) <= 1e-12 and corrector.status().overruled > 100
    assert excess(fr.Corrector([0, 1], delta=1, half_life=half_life)) > 0.5


@settings(max_examples=20)
@given(
    groups=st.integers(2, 4),
    delta=st.sampled_from([0, 0.003, 0.1]),
    half_life=st.sampled_from([np.inf, 40]),
    seed=st.integers(0, 1000),
)
def test_decisions_for_one_known_group_keep_the_bound_at_any_delta(groups, delta, half_life, seed):
    def one_group(suggestion, means, rng):
        return {int(np.argmax(means)) if suggestion > 0.5 else int(rng.integers(1, len(means)))}

    corrector = fr.Corrector(range(groups), delta=delta, actions=2, half_life=half_life)
    assert largest_excess(corrector, delta, one_group, seed, 300, 1, half_life) <= 1e-9
    assert corrector.status().drawn == 0


def test_decisions_for_unknown_groups_are_bounded_only_as_chances():
    """A stream that picks the group after the decision gives any rule a gap of 1."""
    corrector = fr.Corrector([0, 1], delta=0.05, actions=2)
    for t in range(2000):
        decision = corrector.predict(t % 2, [0.5, 0.5])
        corrector.update(outcome=0, group=int(decision))
    status = corrector.status()
    assert status.gap == 1 and status.bound is None and status.drawn > 1000
    assert all(one.chance_gap <= one.chance_bound for one in status.history if one.chance_bound)
    assert status.chance_bound < 0.06 and "The bound is on the chances" in repr(status)
    mean_chance = np.average(status.mean_chances, weights=status.members)
    assert status.members[1] / 2000 == pytest.approx(mean_chance, abs=0.04)


@settings(max_examples=100)
@given(
    sums=st.lists(st.tuples(st.integers(0, 40), st.integers(3, 6)), min_size=2, max_size=4),
    tenths=st.integers(0, 2),
    is_known=st.booleans(),
)
def test_the_safe_interval_is_the_definitions(sums, tenths, is_known):
    """In exact arithmetic, and over all the sets of groups that may receive the forecast."""
    groups, delta = Settings.checked(delta=0).start(len(sums)).groups, Fraction(tenths, 10)
    groups["size"], groups["total"] = np.transpose([(n, n * m / 10) for n, m in sums])

    def has_band(forecast, chosen):
        sizes = [n + (chosen >> s & 1) for s, (n, _) in enumerate(sums)]
        totals = [
            Fraction(n * m, 10) + (chosen >> s & 1) * forecast for s, (n, m) in enumerate(sums)
        ]
        means = [(S / n, Fraction(2, n)) for n, S in zip(sizes, totals, strict=True) if n]
        return all(m - c - other - d <= delta for (m, c), (other, d) in permutations(means, 2))

    assume(has_band(0, 0))
    least, greatest = safe_interval(groups, float(delta), np.eye(len(sums))[0], is_known)
    sets = [1] if is_known else range(2 ** len(sums))
    for forecast in (Fraction(step, 25) for step in range(26)):
        is_safe = all(has_band(forecast, chosen) for chosen in sets)
        assert is_safe == (least - 1e-9 <= forecast <= greatest + 1e-9)
