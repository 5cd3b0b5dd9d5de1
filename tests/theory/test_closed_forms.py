import dataclasses

import numpy as np
import pytest
import sympy

import frontier as fr


@pytest.mark.parametrize("nature", ["aware", "unaware"])
def test_the_grid_formula_tends_to_the_published_one(nature):
    tau, tv, h = sympy.symbols("tau TV h", nonnegative=True)
    at = {tau: sympy.Rational(2, 3), tv: sympy.Rational(3, 7)}
    assert fr.closed_form(nature, grid=True).subs(at).subs(h, 0) == fr.closed_form(nature).subs(at)


def test_the_cross_check_tells_the_grid_from_a_fault(small):
    curve = fr.solve(small, actions=5, delta=[0.2, 0.4, 3])
    assert curve.closed_form == pytest.approx([0.8, 0.6, 0.6])  # above TV it is read at τ = 1
    assert [check.verdict for check in fr.cross_check(curve)] == ["agrees", "grid", "grid"]
    for shift in (-1e-5, 1e-5):
        points = tuple(dataclasses.replace(p, lower=p.lower + shift) for p in curve.points)
        checks = fr.cross_check(dataclasses.replace(curve, points=points))
        assert {check.verdict for check in checks} == {"disagrees"}


def test_on_an_uneven_grid_the_published_formula_is_a_lower_bound(small):
    both = fr.compare(small, nature=["aware", "unaware"], actions=[0.1, 0.2, 0.9], tau=[0, 0.5, 1])
    assert {check.verdict for check in fr.cross_check(both)} <= {"agrees", "grid"}
    assert all(check.on_grid is None for check in fr.cross_check(both))


@pytest.mark.parametrize(
    "options", [{"nature": "observed"}, {"minimize": "loss"}, {"also": {"loss": 1}}]
)
def test_other_games_have_no_closed_form(small, options):
    curve = fr.solve(small, actions=3, tau=0.5, **options)
    assert np.isnan(curve.closed_form).all() and fr.cross_check(curve) == []


def test_the_sampling_interval_holds_fixed_what_was_given():
    Q = fr.example("compas")
    low, high = Q.tv_interval
    assert fr.solve(Q, tau=0.5).points[0].sampling_interval == pytest.approx(
        (1 - high / 2, 1 - low / 2)
    )
    by_delta = fr.solve(Q, nature="unaware", delta=0.1).points[0]
    assert by_delta.sampling_interval == pytest.approx((low - 0.1, high - 0.1))
