"""Remake the gallery: `python figures/make.py`. It takes under a minute."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image  # installed with matplotlib

import frontier as fr

GALLERY = Path(__file__).parent
WIDTH = 1320  # pixels, which is 240 to the inch


def draw(name: str, result: object, **options: object) -> None:
    """Save a figure, with fewer pixels and colours than print needs, to keep the clone small."""
    path = GALLERY / f"{name}.png"
    fr.save_figure(result, path, **options)
    with Image.open(path) as image:
        small = image.convert("RGB")
    small.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
    small.quantize(256, dither=Image.Dither.NONE).save(path, optimize=True)


def audit_of_deciles(Q: fr.Distribution) -> fr.Audit:
    """COMPAS's decile d, read as the forecast (d − ½)/10, on the example's own counts."""
    context, group, outcome = np.indices((*Q.masses.shape, 2)).reshape(3, -1)
    rates = Q.outcome_rates[context, group]
    counts = Q.rows * Q.masses[context, group] * np.where(outcome, rates, 1 - rates)
    return fr.audit(
        (context + 0.5) / 10,
        y_true=outcome,
        sensitive_features=group,
        features=context,
        counts=counts.round().astype(int),
        name="COMPAS decile score",
    )


def main() -> None:
    compas = fr.example("compas")
    with tempfile.TemporaryDirectory() as directory:
        report = fr.report(compas, out=directory)
    draw("frontiers", report)
    draw("fan", report, figure="fan")
    draw("awareness", report, figure="awareness")
    draw("path", report, figure="path")
    draw("strategy", report, figure="strategy", nature="unaware")
    draw("laws", compas)
    draw("many-contexts", fr.example("adult"))
    draw("audit", audit_of_deciles(compas))
    draw("convergence", fr.simulate(compas, nature="unaware", tau=0.5, actions=21, runs=20))
    draw("six-groups", fr.compare(fr.example("compas-all")))


if __name__ == "__main__":
    main()
