"""The package's interface: the supports of a level's candidates, and the supports and tidsets of arbitrary itemsets."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from apriori_sql.counting.bitmaps import BitmapBuilder, TidsetBitmaps
from apriori_sql.counting.encoding import EncodedBaskets, encode_baskets
from apriori_sql.counting.pairs import CandidateSupports, LimitCheck, PairCounter, split_range
from apriori_sql.counting.tidsets import TidsetBatch, compute_tidsets
from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation


class SupportCounter:
    """Counts itemsets in `baskets` (grp, item_ids). `items` has the columns of `apriori/frequent_items.sql`.

    With a `weight_unit`, each basket counts as many times as its `weight`, which is a positive multiple of that unit.
    The `support` and `transactions` of `items` must then still count baskets, because batches are sized by them.
    """

    def __init__(
        self, db: Session, tuning: Tuning, items: SqlRelation, baskets: SqlRelation, weight_unit: int | None = None
    ) -> None:
        self.db, self.tuning, self.items, self.baskets = db, tuning, items, baskets
        self._weight_unit = weight_unit
        # The frequent pairs, if the caller has counted them already. The search then uses these.
        self.known_pairs: CandidateSupports | None = None

    @cached_property
    def _encoded(self) -> EncodedBaskets:
        return encode_baskets(self.db, self.tuning, self.items, self.baskets, self._weight_unit)

    @cached_property
    def _bitmap_builder(self) -> BitmapBuilder:
        return BitmapBuilder(self.db, self.tuning, self._encoded)

    @cached_property
    def _lowest_min_count(self) -> int:
        """The lowest `min_count` of any group. Only the search uses it, and only the search's items have the column."""
        return int(self.db.fetch_scalar(f"select coalesce(min(min_count), 1) from {self.items}"))

    def count_pairs(self, prefix_items: range | None, check_limit: LimitCheck = lambda _: None) -> CandidateSupports:
        """Count level 2: the pairs whose rarer item has a rank in `prefix_items`, or all pairs if it is None."""
        rank_count = self._encoded.item_statistics.rank_count
        if prefix_items is None:
            prefix_items = range(rank_count)
        prefix_items = range(prefix_items.start, min(prefix_items.stop, rank_count))
        if self._encoded.is_dense:
            return self._count_dense_pairs(prefix_items, check_limit)
        pair_counter = PairCounter(self.db, self.tuning, self._encoded, self._lowest_min_count)
        return pair_counter.count_pairs(prefix_items, check_limit)

    def _count_dense_pairs(self, prefix_items: range, check_limit: LimitCheck) -> CandidateSupports:
        """Count pairs like any later level, by joining the items' bitmaps."""
        statistics = self._encoded.item_statistics
        bitmaps = self._bitmap_builder.build_item_bitmaps()
        # On average, a prefix item is paired with half of the items of its group.
        batch_size = max(2 * self.tuning.max_candidates // statistics.max_group_items, 1)
        if len(prefix_items) <= batch_size:
            return self.count_candidates(bitmaps, None if len(prefix_items) == statistics.rank_count else prefix_items)
        strategy_logger.debug("batches of dense prefix items")
        supports = None
        for batch in split_range(prefix_items, batch_size):
            supports = self.db.append_relation(supports, self.count_candidates(bitmaps, batch).table)
            check_limit(supports)
        assert supports is not None
        return CandidateSupports(supports, "bitmaps")

    def count_candidates(self, bitmaps: TidsetBitmaps, prefix_ids: range | None = None) -> CandidateSupports:
        """Return a query for the supports of the next level's candidates, or of those with a prefix in `prefix_ids`."""
        db = self.db
        candidates = db.render_subquery("apriori/candidates", bitmaps=bitmaps, prefix_ids=prefix_ids)
        supports = db.render_subquery("apriori/support", candidates=candidates, lowest_min_count=self._lowest_min_count)
        return CandidateSupports(supports, "bitmaps")

    def build_pair_bitmaps(self, nodes: SqlRelation) -> TidsetBitmaps:
        """Return the bitmaps of `nodes` (node_id, prefix_id, rank) of level 2.

        They are valid only for joining. A basket with one extension supports no candidate, so it may be omitted.
        """
        pairs = SqlRelation(f"(select node_id, prefix_id as prefix_item, rank from {nodes})")
        return self._bitmap_builder.build_pair_bitmaps(pairs, min_extension_count=2)

    def intersect_bitmaps(self, bitmaps: TidsetBitmaps, nodes: SqlRelation) -> TidsetBitmaps:
        """Return a query for the bitmaps of `nodes` (node_id, prefix_id, partner_id), from the previous level's."""
        query = self.db.render_subquery("counting/intersect_bitmaps", bitmaps=bitmaps, nodes=nodes)
        return replace(bitmaps, table=query)

    def count_supports(self, itemsets: SqlRelation) -> SqlRelation:
        """Return the rows of the temporary table `itemsets` (codes), each with its `support`."""
        db = self.db
        supports = self.count_partial_supports(itemsets)
        result = db.create_table("counting/itemset_supports", itemsets=itemsets, supports=supports, items=self.items)
        db.drop_tables(supports)
        return result

    def count_partial_supports(self, itemsets: SqlRelation) -> SqlRelation | None:
        """Return (itemset, support) for the `itemsets` of two or more items, where `itemset` is the rowid.

        An itemset with support 0 may have no row. The result may be None instead of an empty table.
        """
        db = self.db
        members = db.create_table("counting/members", itemsets=itemsets, items=self.items)
        supports = None
        if members.row_count:
            pairs = SqlRelation(f"(select distinct node_id, prefix_item, rank from {members})")
            bitmaps = self._bitmap_builder.build_pair_bitmaps(pairs, min_extension_count=1)
            (chunk_count,) = db.fetch_one("counting/member_chunk_count", members=members, bitmaps=bitmaps)
            batch_count = math.ceil(chunk_count / self.tuning.max_counted_chunks)
            inputs = {"members": members, "bitmaps": bitmaps, "batch_count": batch_count}
            for batch_index in range(batch_count):
                strategy_logger.debug("batches of given itemsets" if batch_index else "given itemsets")
                supports = db.append_rows(supports, "counting/member_supports", batch_index=batch_index, **inputs)
            db.drop_tables(bitmaps.table)
        db.drop_tables(members)
        return supports

    def compute_tidsets(self, itemsets: SqlRelation, has_utility: bool = False) -> Iterator[TidsetBatch]:
        """Yield the baskets that contain each of `itemsets` (itemset_id, codes), one slice of the baskets at a time.

        `self.baskets` must be a temporary table.
        """
        return compute_tidsets(self.db, self.tuning, self.items, self.baskets, itemsets, has_utility)
