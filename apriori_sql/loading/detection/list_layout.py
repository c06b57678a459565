"""The readings in which one cell contains a whole basket."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from apriori_sql.loading.detection.columns import ColumnProfile, get_column_indexes, has_shared_values
from apriori_sql.loading.detection.conditions import ListConditions, Reading
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.detection.thresholds import HALF, MANY, MAX_COMPARED_COLUMNS, MIN_ROWS, MOST, RARE, SOME
from apriori_sql.loading.patterns import ITEM_WITH_QUANTITY_PATTERN, has_unclosed_bracket, is_list, is_serial
from apriori_sql.loading.plan import NAMED_SEPARATORS, NONE_OPTION, LayoutPlan

# With the Chinese and Japanese commas and semicolon.
_USUAL_SEPARATORS = (",", ";", "|", "\u3001", "\uff0c", "\uff1b")
# These also occur inside the names of items.
_UNUSUAL_SEPARATORS = ("\n", "+", "/", "&", "-", " ")
# The distinct cells that are split, to bound the time.
_MAX_SPLIT_CELLS = 500
# One list among more columns than this may be a question with several answers, or the tags of a product.
_MAX_NARROW_COLUMNS = 7


class Separator(NamedTuple):
    """The best way to split a column's cells. `text` is None if there is none, or if the column has a list type."""

    parts_recur: bool = False
    cells_split: bool = False
    text: str | None = None

    @property
    def is_printed_list(self) -> bool:
        return self.parts_recur and self.text in (None, "list")


def propose_list_readings(profile: SampleProfile, grouped_indexes: set[int]) -> Iterator[Reading[ListConditions]]:
    """Yield the list readings. `grouped_indexes` are the item columns of the long readings that group rows."""
    options, header = profile.options, profile.sample.header
    told_columns = [profile.option_item] if profile.option_item else profile.option_columns
    has_several_cells = options.layout == "basket" and len(profile.candidate_columns) > (1 if header else 2)
    if len(told_columns) > 1 or (not header and profile.is_ragged) or (has_several_cells and not told_columns):
        return
    columns = [column for column in profile.used_columns[:MAX_COMPARED_COLUMNS] if column.fill_ratio > MANY]
    if options.item_separator:
        columns = [column for column in columns if column.has_meaning("item", "code")] or columns
    separators = {
        column: detect_separator(profile, column)
        for column in told_columns or columns
        if column not in (profile.option_key or ())
    }
    has_named_list = any(column.has_meaning("item") and separators[column].parts_recur for column in separators)
    for column, separator in separators.items():
        if separator == Separator():
            continue
        is_wide = separator.text is not None and len(profile.used_columns) > _MAX_NARROW_COLUMNS
        is_one_of_items = not header and has_shared_values(profile.sample.rows)
        is_named = bool(told_columns) or column.has_meaning("item", "description")
        is_bare = separator.text and not profile.option_item and (len(profile.used_columns) == 1 or not header)
        layout = "basket" if profile.option_columns or is_bare else "long"
        for key, uses_named_id in _propose_keys(profile, column, separator):
            plan = LayoutPlan(
                (separator.text and options.layout) or layout,
                get_column_indexes(key),
                [column.index],
                item_separator=separator.text,
            )
            conditions = ListConditions(
                cells_split=separator.cells_split,
                parts_recur=separator.parts_recur,
                is_only_list=is_named or not (has_named_list or is_wide or is_one_of_items),
                uses_named_id=uses_named_id,
                no_grouped_rows=not grouped_indexes or column.index in grouped_indexes,
            )
            yield Reading(profile, plan, conditions)


def _propose_keys(
    profile: SampleProfile, list_column: ColumnProfile, separator: Separator
) -> list[tuple[list[ColumnProfile], bool]]:
    """Return each possible key, with its `uses_named_id`. Rows that share a day may be one transaction or several."""
    if profile.option_key is not None:
        return [(profile.option_key, True)]
    others = [column for column in profile.used_columns if column is not list_column and not column.is_measure]
    named = [column for column in others if column.has_meaning("transaction")] or [
        column for column in others if column.header.casefold() == "id"
    ]
    unique = [column for column in others if column.is_unique and column.matches("code") and not column.is_date]
    guessed = [column for column in others if column.has_meaning("customer") or (len(others) == 1 and column.header)]
    key = (named or (unique + guessed if separator.text else []))[:1]
    return [(unique[:1], not named), (key, True)] if key and key[0].repeat_count else [(key, True)]


def detect_separator(profile: SampleProfile, column: ColumnProfile) -> Separator:
    if column.type.endswith("]"):
        return Separator(True, True)
    if option := profile.options.item_separator:
        text = NAMED_SEPARATORS.get(option, option)
        is_present = any(is_list(cell) if text == "list" else text in cell for cell in column.counts)
        splits = bool(profile.option_item or profile.option_columns or is_present)
        return Separator() if option == NONE_OPTION else Separator(splits, splits, text)
    # R prints a list of one item as the bare item, so few cells may be tuples.
    is_bracketed = column.matches("bracketed_list", 1 - SOME) and any(map(is_list, column.counts))
    if is_bracketed or column.matches("tuple", RARE):
        return Separator(True, True, "list")
    if column.is_date or column.type == "NOMINAL" or (column.matches("number") and not column.has_meaning("item")):
        return Separator()
    # Whether spaces split a file's only column is decided with the delimiter.
    texts = [text for text in (*_USUAL_SEPARATORS, *_UNUSUAL_SEPARATORS) if text != " " or profile.used_columns[1:]]
    separators = (_test_separator(column, text) for text in texts)
    return max(separators, key=lambda separator: (separator.parts_recur, separator.cells_split, bool(separator.text)))


def _test_separator(column: ColumnProfile, text: str) -> Separator:
    split_count = sum(count for cell, count in column.counts.items() if text in cell)
    if split_count <= RARE * column.filled_count:
        return Separator()
    cells = list(column.counts)[:: column.distinct_count // _MAX_SPLIT_CELLS + 1]
    baskets = [[part.strip() for part in cell.split(text)] for cell in cells]
    part_counts = Counter(part for basket in baskets for part in set(basket))
    occurrences_per_part = part_counts.total() / len(part_counts)
    length_count = len(set(map(len, baskets)))
    is_frequent, is_small = split_count >= MANY * column.filled_count, len(cells) < MIN_ROWS - 1
    # The parts of "Smith, John" and "Shirt, red" also recur, but each at one position.
    parts_move = has_shared_values(baskets) or (
        is_small and any(basket[0] in cells for basket in baskets if basket[1:])
    )
    if text in _USUAL_SEPARATORS:
        is_small_list = is_frequent and is_small and (occurrences_per_part > 1 or column.name[-1] in "sS")
        is_named = is_frequent and column.has_meaning("item", "description")
        cuts_brackets = sum(any(map(has_unclosed_bracket, basket)) for basket in baskets) >= SOME * len(baskets)
        is_list_like = is_small_list or (parts_move and (is_named or occurrences_per_part >= 1 + HALF))
        parts_recur = is_list_like and not cuts_brackets
        return Separator(parts_recur, parts_recur or parts_move or (is_frequent and length_count > 2), text)
    # An unusual separator needs parts that are codes, or fewer distinct parts than cells.
    are_codes = occurrences_per_part > 1 and all(len(part) == 1 or is_serial(part) for part in part_counts)
    is_compact = text != " " and len(part_counts) < len(cells)
    if is_frequent and (parts_move or (is_small and length_count > 1)) and (are_codes or is_compact):
        return Separator(True, True, text)
    return Separator(False, True, text) if is_frequent and parts_move and occurrences_per_part >= 2 else Separator()


def has_item_quantities(column: ColumnProfile, separator: str) -> bool:
    """Return True if most items are written with a quantity, or if those that are also occur without one."""
    parts = {part.strip() for cell in column.counts for part in cell.split(separator)} - {""}
    names = [match[1] or match[2] for part in parts if (match := re.match(ITEM_WITH_QUANTITY_PATTERN, part))]
    return len(names) > MOST * len(parts) or sum(name in parts for name in names) > max(HALF * len(names), 2)
