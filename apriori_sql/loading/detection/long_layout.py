"""The readings in which a row is one item of a transaction."""

import shlex
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise

from apriori_sql.loading.detection.columns import ColumnProfile, get_column_indexes
from apriori_sql.loading.detection.conditions import LongConditions, Reading
from apriori_sql.loading.detection.list_layout import detect_separator
from apriori_sql.loading.detection.long_keys import KeyCandidate, propose_keys
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.detection.thresholds import (
    FEW,
    HALF,
    MANY,
    MIN_COMPARED_ROWS,
    MIN_ID_VALUES,
    MIN_PATTERN_LENGTH,
    MIN_ROWS,
    MOST,
    NEARLY_ALL,
    RARE,
    SOME,
)
from apriori_sql.loading.plan import LayoutPlan


def propose_long_readings(profile: SampleProfile) -> Iterator[Reading[LongConditions]]:
    named_items = [profile.option_item] if profile.option_item else _find_named_items(profile)
    # Under a header, a column without a name is usually the overflow of a few rows.
    other_columns = [
        column
        for column in profile.paired_columns
        if column not in named_items and (column.header or not profile.sample.header or column.fill_ratio > NEARLY_ALL)
    ]
    get_separator = cache(partial(detect_separator, profile))
    for key in propose_keys(profile, other_columns):
        named = [
            column
            for column in named_items
            if column not in key.columns and (profile.option_item or not _is_line_number(column, key))
        ]
        guessed = [] if profile.option_item else [column for column in other_columns if _could_be_item(column, key)]
        guessed.sort(key=lambda column: (-_rank_value_type(column), -key.get_variation(column)))
        varying = [column for column in guessed if _varies_like_item(profile, column, key)]
        for item in named + guessed:
            if key.is_divided_by_category(item):
                continue
            is_told = profile.option_key is not None or (item in named and key.is_named)
            separator = get_separator(item)
            is_ungrouped_list = separator.cells_split and not key.groups_rows and not (is_told and profile.option_item)
            is_outranked = (
                named or item in profile.slot_columns or any(_is_better_item(other, item, key) for other in varying)
            )
            conditions = LongConditions(
                id_repeats=key.repeats_like_id,
                id_is_certain=key.is_certain if is_told else _is_certain_pair(profile, key, item),
                id_is_finest=key.is_finest,
                id_does_not_restart=not key.scopes or item in key.scopes,
                has_several_items=key.groups_rows or _may_have_single_items(profile, item),
                item_varies=item in named or item in varying,
                item_is_best=(item in named or not is_outranked)
                and bool(key.groups_rows or profile.option_item or item not in profile.slot_columns),
                rows_are_related=is_told or key.is_named or _are_rows_related(profile, key, item),
                item_is_atomic=not (is_ungrouped_list or (separator.parts_recur and not key.grouping.is_in_runs)),
            )
            # A printed list is never an item, unless --item-separator splits it in another way.
            if not separator.is_printed_list or profile.options.item_separator:
                yield Reading(profile, _build_plan(profile, key, item), conditions)


def _may_have_single_items(profile: SampleProfile, item: ColumnProfile) -> bool:
    """Return True if one item per id is no reason for doubt: the file is small, or nothing else can be the items."""
    is_only_choice = len(profile.used_columns) == 2 and item.has_meaning("code", "item")
    is_small = profile.row_count < MIN_ROWS or item.distinct_count < MIN_PATTERN_LENGTH
    return bool(profile.option_item) or is_only_choice or is_small


def _build_plan(profile: SampleProfile, key: KeyCandidate, item: ColumnProfile) -> LayoutPlan:
    plan = LayoutPlan("long", get_column_indexes(key.columns), [item.index])
    if key.columns and key.columns[0].is_merged:
        id_column = key.columns[0]
        merged_columns = [column for column in key.columns if column.is_merged] + [
            column
            for column in profile.used_columns
            if column not in (*key.columns, item)
            and column.counts
            and column.index < profile.get_row_width(plan)
            and not any(cell and not id_cell for cell, id_cell in zip(column.cells, id_column.cells, strict=True))
        ]
        plan.fill_down_indexes = get_column_indexes(merged_columns)
        plan.notes.append(f"{id_column.name} is only on a transaction's first row, so the rows below it share it.")
    labels = [
        column
        for column in profile.find_columns_by_meaning("item", "description")
        if column not in (*key.columns, item)
    ]
    if labels and item.has_meaning("code") and not profile.option_item:
        plan.notes.append(f"To show names for the items, mine with --label {shlex.quote(labels[0].name)}")
    return plan


def _find_named_items(profile: SampleProfile) -> list[ColumnProfile]:
    """Return the columns with the best name for items. A code is preferred to a name, unless it has more blanks."""
    # Among one-hot columns, "product" or "basket" is itself an item.
    is_onehot = (
        sum(
            column.is_indicator and bool(column.counts) and not column.has_meaning("quantity")
            for column in profile.candidate_columns
        )
        > 1
    )
    codes, names, descriptions = (
        [column for column in profile.find_columns_by_meaning(meaning) if not (is_onehot and column.is_indicator)]
        for meaning in ("code", "item", "description")
    )
    if any(column.repeat_count for column in names):
        # An "item id" that only counts up numbers the rows.
        codes = [column for column in codes if column.repeat_count or column.ascending_ratio < 1]
    min_fill_ratio = (1 - RARE / 2) * max((column.fill_ratio for column in codes + names + descriptions), default=0)
    for columns in (codes, names, descriptions):
        if filled_columns := [column for column in columns if column.fill_ratio >= min_fill_ratio]:
            return filled_columns
    return []


def _is_line_number(column: ColumnProfile, key: KeyCandidate) -> bool:
    """Return True if `column` counts 1, 2, 3 or 10, 20, 30 within each transaction."""
    row_count, transaction_count, _ = key.grouping
    if not column.matches("integer") or min(transaction_count, row_count - transaction_count) < MIN_PATTERN_LENGTH:
        return False
    # Every transaction has the first number, and no number is more frequent than the one before it.
    row_counts = [column.counts[value] for value in sorted(column.counts, key=float)]
    is_descending = all(earlier >= NEARLY_ALL * later for earlier, later in pairwise(row_counts))
    return is_descending and row_counts[0] >= NEARLY_ALL * transaction_count and key.get_variation(column) > NEARLY_ALL


def _could_be_item(column: ColumnProfile, key: KeyCandidate) -> bool:
    is_fact = column.is_date or column.is_measure or column.has_meaning("quantity")
    return bool(column.counts) and column not in key.columns and not is_fact and not _is_line_number(column, key)


def _varies_like_item(profile: SampleProfile, column: ColumnProfile, key: KeyCandidate) -> bool:
    has_enough_rows = profile.row_count >= MIN_ROWS
    is_quantity = has_enough_rows and column.matches("integer") and column.counts["1"] > MANY * profile.row_count
    is_flag = column.is_indicator and (column.distinct_count <= 2 or column.absent_ratio > MANY)
    if is_quantity or is_flag or column.fill_ratio < NEARLY_ALL or key.get_variation(column) < MOST:
        return False
    if has_enough_rows and not column.repeat_count:
        # A row id never recurs. In a few rows, neither may the names of a large catalogue.
        return not column.matches("code")
    has_evidence = (
        column.distinct_count >= MIN_PATTERN_LENGTH or key.grouping.distinct_count < (1 - SOME) * profile.row_count
    )
    return has_evidence and not (column.grouping.is_in_runs and key.grouping.is_in_runs)


def _rank_value_type(column: ColumnProfile) -> int:
    """Return 0 for integers, 1 for other codes and 2 for words."""
    return (not column.matches("integer", NEARLY_ALL)) + (not column.matches("code", NEARLY_ALL))


def _is_better_item(column: ColumnProfile, other: ColumnProfile, key: KeyCandidate) -> bool:
    """Return True if `column` is the name of the code `other`, or if `other` is its category or quantity."""
    if column is other or not column.repeat_count:
        return False
    rank, other_rank = _rank_value_type(column), _rank_value_type(other)
    if rank > other_rank:
        # Beside a word that is only its category, a number may well be the item.
        return not _is_category_of(column, other) or other.distinct_count < (1 + FEW) * column.distinct_count
    is_quantity = other.matches("digit") and column.distinct_count > other.distinct_count
    varies_more = key.get_variation(column) > key.get_variation(other) + FEW
    return (rank > 0 or other_rank == 0) and (is_quantity or varies_more or _is_category_of(other, column))


def _is_category_of(category: ColumnProfile, column: ColumnProfile) -> bool:
    has_evidence = column.repeat_count > SOME * column.filled_count
    return has_evidence and column.determines(category) and column.distinct_count > category.distinct_count


def _count_duplicates(key: KeyCandidate, item: ColumnProfile) -> tuple[float, float]:
    """Return how many rows repeat an item of their transaction, and how many would if the rows were independent."""
    row_count, transaction_count, _ = key.grouping
    row_pair_count = sum(count * (count - 1) / 2 for count in key.columns[0].counts.values())
    duplicate_count = (1 - key.get_variation(item)) * (row_count - transaction_count)
    return duplicate_count, item.collision_probability * row_pair_count


def _is_certain_pair(profile: SampleProfile, key: KeyCandidate, item: ColumnProfile) -> bool:
    """Return True if `key` is certain to be the id, given that `item` is the item."""
    id_column, (row_count, transaction_count, run_count) = key.columns[0], key.grouping
    duplicate_count, expected_count = _count_duplicates(key, item)
    if len(profile.used_columns) == 2 and transaction_count < row_count:
        if key.is_named or item.has_meaning("code", "item"):
            return True
        is_id_and_word = id_column is profile.first_column and id_column.matches("serial") and not item.matches("code")
        if is_id_and_word and profile.sample.header and duplicate_count < RARE * row_count < id_column.repeat_count:
            return True
    if key.grouping.is_in_runs or transaction_count == 1 or not key.repeats_like_id:
        return key.is_certain
    # In shuffled rows, an id shows only in that its rows have far fewer equal items than chance would give.
    is_shuffled = (
        run_count > (1 - SOME) * row_count and transaction_count > item.distinct_count and not item.grouping.is_in_runs
    )
    avoids_duplicates = expected_count > MIN_ID_VALUES and duplicate_count < FEW * expected_count
    is_plain_id = len(key.columns) == 1 and not (id_column.is_date or id_column.has_meaning("customer"))
    return (is_shuffled and avoids_duplicates and is_plain_id) or (key.is_named_id and not item.matches("integer"))


def _are_rows_related(profile: SampleProfile, key: KeyCandidate, item: ColumnProfile) -> bool:
    """Return False if the rows of an unnamed id may be grouped for another reason than being a transaction."""
    id_column, (row_count, transaction_count, _) = key.columns[0], key.grouping
    is_item_named = item.has_meaning("code", "item")
    if is_item_named and (len(profile.used_columns) == 2 or transaction_count == 1):
        return True
    columns = [column for column in profile.paired_columns if column is not item and column not in key.columns]
    dates = [column for column in columns if column.is_date and not column.matches("time")]
    has_several_dates = len(key.columns) == 1 and dates and not any(map(id_column.determines, dates))

    # Independent records, such as people of one age, repeat values by chance, and have further independent columns.
    duplicate_count, expected_count = _count_duplicates(key, item)
    could_be_chance = (expected_count > 1 and duplicate_count > MANY * expected_count) or (
        row_count < MIN_COMPARED_ROWS and not is_item_named
    )
    has_independent_column = len(key.columns) > 1 or any(
        column.fill_ratio > NEARLY_ALL
        and not column.matches("has_digit", HALF)
        and not (id_column.determines(column) or item.determines(column))
        for column in columns
    )

    # A file that is sorted by item looks like the same file with id and item swapped.
    has_many_items = item.distinct_count > NEARLY_ALL * transaction_count and item.repeat_count > MANY * row_count
    is_item_more_like_id = not id_column.matches("code", NEARLY_ALL) or (item.is_counter and not id_column.is_counter)
    could_be_swapped = item.matches("code") and (has_many_items or is_item_more_like_id)
    # A panel, such as every country in every year, has all items in every group.
    is_panel = transaction_count > 2 and row_count == transaction_count * item.distinct_count and not duplicate_count
    return not (
        has_several_dates
        or (could_be_chance and has_independent_column)
        or (could_be_swapped and not is_item_named)
        or is_panel
    )
