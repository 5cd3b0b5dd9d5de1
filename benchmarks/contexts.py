"""Learned contexts: time and memory on a million rows of 30 features, and how much TV they keep."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd

import frontier as fr
from benchmarks.measuring import data_folder, duration, in_new_process

ROWS = 1_000_000
ADULT = (
    "age workclass fnlwgt education education_num marital_status occupation relationship race sex "
    "capital_gain capital_loss hours_per_week native_country income"
)


def wide_table(groups: int, labelled: int) -> pd.DataFrame:
    """30 features, of which so many are labels with gaps. The extreme groups' means are 1 apart."""
    rng, numeric = np.random.default_rng(0), 30 - labelled
    group = rng.integers(groups, size=ROWS)
    shift = group / (groups - 1) / np.sqrt(numeric)
    table = pd.DataFrame({f"x{at}": rng.normal(shift) for at in range(numeric)})
    for at in range(labelled):
        labels = [f"label {number}" for number in range(5 + 4 * at)]
        table[f"c{at}"] = pd.Categorical.from_codes(rng.integers(-1, len(labels), ROWS), labels)
    return table.assign(group=group, y=rng.normal(table.x0) > 0)


def million_rows() -> Iterator[str]:
    """Each run is a new process, so its time includes the imports and its memory the table."""
    yield "| a million rows of 30 features | time | peak memory |\n|---|---|---|"
    in_memory = (
        "from benchmarks.contexts import fr, wide_table\n"
        "X = wide_table({}, {})\n"
        "s, y = X.pop('group'), X.pop('y')\n"
        "fr.Distribution.from_data(X, sensitive_features=s, y_true=y, learn_contexts=20)"
    )
    in_file = (
        "import frontier as fr\n"
        "fr.Distribution.from_file({!r}, group='group', outcome='y', learn_contexts=20)"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "wide.csv"))
        wide_table(2, 0).round(6).to_csv(path, index=False)
        scripts = {
            "in memory: 30 numbers, 2 groups": in_memory.format(2, 0),
            "in memory: 15 numbers and 15 labels, 8 groups": in_memory.format(8, 15),
            "a CSV file: 30 numbers of six decimals, 2 groups": in_file.format(path),
        }
        for name, script in scripts.items():
            seconds, megabytes = in_new_process(script)
            yield f"| {name} | {duration(seconds)} | {megabytes / 1000:.2f} GB |"


def learned_tv() -> Iterator[str]:
    """Adult's rows need `--data` with a folder that holds UCI's adult.test."""
    yield "| 20 learned contexts | true TV | TV | 95% interval |\n|---|---|---|---|"
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=20_000)
    normal = rng.normal(group[:, None] / np.sqrt(20), size=(len(group), 20))
    far = f"{2 * NormalDist().cdf(0.5) - 1:.3f}"
    tables = {"two normal laws in 20 dimensions, 20,000 rows": (far, normal, group, None)}
    if (folder := data_folder()) and (folder / "adult.test").exists():
        X = pd.read_csv(folder / "adult.test", names=ADULT.split(), skiprows=1)
        sex, y = X.pop("sex"), X.pop("income").str.contains(">")
        tables["adult.test by sex, 13 features"] = "unknown", X, sex, y
        tables["the same, with the groups shuffled"] = "0", X, rng.permutation(sex), y
    for name, (truth, X, groups, y) in tables.items():
        Q = fr.Distribution.from_data(X, sensitive_features=groups, y_true=y, learn_contexts=20)
        low, high = Q.tv_interval
        yield f"| {name} | {truth} | {Q.tv:.3f} | [{low:.3f}, {high:.3f}] |"


BENCHMARKS = [learned_tv, million_rows]
