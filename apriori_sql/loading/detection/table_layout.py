"""The readings in which a row is a record, and its items are column=value."""

import shlex
from collections import Counter
from collections.abc import Iterator

from apriori_sql.loading.detection.columns import ColumnProfile, get_column_indexes
from apriori_sql.loading.detection.conditions import Reading, TableConditions
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.detection.thresholds import (
    FEW,
    HALF,
    MANY,
    MAX_CATEGORIES,
    MAX_ROWS_PER_SCATTERED_ID,
    MIN_ID_VALUES,
    MIN_PATTERN_LENGTH,
    MIN_ROWS,
    MOST,
    NEARLY_ALL,
)
from apriori_sql.loading.patterns import MISSING_VALUES
from apriori_sql.loading.plan import LayoutPlan
from apriori_sql.options.loading import parse_binning

# "None" is usually an answer, as in insurance=None.
_AMBIGUOUS_WORDS = frozenset(MISSING_VALUES) - {"None"}


def _is_measurement(column: ColumnProfile) -> bool:
    max_categories = min(MAX_CATEGORIES, max(MOST * column.filled_count, MIN_ID_VALUES))
    is_numeric = column.get_ratio("number") + column.get_ratio("question_mark") > 1 - 1 / (2 * column.filled_count + 1)
    return column.distinct_count > max_categories and column.type != "NOMINAL" and is_numeric


def is_category(profile: SampleProfile, column: ColumnProfile) -> bool:
    """Return True if the values of `column` recur, so that they can be frequent items."""
    is_id = column.is_unique and column.distinct_count > MIN_ID_VALUES and column.matches("code")
    # A sample has too few values of a sparse column to show how often they recur in the whole file.
    value_count = column.filled_count if profile.sample.is_complete or not column.repeat_count else profile.row_count
    has_few_values = column.distinct_count <= max(MAX_CATEGORIES, HALF * value_count)
    return column.type == "NOMINAL" or (has_few_values and not is_id and not _is_measurement(column))


def propose_table_readings(
    profile: SampleProfile, has_long_id: bool, fits_other_layout: bool
) -> Iterator[Reading[TableConditions]]:
    """Yield the table readings. `has_long_id` is True if a long reading has a plausible id and item."""
    options = profile.options
    binned = [profile.find_column(parse_binning(text)[0], "--bin or --cut") for text in (*options.bin, *options.cut)]
    categories = [column for column in profile.candidate_columns if is_category(profile, column)]
    items = list(dict.fromkeys([*(profile.option_columns or categories), *binned]))
    has_header = bool(profile.sample.header) and all(column.header for column in items)
    if not items or not (has_header or options.layout or not profile.is_ragged):
        return
    word_counts = Counter(
        cell for column in items if column.fill_ratio < 1 and not column.type for cell in column.cells
    )
    missing_word = max(sorted(_AMBIGUOUS_WORDS & word_counts.keys()), key=word_counts.__getitem__, default=None)
    paddings = [missing_word, None] if missing_word and not (options.padding or options.layout or binned) else [None]
    is_key_told = profile.option_key is not None or bool(profile.option_columns)
    conditions = TableConditions(
        has_header=has_header,
        has_categories=bool(profile.option_columns) or _count_informative_columns(profile, items) > 1,
        has_no_id=not has_long_id and (is_key_told or not _has_id_column(profile)),
        fits_no_other_layout=not fits_other_layout,
        has_no_missing_words=len(paddings) == 1,
    )
    for padding in paddings:
        plan = LayoutPlan("table", get_column_indexes(profile.row_key), get_column_indexes(items), padding=padding)
        plan.notes += _explain_excluded_columns(profile, binned, set(categories))
        yield Reading(profile, plan, conditions)


def _count_informative_columns(profile: SampleProfile, items: list[ColumnProfile]) -> int:
    """Count the columns that vary, and would not be as natural in a long file: as its date, item, quantity or id."""
    min_distinct_count = 2 if profile.row_count >= MIN_ROWS else 1
    columns = [
        column
        for column in items
        if column.distinct_count >= min_distinct_count
        and not (column.is_date or column.has_meaning("item", "code", "quantity"))
    ]
    return len(columns) if len(columns) > 2 else sum(not column.matches("long_number") for column in columns)


def _has_id_column(profile: SampleProfile) -> bool:
    """Return True if a column repeats like the id of a transaction, whichever column may have its items."""
    first = profile.first_column
    is_single_order = (
        first.distinct_count == 1
        and first.matches("code")
        and any(column.is_unique for column in profile.candidate_columns)
    )
    return (
        is_single_order
        or any(column.repeat_count for column in profile.row_key)
        or any(_repeats_like_code(profile, column) for column in profile.paired_columns)
    )


def _repeats_like_code(profile: SampleProfile, column: ColumnProfile) -> bool:
    if column.is_date or column.is_measure or column.fill_ratio < NEARLY_ALL:
        return False
    has_many_values = column.run_count >= max(MIN_PATTERN_LENGTH, FEW * profile.row_count)
    if column.grouping.is_in_runs:
        return has_many_values and column.matches("has_digit", NEARLY_ALL)
    # Scattered small numbers are more often ages or counts than ids, unless they count up from about 1.
    is_code = column.matches("long_number") or (column.matches("has_digit") and not column.matches("number", HALF))
    is_spread = column.distinct_count >= max(MIN_ID_VALUES, profile.row_count / MAX_ROWS_PER_SCATTERED_ID)
    if column.is_counter:
        is_code |= column.serial_numbers[0] < MIN_PATTERN_LENGTH
    else:
        is_code &= column.distinct_count > MAX_CATEGORIES
    return is_code and is_spread and column.repeat_count > MANY * profile.row_count


def _explain_excluded_columns(
    profile: SampleProfile, binned: list[ColumnProfile], categories: set[ColumnProfile]
) -> Iterator[str]:
    for column in profile.candidate_columns:
        if column in binned:
            continue
        if _is_measurement(column):
            outcome = "" if profile.option_columns else ", so it gives no items"
            argument = shlex.quote(f"{profile.format_column_reference(column.index)}=4")
            yield f"{column.name} has many different numbers{outcome}. To bin it, add --bin {argument}"
        elif not profile.option_columns and column not in categories:
            yield f"{column.name} is different in most rows, so it gives no items."
