"""A sample's columns, and the roles that options and column names give them in any layout."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import dropwhile, pairwise

from apriori_sql.db.catalog import find_column
from apriori_sql.errors import AprioriError
from apriori_sql.loading.detection.columns import ColumnProfile, has_shared_values
from apriori_sql.loading.detection.thresholds import FEW, HALF, MAX_COMPARED_COLUMNS, MIN_ROWS, NEARLY_ALL, SOME
from apriori_sql.loading.patterns import MISSING_VALUES, get_name_stem, has_meaning, is_boolean, is_known_column_name
from apriori_sql.loading.plan import MAX_COLUMNS, NONE_OPTION, Cells, LayoutPlan, Sample
from apriori_sql.options.loading import ReadOptions

# The long layout considers this many leading columns, and as many more with a known name. The cost is quadratic.
_MAX_PAIRED_COLUMNS = 20

type ProfileFunction = Callable[[Sample, list[int]], list[ColumnProfile]]


def is_only_trailing(word: str, rows: list[Cells]) -> bool:
    return not any(word in dropwhile(word.__eq__, reversed(row)) for row in rows)


def _detect_padding(rows: list[Cells]) -> str | None:
    """Return a word such as - or 0 that pads baskets to one length. Unlike an item, it often ends a row twice."""
    for word, count in Counter(row[-1] for row in rows if len(row) > 1 and row[-2] == row[-1]).most_common(1):
        if word and count > max(FEW * len(rows), 1) and len(set(map(len, rows))) == 1 and is_only_trailing(word, rows):
            baskets = [[cell for cell in row if cell != word and not is_boolean(cell)] for row in rows]
            return word if has_shared_values(baskets) or has_shared_values(row[1:] for row in baskets) else None
    return None


class SampleProfile:
    """`fields` are all columns by index, and `used_columns` are those with a header or a value.

    `option_key`, `option_item` and `option_columns` are the columns of --transaction, --item and --column.
    `option_key` is None without --transaction, and empty for `--transaction none`.
    """

    def __init__(self, sample: Sample, options: ReadOptions, profile_columns: ProfileFunction) -> None:
        header = sample.header or []
        if len(header) > MAX_COLUMNS:
            raise AprioriError(f"It has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}. Save long rows.")
        if not sample.rows or not any(map(any, [header, *sample.rows])):
            raise AprioriError("It has no rows of data. Stored tables are unchanged.")
        # Padding is blanked in the sample, so that it satisfies no condition.
        self.padding = None if options.padding == NONE_OPTION else options.padding or _detect_padding(sample.rows)
        if self.padding:
            sample = replace(sample, rows=[[cell * (cell != self.padding) for cell in row] for row in sample.rows])
        self.sample, self.options, self.row_count = sample, options, len(sample.rows)
        # Rows of one or two lengths may be records with a malformed line.
        length_counts = Counter(map(len, sample.rows))
        self.is_ragged = len(length_counts) > 2 or max(length_counts.values()) < NEARLY_ALL * self.row_count

        # Nobody saves a long file with ragged rows or many columns, and no header.
        is_irregular = self.is_ragged or max(length_counts) > _MAX_PAIRED_COLUMNS
        can_be_long = options.layout in (None, "long") and bool(header or options.item or not is_irregular)
        known_indexes = [index for index, name in enumerate(header) if is_known_column_name(name)]
        paired_indexes = sorted({*range(_MAX_PAIRED_COLUMNS), *known_indexes[:_MAX_PAIRED_COLUMNS]})
        width = max(len(header), *length_counts)
        paired_indexes = [index for index in paired_indexes if index < width and can_be_long]
        self.fields = profile_columns(sample, paired_indexes)
        self.names = [column.name for column in self.fields]
        self._columns_by_name = {column.name: column for column in reversed(self.fields)}
        self._name_counts = Counter(map(str.casefold, self.names))
        self.used_columns = [
            column for column in self.fields if column.header or column.counts or (not header and any(column.cells))
        ] or self.fields
        self.first_column = self.used_columns[0]
        self.paired_columns = [column for column in self.used_columns if column.index in paired_indexes]

        has_no_key = options.transaction == (NONE_OPTION,) and NONE_OPTION not in self.names
        key_columns = [] if has_no_key else [self.find_column(name, "--transaction") for name in options.transaction]
        self.option_key = key_columns if options.transaction else None
        self.option_item = self.find_column(options.item, "--item") if options.item else None
        self.option_columns = list(
            dict.fromkeys(column for name in options.column for column in self._resolve_column_range(name))
        )

    def find_column(self, name: str, option: str) -> ColumnProfile:
        if name in self._columns_by_name:
            return self._columns_by_name[name]
        if name.isdecimal() and 0 < int(name) <= len(self.names):
            return self.fields[int(name) - 1]
        return self.fields[self.names.index(find_column(name, self.names, option))]

    def _resolve_column_range(self, name: str) -> list[ColumnProfile]:
        """Return the columns of a --column value: NAME, FIRST..LAST, or FIRST.. for all from FIRST on."""
        first, dots, last = name.partition("..")
        if not dots or name.casefold() in self._name_counts:
            return [self.find_column(name, "--column")]
        stop = self.find_column(last, "--column").index + 1 if last else None
        return self.fields[self.find_column(first, "--column").index : stop]

    def get_row_width(self, plan: LayoutPlan) -> int:
        """Return the number of cells that a row must have."""
        return max(len(self.sample.header or self.names), 1 + max(plan.key_indexes + plan.item_indexes))

    def format_column_reference(self, index: int) -> str:
        """Return the column's name for use in an option, or its position if that name is ambiguous."""
        name = self.fields[index].header
        if name and ".." not in name and self._name_counts[name.casefold()] == 1:
            return name
        return self.names[index] if str(index + 1) in self._columns_by_name else str(index + 1)

    def find_columns_by_meaning(self, *meanings: str) -> list[ColumnProfile]:
        """Return the columns whose names have the first of `meanings` that any name has."""
        for meaning in meanings:
            if columns := [column for column in self.used_columns if column.has_meaning(meaning)]:
                return columns
        return []

    def is_item_count(self, column: ColumnProfile) -> bool:
        """Return True if `column` is the number of filled cells after it in each row."""
        has_evidence = column.repeat_count > 0 and (self.row_count > MIN_ROWS / 2 or bool(column.header))
        if not (has_evidence and column.distinct_count > 1 and column.matches("integer")):
            return False
        return all(
            cell == str(sum(bool(other) and other not in MISSING_VALUES for other in row[column.index + 1 :]))
            for cell, row in zip(column.cells, self.sample.rows, strict=True)
        )

    @cached_property
    def row_key(self) -> list[ColumnProfile]:
        """The column that is named as the id, in a layout with one row per transaction."""
        if self.option_key is not None:
            return self.option_key
        first = self.first_column
        named = [
            column
            for column in self.find_columns_by_meaning("transaction")
            if not (column.is_boolean or column.is_measure or self.is_item_count(column))
        ]
        key = [column for column in named[:1] if column is first or not column.repeat_count]
        if not key and first.has_meaning("id", "customer") and not (first.repeat_count or first.is_boolean):
            key = [first]
        return [column for column in key if column not in self.option_columns]

    @cached_property
    def candidate_columns(self) -> list[ColumnProfile]:
        """The columns that may contain items: those of --column, or all but the id and a data frame's index."""

        def is_frame_index(column: ColumnProfile) -> bool:
            is_at_index_position = column is self.first_column or column.header.startswith("__index")
            has_index_name = bool(self.sample.header) and has_meaning(column.header, "index")
            return is_at_index_position and has_index_name and not column.repeat_count

        return self.option_columns or [
            column for column in self.used_columns if column not in self.row_key and not is_frame_index(column)
        ]

    @cached_property
    def slot_columns(self) -> list[ColumnProfile]:
        """The columns under a header that each contain one item of a basket, such as item1, item2, ..."""
        columns = self.candidate_columns if self.sample.header else []
        slots = [column for column in columns if is_numbered_by_position(column)]
        if len(slots) < len(self.used_columns) - 1:
            slots = [column for column in columns if column.has_meaning("numbered_item")]
        named = [column for column in columns if column.header]
        if named and not columns[-1].header:
            # The rows are longer than the header, whose last name stands for all the items.
            return [column for column in columns if column.index >= (slots or named[-1:])[0].index]
        if len(slots) < 2 and (slots := _find_slots_by_values(columns[:MAX_COMPARED_COLUMNS])):
            slots += columns[MAX_COMPARED_COLUMNS:]
        return slots if len(slots) > 1 else []


def is_numbered_by_position(column: ColumnProfile) -> bool:
    """Return True if the header is the column's position, from 0 or 1, possibly not counting an index column."""
    return column.header in (str(column.index - 1), str(column.index), str(column.index + 1))


def _find_slots_by_values(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the range of `columns` that share their values, if each is no fuller than the one before it."""
    columns = [
        column
        for column in columns
        if not (column.counts.keys() & {"0", "0.0"} or (column.is_boolean and column.counts))
    ]
    column_counts = Counter(value for column in columns for value in column.counts)
    shared = [
        column
        for column in columns
        if not column.is_date
        and sum(count for value, count in column.counts.items() if column_counts[value] > 1)
        >= HALF * max(column.filled_count, 1)
    ]
    if not shared:
        return []
    # The last slots are so sparse that they may share no value.
    stems = {get_name_stem(column.header) for column in shared} - {""}
    indexes = [
        column.index
        for column in columns
        if column in shared
        or get_name_stem(column.header) in stems
        or (column.index > shared[0].index and column.fill_ratio < SOME)
    ]
    slots = [column for column in columns if indexes[0] <= column.index <= indexes[-1]]
    is_left_aligned = all(left.fill_ratio >= right.fill_ratio for left, right in pairwise(slots))
    return slots if is_left_aligned and slots[-1].fill_ratio < NEARLY_ALL < slots[0].fill_ratio else []
