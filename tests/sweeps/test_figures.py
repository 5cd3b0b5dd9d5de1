import matplotlib.pyplot as plt
import pytest

import frontier as fr


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def line(ax, label):
    (found,) = (one for one in ax.lines if one.get_label() == label)
    return found


def test_a_sweep_of_one_level_has_a_row_for_each_setting(small):
    swept = fr.sweep(small, actions=[2, 3, 5], nature=["aware", "unaware"], tau=1, jobs=1)
    ax, frame = swept.plot(), swept.to_frame()
    assert [text.get_text() for text in ax.get_yticklabels()] == [f"{n} actions" for n in (2, 3, 5)]
    assert [*line(ax, "unaware").get_xdata()] == [*frame.query("nature == 'unaware'").lower]


def test_a_sweep_of_many_levels_is_its_curves(small):
    swept = fr.sweep(small, actions=[3, 5], nature="aware", tau=[0, 0.5, 1], jobs=1)
    drawn = [[*one.get_ydata()] for one in swept.plot().lines]
    assert all([*frontier.upper] in drawn for frontier in swept.frontiers)
    with pytest.raises(fr.InputError, match="nothing to draw"):
        fr.sweep(fr.example("gaussian"), nature="observed", jobs=1).plot()
