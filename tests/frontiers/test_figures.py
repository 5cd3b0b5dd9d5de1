import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import frontier as fr
from tests.artists import drawn, legend


def test_frontiers_show_the_results_own_numbers(report, audit, ax):
    assert report.plot(ax, x="tau", audits=audit) is ax
    (aware,) = drawn(ax, "aware Nature")
    assert np.allclose(aware.get_xydata().T, [report["aware"].tau, report["aware"].upper])
    taus, formula = drawn(ax, "published")[1].get_data()
    assert np.allclose(
        np.interp(report["unaware"].tau, taus, formula), report["unaware"].closed_form
    )
    assert len(drawn(ax, "population, 95% band")) == 3
    run, tv = report.confirmations[0].simulation, report.distribution.tv
    assert np.allclose(
        drawn(ax, "learner's end")[0].get_xydata(), [run.delta[0] / tv, *run.epsilon]
    )
    place = [audit.placement["delta"] / tv, audit.placement["epsilon"]]
    assert np.allclose(drawn(ax, "model")[0].get_xydata(), place)


@pytest.mark.parametrize("radius", [0, 0.02])
def test_the_band_holds_the_frontier_between_the_levels_solved(radius, ax):
    options = {"nature": "observed", "radius": radius, "actions": 11}
    fr.solve(fr.example("compas"), tau=[0, 1], **options).plot(ax)
    between = fr.solve(fr.example("compas"), tau=[0.25, 0.5, 0.75], **options)
    (edge,) = drawn(ax, "_observed lower bound")
    assert (np.interp(between.tau, *edge.get_data()) <= between.upper + 1e-3).all()


def test_the_formula_is_drawn_between_the_levels_too(Q, ax):
    fr.solve(Q, nature="unaware", actions=5, delta=[0, 2 * Q.tv]).plot(ax)
    deltas, formula = drawn(ax, "published")[0].get_data()
    assert formula == pytest.approx(np.maximum(Q.tv - deltas, 0)) and len(deltas) > 2


def test_natures_can_be_left_out(report, ax):
    report.plot(ax, nature="unaware")
    assert not drawn(ax, "aware") and len(drawn(ax, "learner's end")) == 3


def test_an_audit_of_other_groups_draws_a_notice(report, ax):
    other = fr.audit([0, 1], y_true=[0, 1], sensitive_features=["left", "right"])
    with pytest.warns(fr.Notice, match="same data"):
        report.plot(ax, audits=other)


def test_levels_are_sorted_with_their_band(Q, ax):
    curve = fr.solve(Q, nature="unaware", actions=101, tau=[1, 0, 0.5, 0.5])
    curve.plot(ax, x="delta")
    assert np.allclose(drawn(ax, "unaware")[0].get_xdata(), [0, Q.tv / 2, Q.tv])
    (band,) = drawn(ax, "population")
    corners = band.get_paths()[0].vertices
    assert corners[corners[:, 0] == Q.tv, 1].max() == curve.band.high[0]


def test_the_fan_has_the_theorems_curves_and_marks_the_tables_own(Q, ax):
    natures = ["aware", "unaware", fr.Nature(awareness=0.5), fr.Nature(awareness=Q.awareness)]
    fan = fr.compare(Q, nature=natures, actions="continuous", tau=np.linspace(0, 1, 11))
    fr.plot_fan(fan, ax=ax)
    taus, heights = drawn(ax, "awareness 0.5")[0].get_data()
    assert heights == pytest.approx(0.5 + (0.5 - taus) * Q.tv, abs=1e-6)
    assert [text.get_text() for text in ax.texts] == ["aware", "0.5", "unaware"]
    assert legend(ax) == ["awareness of these rows, 0.14", "population, 95% band"]
    ax.clear()
    shares, heights = fr.plot_awareness(fan, tau=0.2, ax=ax).lines[0].get_data()
    assert shares == pytest.approx([0, Q.awareness, 0.5, 1])
    assert heights == pytest.approx(shares + (0.8 - shares) * Q.tv, abs=1e-6)
    with pytest.raises(fr.InputError, match="two or more values"):
        fr.plot_fan(fan["aware"])


def test_infinite_bounds_are_marked_and_not_drawn_as_numbers(uneven, ax):
    uneven.plot(ax)
    assert {"aware: infeasible", "aware: no upper bound proved"} < set(legend(ax))
    assert np.isnan(drawn(ax, "aware Nature")[0].get_ydata()[:2]).all()
    assert ax.get_xlim()[0] <= 0 and 0.3 < ax.get_ylim()[1] < 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("laws", "options"),
    [
        ([[0.5, 0.5], [0.5, 0.5]], {}),
        ([[0.5, 0.5], [0.5, 0.5]], {"delta": [0]}),
        ([[1, 0, 0], [0, 1, 0]], {"tau": [0.5]}),
        ([[0.8, 0.2], [0.2, 0.8]], {"subject_to": "none"}),
        ([[0.8, 0.2]], {"minimize": "calibration", "subject_to": "none"}),
        (
            [[0.8, 0.2], [0.2, 0.8]],
            {"minimize": "demographic-parity", "subject_to": "calibration", "delta": [0]},
        ),
        (
            [[0.8, 0.2], [0.2, 0.8]],
            {
                "actions": ["lend", "refuse"],
                "outcomes": ["default", "repay"],
                "reward": lambda a, y, x, s: float((a == "lend") == (y == "repay")),
                "minimize": "regret",
                "subject_to": "none",
            },
        ),
    ],
)
def test_degenerate_games_show_their_numbers_within_the_axes(laws, options):
    result = fr.compare(fr.Distribution.from_conditionals(laws), **{"actions": 3} | options)
    figure = Figure()
    frontiers, shapes, strategy = figure.subplots(3)
    fr.plot_frontiers(result, ax=frontiers)
    fr.plot_laws(result, ax=shapes)
    fr.plot_strategy(result, ax=strategy)
    figure.draw_without_rendering()
    for nature, curve in result.items():
        if np.isinf(curve.lower).all():
            assert len(drawn(frontiers, f"{nature}: infeasible")) == 1
            continue
        (line,) = drawn(frontiers, f"{nature} Nature")
        assert np.unique(line.get_ydata()) == pytest.approx(np.unique(curve.upper))
        assert all(frontiers.viewLim.contains(*place) for place in line.get_xydata())
    assert np.allclose([steps.get_data().values for steps in shapes.patches[: len(laws)]], laws)
    points = result["aware"].points
    played = points[len(points) // 2].strategy[..., 1].T
    shown = np.array([marks.get_ydata() for marks in drawn(strategy, "Nature")])
    has_mass = np.array(laws) > 0
    assert shown[has_mass] == pytest.approx(played[has_mass]) and np.isnan(shown[~has_mass]).all()


def test_strategy_shows_both_sides(report, ax):
    point = report["aware"].at(tau=0.5)
    fr.plot_strategy(report, ax=ax, nature="aware", delta=round(point.delta, 4))
    assert np.allclose([m.get_ydata() for m in drawn(ax, "Nature")], point.strategy[:, :, 1].T)
    (discs,) = drawn(ax, "Player")
    contexts, forecasts = np.asarray(discs.get_offsets()).T
    areas = np.bincount(contexts.astype(int), discs.get_sizes())
    means = np.bincount(contexts.astype(int), discs.get_sizes() * forecasts) / areas
    assert np.allclose(means, point.policy @ np.linspace(0, 1, 5), atol=1e-5)


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    families = {"sex": 2, "race": 4, "age": 2}
    groups = pd.DataFrame({name: rng.integers(size, size=6000) for name, size in families.items()})
    contexts = (groups.sum(axis=1) + rng.integers(4, size=6000)) // 2
    return {"X": contexts, "sensitive_features": groups, "y_true": rng.integers(2, size=6000)}


@pytest.mark.parametrize("nature", ["aware", "unaware", "observed"])
def test_overlapping_groups_show_natures_play_in_each_intersection(nature, people, ax):
    Q = fr.Distribution.from_data(**people, overlap=True)
    game = {"minimize": "worst-group-calibration", "actions": 3, "time_limit": 0}
    (point,) = fr.solve(Q, nature=nature, tau=0.5, **game).points
    fr.plot_strategy(point, ax=ax)
    shown = np.concatenate([line.get_ydata() for line in ax.lines])
    played = point.strategy[..., 1]
    played = played if nature == "unaware" else played[Q.atoms.masses > 0]
    assert np.allclose(np.sort(shown[~np.isnan(shown)]), np.sort(played, axis=None))
    assert ("14 other intersections" in legend(ax)) == (nature != "unaware")
