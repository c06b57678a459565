"""The second pass over the rows: one list of item ids for each transaction."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise

from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import AprioriError
from apriori_sql.formatting import format_count
from apriori_sql.transactions.item_counts import ItemCounts
from apriori_sql.transactions.rows import TransactionRows
from apriori_sql.transactions.sources import INTEGER_TYPES

# Each partition may have to scan all the rows.
_MAX_PARTITIONS = 32
_SAMPLE_ROW_COUNT = 100_000


def build_baskets(
    db: Session,
    tuning: Tuning,
    rows: TransactionRows,
    item_dictionary: SqlRelation,
    item_counts: ItemCounts,
    has_ancestors: bool,
    with_ids: bool,
) -> SqlRelation:
    """Return a table with one row per transaction, from `transactions/baskets.sql`."""
    inputs = {"has_ancestors": has_ancestors, "has_null_items": item_counts.has_null_items, "with_ids": with_ids}
    baskets = None
    for partition in _partition_rows(db, tuning, rows.table, item_counts.fingerprint.rows):
        partition_rows = replace(rows, table=partition)
        baskets = db.append_rows(
            baskets, "transactions/baskets", rows=partition_rows, item_dictionary=item_dictionary, **inputs
        )
    assert baskets is not None
    return baskets


class AttributeConflictError(AprioriError):
    """A transaction has two values of `attribute`."""

    def __init__(self, attribute: str, expression: str, conflict: list[str]) -> None:
        transaction_id, first_value, second_value = conflict
        self.attribute = attribute
        self.cause = (
            f"The transaction {transaction_id} has two values of --{attribute} {expression}: "
            f"{first_value!r} and {second_value!r}."
        )
        super().__init__(f"{self.cause} Correct its rows, or add that column to --transaction. Nothing was stored.")


def check_attributes(db: Session, rows: TransactionRows, baskets: SqlRelation) -> list[str]:
    """Raise AttributeConflictError if a transaction has two values of an attribute. Note those that have none."""
    notes = []
    for attribute in rows.mapping.transaction_attributes:
        missing_count, conflict = db.fetch_one("transactions/attribute_totals", baskets=baskets, attribute=attribute)
        if conflict:
            raise AttributeConflictError(attribute, getattr(rows.mapping, attribute), conflict)
        if missing_count:
            count_text = format_count(missing_count, "transaction")
            is_kept = attribute == "customer"
            notes.append(
                f"There is no customer in {count_text}."
                if is_kept
                else f"Left out {count_text} with a NULL {attribute}."
            )
    return notes


def _partition_rows(db: Session, tuning: Tuning, rows: SqlRelation, row_count: int) -> list[SqlRelation]:
    """Split `rows` by transaction id, because aggregating lists takes several times their size in memory."""
    partition_count = min(math.ceil(row_count / tuning.rows_per_partition), _MAX_PARTITIONS)
    if partition_count == 1:
        return [rows]
    render_partition = partial(db.render_subquery, "transactions/partition", rows=rows)
    if db.get_column_types(rows)["key_0"] not in INTEGER_TYPES:
        strategy_logger.debug("partitions by hash")
        # Each hash partition reads and hashes every id, so use a quarter as many.
        partition_count = math.ceil(partition_count / 4)
        return [
            render_partition(key_range=None, partition_count=partition_count, partition_index=index)
            for index in range(partition_count)
        ]
    strategy_logger.debug("partitions by range")
    (boundaries,) = db.fetch_one(
        "transactions/partition_boundaries",
        rows=rows,
        quantiles=[index / partition_count for index in range(1, partition_count)],
        sample_interval=row_count // _SAMPLE_ROW_COUNT + 1,
    )
    return [render_partition(key_range=key_range) for key_range in pairwise([None, *sorted(set(boundaries)), None])]
