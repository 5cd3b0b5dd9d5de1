import highspy
import numpy as np
import pytest

import frontier as fr
from tests import oracle


def test_the_frontier_itself_is_a_yes_and_just_under_it_a_no(small):
    yes = fr.check(small, actions=5, epsilon=0.9, delta=0.1)
    no = fr.check(small, actions=5, epsilon=0.8999, delta=0.1)
    assert (yes.verdict, no.verdict) == ("yes", "no")
    assert "straddle" in yes.reason and "Nature: " in no.reason
    rates, constraint = no.point.strategy[..., 1], {"demographic-parity": 0.1}
    assert (
        oracle.best_reply(
            small.masses, rates, np.linspace(0, 1, 5), "group-calibration", constraint
        )
        > 0.8999
    )
    with pytest.raises(TypeError, match="verdict"):
        bool(yes)


def test_scip_settles_what_the_responses_leave_open(three_groups):
    options = {"nature": "unaware", "actions": 3, "delta": 0.263}  # a reference game, worth 0.75
    yes = fr.check(three_groups, epsilon=0.76, **options)
    assert yes.verdict == "yes" and yes.point.responses == {"scip": 1}
    assert fr.check(three_groups, epsilon=0.74, **options).verdict == "no"


def test_undecided_gives_the_interval_and_what_to_try():
    Q = fr.example("compas-all")
    check = fr.check(Q, nature="unaware", epsilon=0.6, tau=0.25, time_limit=0.5)
    assert check.verdict == "undecided" and check.point.lower <= 0.6 < check.point.upper
    assert "time_limit=" in check.reason


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize(
    "options",
    [
        {"tau": 0.5},
        {
            "nature": "observed",
            "minimize": "group-regret",
            "delta": 0,
            "also": {"calibration": 0.2},
        },
        {"nature": "observed", "minimize": "loss", "subject_to": "equalized-odds", "delta": 0.01},
    ],
)
def test_an_exported_file_gives_highs_the_same_value(small, tmp_path, suffix, options):
    Q = fr.Distribution.from_joint(
        small.masses, small.outcome_rates, contexts=["a b", "a-b", "<é>"], groups=["Men", "Women"]
    )
    path = tmp_path / f"reply.{suffix}"
    point = fr.export(Q, out=path, actions=5, **options)
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    assert highs.getObjectiveValue() == pytest.approx(point.lower, abs=1e-8)
    assert "p_x1_a_b_a1_0.25" in path.read_text() and "Women" in path.read_text()
