"""False claims about signals, continuous actions and ceilings; and files that hold arrays."""

import copy
import json

import numpy as np
import pytest

import frontier as fr
from frontier.checker import verify_document
from frontier.checker.rationals import Rationals
from frontier.display.result import document_of
from tests.checker.editing import rederived
from tests.checker.test_false_claims import reject


def saved(result):
    return json.loads(json.dumps(document_of(result), default=np.ndarray.tolist))


def relabelled(document, **changes):
    document["frontiers"][0].update(changes)
    return rederived(document)


@pytest.fixture(scope="module")
def partial(three_groups):
    return saved(fr.solve(three_groups, nature=fr.Nature(awareness=0.3), actions=9, tau=[0.2, 0.7]))


@pytest.mark.parametrize(("name", "end"), [("awareness 0.29", "lower"), ("awareness 0.31", "")])
def test_the_evidence_is_for_one_awareness(partial, name, end):
    assert verify_document(partial)
    reject(relabelled(copy.deepcopy(partial), nature=name), f"{end or 'upper'} is")


@pytest.mark.parametrize("chance", [0.79, 0.81])
def test_the_evidence_is_for_one_signal(small, chance):
    nature = fr.Nature(signal=[[0.8, 0.2], [0.2, 0.8]])
    document = saved(fr.solve(small, nature=nature, actions=11, tau=0))
    signal = {"rows": [[chance, 1 - chance], [1 - chance, chance]], "groups": None}
    reject(relabelled(document, signal=signal), "lower is" if chance < 0.8 else "upper is")


def test_a_line_that_lives_on_the_gaps_fails_for_all_forecasts(small):
    document = saved(fr.solve(small, nature="unaware", actions=5, tau=1))
    reject(rederived(document | {"continuous": True}), "lower is 0.25")


def test_an_upper_bound_for_all_forecasts_fails_on_the_grid(small):
    document = saved(fr.solve(small, nature="unaware", actions="continuous", tau=1))
    reject(rederived(document | {"continuous": False}), "upper is 0")


def test_equal_means_do_not_pass_for_equal_distributions(small):
    document = saved(fr.solve(small, nature="unaware", actions=2, tau=0.5))
    point = document["frontiers"][0]["points"][0]
    point["responses"] = [
        {"response": "bridge", "weight": 1, "parameters": {"delta": 0.2}, "bounds": [1, 0.2]}
    ]
    assert verify_document(document)
    reject(document | {"subject_to": "distribution-parity"}, "within 0.4")


def test_a_constraint_that_can_bind_cannot_be_dropped(small):
    means = fr.Criterion("means", lambda a, y, x, s: a, "range", by_group=True)
    document = saved(fr.solve(small, actions=5, subject_to=None, also={means: 0.4}))
    for part in document["frontiers"][0]["points"][0]["responses"]:
        part["bounds"][1] = 0.39
    reject(document | {"also": {"means": 0.39}}, "means within 0.4", criteria=[means])


def test_what_a_later_release_added_asks_for_an_upgrade(partial):
    edits = [
        lambda d: d["frontiers"][0]["points"][1]["responses"][0].update(response="oracle"),
        lambda d: d["frontiers"][0].update(nature="clairvoyant"),
        lambda d: d.update(minimize="sharpness"),
    ]
    for edit in edits:
        edit(document := copy.deepcopy(partial))
        with pytest.raises(fr.InputError, match="Upgrade frontier"):
            verify_document(document)


def test_a_bound_of_scip_is_never_called_sound(partial):
    document = copy.deepcopy(partial)
    for part in document["frontiers"][0]["points"][0]["responses"]:
        part["response"] = "scip"
    assert repr(verify_document(document)).startswith("Partly checked")


def test_arrays_serve_wherever_lists_do(small):
    document = saved(fr.solve(small, nature="observed", actions=5, tau=0.1))
    (frontier,) = document["frontiers"]
    frontier["strategies"] = list(map(np.array, frontier["strategies"]))
    document["distribution"]["masses"] = np.array(document["distribution"]["masses"])
    for policy in frontier["policies"]:
        policy["blocks"] = np.array(policy["blocks"], dtype=np.uint8)
    assert verify_document(document)
    frontier["policies"][0]["blocks"][0] = 200
    reject(document, "no block number")


def test_floats_become_exact_rationals():
    values = np.array([0.0, 0.1, -3.0, 5e-324, 1e300, 2.0**60, -0.75])
    assert Rationals.of(values).fractions().tolist() == values.tolist()
