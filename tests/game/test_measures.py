from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier.game.measures import L1, Range, Shortfall

vectors = st.lists(st.floats(-3, 3), min_size=6, max_size=6).map(np.array)


@given(vectors)
def test_snapped_points_lie_exactly_in_their_polytopes(vector):
    def exact(measure):
        return [Fraction(value) for value in measure.snap(vector.copy())]

    assert max(map(abs, exact(L1()))) <= 1
    assert max(exact(Shortfall())) <= 0 and sum(exact(Shortfall())) >= -1
    point = exact(Range(parts=2))
    assert sum(point[:3]) == sum(point[3:]) == 0 and sum(map(abs, point)) <= 2


@pytest.mark.parametrize("measure", [L1(), Shortfall(), Range(), Range(parts=3)])
@given(vectors, vectors)
def test_worst_violation_is_the_largest_at_a_corner_of_the_box(measure, one, other):
    low, high = np.minimum(one, other), np.maximum(one, other)
    corners = [np.where(np.array(list(f"{k:06b}")) == "1", high, low) for k in range(64)]
    assert measure.worst_violation(low, high) == pytest.approx(max(map(measure.violation, corners)))
