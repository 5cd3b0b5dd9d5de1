"""A correction on the frontiers' figure: the model, and its corrected version."""

import numpy as np

from frontier.base.errors import InputError, notify
from frontier.base.labels import label_text, listing
from frontier.corrector.result import Correction
from frontier.frontiers.drawing.sketch import EQUAL_MASS, Mark
from frontier.frontiers.result import Comparison

_FIGURES = {"demographic-parity": "gap", "group-calibration": "calibration", "loss": "loss"}


def marks_of(result: Correction, on: Comparison, name: str | None) -> list[Mark]:
    """Both stand at their overall figures, in the frontier's own criteria."""
    criteria = on.frontiers[0].rules.names[:2]
    if unmeasured := [criterion for criterion in criteria if criterion not in _FIGURES]:
        raise InputError(
            f"The corrector does not measure {listing(unmeasured)}. To place its forecasts on this "
            "frontier, audit them."
        )
    groups = on.distribution.groups
    if set(map(label_text, result.groups)) != set(map(label_text, groups)):
        notify(
            f"The corrector has the groups {listing(result.groups)}, and the frontier "
            f"{listing(groups)}. Its place means little unless both are of the same data."
        )

    def mark(whose: str, own_name: str, after: str | None) -> Mark:
        place = [getattr(result, whose + _FIGURES[criterion]) for criterion in criteria]
        if None in place:
            raise InputError(
                "Cannot place the corrector until it has had forecasts for two groups, and "
                "outcomes."
            )
        return Mark(
            role="model",
            name=own_name,
            nature="observed",
            epsilon=np.array(place[:1]),
            delta=np.array(place[1:]),
            after=after,
            binning=(result.actions or EQUAL_MASS) if "group-calibration" in criteria else None,
        )

    model = name or "model"
    corrected = f"{name}, corrected" if name else "corrected"
    return [mark("model_", model, None), mark("", corrected, model)]
