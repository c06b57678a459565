"""The levelwise search for frequent itemsets.

Level 1 is the frequent items, level 2 comes from `SupportCounter.count_pairs`, and all later levels come from the
recursive statement `apriori/levels.sql`. That loop pauses at a level that is too large; the search then splits the
level into batches and runs the loop on each, depth first.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from apriori_sql.counting.bitmaps import TidsetBitmaps
from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.pairs import CandidateSupports
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import Session, SqlRelation, format_insert, progress_logger
from apriori_sql.mining.limits import ItemsetLimit, annotate_limit_error
from apriori_sql.mining.tree import EquivalenceClassBatch, SearchTree


@dataclass
class LevelStatistics:
    candidate_count: int = 0
    seconds: float = 0
    method: str = ""


@dataclass(frozen=True)
class SearchSpace:
    """The itemsets to search: each group's required prefix plus any subset of its `items`."""

    # Each item's `support` is that of the item together with the required prefix.
    items: SqlRelation
    # (grp, codes, support): the items of --antecedent-has and --consequent-has, or the empty itemset.
    required_prefixes: SqlRelation
    has_required_items: bool
    # Whether --across forbids two items of one category in an itemset.
    has_categories: bool
    # From `mining/search/ancestor_pairs.sql`, or None without a taxonomy.
    ancestor_pairs: SqlRelation | None


@dataclass(frozen=True)
class SearchResult:
    # From `mining/search/nodes.sql`.
    nodes: SqlRelation
    # Keyed by the itemset size, not counting the required prefix.
    levels: dict[int, LevelStatistics]


# Finds the frequent itemsets of a search space: `search_locally`, or Spark's search, which splits it into shards.
type SearchFunction = Callable[[SupportCounter, SearchSpace, ItemsetLimit], SearchResult]


def search_locally(counter: SupportCounter, space: SearchSpace, limit: ItemsetLimit) -> SearchResult:
    """Find every frequent itemset of `space` in the counter's baskets."""
    if space.has_required_items:
        baskets = select_searched_baskets(counter.db, space, counter.baskets)
        counter = SupportCounter(counter.db, counter.tuning, space.items, baskets)
    return search_itemsets(counter, space, limit)


def select_searched_baskets(db: Session, space: SearchSpace, baskets: SqlRelation) -> SqlRelation:
    """Return a query for the baskets that contain every required item."""
    if not space.has_required_items:
        return baskets
    return db.render_subquery(
        "mining/search/baskets_with_required_items", baskets=baskets, required_prefixes=space.required_prefixes
    )


def search_itemsets(
    counter: SupportCounter, space: SearchSpace, limit: ItemsetLimit, prefix_items: range | None = None
) -> SearchResult:
    """Find every frequent itemset or, given `prefix_items`, those whose rarest item has a rank in that range."""
    return _LevelwiseSearch(counter, space, limit).find_itemsets(prefix_items)


class _LevelwiseSearch:
    def __init__(self, counter: SupportCounter, space: SearchSpace, limit: ItemsetLimit) -> None:
        self._db, self._counter, self._space, self._limit = counter.db, counter, space, limit
        first_level = self._db.create_table(
            "mining/search/first_level", items=space.items, has_categories=space.has_categories
        )
        self._tree = SearchTree(self._db, counter.tuning, limit, first_level)
        self._statistics: defaultdict[int, LevelStatistics] = defaultdict(LevelStatistics)

    def find_itemsets(self, prefix_items: range | None) -> SearchResult:
        db, tree = self._db, self._tree
        with annotate_limit_error(db, tree.table, "perfect_extension_count"):
            # Each of these loops is over one level, so it runs at most once.
            for items in filter(tree.can_extend, tree.register_nodes(0, prefix_items)):
                for pairs in filter(tree.can_extend, self._add_frequent_pairs(items, prefix_items)):
                    self._extend_pairs(pairs)
        nodes = db.create_table(
            "mining/search/nodes",
            tree=tree.table,
            required_prefixes=self._space.required_prefixes,
            prefix_items=prefix_items,
        )
        db.drop_tables(tree.table)
        return SearchResult(nodes, dict(self._statistics))

    def _add_frequent_pairs(
        self, items: EquivalenceClassBatch, prefix_items: range | None
    ) -> list[EquivalenceClassBatch]:
        tree = self._tree
        with self._time_level(2):
            if supports := self._counter.known_pairs:
                self._check_pair_limit(supports.table)
            else:
                supports = self._counter.count_pairs(prefix_items, self._check_pair_limit)
            self._record_candidates(items, supports)
            return tree.add_nodes(self._select_next_level(tree.table, supports, tree.next_node_id))

    def _check_pair_limit(self, supports: SqlRelation) -> None:
        """Raise LimitExceededError for too many frequent pairs before they become nodes, which use far more memory."""
        if supports.row_count > self._limit.max_count:
            pairs = self._select_frequent_itemsets(self._tree.table, supports)
            with annotate_limit_error(self._db, pairs, "0"):
                self._limit.check_pairs(self._db.fetch_scalar(f"select count(*) from {pairs}"))

    def _extend_pairs(self, pairs: EquivalenceClassBatch) -> None:
        """Build the bitmaps of the frequent `pairs`, and add all their descendants to the tree."""
        with self._time_level(3):
            bitmaps = self._counter.build_pair_bitmaps(self._tree.select_joinable_nodes(pairs))
        for batch in self._tree.split_batch(pairs):
            self._extend_batch(batch, replace(bitmaps, table=batch.select_rows(bitmaps.table)))
        self._db.drop_tables(bitmaps.table)

    def _extend_batch(self, batch: EquivalenceClassBatch, bitmaps: TidsetBitmaps) -> None:
        """Add all descendants of `batch` to the tree. If the loop pauses at a level, split that level and recurse."""
        levels = self._run_level_loop(batch, bitmaps)
        if not levels:
            return
        *earlier_levels, last_level = levels
        if not (last_level.is_paused and self._tree.can_extend(last_level)):
            return
        with self._db.temp_table_scope():
            # The loop returns no bitmaps, so recompute them up to the level before the pause.
            for level in earlier_levels:
                strategy_logger.debug("a pause after several levels")
                previous_table = bitmaps.table
                bitmaps = self._materialize_bitmaps(level, bitmaps)
                self._db.drop_tables(previous_table)
            for child_batch in self._tree.split_batch(last_level):
                child_bitmaps = self._materialize_bitmaps(child_batch, bitmaps)
                self._extend_batch(child_batch, child_bitmaps)
                self._db.drop_tables(child_bitmaps.table)

    def _run_level_loop(self, batch: EquivalenceClassBatch, bitmaps: TidsetBitmaps) -> list[EquivalenceClassBatch]:
        """Run `apriori/levels.sql` from `batch`, add its nodes to the tree, and return one batch per new level."""
        db, tree, limit = self._db, self._tree, self._limit
        start_time = time.time()
        self._log_progress(batch.level + 1)
        # These are CTEs of `apriori/levels.sql`, which the queries for one iteration read.
        current_level, joinable_nodes = SqlRelation("current_level"), SqlRelation("joinable_nodes")
        current_bitmaps = replace(bitmaps, table=SqlRelation("current_bitmaps"))
        supports = self._counter.count_candidates(current_bitmaps)
        next_node_id = f"(select greatest(max(node_id) + 1, {tree.next_node_id}) from {current_level})"
        render_loop = partial(
            db.render_subquery,
            "apriori/levels",
            initial_level=batch.select_rows(tree.table),
            initial_bitmaps=bitmaps.table,
            next_level=self._select_next_level(current_level, supports, next_node_id),
            next_bitmaps=self._counter.intersect_bitmaps(current_bitmaps, joinable_nodes).table,
            next_node_id=tree.next_node_id,
        )
        pausing_loop = render_loop(
            max_depth=limit.max_depth,
            remaining_capacity=limit.remaining_capacity,
            counts_itemsets=limit.counts_itemsets,
            tuning=self._counter.tuning,
        )
        with db.script.suspend():
            levels = tree.add_nodes(pausing_loop)
        if db.script.is_enabled:
            # The level at which the loop pauses depends on the order of the baskets. The later statements of a saved
            # script assume this run's level, so the script gets a loop that always stops there.
            max_depth = levels[-1].level if levels and levels[-1].is_paused else limit.max_depth
            db.script.add(format_insert(tree.table, f"select * from {render_loop(max_depth=max_depth, tuning=None)}"))
        # Each iteration extends one level, and starts when that level has been counted.
        extended_levels = [level for level in levels if tree.can_extend(level) and not level.is_paused]
        timestamps = [start_time, *(level.counted_at for level in extended_levels), time.time()]
        for level, (start, end) in zip([batch, *extended_levels], pairwise(timestamps), strict=True):
            self._record_candidates(level, supports)
            self._statistics[level.level + 1].seconds += max(end - start, 0)
        return levels

    def _materialize_bitmaps(self, batch: EquivalenceClassBatch, previous_bitmaps: TidsetBitmaps) -> TidsetBitmaps:
        """Create a table of the bitmaps of the joinable nodes of `batch`, from those of the previous level."""
        with self._time_level(batch.level + 1):
            bitmaps = self._counter.intersect_bitmaps(previous_bitmaps, self._tree.select_joinable_nodes(batch))
            return replace(bitmaps, table=self._db.copy_to_table("bitmaps", bitmaps.table))

    def _select_frequent_itemsets(self, nodes: SqlRelation, supports: SqlRelation) -> SqlRelation:
        return self._db.render_subquery(
            "apriori/frequent_itemsets",
            supports=supports,
            nodes=nodes,
            has_categories=self._space.has_categories,
            ancestor_pairs=self._space.ancestor_pairs,
        )

    def _select_next_level(
        self, nodes: SqlRelation, supports: CandidateSupports, next_node_id: int | str
    ) -> SqlRelation:
        """Return a query for the frequent candidates as nodes. `next_node_id` may be a SQL expression."""
        return self._db.render_subquery(
            "mining/search/next_level",
            frequent_itemsets=self._select_frequent_itemsets(nodes, supports.table),
            next_node_id=next_node_id,
            has_categories=self._space.has_categories,
            ancestor_pairs=self._space.ancestor_pairs,
        )

    def _record_candidates(self, batch: EquivalenceClassBatch, supports: CandidateSupports) -> None:
        """Add the candidates from joining `batch` to the statistics of the next level."""
        statistics = self._statistics[batch.level + 1]
        statistics.candidate_count += (
            batch.candidate_count if supports.candidate_count is None else supports.candidate_count
        )
        statistics.method = supports.method

    def _log_progress(self, level: int) -> None:
        progress_logger.info("Counting itemsets of %d items (%s nodes so far)", level, f"{self._limit.node_count:,}")

    @contextmanager
    def _time_level(self, level: int) -> Iterator[None]:
        """Log progress, and add the duration of the block to the statistics of `level`."""
        self._log_progress(level)
        start_time = time.perf_counter()
        yield
        self._statistics[level].seconds += time.perf_counter() - start_time
