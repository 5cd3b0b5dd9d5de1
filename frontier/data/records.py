"""A table's rows beside the Q that they add up to, for the calls that need both."""

from dataclasses import dataclass
from typing import Any

from frontier.data.distribution import Distribution, distribution_of
from frontier.data.options import TableOptions
from frontier.data.sample import Sample, sample_from_data, sample_from_file
from frontier.storage.files import PathLike


@dataclass(frozen=True, eq=False, kw_only=True)
class Records(Sample):
    distribution: Distribution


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
