from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import frontier as fr

COMPAS = pd.read_csv(next(files("frontier.population").rglob("compas-counts.csv")))


TWO_GROUPS = COMPAS[COMPAS.race.isin(["African-American", "Caucasian"])]


def test_a_replay_reports_what_an_audit_of_its_forecasts_finds():
    rows = TWO_GROUPS.loc[TWO_GROUPS.index.repeat(TWO_GROUPS["count"])].sample(
        frac=1, random_state=0
    )
    columns, model = (
        {"y_true": rows.two_year_recid, "sensitive_features": rows.race},
        (rows.decile_score - 0.5) / 10,
    )
    replay = fr.replay(rows.decile_score, **columns, forecasts=model, tau=0.5)
    measured = fr.audit(replay.forecasts, **columns, calibration_bins="values").violations
    assert [replay.epsilon, replay.delta, replay.loss] == pytest.approx(
        [measured["group-calibration"], measured["demographic-parity"], measured["loss"]]
    )
    assert replay.suggestion_loss == pytest.approx(np.mean((model - rows.two_year_recid) ** 2))
    assert replay.delta <= replay.target["delta"] + 0.01 < 0.164  # the model's own gap
    assert "independently" in replay.guarantee

    lax = fr.replay(rows.decile_score, **columns, forecasts=model, epsilon=50, delta=50)
    assert lax.forecasts == pytest.approx(model.to_numpy())


def test_a_replay_of_counted_rows_keeps_its_notice():
    rows = {"sensitive_features": list("ab"), "y_true": [0, 1], "counts": [30, 40]}
    assert "repeated in place" in fr.replay([0, 0], actions=3, tau=1, **rows).notices[-1]
