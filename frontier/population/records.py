"""A table's rows beside the Q that they add up to, for the calls that need both."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from frontier.base.errors import InputError
from frontier.base.paths import PathLike
from frontier.population.distribution import Distribution, distribution_of, from_atoms
from frontier.population.observations import row_masses
from frontier.population.sample import Sample, sample_from_data, sample_from_file
from frontier.tables.checks import snapped
from frontier.tables.options import TableOptions


@dataclass(frozen=True, eq=False, kw_only=True)
class Records(Sample):
    distribution: Distribution

    @cached_property
    def whole(self) -> Distribution:
        """The law of every row. It is Q, unless some rows were set aside to learn contexts."""
        if not self.encoder.is_learned:
            return self.distribution
        mass = row_masses(len(self.line), self.count, self.weight)
        return from_atoms(replace(self, mass=mass).added_up(), self.grouping.groups, self.encoder)


def records_from_file(path: PathLike, options: TableOptions) -> Records:
    return _with_law(sample_from_file(path, options))


def records_from_data(
    X: Any,
    *,
    sensitive_features: Any,
    y_true: Any = None,
    forecasts: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    options: TableOptions,
) -> Records:
    sample = sample_from_data(
        X, sensitive_features, y_true, forecasts, counts, sample_weight, options
    )
    return _with_law(sample)


def _with_law(sample: Sample) -> Records:
    return Records(**vars(sample), distribution=distribution_of(sample))


def checked_forecasts(records: Records) -> np.ndarray:
    """The forecasts as chances. A rounding error outside [0, 1] is forgiven."""
    assert records.forecast is not None
    forecasts = snapped(records.forecast)
    for row in np.flatnonzero((forecasts < 0) | (forecasts > 1)):
        raise InputError(
            f"The forecast {forecasts[row]:.10g} (line or position {records.line[row]}) is outside "
            "[0, 1]. Rescale the scores to chances."
        )
    return forecasts
