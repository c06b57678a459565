"""Pair supports that are counted once, for the searches that lower the support count step by step."""

import math
from dataclasses import replace

from apriori_sql.counting.pairs import CandidateSupports
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import find_frequent_items, select_thresholds


class PairCacheFullError(Exception):
    pass


class PairCache:
    """Serves any support count down to `lowest_count`, in a run with one group.

    A pair is counted with its rarer item. So a lower count adds only the pairs of the items that it makes frequent.
    Counting raises PairCacheFullError if one step has more than `max_pairs` pairs that reach `lowest_count`.
    """

    def __init__(self, context: MiningContext, lowest_count: int, max_pairs: float = math.inf) -> None:
        self._db, self._max_pairs = context.db, max_pairs
        self.items = find_frequent_items(context, select_thresholds(context, [lowest_count]))
        # Masks are needed only from level 3 on.
        tuning = replace(context.tuning, masked_item_count=0)
        self._counter = context.transactions.create_counter(self.items, tuning)
        self._first_counted_rank = self.items.row_count
        self._supports: CandidateSupports | None = None

    def count_pairs(self, min_count: int) -> CandidateSupports | None:
        """Return the supports of every pair that may reach `min_count`, or None if no item does.

        Its `prefix_id` and `partner_id` are ranks in `self.items`.
        """
        db = self._db
        first_rank = db.fetch_scalar(f"select count(*) from {self.items} where support < {min_count}")
        if first_rank < self._first_counted_rank:
            progress_logger.info("Counting the pairs of items in %s transactions or more", f"{min_count:,}")
            strategy_logger.debug("pairs for a lower count" if self._supports else "cached pairs")
            supports = self._counter.count_pairs(range(first_rank, self._first_counted_rank), self._check_size)
            rows = SqlRelation(f"(select prefix_id, partner_id, support from {supports.table})")
            table = db.append_relation(self._supports.table if self._supports else None, rows)
            self._supports, self._first_counted_rank = CandidateSupports(table, supports.method), first_rank
        return self._supports

    def _check_size(self, supports: SqlRelation) -> None:
        if supports.row_count > self._max_pairs:
            raise PairCacheFullError

    def query_known_pairs(self, min_count: int) -> CandidateSupports | None:
        """Return the frequent pairs at `min_count`, by the ranks of `apriori/frequent_items.sql` at that count."""
        supports = self.count_pairs(min_count)
        inputs = {"items": self.items, "min_count": min_count}
        return supports and replace(
            supports,
            table=replace(
                self._db.render_subquery("mining/search/known_pairs", pairs=supports.table, **inputs),
                row_count=supports.table.row_count,
            ),
        )
