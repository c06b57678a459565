"""Statistics that do not depend on a threshold: the size of each group, and the support of each item."""

from dataclasses import dataclass

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.transactions.rows import TransactionRows


@dataclass(frozen=True)
class DatasetStatistics:
    """The tables come from `transactions/groups.sql`, `items.sql` and `item_bucket_supports.sql`."""

    groups: SqlRelation
    items: SqlRelation
    item_bucket_supports: SqlRelation
    transaction_count: int
    # The number of pairs of rows that share a transaction.
    pair_occurrence_count: int
    distinct_item_count: int
    item_type: str


def compute_statistics(
    db: Session,
    rows: TransactionRows,
    item_counts: SqlRelation,
    item_dictionary: SqlRelation,
    length_buckets: SqlRelation,
    item_bucket_supports: SqlRelation,
) -> DatasetStatistics:
    """Sum the counts of the length buckets into each group's size and each item's support."""
    groups = db.create_table(
        "transactions/groups",
        length_buckets=length_buckets,
        item_dictionary=item_dictionary,
        group_columns=rows.group_columns,
    )
    items = db.create_table(
        "transactions/items",
        item_dictionary=item_dictionary,
        item_bucket_supports=item_bucket_supports,
        item_counts=item_counts,
        item_attributes=rows.item_attributes,
    )
    totals = db.fetch_one("transactions/totals", groups=groups, items=items)
    return DatasetStatistics(groups, items, item_bucket_supports, *totals)
