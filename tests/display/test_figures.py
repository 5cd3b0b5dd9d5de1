import re
from dataclasses import replace

import matplotlib as mpl
import pytest
from matplotlib import pyplot

import frontier as fr


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("figure", ["frontiers", "convergence", "path", "laws", "strategy"])
def test_labels_stay_text(figure, awkward, tmp_path):
    fr.save_figure(awkward, tmp_path / "f.svg", figure=figure)  # bad mathtext would raise
    svg = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert "\x1b" not in svg and "<script>" not in re.sub("<!--.*?-->", "", svg)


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
        (report, {"audits": ["a.json"]}, "takes Audit, Tradeoff or Correction results"),
        (
            report["aware"],
            {"figure": "convergence"},
            "Choose from: frontiers, fan, awareness, laws",
        ),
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
