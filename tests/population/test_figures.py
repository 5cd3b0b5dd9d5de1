import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import frontier as fr
from frontier.display.style import PRESETS, settings, whole_page
from tests.artists import drawn, legend


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    families = {"sex": 2, "race": 4, "age": 2}
    groups = pd.DataFrame({name: rng.integers(size, size=6000) for name, size in families.items()})
    contexts = (groups.sum(axis=1) + rng.integers(4, size=6000)) // 2
    return {"X": contexts, "sensitive_features": groups, "y_true": rng.integers(2, size=6000)}


def test_long_labels_that_differ_in_the_middle_stay_apart(ax):
    contexts = [("Greater than 45", risk, "Female") for risk in ("Low", "Medium", "High")]
    groups = [
        f"American Indian or Alaska Native, {w}, female, aged 65+" for w in ("north", "south")
    ]
    Q = fr.Distribution.from_joint([[1, 2], [2, 2], [3, 1]], contexts=contexts, groups=groups)
    fr.plot_laws(Q, ax=ax)
    assert len({tick.get_text() for tick in ax.get_xticklabels()}) == 3
    assert "north" in legend(ax)[0] and "south" in legend(ax)[1]


@pytest.mark.parametrize(("contexts", "groups"), [(5, 2), (60, 12), (100_000, 6)])
def test_the_shaded_area_is_tv(contexts, groups, ax):
    masses = np.random.default_rng(0).random((contexts, groups)) ** 3
    masses[::4] = 0
    Q = fr.Distribution.from_joint(masses)
    top, edges, base = drawn(fr.plot_laws(Q, ax=ax), "TV")[0].get_data()
    assert (top - base) @ np.diff(edges) == pytest.approx(Q.tv)
    assert len(edges) < 50 and len(legend(ax)) <= 8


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


def test_sixteen_groups_all_show_under_a_short_legend(people, ax):
    Q = fr.Distribution.from_data(**people)
    fr.plot_laws(Q, ax=ax)
    named = [drawn(ax, name)[0].get_data().values for name in legend(ax)[:2]]
    others = drawn(ax, "14 other groups")[0].get_ydata().reshape(len(Q.contexts), 14)
    assert np.allclose(np.sort(np.column_stack([*named, others])), np.sort(Q.conditionals))
    assert len(legend(ax)) == 4
