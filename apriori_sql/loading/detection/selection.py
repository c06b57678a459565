"""List the readings of a file. Accept one only if no other meets its conditions, and otherwise ask the user."""

from dataclasses import replace
from typing import Any

from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.loading.detection.basket_layout import propose_basket_readings
from apriori_sql.loading.detection.columns import ColumnProfile, profile_columns
from apriori_sql.loading.detection.conditions import LongConditions, Reading
from apriori_sql.loading.detection.list_layout import detect_separator, has_item_quantities, propose_list_readings
from apriori_sql.loading.detection.long_layout import propose_long_readings
from apriori_sql.loading.detection.onehot_layout import propose_onehot_readings
from apriori_sql.loading.detection.profile import ProfileFunction, SampleProfile
from apriori_sql.loading.detection.table_layout import propose_table_readings
from apriori_sql.loading.errors import AmbiguousError
from apriori_sql.loading.header import detect_header
from apriori_sql.loading.plan import NONE_OPTION, Sample
from apriori_sql.loading.saved_options import SavedOptions, apply_saved_options, save_options
from apriori_sql.loading.sources import ParsedFile, Source
from apriori_sql.loading.suggestions import suggest_options
from apriori_sql.options.loading import ReadOptions


def detect_layout(db: Session, source: Source, options: ReadOptions, saved_options: SavedOptions) -> ParsedFile:
    """Return `source` with its only certain reading, and add that to `saved_options`. Or raise AmbiguousError."""
    profiles: list[tuple[tuple[object, ...], list[ColumnProfile]]] = []

    def profile_once(sample: Sample, paired_indexes: list[int]) -> list[ColumnProfile]:
        """Reuse a profile: each suggestion is checked by running the detection again."""
        inputs = sample.header, sample.rows, paired_indexes
        if not any(inputs == cached_inputs for cached_inputs, _ in profiles):
            profiles.append((inputs, profile_columns(db, sample, paired_indexes)))
        return next(columns for cached_inputs, columns in profiles if inputs == cached_inputs)

    readings = _list_readings(source, options, saved_options, profile_once)
    if _is_certain(readings):
        parsed_file = source.parse_rows(readings[0].profile, readings[0].plan)
        save_options(saved_options, parsed_file.profile, parsed_file.plan)
        return parsed_file

    cause = f"{source.display_name}: Its values do not settle how to read it."
    if failures := readings[0].conditions.list_failures():
        cause += f" The first reading below would be certain if {', and if '.join(failures)}."

    def parse_with_options(suggested_options: ReadOptions) -> ParsedFile:
        narrowed_readings = _list_readings(source, suggested_options, saved_options, profile_once)
        if not _is_certain(narrowed_readings):
            raise AprioriError(f"{source.display_name}: Give --layout, with --transaction and --item or --column.")
        return source.parse_rows(narrowed_readings[0].profile, narrowed_readings[0].plan)

    raise AmbiguousError(cause, suggest_options(db, readings, options, parse_with_options))


def _list_readings(
    source: Source, options: ReadOptions, saved_options: SavedOptions, profile_function: ProfileFunction
) -> list[Reading[Any]]:
    """Return the readings for each possible delimiter and header, ordered by their number of failed conditions."""
    readings: list[Reading[Any]] = []
    last_error = AprioriError("No column contains items in any layout. Give --layout, with --item or --column.")
    for raw_sample in source.read_samples(options):
        effective_options = apply_saved_options(saved_options, raw_sample, options)
        for sample in detect_header(raw_sample, effective_options):
            try:
                readings += _propose_readings(SampleProfile(sample, effective_options, profile_function))
            except AprioriError as error:
                last_error = error
    if not readings:
        raise type(last_error)(f"{source.display_name}: {last_error}")
    return sorted(readings, key=lambda reading: reading.failure_count)


def _is_certain(readings: list[Reading[Any]]) -> bool:
    best, *others = readings
    options = best.profile.options
    if any(other.profile is not best.profile for other in others):
        return False
    if options.bin or options.cut or options.layout not in (None, "long"):
        # Within a given layout, only the choice of the word for yes is too important to assume.
        return all(other.plan.true_value == best.plan.true_value for other in others)
    # If options select the long layout, the conditions only choose among its columns.
    is_acceptable = not best.failure_count or bool(options.layout or options.item)
    return is_acceptable and all(other.failure_count > best.failure_count for other in others)


def _propose_readings(profile: SampleProfile) -> list[Reading[Any]]:
    """Return the readings of every layout that the options allow."""
    options = profile.options
    layout = options.layout or ("long" if options.item else "table" if options.bin or options.cut else None)
    if (options.item and layout != "long") or (options.column and layout == "long"):
        raise UsageError("--item is for the long layout, and --column for the others.")
    if profile.option_item in (profile.option_key or ()):
        raise UsageError(f"{options.item!r} cannot be both --item and --transaction.")
    has_separator = options.item_separator not in (None, NONE_OPTION)
    allowed_layouts = [layout] if layout else ["long", "basket"] + ["onehot", "table"] * (not has_separator)

    longs = list(propose_long_readings(profile)) if "long" in allowed_layouts and not options.column else []
    grouped = [reading for reading in longs if _groups_rows(reading)]
    grouped_indexes = {reading.plan.item_indexes[0] for reading in grouped}
    lists = list(propose_list_readings(profile, grouped_indexes)) if layout in (None, "long", "basket") else []
    if has_separator:
        # The separator applies to the item column, also if the rows are grouped.
        longs, lists = list(map(_apply_separator, grouped)), [] if grouped else lists
    baskets = list(propose_basket_readings(profile, bool(grouped))) if "basket" in allowed_layouts else []
    onehots = list(propose_onehot_readings(profile, bool(grouped))) if "onehot" in allowed_layouts else []

    # Nearly any file can be read as a table, so a table is certain only if no other layout comes close.
    has_long_id = bool(grouped) or any(
        reading.failure_count <= (not reading.conditions.id_is_certain)
        and profile.fields[reading.plan.item_indexes[0]].repeat_count
        for reading in longs
    )
    fits_other_layout = (
        any(reading.conditions.cells_split for reading in lists)
        or any(reading.conditions.has_indicators for reading in onehots)
        or any(reading.conditions.has_interchangeable_cells for reading in baskets)
    )
    tables = propose_table_readings(profile, has_long_id, fits_other_layout) if "table" in allowed_layouts else ()

    row_readings: list[Reading[Any]] = [*baskets, *onehots, *tables]
    # Rows that are far apart and have the same id may be one transaction or several.
    row_readings += [
        replace(reading, plan=replace(reading.plan, key_indexes=[], notes=[*reading.plan.notes]))
        for reading in row_readings
        if profile.option_key is None and _has_scattered_key(reading)
    ]
    readings: list[Reading[Any]] = [*lists, *longs, *row_readings]
    for reading in readings:
        _complete_plan(reading)
    return readings


def _groups_rows(reading: Reading[LongConditions]) -> bool:
    """Return True if `reading` has several rows per transaction, and holds unless its item is a list."""
    groupings = (reading.profile.fields[index].grouping for index in reading.plan.key_indexes)
    has_repeats = any(grouping.distinct_count < grouping.row_count for grouping in groupings)
    return has_repeats and reading.failure_count <= (not reading.conditions.item_is_atomic)


def _apply_separator(reading: Reading[LongConditions]) -> Reading[LongConditions]:
    profile, plan = reading.profile, reading.plan
    plan.item_separator = detect_separator(profile, profile.fields[plan.item_indexes[0]]).text
    return replace(reading, conditions=replace(reading.conditions, item_is_atomic=True))


def _has_scattered_key(reading: Reading[Any]) -> bool:
    id_columns = [reading.profile.fields[index] for index in reading.plan.key_indexes[:1]]
    return any(column.repeat_count and not column.grouping.is_in_runs for column in id_columns)


def _complete_plan(reading: Reading[Any]) -> None:
    """Set the passthrough columns, the quantities and the padding of the reading's plan."""
    profile, plan = reading.profile, reading.plan
    if not plan.is_open_ended:
        consumed_indexes = set(plan.item_indexes if plan.layout in ("basket", "onehot") else ())
        width = profile.get_row_width(plan)
        plan.passthrough_indexes = [
            column.index
            for column in profile.used_columns
            if (column.header or plan.layout == "long")
            and column.index < width
            and column.index not in consumed_indexes
        ]
    separator = plan.item_separator
    if separator and separator != "list" and has_item_quantities(profile.fields[plan.item_indexes[0]], separator):
        plan.has_quantities = True
        plan.notes.append("A quantity, as in '2 x tea', is not part of its item.")
    if profile.options.padding not in (None, NONE_OPTION):
        plan.padding = profile.options.padding
    elif plan.padding and plan.layout == "basket":
        plan.notes.append(f"{plan.padding!r} only fills unused cells, so it is not an item. --padding none keeps it.")
