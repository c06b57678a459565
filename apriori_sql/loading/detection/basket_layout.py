"""The readings in which a row is a basket, with one item in each cell."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from apriori_sql.errors import AprioriError
from apriori_sql.loading.detection.columns import ColumnProfile, drop_blank_cells, get_column_indexes, has_shared_values
from apriori_sql.loading.detection.conditions import BasketConditions, Reading
from apriori_sql.loading.detection.list_layout import detect_separator
from apriori_sql.loading.detection.profile import SampleProfile, is_numbered_by_position, is_only_trailing
from apriori_sql.loading.detection.thresholds import (
    FEW,
    HALF,
    MAX_COMPARED_COLUMNS,
    MIN_COMPARED_ROWS,
    MIN_PATTERN_LENGTH,
    MIN_ROWS,
    RARE,
    SOME,
)
from apriori_sql.loading.patterns import MISSING_VALUES, has_digit, has_unclosed_bracket, is_number, is_serial
from apriori_sql.loading.plan import Cells, LayoutPlan

# The most columns, such as an id, a date, a customer and an item count, that precede the items.
_MAX_LEADING_COLUMNS = 4

# The key columns, the item columns, and the outcome of `first_column_is_certain`.
type ColumnChoice = tuple[list[ColumnProfile], list[ColumnProfile], bool]


def propose_basket_readings(profile: SampleProfile, has_grouped_rows: bool) -> Iterator[Reading[BasketConditions]]:
    for key, columns, first_column_is_certain in _propose_columns(profile):
        if not columns:
            continue
        plan = LayoutPlan("basket", get_column_indexes(key), get_column_indexes(columns))
        if profile.option_columns:
            plan.is_open_ended = len(profile.options.column) == 1 and profile.options.column[0].endswith("..")
        elif columns[-1] is profile.used_columns[-1]:
            plan.is_open_ended = not columns[-1].header or [*key, *columns] == profile.used_columns
        if profile.options.item_separator:
            plan.item_separator = detect_separator(profile, columns[0]).text
        first = profile.first_column
        if first not in (*key, columns[0]) and profile.is_item_count(first):
            plan.notes.append(f"{first.name} counts the items of each row, so it is neither an id nor an item.")
        conditions = _test_conditions(
            profile, columns[:MAX_COMPARED_COLUMNS], first_column_is_certain, has_grouped_rows
        )
        for padding in _propose_paddings(profile, columns):
            yield Reading(profile, replace(plan, padding=padding, notes=[*plan.notes]), conditions)


def _propose_columns(profile: SampleProfile) -> list[ColumnChoice]:
    """Return the possible choices of columns. Usually only the role of the first column is in doubt."""
    first, key = profile.first_column, profile.row_key
    columns = profile.option_columns or profile.slot_columns or profile.candidate_columns
    is_told = profile.option_key is not None or key or profile.option_columns
    if first not in columns or profile.option_columns or len(columns) == 1:
        is_id = not is_told and first not in columns and first.is_unique and first.matches("serial")
        return [([first] if is_id else key, columns, True)]
    # IBM's generator writes a customer, an id and an item count before the items.
    for position in reversed(range(min(_MAX_LEADING_COLUMNS - 1, len(columns)))):
        if profile.is_item_count(columns[position]):
            return [(key, columns[position + 1 :], True)]
    if is_told:
        return [(key, columns, True)]
    if leading_count := _count_leading_columns(profile, columns):
        choices: list[ColumnChoice] = [([first], columns[leading_count:], True)]
        if first.repeat_count:
            choices.append(([], columns[leading_count:], True))
        if not (first.is_unique and all(column.is_date for column in columns[1:leading_count])):
            choices.append(([], columns, True))
        return choices
    return _propose_first_column_roles(profile, columns)


def _collect_values(columns: list[ColumnProfile]) -> Counter[str]:
    value_counts = Counter[str]()
    for column in columns[:MAX_COMPARED_COLUMNS]:
        value_counts.update(column.counts)
    return value_counts


def _count_leading_columns(profile: SampleProfile, columns: list[ColumnProfile]) -> int:
    """Return how many leading columns are always filled and unlike the items, if there are several. Otherwise 0."""
    for count in range(min(_MAX_LEADING_COLUMNS, len(columns) - 2), 1, -1):
        items, leading = _collect_values(columns[count:]), columns[:count]
        if (
            all(column.fill_ratio == 1 and items.keys().isdisjoint(column.counts) for column in leading)
            and any(column.matches("has_digit") for column in leading)
            and not all(map(has_digit, items))
            and has_shared_values(row[count:] for row in profile.sample.rows)
        ):
            return count
    return 0


def _propose_first_column_roles(profile: SampleProfile, columns: list[ColumnProfile]) -> list[ColumnChoice]:
    """Return the choices in which the first column is an item, the id, or neither."""
    first, rows, items = columns[0], profile.sample.rows, _collect_values(columns[1:])
    # A few ids can equal an item by chance.
    has_own_values = len(items.keys() & first.counts.keys()) <= RARE * first.distinct_count
    is_separate = has_own_values and first.fill_ratio > 1 - RARE and profile.row_count > 1
    has_own_type = first.is_date or (first.matches("serial") and not all(map(is_serial, items)))
    items_recur = profile.row_count >= MIN_COMPARED_ROWS and items.total() > 2 * len(items)
    if is_separate and not first.repeat_count and (has_own_type or items_recur):
        return [([first], columns[1:], True)]
    if profile.options.layout:
        return [([], columns, True)]

    counts_up = first.is_unique and first.matches("serial") and first.ascending_ratio == 1
    if counts_up and not is_separate:
        # Sorted baskets of numbers also ascend, but in larger steps.
        counts_up = first.is_counter
    # An item stays in the first column if it is an attribute's value, as in FIMI's dense files, or baskets are sorted.
    is_attribute = all("=" in value for value in first.counts) or first.matches("integer")
    is_sorted = not first.matches("has_digit") and all(
        basket == sorted(basket) for basket in map(drop_blank_cells, rows)
    )
    has_fixed_position = (is_attribute and not first.grouping.is_in_runs) or is_sorted
    only_others_move = (
        profile.row_count >= MIN_ROWS and not has_fixed_position and has_shared_values(row[1:] for row in rows)
    )
    could_be_id = (counts_up and profile.row_count >= MIN_PATTERN_LENGTH) or (
        is_separate and (has_own_type or only_others_move)
    )
    choices: list[ColumnChoice] = [([], columns, not could_be_id)]
    if could_be_id or is_separate:
        choices.append(([first], columns[1:], False))
    if could_be_id and first.repeat_count:
        choices.append(([], columns[1:], False))
    return choices


def _test_conditions(
    profile: SampleProfile, columns: list[ColumnProfile], first_column_is_certain: bool, has_grouped_rows: bool
) -> BasketConditions:
    options, has_header, first = profile.options, bool(profile.sample.header), columns[0]
    blanks = {*MISSING_VALUES, _find_filler(columns)}
    rows = [
        [cell * (cell not in blanks) for cell in row] for row in zip(*(column.cells for column in columns), strict=True)
    ]
    baskets = list(map(drop_blank_cells, rows))
    lengths = set(map(len, baskets))
    if len(lengths) > 1 and not options.layout:
        _reject_unsupported_notations(profile.sample.rows, baskets)

    gap_count = sum(not all(row[: len(basket)]) for row, basket in zip(rows, baskets, strict=True))
    is_ragged = len(lengths) > 1 and (gap_count <= RARE * len(rows) or (profile.is_ragged and not has_header))
    shares_values = has_shared_values(rows)
    has_duplicates = sum(len(set(basket)) < len(basket) for basket in baskets) > SOME * len(baskets)
    has_mixed_types = (
        len({column.matches("number") or column.is_date for column in columns if column.fill_ratio > HALF}) > 1
    )
    ends_with_price = not first.matches("number", HALF) and all(
        is_number(basket[-1]) and not basket[-1].isdigit() for basket in baskets if basket
    )
    has_indicators = has_duplicates and all(column.is_indicator for column in columns)
    is_self_evident = not has_header and (is_ragged or (shares_values and not (has_duplicates or has_mixed_types)))
    has_other_types = has_mixed_types or any(column.is_measure for column in columns)
    # These headers say that the columns contain items, whatever the shape of the rows.
    has_item_header = has_header and (
        _find_filler(columns) is not None or len(columns) == 1 or _are_named_as_slots(columns)
    )
    # Two or three full columns whose first is in runs may be long rows, with an id that is not certain.
    has_narrow_runs = (
        not has_header
        and len(lengths) == 1
        and len(columns) < MIN_PATTERN_LENGTH
        and first.distinct_count > 1
        and first.grouping.is_in_runs
    )
    # One row of words may be the header of an empty file.
    could_be_header = profile.row_count == 1 and not (has_header or first.matches("number") or options.header is False)
    return BasketConditions(
        has_several_items=(max(lengths) > 1 or bool(options.item_separator)) and not could_be_header,
        has_one_type=not (ends_with_price or has_indicators) and (is_self_evident or not has_other_types),
        shares_values=not has_header
        or has_item_header
        or (shares_values and not any(column.is_boolean and column.counts for column in columns[:2])),
        is_left_aligned=not has_header or has_item_header or is_ragged,
        has_few_duplicates=is_ragged or not has_duplicates,
        cells_are_atomic=bool(len(columns) > 1 or options.item_separator)
        or not detect_separator(profile, first).cells_split,
        first_column_is_certain=first_column_is_certain,
        no_grouped_rows=not has_narrow_runs and (is_self_evident or not has_grouped_rows),
    )


def _are_named_as_slots(columns: list[ColumnProfile]) -> bool:
    # A nearly empty column without a name is the overflow of a few malformed rows.
    is_overflow = not columns[1].header and columns[1].fill_ratio < FEW
    return not is_overflow and all(
        column.has_meaning("numbered_item") or is_numbered_by_position(column) or not column.header
        for column in columns[1:]
    )


def _find_filler(columns: list[ColumnProfile]) -> str | None:
    """Return the word for "absent" if every other cell is its column's name, "" if that is a blank, or else None."""
    fillers = {value for column in columns for value in column.counts if value != column.header}
    is_named = len(columns) > 1 and any(column.header in column.counts for column in columns)
    return next(iter(fillers), "") if is_named and len(fillers) <= 1 else None


def _propose_paddings(profile: SampleProfile, columns: list[ColumnProfile]) -> list[str | None]:
    """Return the possible padding words. None means that every word is an item."""
    if profile.padding or profile.options.padding or len(columns) < 2:
        return [profile.padding]
    if filler := _find_filler(columns):
        return [filler]
    rows = [row[columns[0].index : columns[-1].index + 1] for row in profile.sample.rows]
    if len({len(drop_blank_cells(row)) for row in rows}) > 1:
        return [None]
    word_counts = Counter(cell for row in rows for cell in row if cell in MISSING_VALUES)
    for word, _ in word_counts.most_common(1):
        if is_only_trailing(word, rows) or _find_filler(columns) == "":
            return [word]
        if any(row.count(word) > 1 for row in rows):
            return [None, word]
    return [None]


def _reject_unsupported_notations(rows: list[Cells], baskets: list[Cells]) -> None:
    """Raise for cells that would be loaded as items, but are fragments of another notation."""
    list_starts = [cell for row in rows for cell in row if has_unclosed_bracket(cell)]
    if len(list_starts) > HALF * len(baskets):
        raise AprioriError(
            f"Cells such as {list_starts[0]!r} look like the start of a list that the delimiter has split. "
            "Put quotes around each list or, if each such cell is an item, add --layout basket."
        )
    # In column=value items, each name has one position. In Orange's item=quantity, any name can come first.
    first_cells = [basket[0] for basket in baskets if basket]
    matches = [match for cell in first_cells if (match := re.fullmatch(r"(.+)= ?[\d.]+", cell))]
    if len(matches) > SOME * len(first_cells) and len({match[1] for match in matches}) > 2:
        raise AprioriError(
            f"Cells such as {matches[0][0]!r} look like Orange's items with quantities. "
            "Remove the quantities or, if each such cell is an item, add --layout basket."
        )
