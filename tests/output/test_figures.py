import re
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import frontier as fr
from frontier.display.style import PRESETS
from frontier.display.style import settings, whole_page


def drawn(ax, label):
    return [a for a in ax.get_children() if str(a.get_label()).startswith(label)]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_frontiers_show_the_results_own_numbers(report, audit, ax):
    assert report.plot(ax, x="tau", audits=audit) is ax
    (aware,) = drawn(ax, "aware Nature")
    assert np.allclose(aware.get_xydata().T, [report["aware"].tau, report["aware"].upper])
    taus, formula = drawn(ax, "published")[1].get_data()
    assert np.allclose(
        np.interp(report["unaware"].tau, taus, formula), report["unaware"].closed_form
    )
    assert len(drawn(ax, "95% sampling, τ fixed")) == 2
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


def test_long_labels_that_differ_in_the_middle_stay_apart(ax):
    contexts = [("Greater than 45", risk, "Female") for risk in ("Low", "Medium", "High")]
    groups = [
        f"American Indian or Alaska Native, {w}, female, aged 65+" for w in ("north", "south")
    ]
    Q = fr.Distribution.from_joint([[1, 2], [2, 2], [3, 1]], contexts=contexts, groups=groups)
    fr.plot_laws(Q, ax=ax)
    assert len({tick.get_text() for tick in ax.get_xticklabels()}) == 3
    assert "north" in legend(ax)[0] and "south" in legend(ax)[1]


def test_levels_are_sorted_and_the_band_holds_the_axis_fixed(Q, ax):
    fr.solve(Q, nature="unaware", actions=101, tau=[1, 0, 0.5, 0.5]).plot(ax, x="delta")
    assert np.allclose(drawn(ax, "unaware")[0].get_xdata(), [0, Q.tv / 2, Q.tv])
    (band,) = drawn(ax, "95% sampling, δ fixed")
    corners = band.get_paths()[0].vertices
    assert corners[corners[:, 0] == Q.tv, 1].max() == pytest.approx(Q.tv_interval[1] - Q.tv)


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
        (line,) = drawn(frontiers, f"{nature} Nature")
        assert np.unique(line.get_ydata()) == pytest.approx(np.unique(curve.upper))
        assert all(frontiers.viewLim.contains(*place) for place in line.get_xydata())
    assert np.allclose([steps.get_data().values for steps in shapes.patches[: len(laws)]], laws)
    points = result["aware"].points
    played = points[len(points) // 2].strategy[..., 1].T
    shown = np.array([marks.get_ydata() for marks in drawn(strategy, "Nature")])
    has_mass = np.array(laws) > 0
    assert shown[has_mass] == pytest.approx(played[has_mass]) and np.isnan(shown[~has_mass]).all()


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


@pytest.mark.parametrize(("contexts", "groups"), [(5, 2), (60, 12), (100_000, 6)])
def test_the_shaded_area_is_tv(contexts, groups, ax):
    masses = np.random.default_rng(0).random((contexts, groups)) ** 3
    masses[::4] = 0
    Q = fr.Distribution.from_joint(masses)
    top, edges, base = drawn(fr.plot_laws(Q, ax=ax), "TV")[0].get_data()
    assert (top - base) @ np.diff(edges) == pytest.approx(Q.tv)
    assert len(edges) < 50 and len(legend(ax)) <= 8


def test_strategy_shows_both_sides(report, ax):
    point = report["aware"].at(tau=0.5)
    fr.plot_strategy(report, ax=ax, nature="aware", delta=round(point.delta, 4))
    assert np.allclose([m.get_ydata() for m in drawn(ax, "Nature")], point.strategy[:, :, 1].T)
    (discs,) = drawn(ax, "Player")
    contexts, forecasts = np.asarray(discs.get_offsets()).T
    areas = np.bincount(contexts.astype(int), discs.get_sizes())
    means = np.bincount(contexts.astype(int), discs.get_sizes() * forecasts) / areas
    assert np.allclose(means, point.policy @ np.linspace(0, 1, 5), atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("figure", ["frontiers", "convergence", "path", "laws", "strategy"])
def test_labels_stay_text(figure, awkward, tmp_path):
    fr.save_figure(awkward, tmp_path / "f.svg", figure=figure)  # bad mathtext would raise
    svg = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert "\x1b" not in svg and "<script>" not in re.sub("<!--.*?-->", "", svg)


def test_no_group_drops_out_of_the_legend(awkward, ax):
    assert legend(fr.plot_laws(awkward, ax=ax))[:3] == [
        r"\$5_%", "<script>alert(1)</script>", r"_x\x1b[2J",
    ]  # fmt: skip


@pytest.mark.parametrize("preset", PRESETS)
def test_long_labels_stay_on_the_page(preset):
    names = [f"Native Hawaiian or Other Pacific Islander & over {age}" for age in range(12)]
    masses = np.random.default_rng(0).random((12, 6))
    Q = fr.Distribution.from_joint(masses, contexts=names, groups=names[:6])
    with mpl.rc_context(settings(PRESETS[preset])):
        figure = Figure()
        with whole_page(figure, PRESETS[preset]) as ax:
            fr.plot_laws(Q, ax=ax)
        figure.draw_without_rendering()
        ink = figure.get_tightbbox()
    assert min(ink.x0, ink.y0) >= -0.01 and ink.x1 <= figure.get_figwidth() + 0.01
    assert ax.get_position().height * figure.get_figheight() > 0.7 * PRESETS[preset].height


def test_the_callers_settings_are_neither_changed_nor_obeyed(report):
    with mpl.rc_context({"text.usetex": True, "font.size": 30}):
        before = dict(mpl.rcParams)
        ax = fr.plot_frontiers(report, preset="icml")
        assert dict(mpl.rcParams) == before
    assert ax.figure.get_figwidth() == 3.25 and ax.xaxis.label.get_fontsize() == 8
    ax.figure.draw_without_rendering()
    pyplot.close(ax.figure)


@pytest.mark.parametrize("extension", ["pdf", "svg", "png"])
def test_same_input_same_bytes(extension, report, tmp_path):
    first, second = tmp_path / f"a.{extension}", tmp_path / f"b.{extension}"
    report.save(tmp_path / "r.json")
    fr.save_figure(report, first, preset="icml")
    with mpl.rc_context({"axes.grid": True, "savefig.bbox": "tight", "pdf.fonttype": 3}):
        fr.save_figure(fr.load(tmp_path / "r.json"), second, preset="icml")
    assert first.read_bytes() == second.read_bytes()
    assert not pyplot.get_fignums()
    if extension == "pdf":
        assert b"/Type3" not in first.read_bytes() and b"CreationDate" not in first.read_bytes()
        assert b"/MediaBox [ 0 0 234 " in first.read_bytes()  # 3.25 inches


def test_what_cannot_be_drawn_is_refused_and_leaves_no_file(report, runs, audit, uneven, tmp_path):
    refusals = [
        (report, {"figure": "law"}, "Did you mean 'laws'"),
        (report, {"preset": "nips"}, "Unknown preset"),
        (report, {"figure": "laws", "x": "tau"}, "no option x="),
        (report, {"figure": "strategy", "tau": 0.33}, "nearest is 0.35"),
        (report, {"figure": "path", "nature": "observed"}, "aware and unaware"),
        (report, {"audits": ["a.json"]}, "takes Audit results"),
        (report["aware"], {"figure": "convergence"}, "Choose from: frontiers, laws"),
        (runs, {"figure": "frontiers"}, "Choose from: convergence, path"),
        (runs, {"figure": "path", "tau": 0.5}, "one level"),
        (replace(audit, frontier=None), {"figure": "frontiers"}, "with features="),
        (uneven, {"runs": runs}, "frontier's criteria"),
    ]
    for result, options, message in refusals:
        with pytest.raises(fr.InputError, match=message):
            fr.save_figure(result, tmp_path / "f.pdf", **options)
    with pytest.raises(fr.InputError, match=r"\.pdf, \.svg or \.png"):
        fr.save_figure(report, tmp_path / "f.jpg")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    families = {"sex": 2, "race": 4, "age": 2}
    groups = pd.DataFrame({name: rng.integers(size, size=6000) for name, size in families.items()})
    contexts = (groups.sum(axis=1) + rng.integers(4, size=6000)) // 2
    return {"X": contexts, "sensitive_features": groups, "y_true": rng.integers(2, size=6000)}


def test_sixteen_groups_all_show_under_a_short_legend(people, ax):
    Q = fr.Distribution.from_data(**people)
    fr.plot_laws(Q, ax=ax)
    named = [drawn(ax, name)[0].get_data().values for name in legend(ax)[:2]]
    others = drawn(ax, "14 other groups")[0].get_ydata().reshape(len(Q.contexts), 14)
    assert np.allclose(np.sort(np.column_stack([*named, others])), np.sort(Q.conditionals))
    assert len(legend(ax)) == 4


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
