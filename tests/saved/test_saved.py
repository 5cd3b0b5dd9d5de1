"""Stored files. The fixtures were written by the release that introduced their format."""

import json
from pathlib import Path

import pytest

import frontier as fr

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1"
KINDS = {
    "frontier": fr.Frontier,
    "comparison": fr.Comparison,
    "report": fr.Report,
    "check": fr.Check,
    "simulation": fr.Simulation,
    "audit": fr.Audit,
    "replay": fr.Replay,
    "learner": fr.Learner,
}
# A check's reason is worded from its figures. A learner's 1/γ and the last entry of its clock,
# which counted Q's contexts, are migrated into `known_shares` and `known`.
REWRITTEN = {
    "check": [("reason",)],
    "learner": [("known_scale",), ("state", "scale"), ("state", "clock", 2)],
}


def leaves(value, path=()):
    if isinstance(value, dict | list) and value:
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return {
            key: leaf for name, part in parts for key, leaf in leaves(part, (*path, name)).items()
        }
    return {path: repr(value) if isinstance(value, dict | list) else value}


@pytest.mark.parametrize("name", KINDS)
def test_format_1_opens_whole(name, tmp_path):
    path = FORMAT_1 / f"{name}.json"
    result = (fr.Learner.load if name == "learner" else fr.load)(path)
    assert type(result) is KINDS[name] and repr(result)
    result.save(tmp_path / "again.json")
    stored, again = (leaves(json.loads(p.read_text())) for p in (path, tmp_path / "again.json"))
    del stored["version",]
    stored[("format",)] = 2
    for start in REWRITTEN.get(name, []):
        stored = {key: leaf for key, leaf in stored.items() if key[: len(start)] != start}
    assert {key: again.get(key, "lost") for key in stored} == pytest.approx(stored, abs=1e-12)


@pytest.mark.parametrize("name", ["frontier", "comparison", "report", "check"])
def test_format_1_verifies(name):
    assert fr.verify(FORMAT_1 / f"{name}.json").sound


def test_a_stored_learner_plays_on():
    learner = fr.Learner.load(FORMAT_1 / "learner.json")
    learner.update(1, "a", key="late")
    assert learner.rounds == 101 and learner.predict(("young", 1)) in (0, 0.5, 1)


def test_a_loaded_frontier_has_its_evidence(small, tmp_path):
    curve = fr.solve(small, nature="observed", radius=0.1, actions=5, tau=[0, 0.5])
    curve.save(tmp_path / "curve.json")
    for saved, loaded in zip(curve.points, fr.load(tmp_path / "curve.json").points, strict=True):
        assert (saved.policy == loaded.policy).all() and (saved.strategy == loaded.strategy).all()
        assert saved.explain() == loaded.explain()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not complete JSON"),
        ("[1]", "no format number"),
        ('{"format": 3, "kind": "solve"}', "newer release"),
        ('{"format": 1, "kind": "learner"}', "holds a 'learner'.*Learner.load"),
        ('{"format": 2, "kind": "corrector"}', "Corrector.load"),
        ('{"format": 2, "kind": ["plot"]}', "This needs solve or"),
        ('{"format": 1, "kind": "solve"}', "damaged"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "file.json").write_text(text)
    for opener in (fr.load, fr.verify):
        with pytest.raises(fr.InputError, match=message):
            opener(tmp_path / "file.json")
