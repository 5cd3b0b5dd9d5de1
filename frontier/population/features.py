"""From features to raw contexts: each distinct combination of labels and bins is one."""

from collections.abc import Mapping

import numpy as np

from frontier.base.labels import EVERYONE, Label, label_number, listing
from frontier.population.binning import Edges, binned, checked_bins, named_bins
from frontier.population.encoder import Encoder, Reading, is_code
from frontier.tables.cleaning import Labelled, combine, refuse_alike
from frontier.tables.features import Feature
from frontier.tables.meaning import meanings_of, saying
from frontier.tables.options import TableOptions


def bins_of(feature: Feature, options: TableOptions) -> int | Edges | None:
    """The bins that this feature is cut into, if any. Edges for every number are not for times."""
    if options.bins is None or isinstance(options.bins, Mapping):
        return named_bins(options.bins, feature.column)
    bins = checked_bins(options.bins, "bins")
    feature.check(most=bins if isinstance(bins, int) else len(bins) + 1)
    is_cut = feature.kind == "numbers" or (feature.kind == "times" and isinstance(bins, int))
    return bins if is_cut else None


def read_contexts(
    features: list[Feature], mass: np.ndarray, options: TableOptions, notices: list[str]
) -> tuple[Encoder, np.ndarray]:
    """The encoder that these rows define, and each row's place among its contexts."""
    parts, all_edges = [], list[Edges | None]()
    for feature in features:
        if (bins := bins_of(feature, options)) is None:
            part, edges = _labels(feature, options.keep_case, notices), None
        else:
            part, edges = binned(feature.required_numbers(), mass, bins, feature.time_format)
        if None in part.labels:
            notices.append(
                f"The feature {feature.name!r} is missing in {part.missing().sum():,} of "
                f"{len(mass):,} rows. Missing counts as a value of its own."
            )
        parts.append(part)
        all_edges.append(edges)
    is_for_all = options.bins is not None and not isinstance(options.bins, Mapping)
    if is_for_all and all(edges is None for edges in all_edges):
        checked_bins(options.bins, "bins")
        notices.append("No feature is numeric, so nothing is binned.")
    contexts = combine(parts) if parts else Labelled([EVERYONE], np.zeros(len(mass), np.int32))
    names, reading = tuple(feature.name for feature in features), reading_of(features, options)
    encoder = Encoder(tuple(contexts.labels), names, tuple(all_edges), options.keep_case, reading)
    return encoder, contexts.codes


def reading_of(features: list[Feature], options: TableOptions) -> Reading:
    formats = {feature.name: feature.time_format for feature in features if feature.time_format}
    return Reading(meanings_of(options.read_as), tuple(formats.items()))


def _labels(feature: Feature, keep_case: bool, notices: list[str]) -> Labelled:
    """One number written in two ways is one label. Other labels that look alike are refused."""
    column, seen = feature.column, feature.labels(keep_case, notices)
    into: dict[Label, Label] = {}
    doubted = []
    for twins in seen.alike:
        if any(label_number(label) is None for label in twins):
            doubted.append(twins)
        elif not any(map(column.vouches, twins)):
            plain = sorted((x for x in twins if not is_code(x)), key=lambda x: len(str(x)))
            into |= dict.fromkeys(plain[1:], plain[0]) if plain else {}
    refuse_alike(column, seen, doubted, "value")
    if not into:
        return seen
    first = next(iter(into))
    notices.append(
        f"In column {column.name!r}, spellings of one number are merged: {listing([*into], 4)} "
        f"into {listing([*into.values()], 4)}. To keep one apart, say {saying(first, first)}."
    )
    place = {label: at for at, label in enumerate(seen.labels)}
    merged = np.array([place[into.get(label, label)] for label in seen.labels], np.int32)
    return Labelled(seen.labels, merged[seen.codes]).take()
