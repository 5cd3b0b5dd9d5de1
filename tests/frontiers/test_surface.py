"""The contour plot claims only what is proved, between the levels solved too."""

import numpy as np
import pytest

import frontier as fr
from frontier.frontiers.surface import Surface

GAME = {"nature": "observed", "actions": 11, "minimize": "group-calibration"}


def solved(Q, delta, loss, **options):
    return fr.solve(Q, delta=delta, also={"loss": loss}, **GAME | options)


@pytest.fixture(scope="module")
def frontiers(Q):
    """The tightest losses cannot be had together with parity."""
    return [solved(Q, [0, 0.04, 0.08, 0.12], loss) for loss in (0.21, 0.225, 0.24, 0.255)]


def test_the_bounds_meet_where_solved_and_hold_elsewhere(Q, frontiers):
    surface = Surface.of(frontiers)
    exact = [point.upper for point in surface.points]
    assert surface.lower(surface.places) == pytest.approx(exact, abs=1e-6)
    assert surface.upper(surface.places) == pytest.approx(exact, abs=1e-6)
    places = np.random.default_rng(0).uniform([0, 0.21], [0.12, 0.255], (40, 2))
    truth = np.array([solved(Q, delta, loss).upper[0] for delta, loss in places.tolist()])
    lower, upper = surface.lower(places), surface.upper(places)
    assert (lower <= truth + 1e-6).all() and (truth <= upper + 1e-6).all()
    assert np.isinf(lower).any() and ((truth + 1e-3 < upper) & np.isfinite(upper)).any()


def test_each_contour_is_on_its_own_side_of_the_truth(Q, frontiers, ax):
    fr.plot_surface(frontiers, ax=ax)
    for label, side in (("_upper bound", 1), ("_lower bound", -1)):
        (contours,) = (one for one in ax.collections if one.get_label() == label)
        assert len(contours.levels) >= 3
        for height, (piece, *_) in zip(contours.levels, contours.allsegs, strict=True):
            for delta, loss in piece[:: max(len(piece) // 3, 1)].tolist():
                # The lines are traced on a mesh, which moves them by less than this.
                assert side * (height - solved(Q, delta, loss).upper[0]) >= -3e-4
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert {"infeasible", "no upper bound proved", "solved until the bounds meet"} < set(legend)


@pytest.mark.parametrize("is_sample", [True, False])
def test_a_samples_surface_is_never_called_guaranteed_exact_or_true(Q, is_sample, ax):
    law = Q if is_sample else fr.Distribution.from_joint(Q.masses, Q.outcome_rates)
    fr.plot_surface([solved(law, [0, 0.1], loss, confidence=None) for loss in (0.25, 0.26)], ax=ax)
    legend = " ".join(text.get_text() for text in ax.get_legend().get_texts())
    assert all((word in legend) != is_sample for word in ("guaranteed", "exact", "true"))
    assert ("in-sample" in ax.get_legend().get_title().get_text()) == is_sample


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("delta", "losses", "is_partly_infeasible"),
    [([0, 0.1], (0.1, 0.15), True), ([0.3, 0.4], (0.5, 0.6), False), ([0, 0.1], (0.1, 0.22), True)],
)
def test_a_surface_with_no_slope_has_no_contour(Q, delta, losses, is_partly_infeasible, ax):
    fr.plot_surface([solved(Q, delta, loss) for loss in losses], ax=ax)
    ax.figure.draw_without_rendering()
    (dots,) = (line for line in ax.lines if line.get_label() == "solved")
    assert np.allclose(dots.get_xydata(), [(d, loss) for loss in losses for d in delta])
    assert not [one for one in ax.collections if one.get_label() == "_upper bound"]
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert ("infeasible" in legend) == is_partly_infeasible


def test_other_games_are_not_mixed_into_one_surface(Q, frontiers, ax, tmp_path):
    coarse = [solved(Q, [0, 0.1], loss, actions=5) for loss in (0.24, 0.26)]
    with pytest.raises(fr.InputError, match="2 surfaces: 11 actions and 5 actions"):
        fr.plot_surface(frontiers + coarse, ax=ax)
    fr.save_figure(frontiers + coarse, tmp_path / "f.svg", figure="surface")
    assert (tmp_path / "f.svg").read_text(encoding="utf-8").count('id="axes_') == 2
    with pytest.raises(fr.InputError, match="exactly two constraints"):
        fr.plot_surface(frontiers[0], ax=ax)
