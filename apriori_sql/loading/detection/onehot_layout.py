"""The readings in which each column is an item, and its cell says whether the row contains it."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from apriori_sql.errors import AprioriError
from apriori_sql.loading.detection.columns import ColumnProfile, get_column_indexes
from apriori_sql.loading.detection.conditions import OnehotConditions, Reading
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.detection.table_layout import is_category
from apriori_sql.loading.detection.thresholds import (
    FEW,
    HALF,
    MANY,
    MAX_COMPARED_COLUMNS,
    MIN_ID_VALUES,
    MIN_PATTERN_LENGTH,
    MOST,
    SOME,
)
from apriori_sql.loading.patterns import (
    TRUE_VALUES,
    get_name_stem,
    has_meaning,
    is_boolean,
    is_false_value,
    is_number,
    is_serial,
)
from apriori_sql.loading.plan import LayoutPlan
from apriori_sql.loading.report import format_names

# Most baskets lack most items. A word that fills a smaller fraction of the cells could be the yes.
_MIN_NO_RATIO = 0.6


def propose_onehot_readings(profile: SampleProfile, has_grouped_rows: bool) -> Iterator[Reading[OnehotConditions]]:
    is_told, has_header, first = bool(profile.options.layout), bool(profile.sample.header), profile.first_column
    is_boolean_matrix = all(column.is_boolean for column in profile.used_columns[1:])
    if not (has_header or is_boolean_matrix or (is_told and not profile.is_ragged)):
        return
    candidates = [column for column in profile.candidate_columns if column.header or is_told or not has_header]
    # A first column that never repeats identifies the rows, whatever its name.
    row_id = first if first.is_unique and profile.row_count >= MIN_PATTERN_LENGTH else None
    columns = profile.option_columns or [
        column for column in candidates if not column.has_meaning("total") and column is not row_id
    ]
    word_pairs = _detect_word_pairs(profile, columns[:MAX_COMPARED_COLUMNS])
    words = {word for pair in word_pairs for word in pair}
    indicators = {column for column in columns if _is_indicator(column) or (words and column.counts.keys() <= words)}
    if not (indicators or is_told):
        return
    quantities = {column for column in indicators if column.matches("number") and not (column.is_boolean or words)}
    has_indicators, is_mostly_indicators = _test_indicator_ratio(profile, candidates, indicators, quantities)
    categories = [column for column in candidates if column.type == "NOMINAL" and column not in indicators]
    for items in _propose_item_columns(profile, columns, indicators, quantities, len(candidates)):
        if has_indicators and not (is_told or profile.option_columns) and _is_transposed(profile, items):
            raise AprioriError(
                "It seems to have a row for each item and a column for each transaction. "
                "Transpose it, or add --layout onehot if the rows are the transactions."
            )
        key = profile.row_key or _find_order_id(profile, items)
        unused = {*candidates} - {*items, *categories, *key}
        for false_value, true_value in word_pairs or [("", "")]:
            plan = LayoutPlan("onehot", get_column_indexes(key), get_column_indexes(items))
            plan.categorical_indexes = get_column_indexes(categories)
            plan.padding, plan.true_value = false_value or None, true_value or None
            if true_value:
                plan.notes.append(f"An item is present where its cell is {true_value!r}.")
            if unused:
                names = format_names([column.name for column in candidates if column in unused])
                plan.notes.append(f"These columns are not one-hot, so they are not items: {names}.")
            conditions = OnehotConditions(
                has_header, has_indicators, is_mostly_indicators, is_false_value(false_value), not has_grouped_rows
            )
            yield Reading(profile, plan, conditions)


def _is_indicator(column: ColumnProfile) -> bool:
    # A few invalid cells must not exclude the column. They are reported as errors, with their lines.
    has_invalid_cells = column.matches("boolean", MOST) and not column.matches("number") and column.type != "NOMINAL"
    return column.is_indicator or has_invalid_cells


def _detect_word_pairs(profile: SampleProfile, columns: list[ColumnProfile]) -> list[tuple[str, str]]:
    """Return the possible (no, yes) if most columns have the same two values, and those are not both known words."""
    pair_counts = Counter(
        values for column in columns if column.distinct_count <= 2 and len(values := frozenset(column.cells)) == 2
    )
    for pair, column_count in pair_counts.most_common(1):
        cell_counts = Counter(cell for column in columns for cell in column.cells if cell in pair)
        no, yes = sorted(pair, key=lambda word: (not is_false_value(word), -cell_counts[word], word))
        matching_count = sum(column.counts.keys() <= pair for column in columns)
        if matching_count < HALF * len(columns) and not profile.options.padding:
            return []
        if is_false_value(no):
            return [] if is_boolean(yes) or is_number(yes) else [(no, yes)]
        # Once --layout has said that the data is one-hot, a much more frequent word can only be the no.
        is_no_certain = profile.options.layout and cell_counts[no] > _MIN_NO_RATIO * cell_counts.total()
        pairs = [(no, yes)] if is_no_certain else [(no, yes), (yes, no)]
        return [words for words in pairs if column_count > 1 and words[0].casefold() not in TRUE_VALUES]
    return []


def _propose_item_columns(
    profile: SampleProfile,
    columns: list[ColumnProfile],
    indicators: set[ColumnProfile],
    quantities: set[ColumnProfile],
    candidate_count: int,
) -> list[list[ColumnProfile]]:
    """Return the choices of item columns: with and without numbers that may describe the order, such as its hour."""
    is_told = bool(profile.options.layout or profile.option_columns)
    # Among quantities, an item that is in every transaction has no 0.
    allows_full_columns = bool(profile.options.layout or quantities) or candidate_count <= 2
    full = {column for column in columns if allows_full_columns and column.fill_ratio == 1 and column.matches("number")}
    items = [
        column
        for column in columns
        if column in indicators or (column.type != "NOMINAL" and (profile.option_columns or column in full))
    ]
    metadata = full - indicators
    if profile.row_count >= MIN_ID_VALUES:
        is_sparse = sum(column.absent_ratio > HALF for column in indicators) > HALF * len(indicators)
        is_mostly_boolean = len(quantities) < MANY * len(indicators)
        metadata |= {
            column
            for column in quantities
            if (column.absent_ratio <= SOME and (is_sparse or column.distinct_count > MIN_PATTERN_LENGTH + 1))
            or (is_mostly_boolean and not column.matches("boolean", 1 - FEW))
        }
    choices = [items]
    if metadata and not is_told:
        last_index = max(get_column_indexes(metadata))
        later_items = [column for column in items if column.index > last_index]
        choices = [[column for column in items if column not in metadata], later_items, items]
    return [choice for choice in choices if choice]


def _test_indicator_ratio(
    profile: SampleProfile, columns: list[ColumnProfile], indicators: set[ColumnProfile], quantities: set[ColumnProfile]
) -> tuple[bool, bool]:
    """Return the outcomes of `has_indicators` and `is_mostly_indicators`."""
    columns = [column for column in columns if column.counts or profile.row_count < MIN_ID_VALUES]
    # A single 0 is not enough: an id may start at 0.
    certain = {
        column for column in indicators.intersection(columns) if column not in quantities or column.absent_ratio >= FEW
    }
    has_other_items = any(
        column not in certain and not column.is_date and (is_category(profile, column) or column.matches("number"))
        for column in columns
    )
    if (len(certain) > HALF * len(columns) and len(certain) >= min(2, len(columns))) or (
        len(certain) > 1 and not has_other_items
    ):
        # Numbered items in padded baskets are often blank, but never 0.
        could_be_slots = quantities & set(profile.slot_columns) and not any(
            "0" in column.counts for column in quantities
        )
        return True, not could_be_slots
    blocks = groupby(columns, lambda column: column in certain and (column.is_boolean or column.absent_ratio > HALF))
    return any(is_block and len(list(block)) >= MIN_PATTERN_LENGTH - 1 for is_block, block in blocks), False


def _is_transposed(profile: SampleProfile, items: list[ColumnProfile]) -> bool:
    """Return True if the header has order numbers, and the first column has the names of items."""
    first, headers = profile.first_column, [column.header for column in items]
    if first in items or not first.is_unique or first.has_meaning("transaction", "customer") or len(items) <= 2:
        return False
    are_named_as_orders = all(stem == "t" or has_meaning(stem, "transaction") for stem in map(get_name_stem, headers))
    return (are_named_as_orders and not first.matches("code")) or (
        first.has_meaning("item", "code") and all(map(is_serial, headers))
    )


def _find_order_id(profile: SampleProfile, items: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the first column if it is a repeating id and each row has one item, so that a row is an order line."""
    first = profile.first_column
    is_id = first.repeat_count and first.matches("serial") and not first.is_date and first not in items
    if profile.option_key is not None or not is_id:
        return []
    rows = zip(*(column.cells for column in items), strict=True)
    return [first] if all(sum(not is_false_value(cell) for cell in row) == 1 for row in rows) else []
