"""Calls that a program written against release 1.0.0 makes, and what it can see of their results.

Run against that release, this file prints tests/fixtures/release-1.0/calls.json.
"""

import dataclasses
import inspect
import json
import math
import tempfile
import warnings
from pathlib import Path

import numpy as np
import typer
from typer.testing import CliRunner

import frontier as fr
from frontier.cli.app import app

GAME = {"actions": 5, "minimize": "group-calibration", "subject_to": "demographic-parity"}
DEFAULTS = {"also": None, "radius": None, "reward": None, "outcomes": None}
TABLE = {"counts": None, "positive": "yes", "bins": 2, "drop_missing": False, "keep_case": False}
ROWS = {
    "sex": ["f", "m", "m", "f", "m", "f", "f", "m", "m", "f", "m", "m"],
    "age": [21, 48, 35, 27, 52, 44, 30, 61, 24, 39, 57, 41],
    "hired": ["no", "yes", "no", "no", "yes", "yes", "no", "yes", "no", "yes", "no", "yes"],
    "score": [0.25, 0.75, 0.5, 0.25, 0.75, 0.5, 0.25, 0.75, 0.25, 0.5, 0.75, 0.5],
}
POINT = "tau delta lower upper status timed_out closed_form sampling_interval responses"
CURVE = "nature radius actions minimize subject_to tau delta lower upper closed_form"
LAW = "contexts groups features name masses conditionals outcome_rates shares tv tv_interval rows"
RUNS = "nature adversary knows seed target targets frontier criteria rounds violations distance"
AUDIT = "name rows threshold violations by_group undefined placement"
REPLAY = "forecasts lines rows violations epsilon delta loss suggestion_loss target nature knows"
# Prose, and what names the release or the machine.
UNPROMISED = {"version", "versions", "reason", "guarantee", "notices", "undefined", "command"}


def plain(value):
    if isinstance(value, dict):
        return {str(k): plain(v) for k, v in value.items() if k not in UNPROMISED}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return repr(value) if isinstance(value, float) and not math.isfinite(value) else value


def seen(value, attributes):
    return plain({name: getattr(value, name) for name in attributes.split()})


def keys_of(document):
    """Where an optimum is not unique its evidence may change, but not the keys that hold it."""
    if isinstance(document, dict):
        return {key: keys_of(value) for key, value in document.items()}
    is_table = isinstance(document, list) and document and isinstance(document[0], dict)
    return [keys_of(document[0])] if is_table else None


def saved(result):
    result.save("saved.json")
    return json.loads(Path("saved.json").read_text())


def law():
    masses, rates = [[30, 4], [18, 12], [12, 24]], [[0.2, 0.1], [0.5, 0.35], [0.8, 0.9]]
    return fr.Distribution.from_counts(masses, rates, contexts=["a", "b", "c"], groups=["f", "m"])


def table_file():
    lines = [",".join(map(str, row)) for row in [ROWS, *zip(*ROWS.values(), strict=True)]]
    Path("rows.csv").write_text("\n".join(lines))
    return "rows.csv"


def names():
    def members(value):
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        known = {*vars(value), *(field.name for field in fields)}
        return {name: True for name in known if not name.startswith("_")}

    def has(cls):
        ours = [base for base in cls.__mro__ if base.__module__.startswith("frontier")]
        return {name: True for base in ours for name in sorted(members(base))}

    values = {name: getattr(fr, name) for name in fr.__all__}
    return {name: has(v) if inspect.isclass(v) else {} for name, v in values.items()}


def flags():
    return {
        name: {flag: True for option in command.params for flag in option.opts if "--" in flag}
        for name, command in typer.main.get_command(app).commands.items()
    }


def distributions():
    read = {"positive": "yes", "bins": {"age": 3}, "only_group": ["f", "m"]}
    made = {
        "counts": law(),
        "joint": fr.Distribution.from_joint([[1, 2], [3, 0]], [[0.5, 1], [0, 0]]),
        "conditionals": fr.Distribution.from_conditionals([[0.8, 0.2], [0.3, 0.7]], [0.9, 0.1]),
        "file": fr.Distribution.from_file(
            table_file(), group="sex", features="age", outcome="hired", **read
        ),
        "data": fr.Distribution.from_data(
            {"age": ROWS["age"]}, sensitive_features=ROWS["sex"], y_true=ROWS["hired"], **read
        ),
        "compas": fr.example("compas"),
    }
    found = {name: seen(Q, LAW) for name, Q in made.items()}
    return found | {"context": made["file"].context_of({"age": 33})}


def frontiers():
    both = fr.compare(law(), tau=[0, 0.5, 1], gap=None, time_limit=None, **GAME, **DEFAULTS)
    bias = fr.Criterion("bias", lambda a, y, x, s: a - y, "l1", by_group=True)
    own = fr.solve(law(), nature="observed", actions=3, minimize=bias, delta=0.1, also={"loss": 1})
    point, verification = both["aware"].at(tau=0.5), fr.verify(both)
    return {
        "curves": {nature: seen(curve, CURVE) for nature, curve in both.items()},
        "gain": plain(both.aware_minus_unaware),
        "point": seen(point, POINT) | seen(point.certificate, "prices intercept"),
        "shapes": plain([point.strategy.shape, point.policy.shape]),
        "own": seen(own, CURVE),
        "verify": seen(verification, "sound problems lower_checked upper_checked"),
        "formulas": [seen(c, "nature tau published on_grid verdict") for c in fr.cross_check(both)],
        "frame": dict.fromkeys(both.to_frame(), True),
        "json": keys_of(saved(both)),
        "loaded": seen(fr.load("saved.json")["unaware"], CURVE),
        "formula": str(fr.closed_form("unaware", grid=True)),
    }


def targets():
    answer = fr.check(law(), epsilon=0.5, tau=0.5, nature="aware", gap=0.1, time_limit=60, **GAME)
    exported = fr.export(law(), out="reply.lp", delta=0.1, nature="unaware", **GAME, **DEFAULTS)
    return {
        "check": seen(answer, "verdict epsilon") | seen(answer.point, POINT),
        "json": keys_of(saved(answer)),
        "export": seen(exported, "lower upper"),
    }


def runs():
    found = {}
    for adversary in ("worst", "greedy", "random"):
        options = {"rounds": 200, "runs": 2, "seed": 3, "jobs": 1, "knows": "target"}
        result = fr.simulate(law(), tau=0.5, adversary=adversary, **options, **GAME, **DEFAULTS)
        found[adversary] = seen(result, "bound steered epsilon delta")
    short = fr.simulate(law(), delta=0.2, epsilon=0.9, rounds=6, targets=[(1, 1)], **GAME)
    return found | {"short": seen(short, RUNS), "json": plain(saved(short))}


def learner():
    playing = fr.Learner(law(), tau=0.5, seed=1, new_contexts="add", **GAME, **DEFAULTS)
    forecasts = []
    for turn in range(40):
        forecasts.append(playing.predict("abcd"[turn % 4], suggestion=0.3, key=turn))
        playing.update(turn % 3 // 2, "fm"[turn % 2], key=turn)
    state = saved(playing)
    again = fr.Learner.load("saved.json")
    return {
        "forecasts": [*forecasts, again.predict("a")],
        "state": seen(again, "violations target rounds pending groups"),
        "json": plain(state),
    }


def tables():
    rows = {"sensitive_features": ROWS["sex"], "y_true": ROWS["hired"], "only_group": None}
    audited = fr.audit(ROWS["score"], features=ROWS["age"], name="ours", **rows, **TABLE, **GAME)
    decided = fr.audit(ROWS["score"], threshold=0.5, calibration_bins=4, positive="yes", **rows)
    replayed = fr.replay(ROWS["age"], forecasts=ROWS["score"], tau=0.5, **rows, **TABLE, **GAME)
    return {
        "audit": seen(audited, AUDIT),
        "decided": seen(decided, f"{AUDIT} calibration_bins"),
        "audit json": keys_of(saved(audited)),
        "replay": seen(replayed, REPLAY),
        "replay json": plain(saved(replayed)),
    }


def commands():
    table = f"{table_file()} --group sex --features age --bins 2 --outcome hired --positive yes"
    lines = [
        f"solve {table} --actions 3 --tau 0,1 --out solve.json",
        "verify solve.json",
        "plot solve.json --out figure.svg --x delta",
        "check --example compas --actions 3 --tau 0.5 --epsilon 0.2",
        "export --conditional 1,0 --conditional 0,1 --actions 3 --delta 0.5 --out reply.mps",
        f"simulate {table} --actions 3 --tau 0.5 --rounds 10",
        f"replay {table} --actions 3 --tau 0.5 --forecast score",
        f"audit {table} --forecast score",
        "report --example compas --nature aware --actions 3 --tau 0.5 --rounds 50 --out folder",
    ]
    found = {}
    for line in lines:
        done = CliRunner().invoke(app, [*line.split(), "--json"])
        found[line] = {"exit": done.exit_code, "json": keys_of(json.loads(done.stdout))}
    return found | {"report's files": {path.name: True for path in Path("folder").iterdir()}}


CALLS = [names, flags, distributions, frontiers, targets, runs, learner, tables, commands]

if __name__ == "__main__":
    import contextlib

    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print(json.dumps({call.__name__: call() for call in CALLS}, sort_keys=True))
