"""Encode baskets for counting: merged masks for dense data, and otherwise lists of ranks with an optional mask."""

import math
from dataclasses import dataclass, replace

from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation

# The bits of a BIGINT, without the sign.
MASK_BITS = 63


@dataclass(frozen=True)
class ItemStatistics:
    # An exclusive upper bound on the ranks.
    rank_count: int
    max_group_items: int
    # The fraction of (transaction, item) combinations that occur.
    density: float
    max_group_transactions: int
    # The sum of the items' supports.
    occurrence_count: int
    has_groups: bool


@dataclass(frozen=True)
class BasketStatistics:
    # The sum over the baskets of their item pairs.
    pair_count: int = 0
    max_length: int = 0


@dataclass(frozen=True)
class EncodedBaskets:
    items: SqlRelation
    item_statistics: ItemStatistics
    # From `counting/merged_baskets.sql` if `is_dense`, and otherwise from `counting/encoded_baskets.sql`.
    baskets: SqlRelation
    # Not computed for dense data.
    basket_statistics: BasketStatistics
    is_dense: bool
    # The number of each group's most frequent items that have a mask bit.
    masked_item_count: int
    # The suffixes of the columns mask_0, mask_1, ...
    mask_indexes: range
    # If set, each basket has a `multiplicity`, and counts as that many times `weight_unit` transactions.
    weight_unit: int | None


def encode_baskets(
    db: Session, tuning: Tuning, items: SqlRelation, baskets: SqlRelation, weight_unit: int | None = None
) -> EncodedBaskets:
    statistics = ItemStatistics(*db.fetch_one("counting/item_statistics", items=items))
    is_dense = statistics.max_group_items <= tuning.max_dense_items and (
        statistics.density >= tuning.min_density or statistics.max_group_transactions <= tuning.max_dense_transactions
    )
    strategy_logger.debug("dense" if is_dense else "sparse")
    if is_dense:
        masked_item_count = max(statistics.max_group_items, 1)
    else:
        masked_item_count = (
            tuning.masked_item_count if statistics.occurrence_count >= tuning.min_masked_occurrences else 0
        )
    mask_indexes = range(math.ceil(masked_item_count / MASK_BITS))
    inputs = {"items": items, "statistics": statistics, "mask_indexes": mask_indexes, "is_dense": is_dense}
    inputs["weight_unit"] = weight_unit
    if is_dense:
        masks = db.render_subquery("counting/encoded_baskets", baskets=baskets, **inputs)
        table = db.create_table("counting/merged_baskets", baskets=masks, **inputs)
        basket_statistics = BasketStatistics()
    else:
        table = db.create_table("counting/encoded_baskets", baskets=baskets, **inputs)
        basket_statistics = measure_baskets(db, table)
    return EncodedBaskets(
        items, statistics, table, basket_statistics, is_dense, masked_item_count, mask_indexes, weight_unit
    )


def measure_baskets(db: Session, baskets: SqlRelation) -> BasketStatistics:
    return BasketStatistics(*db.fetch_one("counting/basket_statistics", baskets=baskets))


def slice_baskets(db: Session, baskets: SqlRelation, tids: range) -> SqlRelation:
    """Return a query for the rows of the temporary table `baskets` whose row number, added as `tid`, is in `tids`."""
    query = db.render_subquery("counting/basket_slice", baskets=baskets, tids=tids, in_transaction=db.in_transaction)
    return replace(query, row_count=len(tids))
