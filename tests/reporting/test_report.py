import html
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import frontier as fr
from frontier.reporting import report as writing
from frontier.reporting.findings import caveats, findings
from frontier.reporting.folder import OWN_FILES
from frontier.reporting.page import page


@pytest.fixture
def blank_figures(monkeypatch):
    """Drawing is slow, and the tests of which files are kept do not need it."""

    def rendered(result, name, extensions, preset):
        if name in ("convergence", "path") and not result.confirmations:
            raise fr.InputError("no runs")
        return [b"figure"] * len(extensions)

    monkeypatch.setattr(writing, "rendered", rendered)


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_the_main_job(tmp_path):
    result = fr.report(out=tmp_path / "out", actions=3, tau=np.array([0, 1]), rounds=500)
    files = contents(tmp_path / "out")
    assert set(files) == OWN_FILES
    assert result.command == "frontier.report(tau=[0, 1], actions=3, rounds=500)"
    assert fr.verify(tmp_path / "out" / "results.json")
    text = files["report.html"].decode()
    assert re.findall('(?:src|href)="(.{15})', text) == ["data:image/png;"] * 8
    assert str(tmp_path) not in text and fr.__path__[0] not in text
    for sentence in [*findings(result), *caveats(result), result.command, "numpy"]:
        assert sentence in html.unescape(text)
    fr.save_figure(fr.load(tmp_path / "out" / "results.json"), tmp_path / "again.pdf")
    assert (tmp_path / "again.pdf").read_bytes() == files["frontiers.pdf"]


def test_a_game_without_runs_or_constraint(Q, tmp_path):
    fr.report(Q, out=tmp_path, nature="observed", subject_to="none", actions=3)
    assert not {"convergence.pdf", "convergence.png", "path.png"} & set(contents(tmp_path))


def test_labels_stay_text(awkward):
    text = page(awkward, {}, [])
    assert not re.search("<(script|b|i|u)>|\x1b|\x07", text)
    assert "&lt;script&gt;" in text


def test_only_its_own_stale_files_go(report, blank_figures, tmp_path):
    without_runs = replace(report, confirmations=())
    for name in ("notes.txt", "path.png"):
        (tmp_path / name).write_text("mine")
    writing.write_report(without_runs, tmp_path)
    with pytest.raises(fr.InputError, match=r"path\.png is not from an earlier report"):
        writing.write_report(report, tmp_path)
    assert (tmp_path / "path.png").read_text() == "mine"
    (tmp_path / "path.png").unlink()
    writing.write_report(report, tmp_path)
    assert (tmp_path / "convergence.pdf").exists()
    paths = writing.write_report(without_runs, tmp_path)
    assert set(tmp_path.iterdir()) == {*paths, tmp_path / "notes.txt"}


def test_a_users_results_json_is_not_replaced_but_a_reports_is(report, blank_figures, tmp_path):
    writing.write_report(report, tmp_path)
    (tmp_path / "report.html").unlink()
    writing.write_report(report, tmp_path)
    (tmp_path / "report-files.json").unlink()
    (tmp_path / "report.html").unlink()
    (tmp_path / "results.json").write_text('{"accuracy": 0.9}')
    with pytest.raises(fr.InputError, match=r"results\.json is not from an earlier report"):
        writing.check_destination(tmp_path, "neurips")


def test_a_full_disk_leaves_the_old_report_whole(report, blank_figures, tmp_path, monkeypatch):
    writing.write_report(report, tmp_path)
    before, write = contents(tmp_path), Path.write_bytes

    def failing(path, content):
        if path.name.endswith("strategy.png"):
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", failing)
    with pytest.raises(fr.InputError, match="No space"):
        writing.write_report(replace(report, confirmations=(), command="new"), tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("step", ["replace", "unlink"])
def test_a_file_held_open_leaves_the_old_report_whole(
    step, report, blank_figures, tmp_path, monkeypatch
):
    writing.write_report(report, tmp_path)
    before, act = contents(tmp_path), getattr(Path, step)

    def as_on_windows(*paths):
        if paths[-1].name in ("frontiers.md", "path.png"):
            raise PermissionError(13, "Access is denied")
        return act(*paths)

    monkeypatch.setattr(Path, step, as_on_windows)
    with pytest.raises(fr.InputError, match=r"(\.md|path\.png): Access is denied.*close it"):
        writing.write_report(replace(report, confirmations=(), command="new"), tmp_path)
    assert contents(tmp_path) == before


def test_a_first_report_that_fails_leaves_nothing(report, blank_figures, tmp_path, monkeypatch):
    move = Path.replace

    def interrupted(draft, place):
        if place.name == "frontiers.tex":
            raise KeyboardInterrupt
        return move(draft, place)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        writing.write_report(report, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_the_stored_list_opens_and_reaches_only_a_reports_files(report, blank_figures, tmp_path):
    stored = Path(__file__).parents[1] / "fixtures/release-1.1/report-files.json"
    text = stored.read_text().replace('"laws.png"', '"laws.png", "notes.txt"')
    (tmp_path / "report-files.json").write_text(text)
    for name in ("report.html", "path.png", "notes.txt"):
        (tmp_path / name).write_text("old")
    writing.write_report(replace(report, confirmations=()), tmp_path)
    assert [name for name, text in contents(tmp_path).items() if text == b"old"] == ["notes.txt"]


def test_a_bad_destination_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "study", None)
    (tmp_path / "file").touch()
    (tmp_path / "results.json").mkdir()
    for options, message in [
        ({"out": tmp_path / "file"}, "is a file"),
        ({"out": tmp_path / "file" / "under"}, "is a file"),
        ({"out": tmp_path}, "is a directory"),
        ({"out": tmp_path / "new", "preset": "a4"}, "Unknown preset"),
    ]:
        with pytest.raises(fr.InputError, match=message):
            fr.report(**options)
    assert not (tmp_path / "new").exists()
