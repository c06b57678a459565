"""Count the customers of given itemsets, and sum their utility, in the baskets that contain them."""

import math

from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation

# Each batch scans all the baskets. With more matches than these batches allow, DuckDB spills to disk.
_MAX_BATCHES = 32


def compute_itemset_totals(
    db: Session,
    tuning: Tuning,
    baskets: SqlRelation,
    items: SqlRelation,
    itemsets: SqlRelation,
    *,
    has_customers: bool,
    has_utility: bool,
    has_ancestors: bool,
) -> SqlRelation:
    """Return the rows of `itemsets` (codes, support), each of two or more `items`, plus `itemset_totals.sql`'s columns.

    The baskets of one customer are in one batch, so the batches' distinct counts can be added.
    """
    itemsets = db.create_table("counting/anchored_itemsets", itemsets=itemsets, items=items)
    match_count, max_size = db.fetch_sql(f"select coalesce(sum(support), 0), max(len(codes)) from {itemsets}")[0]
    batch_count = min(max(math.ceil(match_count / tuning.max_tidset_rows), 1), _MAX_BATCHES)
    inputs = {"itemsets": itemsets, "has_customers": has_customers, "has_utility": has_utility}
    batch_totals = None
    for batch_index in range(batch_count):
        strategy_logger.debug("batches of itemset totals" if batch_index else "itemset totals")
        matches = db.render_subquery(
            "counting/itemset_matches",
            baskets=baskets,
            batch_index=batch_index,
            batch_count=batch_count,
            are_pairs=max_size == 2,
            has_ancestors=has_ancestors,
            **inputs,
        )
        batch_totals = db.append_rows(batch_totals, "counting/batch_totals", matches=matches, **inputs)
    return db.render_subquery("counting/itemset_totals", batch_totals=batch_totals, **inputs)
