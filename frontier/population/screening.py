"""Which features may make contexts: none that names people, or unasked gives the answer away."""

from dataclasses import replace

from frontier.base.errors import InputError, option
from frontier.population.observations import Observations
from frontier.tables.columns import Table, name_key
from frontier.tables.features import Feature
from frontier.tables.leaks import gives_away, is_identifier, is_serial
from frontier.tables.options import learning


def screened(rows: Observations, table: Table) -> Observations:
    """The rows with the features that are fit to use, and with notices about those."""
    features, notices = [], list(rows.notices)
    for feature in rows.features:
        feature.check()
        if not table.features_are_named and _names_people(feature, rows):
            notices.append(f"The column {feature.name!r} is an identifier, and so no feature.")
            continue
        if feature.kind == "labels" and _names_people(feature, rows):
            raise identifier_error(feature, "Leave it out of the features.")
        notices += _told(feature, rows, table)
        features.append(feature)
    return replace(rows, features=features, notices=tuple(notices))


def _names_people(feature: Feature, rows: Observations) -> bool:
    return is_identifier(feature, rows.records) and (feature.kind == "labels" or is_serial(feature))


def refuse_numbered_people(feature: Feature, rows: Observations, *, are_learned: bool) -> None:
    """Whole numbers that are nearly all distinct. Cells may be learned from a quantity."""
    if is_identifier(feature, rows.records) and (not are_learned or is_serial(feature)):
        raise identifier_error(
            feature,
            f"Leave it out. If it is a quantity, cut it with {option('bins')}, learn contexts with "
            f"{learning(True)}, or keep it with {learning(False)}.",
        )


def refuse_copied_outcome(feature: Feature, rows: Observations) -> None:
    """Before contexts are learned. A table in memory is often passed whole, with its outcome."""
    column = feature.column
    if rows.outcome is None or column.unit != "position" or len(column.values) > 3:
        return
    if gives_away(feature, rows.outcome, rows.count):
        raise InputError(
            f"The column {feature.name!r} gives the outcome away, so contexts that are learned "
            "from it would have no loss. Leave it out of the features."
        )


def identifier_error(feature: Feature, remedy: str) -> InputError:
    return InputError(
        f"The values of the feature {feature.name!r} tell people apart, as those of an "
        f"identifier do. As contexts, they would name each person in the results. {remedy}"
    )


def _told(feature: Feature, rows: Observations, table: Table) -> list[str]:
    """Notices of what the feature gives away. It is refused if nobody chose it."""
    is_group = any(name_key(feature.name) == name_key(column.name) for column in table.group)
    count, group = rows.count, rows.group
    tells_group = is_group or any(
        gives_away(feature, family[group], count) for family in rows.grouping.atom_groups
    )
    is_outcome = table.outcome is not None and name_key(feature.name) == name_key(
        table.outcome.name
    )
    tells_outcome = is_outcome or (
        rows.outcome is not None and gives_away(feature, rows.outcome, count)
    )
    what = "outcome" if tells_outcome else "group"
    if (tells_outcome or tells_group) and not table.features_are_named:
        raise InputError(
            f"The column {feature.name!r} gives the {what} away, and would be a feature though "
            f"nobody named it. Name the columns that the Player sees with {option('features')}."
        )
    group_notice = (
        f"The feature {feature.name!r} gives the group away, so the Player sees it. Groups that it "
        "tells apart have TV 1, and Nature gains nothing from being aware of them. If the Player "
        "should not see the group, leave that feature out."
    )
    outcome_notice = (
        f"The feature {feature.name!r} gives the outcome away, so the Player sees it before "
        "forecasting. If it should not, leave that feature out."
    )
    return [group_notice] * tells_group + [outcome_notice] * tells_outcome
