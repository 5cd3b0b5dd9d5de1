"""The checker rejects a one-pool certificate that does not prove its bound."""

import json
from pathlib import Path

import numpy as np
import pytest

from frontier.checker import verify_document
from tests.checker.editing import rederived
from tests.checker.test_false_claims import reject

FIXTURES = Path(__file__).parents[1] / "fixtures" / "release-1.1"


def stored(name):
    """Its levels are δ = 0 and one that rests on a single certificate."""
    document = json.loads((FIXTURES / f"{name}-frontier.json").read_text(encoding="utf-8"))
    assert part(document)["response"] == f"pool-by-{name}" and verify_document(document)
    return document


@pytest.fixture
def labels():
    return stored("labels")


@pytest.fixture
def cells():
    return stored("cells")


@pytest.fixture(params=["labels", "cells"])
def either(request):
    return stored(request.param)


def point(document, level=1):
    return document["frontiers"][0]["points"][level]


def part(document):
    (only,) = point(document)["responses"]
    return only


def certificate(document):
    (only,) = document["frontiers"][0]["certificates"]
    return only


@pytest.mark.parametrize("level", [0, 1])
def test_the_bound_is_recomputed(either, level):
    point(either, level)["upper"] -= 1e-6
    reject(rederived(either), "upper is")


@pytest.mark.parametrize("place", [0.49, 1.01])
def test_the_pool_is_out_of_place(either, place):
    part(either)["parameters"]["place"] = place
    reject(either, "place is outside")


def test_a_weight_is_not_positive(either):
    part(either)["parameters"]["weights"][0] = -1
    reject(either, "weight is outside")


def test_small_weights_buy_nothing(labels):
    part(labels)["parameters"]["weights"][0] = 0.01
    reject(labels, "upper is")


def test_an_aware_nature_is_not_covered(either):
    frontier = either["frontiers"][0]
    frontier["nature"] = "aware"
    frontier["strategies"] = [np.repeat(q, 4, axis=1).tolist() for q in frontier["strategies"]]
    reject(rederived(either), "its responses give")


def test_missing_labels_get_the_default_reply(labels):
    certificate(labels).update(labels=[], pooled=[], shifts=[])
    reject(labels, "upper is")


def test_a_reply_breaks_the_gap(labels):
    certificate(labels)["pooled"] = (0.9 * np.array(certificate(labels)["pooled"])).tolist()
    reject(labels, "has the gap")


@pytest.mark.parametrize("chance", [-0.1, 1.1])
def test_a_reply_leaves_its_label(labels, chance):
    certificate(labels)["pooled"][0][0] = chance
    reject(labels, "chance is outside")


def test_a_shift_has_the_wrong_sign(labels):
    certificate(labels)["shifts"][0] = -0.01
    reject(labels, "shift is negative")


def test_a_missing_cell(cells):
    del certificate(cells)["splits"][-1], certificate(cells)["majorants"][-1]
    reject(cells, "do not cover every case")


def test_a_cell_too_many(cells):
    certificate(cells)["splits"].append(-1)
    certificate(cells)["majorants"].append(certificate(cells)["majorants"][0])
    reject(cells, "more cells than its splits")


def test_a_cell_without_its_majorant(cells):
    certificate(cells)["majorants"].pop()
    reject(cells, "lacks its majorant")


def test_a_majorant_has_a_negative_weight(cells):
    certificate(cells)["majorants"][0]["alphas"][0] = -0.01
    reject(cells, "negative weight")


def test_directions_have_the_wrong_sign(cells):
    for majorant in certificate(cells)["majorants"]:
        majorant["directions"] = (-np.array(majorant["directions"])).tolist()
    reject(cells, "rises along a ray")


def test_the_level_is_claimed_to_be_lower(cells):
    part(cells)["parameters"]["delta"] /= 2
    assert not verify_document(cells)
