"""Sum the weights of the baskets that contain each item and each pair, for `mine --related`.

A basket of s items has the weight 1 / (s - 1). Weights are integer multiples of 1 / WEIGHT_SCALE, so that a sum does
not depend on the order of the baskets or on the number of threads.
"""

from collections.abc import Iterator
from dataclasses import replace

from apriori_sql.counting.encoding import encode_baskets
from apriori_sql.counting.pairs import PairCounter
from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import Session, SqlRelation

# Every number up to 16 divides this, so the weights of baskets of up to 17 items are exact.
WEIGHT_SCALE = 720720 * 2**10
_WEIGHT_SQL = f"case when len(ranks) > 1 then {WEIGHT_SCALE} // (len(ranks) - 1) else 0 end"


class WeightedCounter:
    """Counts in `baskets` (grp, item_ids). A basket's length is the number of its items that are in `items`."""

    def __init__(self, db: Session, tuning: Tuning, items: SqlRelation, baskets: SqlRelation) -> None:
        tuning = replace(
            tuning,
            # Masks have no weights, so the baskets are lists.
            max_dense_items=0,
            masked_item_count=0,
            # A bucket has two sums, and most buckets are kept, so an array pays off at a lower density than usual.
            max_pair_buckets=tuning.max_pair_buckets // 2,
            min_pairs_per_bucket=tuning.min_pairs_per_bucket / 4,
        )
        self._db, self._tuning, self._encoded = db, tuning, encode_baskets(db, tuning, items, baskets)

    def sum_item_weights(self) -> SqlRelation:
        """Return a query for (rank, weight) of each item that is in a basket."""
        return self._db.render_subquery("counting/item_weights", baskets=self._encoded.baskets, weight=_WEIGHT_SQL)

    def count_pair_batches(self, min_count: int) -> Iterator[SqlRelation]:
        """Yield tables of (prefix_id, partner_id, support, weight), as `PairCounter.count_pair_batches` does."""
        return PairCounter(self._db, self._tuning, self._encoded, min_count, _WEIGHT_SQL).count_pair_batches()
