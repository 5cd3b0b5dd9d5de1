"""Every figure that follows from others in a file is rechecked, and all else is listed."""

import copy
import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import frontier as fr
from frontier.checker import verify_document
from frontier.display.result import document_of
from tests.checker.editing import rederived

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"
POINT = ("frontiers", 0, "points", 0)


def stored(name):
    return json.loads((FIXTURES / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def compas():
    return document_of(fr.compare(fr.example("compas"), actions=5, tau=[0.5, 1]))


def edited(document, path, value):
    document = copy.deepcopy(document)
    reduce(getitem, path[:-1], document)[path[-1]] = value
    return document


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("groups",), ["Caucasian", "African-American"]),
        (("contexts",), 11),
        (("rows",), 10**6),
        (("distribution", "counts", 0, 0), 1),
        (("tv_interval",), [0.2, 0.21]),
        (("held_fixed",), "delta"),
        (("is_comparison",), False),
        (("frontiers", 2, "in_sample"), False),
        (("frontiers", 0, "radius"), 0.1),
        ((*POINT, "status"), "bounded"),
        (("frontiers", 2, "points", 0, "policy"), 99),
        ((*POINT, "closed_form"), 0.5),
        ((*POINT, "closed_form"), None),
        ((*POINT, "sampling_interval"), [0.87, 0.88]),
        ((*POINT, "certificate", "intercept"), 2.0),
        ((*POINT, "responses", 0, "bounds"), [0.0, 0.0]),
        (("cross_check", 1, "verdict"), "agrees"),
        (("cross_check", 0, "numerical"), 0.1),
        (("cross_check",), []),
        (("aware_minus_unaware", 0, "lower"), 0.9),
        (("aware_minus_unaware",), None),
    ],
)
def test_an_edited_figure_is_unsound(compas, path, value):
    assert verify_document(compas) and not verify_document(edited(compas, path, value))


@pytest.mark.parametrize("verdict", ["Yes", "undecided", "maybe", None])
def test_a_verdict_must_be_the_one_that_follows(verdict):
    assert "verdict is" in verify_document(stored("check") | {"verdict": verdict}).problems[0]


@pytest.mark.parametrize("ends", [{}, {"upper": 0.0}, {"lower": 0.0, "upper": 0.0}])
def test_scip_cannot_vouch_for_a_target_under_the_certificate(ends):
    Q = fr.Distribution.from_conditionals([[1, 0], [0, 1]])
    document = document_of(fr.check(Q, actions=5, epsilon=0.1, delta=0.5))
    scip = {"response": "scip", "weight": 1.0, "bounds": [0, 0], "parameters": {}, "policy": None}
    reduce(getitem, POINT, document).update(ends, responses=[scip])
    assert not verify_document(rederived(document) | {"verdict": "yes"})


@pytest.mark.parametrize(
    ("key", "value"), [("verdict", "held off"), ("end", {"epsilon": 0, "delta": 0}), ("tau", 0.1)]
)
def test_what_a_report_says_of_a_run_follows_from_the_run(key, value):
    assert not verify_document(edited(stored("report"), ("confirmations", 0, key), value))


def test_overlapping_groups_follow_from_their_atoms():
    groups = {"a": list("ppqqp"), "b": list("rsrsr")}
    rows = {"sensitive_features": groups, "y_true": [0, 1, 1, 0, 1], "overlap": True}
    Q = fr.Distribution.from_data([0, 0, 1, 1, 1], **rows)
    document = document_of(fr.solve(Q, actions=3, tau=[0, 0.5]))
    assert verify_document(document)
    for table in ("masses", "counts", "outcome_rates"):
        assert not verify_document(edited(document, ("distribution", table, 0, 0), 0.123))


def test_all_that_is_not_rechecked_is_listed():
    verification = verify_document(stored("report") | {"a_later_key": 1})
    assert verification and not verification.not_rechecked
    for word in ("lp_checks", "confirmations", "command", "timed_out", "a_later_key"):
        assert word in repr(verification)
