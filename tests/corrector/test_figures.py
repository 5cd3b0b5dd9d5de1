import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch

import frontier as fr


def corrected(people, scores=None, **options):
    rows = {"sensitive_features": people.group[:2000], "y_true": people.outcome[:2000]}
    scores = people.score if scores is None else scores
    return fr.correct(scores[:2000], delta=0.05, **rows | {"sees_group": True} | options)


def ends(ax):
    return {line.get_label(): line.get_ydata()[-1] for line in ax.lines}


def test_the_figure_draws_the_history(people):
    result = corrected(people)
    ax = result.plot()
    figures = {"corrected": result.gap, "model": result.model_gap, "proved bound": result.bound}
    assert ends(ax) == {**figures, "δ": 0.05} and len(ax.figure.axes) == 3


def test_recent_gaps_are_drawn_beside_the_overall_ones_which_have_no_bound(people):
    result = corrected(people, half_life=300)
    assert ends(result.plot(panel="gap")) == {
        "corrected, recent": result.recent_gap,
        "model, recent": result.recent_model_gap,
        "corrected, overall": result.gap,
        "model, overall": result.model_gap,
        "bound on recent": result.recent_bound,
        "δ": 0.05,
    }


def test_drawn_decisions_show_the_chances_that_are_bounded(people):
    result = corrected(people, people.score > 0.5, sees_group=False)
    drawn = ends(result.plot(panel="gap"))
    assert drawn["corrected, chances"] == result.chance_gap <= drawn["bound on chances"]
    assert "proved bound" not in drawn


def test_the_legend_says_where_a_tiny_groups_bound_is(people):
    groups = np.where(np.arange(2000) == 100, 2, people.group[:2000])
    ax = corrected(people, sensitive_features=groups).plot(panel="gap")
    assert ends(ax)["proved bound, off the scale"] > 2 > ax.get_ylim()[1]


@pytest.fixture(scope="module")
def law(people):
    rows = {"sensitive_features": people.group, "y_true": people.outcome}
    return fr.Distribution.from_data(np.digitize(people.score, [0.3, 0.5, 0.7]), **rows)


@pytest.mark.parametrize(
    ("minimize", "figure"), [("loss", "loss"), ("group-calibration", "calibration")]
)
def test_an_arrow_joins_the_model_to_its_correction_on_a_frontier(people, law, minimize, figure):
    result = corrected(people)
    curve = fr.solve(law, nature="observed", minimize=minimize, actions=5, tau=[0, 1])
    ax = curve.plot(audits={"forest": result})
    places = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert places["forest"] == [[result.model_gap, getattr(result, f"model_{figure}")]]
    assert places["forest, corrected"] == [[result.gap, getattr(result, figure)]]
    assert sum(isinstance(one, FancyArrowPatch) for one in ax.get_children()) == 1


def test_a_correction_is_not_placed_by_a_figure_that_it_lacks(people, law):
    options = {"nature": "observed", "actions": 5, "tau": [0, 1]}
    with pytest.raises(fr.InputError, match="does not measure 'calibration'"):
        fr.solve(law, minimize="calibration", **options).plot(audits=corrected(people))
    with pytest.raises(fr.InputError, match="outcomes"):
        fr.solve(law, **options).plot(audits=corrected(people, y_true=None))
