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
