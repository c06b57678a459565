"""The columns, and pairs of columns, that could identify a transaction in the long layout."""

from dataclasses import dataclass, replace

from apriori_sql.loading.detection.columns import ColumnProfile, Grouping
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.detection.thresholds import (
    FEW,
    HALF,
    MANY,
    MAX_ROWS_PER_ID,
    MAX_ROWS_PER_SCATTERED_ID,
    MIN_COMPARED_ROWS,
    MIN_ID_VALUES,
    MIN_PATTERN_LENGTH,
    MIN_ROWS,
    MOST,
    NEARLY_ALL,
    RARE,
    SOME,
)

# Each key is tried with every item column, and a question lists only a few readings.
_MAX_KEYS = 6
# A file with one id in more rows than this is more likely the export of one store than of one order.
_MAX_SINGLE_ORDER_ROWS = 50
# In a file with more columns than this, some column of numbers repeats like an id by chance.
_MAX_NARROW_COLUMNS = 6


@dataclass(frozen=True)
class KeyCandidate:
    """A possible transaction key, with the outcomes of the conditions that do not depend on the item."""

    # The id, and then any column within which the id restarts. Empty for `--transaction none`.
    columns: tuple[ColumnProfile, ...]
    grouping: Grouping
    repeats_like_id: bool
    is_certain: bool
    is_finest: bool = True
    # The columns within which the id seems to restart.
    scopes: tuple[ColumnProfile, ...] = ()
    is_from_options: bool = False

    @property
    def is_named(self) -> bool:
        return any(column.has_meaning("transaction", "customer") for column in self.columns[:1])

    @property
    def is_named_id(self) -> bool:
        """True if it is named as the transaction, and its values do not contradict that."""
        is_short = self.grouping.row_count < MIN_ID_VALUES
        return self.is_certain and self.columns[0].has_meaning("transaction") and (self.groups_rows or is_short)

    @property
    def groups_rows(self) -> bool:
        return self.grouping.distinct_count < self.grouping.row_count

    def get_variation(self, column: ColumnProfile) -> float:
        """Return the fraction of the rows after each transaction's first that have a new value of `column`."""
        if not self.groups_rows:
            return 0
        id_column = max(self.columns, key=lambda key_column: key_column.run_count)
        pair = id_column.get_pair_grouping(column)
        if len(self.columns) > 1 and self.grouping.is_in_runs:
            # The id restarts, so only its runs, and not its values, are transactions.
            return (pair.run_count - id_column.run_count) / max(pair.row_count - id_column.run_count, 1)
        return (pair.distinct_count - id_column.distinct_count) / max(pair.row_count - id_column.distinct_count, 1)

    def is_divided_by_category(self, item: ColumnProfile) -> bool:
        """Return True if the key's second column is a category of `item`, by which a transaction is sorted."""
        has_evidence = len(self.columns) > 1 and item.repeat_count > HALF * item.filled_count
        return has_evidence and not self.is_from_options and item.determines(self.columns[1])


def propose_keys(profile: SampleProfile, columns: list[ColumnProfile]) -> list[KeyCandidate]:
    """Return the key of --transaction, or else the possible keys among `columns`, most likely first."""
    if (key := profile.option_key) is not None:
        grouping = Grouping(*[profile.row_count] * 3)
        if key:
            grouping = key[0].get_pair_grouping(key[1]) if len(key) > 1 else key[0].grouping
        return [KeyCandidate(tuple(key), grouping, True, True, is_from_options=True)]

    dates = [column for column in columns if column.is_date or column.has_meaning("date")]
    single_keys = [
        KeyCandidate(
            (column,), column.grouping, _repeats_like_id(profile, column), _is_certain_id(profile, column, bool(dates))
        )
        for column in columns
        if _could_be_id(profile, column)
    ]
    single_keys.sort(key=_rank_key)
    # Of the columns that group the rows identically, keep the one that is most like an id.
    distinct_keys: list[KeyCandidate] = []
    for candidate in single_keys:
        if not any(_groups_identically(candidate.columns[0], other.columns[0]) for other in distinct_keys):
            distinct_keys.append(candidate)
    keys = [variant for candidate in distinct_keys[:_MAX_KEYS] for variant in _extend_key(candidate, columns, dates)]
    return [replace(key, is_finest=not any(_outranks_key(other, key) for other in keys)) for key in keys]


def _rank_key(key: KeyCandidate) -> tuple[object, ...]:
    (column,) = key.columns
    return (
        not key.is_named_id,
        not key.is_certain,
        not key.repeats_like_id,
        column.is_date or column.has_meaning("customer"),
        -column.fill_ratio,
        not column.is_counter,
        not column.matches("serial"),
    )


def _groups_identically(column: ColumnProfile, other: ColumnProfile) -> bool:
    return column.distinct_count == other.distinct_count == column.get_pair_grouping(other).distinct_count


def _outranks_key(key: KeyCandidate, other: KeyCandidate) -> bool:
    """Return True if `key` has a known name or is finer, as an order is finer than a day or a customer."""
    id_column = key.columns[0]
    is_strong = key.is_certain and key.grouping.run_count < key.grouping.row_count
    if not is_strong or id_column is other.columns[0] or other.is_named_id:
        return False
    is_finer = key.grouping.distinct_count > other.grouping.distinct_count
    return key.is_named_id or (is_finer and not (id_column.is_date or id_column.has_meaning("customer")))


def _could_be_id(profile: SampleProfile, column: ColumnProfile) -> bool:
    is_flag = column.is_boolean or (column.is_indicator and column.absent_ratio > MANY and not column.is_merged)
    is_tiny_file = profile.row_count <= MIN_COMPARED_ROWS and len(profile.used_columns) <= 2
    if is_flag and not (is_tiny_file or column.has_meaning("transaction") or _is_single_order(profile, column)):
        return False
    has_id_values = column.matches("code") or (column.repeat_count > 0 and column.distinct_count > 1)
    return bool(column.counts) and not column.is_measure and (has_id_values or _repeats_like_id(profile, column))


def _is_single_order(profile: SampleProfile, column: ColumnProfile) -> bool:
    is_constant_id = column.distinct_count == 1 and column.matches("serial") and not column.is_date
    return is_constant_id and column is profile.first_column and profile.row_count <= _MAX_SINGLE_ORDER_ROWS


def _is_unordered_sparse_column(column: ColumnProfile) -> bool:
    """Return True for a sparse column, such as a coupon, that looks like merged cells. Merged ids are in order."""
    return column.is_merged and not column.is_date and FEW < column.ascending_ratio < NEARLY_ALL


def _groups_several_rows(profile: SampleProfile, column: ColumnProfile) -> bool:
    row_count, distinct_count, _ = column.grouping
    is_filled = row_count >= NEARLY_ALL * profile.row_count
    return is_filled and max(2, row_count / MAX_ROWS_PER_ID) <= distinct_count < row_count


def _repeats_like_id(profile: SampleProfile, column: ColumnProfile) -> bool:
    is_first = column is profile.first_column
    if column.has_meaning("transaction", "customer") or _is_single_order(profile, column):
        return True
    if not _groups_several_rows(profile, column):
        return is_first and len(profile.used_columns) == 2
    if _is_unordered_sparse_column(column):
        return is_first or column.repeat_count > 0
    if column.grouping.is_in_runs or column.is_date:
        return column.grouping.is_in_runs
    # Scattered ids look like any recurring number, such as an age, so they need a hint from their position.
    row_count, distinct_count, run_count = column.grouping
    is_prominent = is_first or len(profile.used_columns) <= _MAX_NARROW_COLUMNS or run_count < MOST * row_count
    has_many_values = distinct_count >= max(MIN_PATTERN_LENGTH, row_count / MAX_ROWS_PER_SCATTERED_ID)
    return is_prominent and has_many_values and max(column.counts.values()) < max(FEW * row_count, MIN_ROWS - 1)


def _is_certain_id(profile: SampleProfile, column: ColumnProfile, has_dates: bool) -> bool:
    is_in_runs = column.grouping.is_in_runs
    has_named_item = bool(profile.find_columns_by_meaning("code", "item"))
    if column.has_meaning("transaction"):
        is_other_grouped = any(other.fill_ratio == 1 and other.grouping.is_in_runs for other in profile.paired_columns)
        if column.fill_ratio < NEARLY_ALL and is_other_grouped:
            # It may be filled for only some transactions.
            return column.is_merged
        return is_in_runs or has_named_item or profile.row_count < MIN_COMPARED_ROWS or not column.has_meaning("event")
    if column.has_meaning("customer"):
        return not has_dates
    if _is_single_order(profile, column):
        return has_named_item
    if not (is_in_runs and _groups_several_rows(profile, column)) or _is_unordered_sparse_column(column):
        return False
    if column.is_date:
        return column.matches("has_time")
    return column.matches("code", NEARLY_ALL) or (column.distinct_count >= MIN_ID_VALUES and not column.is_merged)


def _extend_key(key: KeyCandidate, columns: list[ColumnProfile], dates: list[ColumnProfile]) -> list[KeyCandidate]:
    """Return the compound keys that contain the one-column `key`, and `key` itself unless it is a time of day."""
    (column,) = key.columns
    days = [date for date in dates if not date.matches("time")]
    if column.matches("time") and days:
        grouping = days[0].get_pair_grouping(column)
        return [KeyCandidate((days[0], column), grouping, grouping.is_in_runs, grouping.is_in_runs)]
    if column.has_meaning("customer"):
        scopes = dates[:1]
    else:
        scopes = [other for other in columns if column not in dates and _restarts_within(column, other, other in dates)]
        scopes.sort(key=lambda scope: (-column.get_pair_grouping(scope).distinct_count, scope.distinct_count))
    compound_keys = []
    for scope in scopes[:2]:
        grouping = column.get_pair_grouping(scope)
        has_runs = grouping.run_count < (1 - MANY) * grouping.row_count
        is_counter = has_runs and column.matches("serial") and not column.has_meaning("customer")
        # Merged cells show where each transaction starts. Otherwise `scope` may be an item with a row for each unit.
        is_certain = is_counter and column.is_merged and not key.is_certain
        compound_keys.append(KeyCandidate((column, scope), grouping, key.repeats_like_id or is_counter, is_certain))
    return [*compound_keys, replace(key, scopes=tuple(scopes))]


def _restarts_within(id_column: ColumnProfile, scope: ColumnProfile, is_date: bool) -> bool:
    """Return True if the id restarts for each value of `scope`, as a receipt number does for each day or store."""
    row_count, pair_count, run_count = id_column.get_pair_grouping(scope)
    is_sparse = scope.grouping.row_count < NEARLY_ALL * row_count
    is_amount = scope.is_measure or scope.has_meaning("quantity")
    if scope is id_column or is_sparse or is_amount or id_column.determines(scope):
        return False
    if id_column.run_count >= (1 - SOME) * row_count:
        # The rows are shuffled, so only a date is recognizable.
        return is_date and pair_count <= NEARLY_ALL * row_count
    # Within the id's runs, `scope` changes much less often than by chance, and each pair is one run.
    expected_change_count = (row_count - id_column.run_count) * (1 - scope.collision_probability)
    is_steady = run_count - id_column.run_count <= HALF * expected_change_count
    is_coarse = scope.distinct_count <= HALF * pair_count or (is_date and not scope.matches("has_time"))
    has_runs = run_count <= (1 + RARE) * pair_count and row_count - run_count >= MIN_PATTERN_LENGTH
    return is_steady and is_coarse and has_runs and scope.run_count < (1 - SOME) * row_count
