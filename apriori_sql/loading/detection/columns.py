"""The facts about each column of a sample, which one query computes."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from apriori_sql.db.session import Session
from apriori_sql.loading.detection.thresholds import FEW, HALF, MIN_PATTERN_LENGTH, NEARLY_ALL, RARE, SOME
from apriori_sql.loading.patterns import MISSING_VALUES, VALUE_PATTERNS, has_meaning
from apriori_sql.loading.plan import MAX_COLUMNS, Cells, Sample

# `has_shared_values` reads this many rows, to bound its time.
_SHARED_VALUE_ROWS = 500
# Prices can be whole numbers in nearly all rows, so a very small fraction with decimals marks a measure.
_MIN_DECIMAL_RATIO = 0.005


def drop_blank_cells(row: Cells) -> Cells:
    return [cell for cell in row if cell]


def count_nonblank_cells(row: Cells) -> int:
    return len(drop_blank_cells(row))


def get_column_cells(rows: list[Cells], index: int) -> Cells:
    return [row[index] if index < len(row) else "" for row in rows]


def has_shared_values(rows: Iterable[Iterable[str]]) -> bool:
    """Return True if values occur at several positions of a row, as the items of baskets do."""
    positions = {(cell, index) for row in islice(rows, _SHARED_VALUE_ROWS) for index, cell in enumerate(row)}
    position_counts = Counter(cell for cell, _ in positions if cell and cell not in MISSING_VALUES)
    return sum(count > 1 for count in position_counts.values()) > SOME * len(position_counts)


class Grouping(NamedTuple):
    """How a column, or a pair of columns, divides `row_count` rows. A run is adjacent rows with one value."""

    row_count: int
    distinct_count: int
    run_count: int

    @property
    def is_in_runs(self) -> bool:
        """True if values repeat, and nearly every repeat is adjacent to an equal value."""
        adjacent_count, repeat_count = self.row_count - self.run_count, self.row_count - self.distinct_count
        min_count = max(min(SOME * self.row_count, MIN_PATTERN_LENGTH - 1), RARE * self.row_count, 1)
        return adjacent_count >= max(NEARLY_ALL * repeat_count, min_count)


class ColumnFacts(NamedTuple):
    """One row of `loading/column_profiles.sql`. Blanks and words such as NA are not values."""

    values: Cells
    row_counts: list[int]
    run_count: int
    # The number of runs whose value is greater than that of the previous run.
    ascent_count: int
    # For each name in VALUE_PATTERNS, the fraction of the values that match.
    pattern_ratios: dict[str, float]
    # [index, distinct pairs, runs of pairs] for each later column that is paired with this one.
    pair_facts: list[list[int]] | None


class ColumnProfile:
    """One column of a sample. `header` is empty if it has none, and `counts` has the row count of each value."""

    def __init__(self, sample: Sample, index: int, facts: ColumnFacts) -> None:
        self._rows, self.index = sample.rows, index
        self.header, self.type = get_column_cells([sample.header or [], sample.types], index)
        self.name = self.header or f"column{index + 1}"
        self.counts = Counter(dict(zip(facts.values, facts.row_counts, strict=True)))
        self.filled_count, self.distinct_count = self.counts.total(), len(self.counts)
        self.fill_ratio = self.filled_count / len(sample.rows)
        self.repeat_count = self.filled_count - self.distinct_count
        self.is_unique = self.fill_ratio == 1 and not self.repeat_count
        self.run_count = facts.run_count
        self.ascending_ratio = facts.ascent_count / max(facts.run_count - 1, 1)
        self._pattern_ratios = facts.pattern_ratios
        self._pairs = {other: Grouping(len(sample.rows), *counts) for other, *counts in facts.pair_facts or ()}

        self.is_date = self.matches("date", NEARLY_ALL)
        decimal_ratio = self.get_ratio("amount") - self.get_ratio("integer")
        self.is_measure = decimal_ratio > _MIN_DECIMAL_RATIO and self.matches("amount", NEARLY_ALL) and not self.is_date
        # The fraction of rows that are blank or false.
        self.absent_ratio = 1 - self.fill_ratio * (1 - self.get_ratio("false"))
        is_nominal = self.type == "NOMINAL"
        self.is_boolean = not is_nominal and (self.matches("boolean") or not self.counts)
        # True for yes/no values, and for quantities of which some are 0.
        self.is_indicator = self.is_boolean or (not is_nominal and self.matches("indicator") and self.absent_ratio > 0)

    @cached_property
    def cells(self) -> Cells:
        return get_column_cells(self._rows, self.index)

    @cached_property
    def is_merged(self) -> bool:
        """True if each value is written only in the first of its rows, as in merged cells."""
        if not any(self.cells[:2]) or self.cells.count("") <= RARE / 2 * len(self.cells):
            return False
        if not self.repeat_count:
            return True
        # A column whose values recur may only be incomplete, unless the rows below each value are indented.
        is_indented = all(cell or not any(row[: self.index]) for row, cell in zip(self._rows, self.cells, strict=True))
        adjacent_count = sum(bool(cell) and cell == next_cell for cell, next_cell in pairwise(self.cells))
        is_sparse = self.fill_ratio < 1 - SOME and adjacent_count <= FEW * self.filled_count
        return is_indented and is_sparse and self.distinct_count > 1

    @cached_property
    def grouping(self) -> Grouping:
        return Grouping(len(self._rows) if self.is_merged else self.filled_count, self.distinct_count, self.run_count)

    @cached_property
    def serial_numbers(self) -> list[int]:
        """The sorted numbers that end the values, if those are serial numbers such as 17 or T17. Otherwise empty."""
        endings = (re.search(r"\d{1,18}$", value) for value in self.counts if self.matches("serial", NEARLY_ALL))
        return sorted({int(ending[0]) for ending in endings if ending})

    @property
    def is_counter(self) -> bool:
        """True if the values are mostly consecutive numbers, with few gaps, in any order of rows."""
        step_count = sum(later - earlier <= 2 for earlier, later in pairwise(self.serial_numbers))
        return step_count > HALF * (self.distinct_count - 1) > 0

    @property
    def collision_probability(self) -> float:
        """The probability that two random rows have the same value."""
        return sum((count / len(self._rows)) ** 2 for count in self.counts.values())

    def get_ratio(self, pattern_name: str) -> float:
        return self._pattern_ratios.get(pattern_name, 0)

    def matches(self, pattern_name: str, min_ratio: float = 1) -> bool:
        return self.get_ratio(pattern_name) >= min_ratio

    def has_meaning(self, *meanings: str) -> bool:
        return bool(self.header) and has_meaning(self.header, *meanings)

    def get_pair_grouping(self, other: ColumnProfile) -> Grouping:
        """Return how both columns together divide the rows. Columns that were not paired are taken as unrelated."""
        first, second = sorted((self, other), key=lambda column: column.index)
        return first._pairs.get(second.index, Grouping(*[len(self._rows)] * 3))

    def determines(self, other: ColumnProfile) -> bool:
        """Return True if nearly every value of this column occurs with only one value of `other`."""
        return self.get_pair_grouping(other).distinct_count <= (1 + FEW) * self.distinct_count


def profile_columns(db: Session, sample: Sample, paired_indexes: list[int]) -> list[ColumnProfile]:
    rows = db.fetch_all(
        "loading/column_profiles",
        rows_json=json.dumps(sample.rows),
        missing_values=MISSING_VALUES,
        value_patterns=VALUE_PATTERNS,
        max_columns=MAX_COLUMNS,
        paired_indexes=paired_indexes,
    )
    facts_by_index = {index: ColumnFacts(*facts) for index, *facts in rows}
    no_facts = ColumnFacts([], [], 0, 0, {}, None)
    width = min(max(map(len, [sample.header or [], *sample.rows])), MAX_COLUMNS)
    return [ColumnProfile(sample, index, facts_by_index.get(index, no_facts)) for index in range(width)]


def get_column_indexes(columns: Iterable[ColumnProfile]) -> list[int]:
    return [column.index for column in columns]
