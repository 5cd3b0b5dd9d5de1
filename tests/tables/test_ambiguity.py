"""Tables that once gave a wrong number, or a needless refusal, under default settings."""

import numpy as np
import pytest

import frontier as fr

from_data, from_file = fr.Distribution.from_data, fr.Distribution.from_file


@pytest.fixture
def table(tmp_path):
    def read(text, **options):
        (path := tmp_path / "t.csv").write_bytes(text.replace(" / ", "\n").encode())
        return from_file(path, **{"group": "g", "features": "x"} | options)

    return read


def groups(labels, **options):
    return from_data(None, sensitive_features=labels, **options).groups


def rate(outcomes, positive, **options):
    rows = {"sensitive_features": ["a"] * len(outcomes), "y_true": outcomes}
    return from_data(None, **rows, positive=positive, **options).outcome_rates.item()


@pytest.mark.parametrize("name", ["count", "Freq", "n"])
def test_a_table_of_counts_is_not_read_as_records(table, name):
    text = f"g,x,{name} / F,a,100 / F,b,300 / M,a,300 / M,b,100"
    with pytest.raises(fr.InputError, match=f"table of counts.*count='{name}'"):
        table(text)
    assert table(text, count=name).tv == 0.5
    assert table(text + " / M,b,2").rows == 5
    assert table(f"g,x,{name} / F,a,1 / F,b,2 / M,a,3 / M,b,4").rows == 4


def test_a_total_among_the_outcomes(table):
    text = "g,x,y,n / F,a,won,10 / F,a,lost,30 / F,a,All,40 / M,a,won,5 / M,a,lost,9 / M,a,All,14"
    with pytest.raises(fr.InputError, match=r"'y', line 4.*add up"):
        table(text, count="n", outcome="y", positive="won")


@pytest.mark.parametrize("order", [1, -1], ids=["below", "above"])
def test_subtotals_of_parts_of_a_group(table, order):
    labels = ["a", "b", "North total", "c", "d", "South total"]
    counts = {"F": [100, 300, 400, 50, 10, 60], "M": [300, 100, 400, 5, 10, 15]}
    rows = [f"{g},{x},{n}" for g in counts for x, n in zip(labels, counts[g], strict=True)]
    text = " / ".join(["g,x,n", *rows[::order]])
    with pytest.raises(fr.InputError, match="add up"):
        table(text, count="n")
    assert table(text, count="n", read_as={x: x for x in labels[2::3]}).rows == 1750


def test_groups_that_are_rightly_close():
    for labels in ["A", "A-", "A+"], ["+", "-", "--"], ["Iceland"] * 50 + ["Ireland"]:
        assert set(groups(labels)) == set(labels)


@pytest.mark.parametrize("odd", ["\\N", "#REF!", "(blank)", "n.a.", "NaT", "Femal", "Femlae"])
def test_a_placeholder_or_a_slip_makes_no_group(odd):
    labels = ["Female", "Male"] * 30 + [odd]
    with pytest.raises(fr.InputError, match="position 60"):
        groups(labels)
    assert groups(labels, read_as={odd: "Female"}) == ("Female", "Male")
    assert len(groups(labels, read_as={odd: odd})) == 3


def test_truths_written_in_two_ways_are_not_four_groups():
    with pytest.raises(fr.InputError, match="look alike"):
        groups(["True", "False", "1", "0"])


@pytest.mark.parametrize(
    "labels",
    [("yes", "no", "pending"), ("1", "0", "None"), ("won", "lost", "\\N"), ("a", "b", "unknown")],
)
def test_an_unknown_outcome_is_not_a_zero(labels):
    one, _, odd = labels
    with pytest.raises(fr.InputError, match="not known"):
        rate(labels, one)
    assert rate(labels, one, read_as={odd: None}, drop_missing=True) == 0.5
    assert rate(labels, one, read_as={odd: odd}) == 1 / 3


def test_a_slip_in_the_positive_label():
    with pytest.raises(fr.InputError, match="'aproved'"):
        rate(["approved", "aproved", "denied"], "approved")
    for labels in ["hired", "fired", "left"], [1, 0, 2], ["typical", "atypical", "None"]:
        assert rate(labels, labels[0]) == 1 / 3


def test_addresses_name_people_however_often_they_recur():
    with pytest.raises(fr.InputError, match="identifier"):
        from_data([f"p{at}@example.org" for at in range(8)] * 50, sensitive_features=[0, 1] * 200)


def test_a_quote_swallows_a_row_with_a_percentage(table):
    with pytest.raises(fr.InputError, match="quote on line 2"):
        table('g,x,h / a,0.1,"5 / b,43%,6 / b,0.9,6" / b,0.1,5')


@pytest.mark.parametrize("rows", [300, 70_000], ids=["short", "long"])
def test_a_long_file_is_refused_on_the_same_line(table, rows):
    body = "g,x,h\n" + "a,1,u\nb,2,v\n" * (rows // 2)
    with pytest.raises(fr.InputError, match=f"line {rows + 2},.* 4 cell"):
        table(body + "a,1,u,\n")
    with pytest.raises(fr.InputError, match=f"line {rows + 4}, holds 'NA'"):
        table(body + 'a,1,"u\rv"\nNA,1,u\na,1,u\n')


def test_bins_for_one_feature_do_not_excuse_the_others():
    rng = np.random.default_rng(0)
    X, s = {"age": rng.integers(18, 80, 900), "score": rng.random(900)}, rng.integers(2, size=900)
    with pytest.raises(fr.InputError, match=r"no bins, 'score'.*learn_contexts=False"):
        from_data(X, sensitive_features=s, bins={"age": 2})
    assert from_data(X, sensitive_features=s, bins=2).tv < 0.1
    assert from_data(X, sensitive_features=s, bins={"age": 2}, learn_contexts=False).tv == 1


def test_contexts_learned_unasked_do_not_see_the_outcome():
    rng = np.random.default_rng(0)
    s, y = rng.integers(2, size=(2, 900))
    with pytest.raises(fr.InputError, match="'y' gives the outcome away"):
        from_data({"x": rng.random(900), "y": y}, sensitive_features=s, y_true=y)


@pytest.mark.parametrize("dress", ["{} yrs", "USD {}", "${}k", "({})"])
def test_many_amounts_with_a_unit_do_not_lose_their_order(dress):
    cells, s = [dress.format(at % 30) for at in range(6000)], [0, 1, 1] * 2000
    with pytest.raises(fr.InputError, match=r"position 0.*not a finite number"):
        from_data(cells, sensitive_features=s)
    assert len(from_data(cells, sensitive_features=s, read_as={cells[0]: cells[0]}).contexts) == 30
    assert len(from_data(cells[:3] * 2000, sensitive_features=s).contexts) == 3


@pytest.mark.parametrize(("separator", "mark", "other"), [",.,", ";,."])
def test_thousands_that_are_written_with_the_usual_decimal_mark(table, separator, mark, other):
    def text(*cells):
        return " / ".join(
            map(separator.join, [("g", "x"), *zip("aabb", cells, strict=True)])
        ).replace(".", mark)

    with pytest.raises(fr.InputError, match=r"line 4.*decimals or thousands"):
        table(text("870", "990", "1.020", "1.250"), bins=[1000])
    assert table(text("870", "990", "1.020", "1.250"), bins=[1000], decimal=other).tv == 1
    assert table(text("870", "990", "1.02", "1.250"), bins=[1000]).tv == 0
