"""What is ambiguous is refused, and `read_as` or `positive` says what is meant."""

import json

import pytest
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app


def groups(labels, **options):
    return fr.Distribution.from_data(None, sensitive_features=labels, **options).groups


@pytest.mark.parametrize("label", ["NA", "n/a", "NULL", "None", "?", "nan", "-"])
def test_a_group_that_may_be_missing(label):
    labels = ["F", "M", label, "M"]
    with pytest.raises(fr.InputError, match=r"position 2.*group or a missing value"):
        groups(labels)
    assert groups(labels, read_as={label: None}, drop_missing=True) == ("F", "M")
    assert label in groups(labels, read_as={label: label})
    assert groups(labels, only_group=["F", "M"]) == ("F", "M")


@pytest.mark.parametrize(
    "labels", [["EU", "NA", "APAC"], ["DE", "NA"], ["Hindu", "None", "Sikh"], ["+", "-"]]
)
def test_labels_that_are_rightly_so_need_no_option(labels):
    assert sorted(groups(labels)) == sorted(labels)


@pytest.mark.parametrize(
    ("usual", "odd"), [("M", "M."), ("5", "5.0"), ("Male", "Ｍａｌｅ"), ("Male", "M"), ("yes", "Y")]
)
def test_two_spellings_of_a_group(usual, odd):
    labels = [usual, "other", usual, odd]
    with pytest.raises(fr.InputError, match=f"position 3, holds '{odd}'.*look alike"):
        groups(labels)
    assert set(groups(labels, read_as={odd: usual})) == {usual, "other"}
    assert len(groups(labels, read_as={odd: odd})) == 3


@pytest.mark.parametrize(
    ("one", "alias", "zero"),
    [("yes", "Y", "no"), ("true", "1", "0"), ("approved", "A", "denied"), ("No", "N", "Yes")],
)
def test_two_spellings_of_the_positive_label(one, alias, zero):
    def rate(**options):
        rows = {"sensitive_features": [0] * 4, "y_true": [one, alias, zero, one]}
        return fr.Distribution.from_data(None, **rows, **options).outcome_rates.item()

    with pytest.raises(fr.InputError, match=f"position 1, holds '{alias}'.*positive="):
        rate(positive=one)
    assert rate(positive=[one, alias]) == rate(positive=one, read_as={alias: one}) == 0.75
    assert rate(positive=one, read_as={alias: alias}) == 0.5


def test_a_misspelt_entry_of_positive_is_refused():
    with pytest.raises(fr.InputError, match="has the outcome 'Mlid'"):
        groups([0] * 3, y_true=["Severe", "Mild", "None"], positive=["Severe", "Mlid"])


def test_read_as_for_one_column_leaves_the_others():
    rows = {"sensitive_features": {"sex": [0, 1, 1]}, "y_true": [0, 1, 0]}
    Q = fr.Distribution.from_data([0, 1, 1], **rows, read_as={"sex": {0: "F", 1: "M"}})
    assert (Q.groups, Q.contexts, Q.outcome_rates[1, 1]) == (("F", "M"), (0, 1), 0.5)
    with pytest.raises(fr.InputError, match="no column 'sx'"):
        fr.Distribution.from_data(None, **rows, read_as={"sx": {0: "F"}})


def test_labels_can_change_places_even_with_rows_held_out():
    rows = {"sensitive_features": [*"aaab"] * 50, "y_true": [0, 1] * 100, "holdout": 0.2}
    Q = fr.Distribution.from_data(None, **rows, read_as={"a": "b", "b": "a"})
    assert Q.shares.tolist() == Q.held_out.shares.tolist() == [0.25, 0.75]


def test_read_as_is_saved_with_q_and_reads_new_rows(tmp_path):
    rows = {"sensitive_features": ["F", "M", "M.", "NA"] * 30, "y_true": [0, 1, 1, 0] * 30}
    x, read_as = ["lo", "hi", "H", "lo"] * 30, {"M.": "M", "NA": "NA", "H": "hi"}
    Q = fr.Distribution.from_data(x, **rows, read_as=read_as)
    fr.solve(Q, nature="observed", minimize="loss", actions=2, delta=1).save(tmp_path / "c.json")
    curve = fr.load(tmp_path / "c.json")
    assert curve.distribution.context_of("H") == "hi"
    assert curve.distribution.contexts_of(["H", "lo"]).tolist() == [0, 1]
    assert fr.evaluate(curve, x, **rows).epsilon.tolist() == [0]


def test_the_command_line_takes_what_its_refusals_suggest(write):
    path = write("g,y\n" + "F,<=5\nM,>5\nM.,>5.\nNA,<=5.\n" * 3)

    def solve(options):
        rest = "--group g --outcome y --nature aware --tau 1 --actions 2 --json"
        return CliRunner().invoke(app, ["solve", str(path), *f"{rest} {options}".split()])

    assert "--features none" in " ".join(solve("").output.split())
    assert "--read-as NA=NA" in " ".join(solve("--features none").output.split())
    said = "--read-as NA= --drop-missing --read-as g=M.=M --read-as <=5.=<=5"
    done = solve(f"--features none {said} --positive >5 --positive >5.")
    Q = json.loads(done.stdout)["distribution"]
    assert (Q["groups"], Q["outcome_rates"]) == (["F", "M"], [[0, 1]])
