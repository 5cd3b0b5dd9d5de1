from dataclasses import replace

import numpy as np
import pytest

import frontier as fr
from tests.artists import drawn, legend


def test_convergence_shows_the_root_mean_square_and_its_bound(runs, ax):
    distance = runs.distance.copy()
    distance[:, 3] = 0
    replace(runs, distance=distance).plot(ax)
    assert ax.get_xscale() == ax.get_yscale() == "log"
    typical = np.nan_to_num(drawn(ax, "unaware, RMS")[0].get_ydata())
    assert np.allclose(typical, np.sqrt((distance**2).mean(axis=0)))
    assert np.allclose(drawn(ax, "theoretical")[0].get_ydata(), runs.bound)
    assert runs.rounds[3] in drawn(ax, "distance 0")[0].get_xdata()
    assert drawn(ax, "range over runs")


@pytest.mark.filterwarnings("error")
def test_a_learner_that_never_left_its_target_lies_along_the_bottom_edge(runs, ax):
    replace(runs, distance=0 * runs.distance, bound=None).plot(ax).figure.draw_without_rendering()
    rounds, heights = drawn(ax, "distance 0")[0].get_data()
    assert list(rounds) == list(runs.rounds) and set(heights) == {ax.get_ylim()[0]}
    assert np.isnan(drawn(ax, "unaware, RMS")[0].get_ydata()).all()
    assert "theoretical bound" not in legend(ax)


def test_path_ends_where_the_chosen_run_did(report, ax):
    fr.plot_path(report, ax=ax, nature="unaware", tau=0.75)
    run = report.confirmations[-2].simulation
    assert np.allclose(drawn(ax, "path")[0].get_xydata()[-1], [*run.delta, *run.epsilon])
    assert drawn(ax, "target")[0].get_width() == run.target["delta"]


def test_each_curve_has_its_own_bound_and_slope_beside_the_guide(small, ax):
    options = {"nature": "unaware", "actions": 5, "tau": 0.5, "rounds": 3000}
    runs = {knows: fr.simulate(small, knows=knows, **options) for knows in ("all", "target")}
    runs["all"] = replace(runs["all"], distance=runs["all"].rounds[None] ** -0.75)
    fr.plot_convergence(runs, ax=ax)
    for line, run in zip(drawn(ax, "theoretical"), runs.values(), strict=True):
        assert np.allclose(line.get_ydata(), run.bound)
    assert "all, slope −0.75" in legend(ax) and runs["all"].slope == pytest.approx(-0.75)
    rounds, heights = np.log(drawn(ax, "guide")[0].get_data())
    assert np.diff(heights) / np.diff(rounds) == pytest.approx(-0.5)


def test_tables_give_a_small_distance_its_digits(runs):
    tiny = replace(runs, distance=np.full_like(runs.distance, 1.234e-7))
    assert repr(tiny).count("0.000000123") == len(runs.distance) + 1
    assert "0.000000123 ±" in fr.to_table({"tiny": tiny, "usual": runs})


def test_drift_is_drawn_with_its_changes_and_earlier_targets(small, ax):
    later = fr.Distribution.from_joint([[9, 1], [1, 1], [1, 9]])
    runs = fr.simulate(small, drift={700: later}, half_life=99, actions=5, tau=0.5, rounds=2000)
    runs.plot(ax)
    assert ax.get_xscale() == "linear" and drawn(ax, "Q changes")[0].get_xdata()[0] == 700
    ax.clear()
    fr.plot_path(runs, ax=ax)
    assert drawn(ax, "earlier target")[0].get_width() == pytest.approx(0.5 * small.tv)
    end = drawn(ax, "recent path")[0].get_xydata()[-1]
    assert np.allclose(end, [*runs.recent_delta, *runs.recent_epsilon])
    ax.clear()
    fr.plot_path(
        {"one": runs, "other": replace(runs, half_life=None, recent_violations=None)}, ax=ax
    )
    assert {"one (recent)", "other"} <= set(legend(ax))
