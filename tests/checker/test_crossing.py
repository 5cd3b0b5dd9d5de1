"""The checker rejects a tree of crossings that does not prove its bound."""

import copy

import numpy as np
import pytest

from frontier.checker import verify_document
from frontier.checker.bounds.crossing import _best_pair
from tests.checker.editing import rederived
from tests.checker.test_false_claims import reject


@pytest.fixture(scope="module", params=["group-calibration", "weighted-group-calibration"])
def genuine(solved, request):
    document = solved(5, 4, nature="aware", minimize=request.param, actions=21, tau=[0.3])
    assert [part["response"] for part in point(document)["responses"]] == ["crossing"]
    assert verify_document(document)
    return document


@pytest.fixture
def document(genuine):
    return copy.deepcopy(genuine)


def point(document):
    return document["frontiers"][0]["points"][0]


def tree(document):
    return document["frontiers"][0]["certificates"][0]


def places(document, kind):
    return [place for place, node in enumerate(tree(document)["nodes"]) if isinstance(node, kind)]


def test_the_bound_is_recomputed(document):
    point(document)["upper"] -= 1e-6
    reject(rederived(document), "upper is")


@pytest.mark.parametrize("which", [0, -1])
def test_a_missing_case(document, which):
    del tree(document)["nodes"][places(document, list)[which]]
    verification = verify_document(document)
    assert not verification and (which == 0 or "leaves out a case" in verification.problems[0])


def test_a_case_too_many(document):
    tree(document)["nodes"].append([])
    reject(document, "more nodes than cases")


def test_a_leaf_with_no_rule_gets_the_constant_forecast(document):
    tree(document)["nodes"][places(document, list)[0]] = []
    reject(document, "upper is")


@pytest.mark.parametrize("part", ["scores", "leans"])
def test_a_wrong_sign(document, part):
    for rule in tree(document)["rules"]:
        rule[part] = (-np.array(rule[part])).tolist()
    reject(document, "upper is")


def test_replies_that_break_the_gap(document):
    """The costs are as they were, and only the level is claimed to be lower."""
    delta = point(document)["delta"] / 4
    (part,) = point(document)["responses"]
    point(document).update(delta=delta, tau=point(document)["tau"] / 4, policy=None)
    part["parameters"]["delta"] = part["bounds"][1] = delta
    reject(rederived(document), "has no level")
    tree(document)["levels"] = [delta]
    reject(document, "upper is")


def test_a_pair_of_policies_is_mixed_to_keep_the_gap_at_every_vertex():
    fair, cheap = np.array([[0.0, 0.1], [2.0, 1.8]]), np.array([[0.4, 0.8], [1.0, 1.0]])
    bounds = _best_pair([fair, cheap], np.array([0.05, 0.2, 0.8]))
    assert bounds == pytest.approx([np.inf, 1.75, 1.0])


def test_a_rule_may_not_use_a_rank_whose_group_is_unknown(solved, without_scip):
    document = solved(2, 4, nature="aware", actions=3, tau=[1])
    tree(document)["rules"] = [{"first_rank": 0, "scores": [[0] * 4], "leans": [0]}]
    tree(document)["nodes"] = [[0]] * 3
    reject(document, "unplaced rank")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"unused_ranks": 2}, "unused ranks"),
        ({"unused_ranks": -1}, "unused ranks"),
        ({"levels": [-0.1]}, "negative"),
        ({"blocks": [0, 0, 0, 0, 0]}, "upper is"),
        ({"blocks": [0, 1, 2, 3]}, "shape"),
        ({"blocks": [0, 1, 2, 3, -1]}, "negative"),
        ({"nodes": [[10**6]]}, "no rule"),
        ({"nodes": ["middle"]}, "neither a split nor a leaf"),
        ({"nodes": ["low"] * 3}, "none is left"),
        ({"nodes": [{"start": 0, "end": 1, "eighths": 9}]}, "no eighth"),
        ({"nodes": [{"start": 0, "end": 5, "eighths": 4}]}, "no vertex"),
        ({"rules": [{"first_rank": 3, "scores": [[0] * 4] * 2, "leans": [0, 0]}]}, "unused rank"),
        ({"rules": [{"first_rank": 1, "scores": [[0] * 4], "leans": [4097]}]}, "out of range"),
        ({"rules": [{"first_rank": 1, "scores": [[np.nan] * 4], "leans": [0]}]}, "not finite"),
    ],
)
def test_a_malformed_tree(document, change, reason):
    tree(document).update(change)
    reject(document, reason)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"actions": np.linspace(0.01, 1, 21).tolist()}, "needs 0 and 1"),
        ({"actions": [*np.linspace(0, 0.2, 20), 1]}, "upper is"),
    ],
)
def test_a_tree_for_other_actions(document, change, reason):
    reject(document | change, reason)
