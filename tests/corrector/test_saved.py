"""Saved correctors and reports: today's, and those of release 1.1.0."""

import json
from pathlib import Path

import numpy as np
import pytest

import frontier as fr

FIXTURES = Path(__file__).parents[1] / "fixtures" / "release-1.1"


def run(corrector, people, rows, delay):
    forecasts = []
    for t in rows:
        chance = people.chance[t]
        forecasts.append(corrector.predict(people.score[t], [1 - chance, chance], key=t))
        if t >= delay:
            corrector.update(people.outcome[t - delay], people.group[t - delay], key=t - delay)
    return forecasts


@pytest.mark.parametrize(
    "options", [{}, {"half_life": 80}, {"actions": 2}, {"calibration_weight": 0.1, "half_life": 80}]
)
def test_a_loaded_corrector_continues_exactly(people, tmp_path, options):
    corrector = fr.Corrector([0, 1], delta=0.05, seed=3, **options)
    run(corrector, people, range(300), delay=20)
    corrector.predict(0.3, group=1)
    corrector.predict(0.4, [0.2, 0.8], key=("case", 1))
    corrector.update(outcome=1, key=("case", 1))
    corrector.save(tmp_path / "corrector.json")
    loaded, later = fr.Corrector.load(tmp_path / "corrector.json"), []
    for one in (corrector, loaded):
        one.update(group=0, key=("case", 1))
        one.update(outcome=0)
        forecasts = run(one, people, range(300, 600), delay=20)
        one.save(tmp_path / "later.json")
        later.append((forecasts, (tmp_path / "later.json").read_bytes()))
    assert later[0] == later[1] and loaded.pending == 20


def test_a_corrector_of_release_1_1_carries_on_with_its_grid_its_sums_and_its_bound(tmp_path):
    corrector = fr.Corrector.load(FIXTURES / "corrector.json")
    before = corrector.status()
    assert (corrector.groups, corrector.rounds, corrector.pending) == (("a", "b"), 12, 2)
    assert before.log_loss is before.changed is None and before.loss == pytest.approx(0.29325)
    corrector.update(1, "b", key="open")  # it had forecast 0.3
    corrector.update(0)  # and 0.65, for group a
    forecasts = []
    for t in range(100):
        forecasts.append(corrector.predict(0.81 - 0.6 * (t % 2), group="ab"[t % 2]))
        corrector.update(1)
    corrector.save(tmp_path / "again.json")
    status = fr.Corrector.load(tmp_path / "again.json").status()
    assert set(forecasts) <= set(before.actions) and len(before.actions) == 21
    assert status.history[:11] == before.history[:11] and status.members == (56, 56)
    sums = [4.1 + sum(forecasts[::2]), 1.8 + sum(forecasts[1::2])]
    assert status.means == pytest.approx(np.divide(sums, 56)) and status.gap <= status.bound + 1e-9
    assert (status.answered, status.scored) == (112, 102) and "only the last 102" in repr(status)
    new_errors = 0.7**2 + 0.65**2 + np.sum((1 - np.array(forecasts)) ** 2)
    assert status.loss == pytest.approx((2.9325 + new_errors) / 112)
    assert status.log_loss == pytest.approx(-np.log([0.3, 0.35, *forecasts]).mean())


def test_late_groups_of_release_1_1_are_still_awaited(tmp_path):
    corrector = fr.Corrector.load(FIXTURES / "corrector-pending.json")
    corrector.update(1, key="no outcome")
    corrector.update(group="a", key=("no group", 1))  # it had forecast 0.5
    corrector.update(0, "b")  # and 0.4
    status = corrector.status()
    assert (status.pending, status.answered, status.members) == (0, 103, (62, 41))
    assert status.means == pytest.approx([32.9 / 62, 28.9 / 41]) and not status.guaranteed
    corrector.save(tmp_path / "again.json")
    state = json.loads((tmp_path / "again.json").read_text())["state"]
    assert state["groups.size"] + state["groups.total"] == pytest.approx([62, 41, 32.9, 28.9])


def test_a_report_of_release_1_1_prints_and_draws_what_it_has():
    result = fr.load(FIXTURES / "correction.json")
    assert len(result.forecasts) == result.rounds == 12 and result.model_gap == pytest.approx(0.4)
    assert result.pairs[0].bound == pytest.approx(result.bound) and "log loss" not in repr(result)
    assert result.plot().lines[0].get_ydata()[-1] == result.gap


@pytest.mark.parametrize(
    ("is_old", "damage"),
    [
        (True, lambda stored: stored["pending"][0].update(action=99)),
        (True, lambda stored: stored["state"].update({"groups.size": [1]})),
        (True, lambda stored: stored["groups"].append("c")),
        (True, lambda stored: stored.pop("settings")),
        (False, lambda stored: stored["pending"][0].update(steps=[2] * 5)),
        (False, lambda stored: stored["pending"][0].update(chances=[1])),
        (False, lambda stored: stored["pending"][0].update(round=99)),
        (False, lambda stored: stored["pending"].clear()),
        (False, lambda stored: stored["state"].update({"pairs.squares": [[0, -99], [0, 0]]})),
        (False, lambda stored: stored["settings"].update(actions=[0, 0.1])),
        (False, lambda stored: stored["history"].update(due=-1)),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, is_old, damage):
    path = tmp_path / "corrector.json"
    fr.Corrector.load(FIXTURES / "corrector.json").save(path)
    stored = json.loads((FIXTURES / "corrector.json" if is_old else path).read_text())
    damage(stored)
    path.write_text(json.dumps(stored))
    with pytest.raises(fr.InputError, match="damaged"):
        fr.Corrector.load(path)
