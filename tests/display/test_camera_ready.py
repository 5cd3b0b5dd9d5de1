"""A paper's figure and table, with no glue."""

import io
import re
import threading
from itertools import pairwise

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

import frontier as fr
from frontier.display.panels import draw_panels, row_lengths
from frontier.display.style import PRESETS, styled
from tests.artists import drawn, legend


@pytest.fixture(scope="module")
def losses(small, Q):
    options = {"nature": "observed", "minimize": "loss", "actions": 5, "tau": [0, 0.25, 1]}
    return {"small": fr.solve(small, **options), "COMPAS": fr.solve(Q, **options)}


@pytest.fixture(scope="module")
def models():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=400)
    context = rng.integers(3, size=400) + group
    chances = (context + 1) / 5
    rows = {"y_true": rng.random(400) < chances, "sensitive_features": group, "features": context}
    forecasts = {"a": chances, "twin": chances, "triplet": chances, "fixed": chances / 4 + 0.4}
    return {name: fr.audit(one, actions=5, **rows) for name, one in forecasts.items()}


def in_panels(results, preset):
    figure = Figure()
    with styled(PRESETS[preset], from_defaults=True):
        draw_panels(figure, PRESETS[preset], results, fr.plot_frontiers)
        figure.draw_without_rendering()
    return figure


@pytest.mark.parametrize(("count", "preset"), [(3, "icml"), (5, "neurips")])
def test_panels_share_labels_keep_ticks_apart_and_fill_each_row(losses, count, preset):
    figure = in_panels({f"d{at}": [*losses.values()][at % 2] for at in range(count)}, preset)
    assert figure.get_supxlabel() == "demographic-parity level, τ = δ/TV"
    assert figure.get_supylabel() == "loss, ε"
    assert {(ax.get_xlabel(), ax.get_ylabel()) for ax in figure.axes} == {("", "")}
    assert figure.axes[0].get_title().split() == ["d0", "(TV", "=", "0.400)"]
    for top in {round(ax.bbox.y1) for ax in figure.axes}:
        row = [ax for ax in figure.axes if round(ax.bbox.y1) == top]
        assert row[-1].bbox.x1 > 0.95 * figure.bbox.width
        ticks = [
            label.get_window_extent()
            for ax in row
            for label in ax.get_xticklabels()
            if ax.viewLim.containsx(label.get_position()[0])
        ]
        assert all(left.x1 < right.x0 for left, right in pairwise(ticks))


def test_rows_of_panels_are_equal_where_they_can_be():
    assert [row_lengths(count, 44) for count in (2, 4, 5, 6)] == [[2], [2, 2], [3, 2], [3, 3]]
    assert [row_lengths(count, 29) for count in (3, 5)] == [[3], [2, 2, 1]]


def test_a_narrow_range_of_losses_is_not_drawn_from_zero(small, ax):
    curve = fr.solve(small, nature="observed", minimize="loss", actions=11, tau=[0, 1])
    low, high = curve.plot(ax=ax).get_ylim()
    assert 0 < low < curve.lower.min() and curve.upper.max() < high
    assert np.ptp(curve.upper) > 0.8 * (high - low)


def test_models_at_one_place_all_show_and_stay_there(models, ax):
    fr.plot_frontiers(models, ax=ax)
    markers = [drawn(ax, name)[0] for name in ("twin", "triplet")]
    first = next(line for line in ax.lines if line.get_label() == "a")
    for above, below in pairwise([first, *markers]):
        assert (above.get_xydata() == below.get_xydata()).all()
        assert above.get_zorder() > below.get_zorder()
        assert below.get_markersize() > 1.4 * above.get_markersize()
    assert drawn(ax, "fixed")[0].get_markersize() == first.get_markersize()
    assert {*models} <= {*legend(ax)}


def test_an_arrow_joins_a_model_to_its_corrected_version(models, ax):
    fr.plot_frontiers(models, ax=ax, arrows={"twin": "fixed"}).figure.draw_without_rendering()
    (arrow,) = [one for one in ax.get_children() if isinstance(one, FancyArrowPatch)]
    vertices = ax.transData.transform(arrow.get_path().vertices)
    start, end = (ax.transData.transform(drawn(ax, n)[0].get_xydata()) for n in ("twin", "fixed"))
    assert np.hypot(*(vertices[0] - start).T) < 10 and np.hypot(*(vertices[-3] - end).T) < 10
    for wrong, message in [({"a": "b"}, "none is named 'b'"), (["ab"], "pairs of names")]:
        with pytest.raises(fr.InputError, match=message):
            fr.plot_frontiers(models, ax=Figure().add_subplot(), arrows=wrong)


OBSERVED = {"nature": "observed", "actions": 5, "tau": [0, 1]}


def arrows_on(ax):
    return sum(isinstance(one, FancyArrowPatch) for one in ax.get_children())


def test_panels_with_different_models_keep_each_ones_marker_and_one_legend(models, saved):
    curves = dict.fromkeys("XYZ", fr.solve(models["a"].frontier.distribution, **OBSERVED))
    chosen = {"X": ["a", "fixed"], "Y": ["fixed", "twin", "a"], "Z": ["twin"]}
    audits = {panel: {name: models[name] for name in names} for panel, names in chosen.items()}
    figure = saved(curves, audits=audits, arrows={"a": "fixed"})
    assert len(figure.legends) == 1 and list(map(arrows_on, figure.axes)) == [1, 1, 0]
    lines = [line for ax in figure.axes for line in ax.lines if line.get_label() in models]
    looks = {(line.get_label(), line.get_marker()) for line in lines}
    assert len(looks) == len({marker for _, marker in looks}) == 3
    some = saved(curves, audits={panel: audits[panel] for panel in "XY"})
    assert some.get_supxlabel() == "demographic-parity level, δ"
    overlay = saved(curves, audits=audits, arrows={"a": "fixed"}, layout="overlay")
    assert arrows_on(overlay.axes[0]) == 2
    with pytest.raises(fr.InputError, match="none is named 'fxed'"):
        saved(curves, audits=audits, arrows={"a": "fxed"})


def test_panels_with_legends_of_their_own_have_room_for_them(Q, saved):
    game = {"actions": 3, "tau": [0, 1], "confidence": None}
    curves = {p: fr.solve(Q, nature=fr.Nature(awareness=p), **game) for p in (0.2, 0.4, 0.6)}
    figure = saved(curves, layout="panels", preset="icml")
    boxes = [ax.get_legend().get_window_extent() for ax in figure.axes]
    assert all(one.count_overlaps(boxes) == 1 for one in boxes)
    assert all(one.x0 >= 0 and one.x1 <= figure.bbox.width for one in boxes)


def test_the_style_gives_an_authors_own_text_the_presets_look(losses):
    with pyplot.style.context(fr.style("icml")):
        figure, ax = pyplot.subplots()
        title = losses["small"].plot(ax=ax).set_title("Ours")
        figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert figure.get_figwidth() == 3.25 and b"/Type3" not in pdf.getvalue()
    for text in (title, ax.xaxis.label):
        assert (text.get_fontsize(), text.get_fontfamily()[0]) == (8, "STIXGeneral")


def test_threads_mix_no_presets_and_leave_the_callers_settings(small, tmp_path):
    before = dict(mpl.rcParams)

    def save(preset, name):
        fr.save_figure(small, tmp_path / f"{preset}-{name}.svg", preset=preset)

    threads = [threading.Thread(target=save, args=(p, "thread")) for p in ("icml", "slides")]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    for preset in ("icml", "slides"):
        save(preset, "alone")
        assert len({path.read_bytes() for path in tmp_path.glob(f"{preset}-*")}) == 1
    assert dict(mpl.rcParams) == before


def test_a_table_takes_digits_columns_a_caption_and_a_label(losses):
    options = {"digits": 2, "caption": "50% & more", "label": "ours", "notes": False}
    latex = fr.to_table(losses, "latex", columns={"tau": "τ", "observed": "Brier"}, **options)
    assert r"\caption{50\% \& more.}" in latex and r"\label{tab:ours}" in latex
    assert r"result & $\tau$ & Brier \\" in latex
    assert rf"small & 0.25 & {losses['small'].upper[1]:.2f} \\" in latex
    assert latex.count(r"\begin{tabular}") == 1 and "minipage" not in latex


def test_fewer_digits_still_round_bounds_outwards(uneven):
    assert "[0.12, 0.24]*" in fr.to_table(uneven, digits=2)
    assert "[0.123490, 0.234510]*" in fr.to_table(uneven, digits=6)
    assert "\n0.12,0.24\n" in fr.to_table(uneven, "csv", digits=2, columns="lower,upper")
    assert "[0.1234, 0.2346]*" in fr.to_table(uneven)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["tau", "lower"]}, "Choose from: τ, δ, observed"),
        ({"columns": []}, "is empty"),
        ({"digits": 9}, "at most 8"),
        ({"digits": -1}, "digits"),
        ({"format": "csv", "caption": "x"}, "no place for a caption"),
    ],
)
def test_a_table_refuses_what_it_cannot_give(losses, options, message):
    with pytest.raises(fr.InputError, match=message):
        fr.to_table(losses["small"], **options)


def cells(markdown):
    lines = [line for line in markdown.splitlines() if line.startswith("| ")]
    return [line.strip("| ").split(" | ") for line in lines]


@pytest.fixture(scope="module")
def two_models():
    rng = np.random.default_rng(0)
    chances, groups = rng.random(400), rng.integers(2, size=400)
    rows = {"y_true": rng.random(400) < chances, "sensitive_features": groups}
    return {"true": fr.audit(chances, **rows), "biased": fr.audit((chances + groups) / 2, **rows)}


def test_a_table_keeps_the_chosen_levels_in_every_part_and_format(Q):
    curve = fr.solve(Q, nature="observed", actions=5, tau=[0, 0.16, 0.2, 1])
    results, rows = {"a": curve, "b": curve}, {"tau": [0.2, 1]}
    lines = cells(fr.to_table(results, "markdown", digits=1, rows=rows))
    part = [["result", "τ"], ["a", "0.2"], ["a", "1.0"], ["b", "0.2"], ["b", "1.0"]]
    assert [line[:2] for line in lines] == part * 2  # the bands' table too, and never τ = 0.16
    shown = fr.to_table(curve, "markdown", rows={"τ": 0.2}, columns=["observed"])
    assert cells(shown) == [["observed"], [f"{curve.upper[2]:.4f}"]]
    assert fr.to_table(curve, "csv", rows=rows, columns="tau").split() == ["tau", "0.2", "1"]
    for bad, cause in [
        ({"tau": 0.3}, "No row has tau 0.3"),
        ({"level": 0}, "column 'level'"),
        ({"tau": []}, "leaves no row"),
        ([0, 1], "by their column"),
    ]:
        with pytest.raises(fr.InputError, match=cause):
            fr.to_table(curve, rows=bad)


def test_a_band_is_rounded_outwards_in_csv_too(losses):
    curve = losses["COMPAS"]
    text = fr.to_table(curve, "csv", digits=2, columns=["band_low", "band_high"])
    low, high = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1).T
    assert (low <= curve.band.low).all() and (curve.band.high <= high + 1e-9).all()


def test_a_chosen_criterion_keeps_its_interval(two_models):
    lines = cells(fr.to_table(two_models, "markdown", rows={"criterion": "loss"}))
    assert [line[0] for line in lines[:4]] == ["criterion", "loss", "– 95% interval", "result"]


def test_data_sets_and_their_models_make_one_table_with_a_row_for_each(two_models):
    nested = {"A": two_models, "B": {"true": two_models["true"]}}
    columns = {"demographic-parity": "gap", "loss": "Brier"}
    head, *lines = cells(fr.to_table(nested, "markdown", digits=3, columns=columns))
    assert head == ["result", "gap", "Brier"]
    assert [line[0] for line in lines] == ["A, true", "A, biased", "B, true"]
    biased = two_models["biased"]
    for cell, name in zip(lines[1][1:], columns, strict=True):
        shown = [float(figure) for figure in re.findall(r"[\d.]+", cell)]
        assert shown == pytest.approx([biased.violations[name], *biased.intervals[name]], abs=1e-3)
