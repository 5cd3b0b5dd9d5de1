"""The theorem, against streams that choose each group after they see the forecast."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import frontier as fr
from frontier.corrector import corrector as module
from frontier.corrector.rounds import choose
from frontier.corrector.shield import nearest_safe, spread
from frontier.corrector.state import new_state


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


def largest_excess(corrector, delta, stream, seed, rounds, known_share=0.0):
    """Over all rounds and pairs, the gap less its bound, from sums that are kept here."""
    rng, groups = np.random.default_rng(seed), len(corrector.groups)
    sizes, totals, largest = [0] * groups, [0.0] * groups, -np.inf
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
        for s in members:
            sizes[s] += 1
            totals[s] += forecast
        for s, r in permutations(np.flatnonzero(sizes).tolist(), 2):
            gap = totals[s] / sizes[s] - totals[r] / sizes[r]
            largest = max(largest, gap - delta - 2 / sizes[s] - 2 / sizes[r])
    return largest


@settings(max_examples=30)
@given(
    groups=st.integers(2, 5),
    actions=st.sampled_from([2, 5, 11, 21, 101, [0.2, 0.25, 0.4, 0.5, 0.7]]),
    room=st.sampled_from([0, 0, 0.01, 0.2]),
    weight=st.sampled_from([0, 0.03, 5]),
    stream=st.sampled_from(STREAMS),
    known_share=st.sampled_from([0, 0, 0.5, 1]),
    seed=st.integers(0, 1000),
)
def test_the_bound_holds_after_every_round(
    groups, actions, room, weight, stream, known_share, seed
):
    step = 1 / (actions - 1) if isinstance(actions, int) else 0.2
    delta = min(step + room, 1)
    corrector = fr.Corrector(range(groups), delta=delta, actions=actions, calibration_weight=weight)
    assert largest_excess(corrector, delta, stream, seed, 300, known_share) <= 1e-9
    status = corrector.status()
    assert status.guaranteed
    assert all(one.gap <= one.bound + 1e-9 for one in status.history if one.gap is not None)


def test_a_hostile_stream_reaches_the_bound_and_needs_the_shield(monkeypatch):
    corrector = fr.Corrector([0, 1], delta=0.05)
    assert -0.002 < largest_excess(corrector, 0.05, split_by_forecast, 0, 1000) <= 1e-9
    assert corrector.status().overruled > 100

    def unshielded(state, *arguments):
        return choose(state._replace(settings=loose), *arguments)

    loose = new_state(2, np.linspace(0, 1, 21), 1.0, 0.03, 0).settings
    monkeypatch.setattr(module._choose, "call", unshielded)
    assert largest_excess(fr.Corrector([0, 1], delta=0.05), 0.05, split_by_forecast, 0, 1000) > 0.1


@settings(max_examples=60)
@given(
    sums=st.lists(st.tuples(st.integers(0, 60), st.integers(0, 10)), min_size=2, max_size=4),
    wanted=st.integers(0, 10),
)
def test_the_shield_plays_the_nearest_action_that_is_safe_for_every_set(sums, wanted):
    """Against the definition, in exact arithmetic and over all sets of groups."""
    state, count = new_state(len(sums), np.arange(11) / 10, 0.1, 0.03, 0), len(sums)
    state.groups["size"] = [size for size, _ in sums]
    state.groups["total"] = [size * tenths / 10 for size, tenths in sums]

    def exact_spread(action, chosen):
        sizes = [size + (chosen >> s & 1) for s, (size, _) in enumerate(sums)]
        totals = [Fraction(n * m + (chosen >> s & 1) * action, 10) for s, (n, m) in enumerate(sums)]
        seen = [(size, total) for size, total in zip(sizes, totals, strict=True) if size]
        return max([0, *((S - 2) / n for n, S in seen)]) - min([1, *((S + 2) / n for n, S in seen)])

    worst = [max(exact_spread(a, chosen) for chosen in range(2**count)) for a in range(11)]
    chances = np.zeros(count)
    # Below 0, where one group gives both H and L, every action is safe and the value is not used.
    spreads = [max(spread(state, a, chances, False), 0) for a in range(11)]
    assert spreads == pytest.approx([max(value, 0) for value in worst])
    allowed = [a for a in range(11) if worst[a] <= max(Fraction(1, 10), min(worst))]
    played = nearest_safe(state, wanted, chances, False)
    assert played in allowed and abs(played - wanted) == min(abs(a - wanted) for a in allowed)
