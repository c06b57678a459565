"""Count the pairs of sparse data by joining each basket to itself.

The counts form a matrix of buckets, with one row per prefix item and `width` columns: see `counting/pair_buckets.sql`.
If one column per item would be too large, rare items share columns (the hash filter of Park, Chen and Yu, or PCY).
A second pass then recounts exactly those prefix items that have a frequent shared bucket.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from apriori_sql.counting.encoding import MASK_BITS, EncodedBaskets, measure_baskets
from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation

# Per thread, because each thread has a separate array of buckets.
_BYTES_PER_BUCKET = 32

# Called after each batch with the pair supports so far. It raises an error if there are too many frequent pairs.
type LimitCheck = Callable[[SqlRelation], None]


@dataclass(frozen=True)
class CandidateSupports:
    """`table` has the candidates of one level that may be frequent: (prefix_id, partner_id, support, chunk_count)."""

    table: SqlRelation
    method: str
    # The number of candidates that were counted, or None if all were.
    candidate_count: int | None = None


class _MatrixBatch(NamedTuple):
    """Consecutive rows of the matrix, and an estimate of the pair occurrences that fall into them."""

    prefix_indexes: range
    width: int
    pair_count: float


def split_range(values: range, batch_size: int) -> list[range]:
    return [values[start : start + batch_size] for start in range(0, len(values), batch_size)]


class PairCounter:
    """`weight`, if given, is SQL for an integer weight of a basket (ranks), which is summed beside each support.

    If the encoded baskets have multiplicities, those are the weights, and their sum is the support.
    """

    def __init__(
        self, db: Session, tuning: Tuning, encoded: EncodedBaskets, lowest_min_count: int, weight: str | None = None
    ) -> None:
        self._db, self._tuning = db, tuning
        self._weight = f"multiplicity * {encoded.weight_unit}" if encoded.weight_unit else weight
        # The column of a bucket that is compared with the minimum count.
        self._support_column = "weight" if encoded.weight_unit else "support"
        self._items, self._item_statistics = encoded.items, encoded.item_statistics
        self._baskets, self._basket_statistics = encoded.baskets, encoded.basket_statistics
        self._long_baskets = self._exclude_long_baskets(max_rows=min(MASK_BITS, lowest_min_count // 3))
        self._long_basket_count = self._long_baskets.row_count if self._long_baskets else 0
        # A frequent pair has at least this support in the remaining baskets.
        self._min_bucket_support = lowest_min_count - self._long_basket_count
        buckets_in_half_of_memory = db.memory_limit / (db.threads + 1) / _BYTES_PER_BUCKET / 2
        self._max_buckets = int(min(tuning.max_pair_buckets, buckets_in_half_of_memory))

    def count_pairs(self, prefix_items: range, check_limit: LimitCheck) -> CandidateSupports:
        if hashed_width := self._choose_hashed_width(prefix_items):
            return self._count_with_hash_filter(prefix_items, hashed_width, check_limit)
        batches = self._plan_exact_batches(prefix_items, self._basket_statistics.pair_count)
        pairs = self._collect_pairs(self._query_batches(batches), check_limit)
        return CandidateSupports(self._combine_supports([pairs]), "pair self-join")

    def count_pair_batches(self) -> Iterator[SqlRelation]:
        """Yield tables with all pairs and their weights. Each is dropped when the next is requested."""
        batches = self._plan_exact_batches(range(self._item_statistics.rank_count), self._basket_statistics.pair_count)
        for query, array_length in self._query_batches(batches):
            pairs = self._append_pairs(None, query, array_length)
            yield pairs
            self._db.drop_tables(pairs)

    def _count_with_hash_filter(self, prefix_items: range, width: int, check_limit: LimitCheck) -> CandidateSupports:
        strategy_logger.debug("shared buckets")
        db, pair_count = self._db, self._basket_statistics.pair_count
        batches = [
            _MatrixBatch(batch, width, pair_count * len(batch) / len(prefix_items))
            for batch in split_range(prefix_items, max(self._max_buckets // width, 1))
        ]
        hashed_pairs = self._collect_pairs(self._query_batches(batches, is_hashed=True))
        recount_prefixes = db.create_table("counting/recount_prefixes", items=self._items, pairs=hashed_pairs)
        exact_pairs = f"(select * from {hashed_pairs} where prefix_id not in (select rank from {recount_prefixes}))"
        pair_tables = [SqlRelation(exact_pairs, hashed_pairs.row_count)]
        if recount_prefixes.row_count:
            strategy_logger.debug("recounted prefix items")
            recount_pair_count = pair_count * recount_prefixes.row_count // len(prefix_items)
            batches = self._plan_exact_batches(range(recount_prefixes.row_count), recount_pair_count, recount_prefixes)
            pair_tables.append(self._collect_pairs(self._query_batches(batches, recount_prefixes), check_limit))
        (candidate_count,) = db.fetch_one(
            "counting/exact_pair_count",
            items=self._items,
            recount_prefixes=recount_prefixes,
            prefix_items=prefix_items,
            width=width,
        )
        supports = self._combine_supports(pair_tables)
        return CandidateSupports(supports, "pair self-join after a hash filter (PCY)", candidate_count)

    def _exclude_long_baskets(self, max_rows: int) -> SqlRelation | None:
        """Remove up to `max_rows` long baskets from `self._baskets`, and return them.

        The self-join is quadratic in a basket's length. `_combine_supports` adds them to the surviving pairs instead.
        """
        db, baskets, min_length = self._db, self._baskets, self._tuning.long_basket_length
        if self._basket_statistics.max_length < min_length or not max_rows or self._weight:
            return None
        strategy_logger.debug("long baskets")
        long_baskets = db.create_table(
            "counting/long_baskets", baskets=baskets, max_rows=max_rows, min_length=min_length
        )
        remaining_baskets = f"(select * from {baskets} where rowid not in (select tid from {long_baskets}))"
        self._baskets = SqlRelation(remaining_baskets, baskets.row_count)
        self._basket_statistics = measure_baskets(db, self._baskets)
        return long_baskets

    def _should_use_array(self, bucket_count: int, pair_count: float) -> bool:
        """An array is several times faster than a hash table, but even its empty buckets are initialized and read."""
        return bucket_count * self._tuning.min_pairs_per_bucket <= pair_count

    def _get_exact_width(self, first_rank: int) -> int:
        """Return a width that gives each extension of the prefix items from `first_rank` on its own column."""
        return min(self._item_statistics.max_group_items, self._item_statistics.rank_count - first_rank)

    def _choose_hashed_width(self, prefix_items: range) -> int | None:
        """Return the smallest width at which few shared buckets would be frequent, or None to count without hashing."""
        exact_width, pair_count = self._get_exact_width(prefix_items.start), self._basket_statistics.pair_count
        prefix_count = len(prefix_items)
        exact_bucket_count = prefix_count * exact_width
        if exact_bucket_count <= self._max_buckets and self._should_use_array(exact_bucket_count, pair_count):
            return None
        for width in self._tuning.hashed_widths:
            bucket_count = prefix_count * width
            if (
                2 * width <= exact_width
                # The mean support of a bucket is at most a quarter of the threshold.
                and 4 * pair_count / bucket_count <= self._min_bucket_support
                and self._should_use_array(bucket_count, pair_count)
            ):
                return width
        return None

    def _plan_exact_batches(
        self, prefix_indexes: range, pair_count: int, recount_prefixes: SqlRelation | None = None
    ) -> list[_MatrixBatch]:
        """Split the matrix rows `prefix_indexes`, which have about `pair_count` occurrences, to fit in memory.

        The indexes are ranks, or values of `recount_prefixes.prefix_index` if that table is given.
        """
        width = self._get_exact_width(0 if recount_prefixes else prefix_indexes.start)
        if min(len(prefix_indexes) * width, pair_count) <= self._max_buckets:
            return [_MatrixBatch(prefix_indexes, width, pair_count)]
        rows = self._db.fetch_all(
            "counting/matrix_batches",
            items=self._items,
            recount_prefixes=recount_prefixes,
            prefix_indexes=prefix_indexes,
            pair_count=pair_count,
            max_buckets=self._max_buckets,
            min_pairs_per_bucket=self._tuning.min_pairs_per_bucket,
        )
        return [_MatrixBatch(range(start, stop), *sizes) for start, stop, *sizes in rows]

    def _query_batches(
        self, batches: list[_MatrixBatch], recount_prefixes: SqlRelation | None = None, is_hashed: bool = False
    ) -> Iterator[tuple[SqlRelation, int]]:
        """Yield the query for each batch's buckets as pairs, and the length of the array to count in, or 0."""
        db = self._db
        for batch_index, (prefix_indexes, width, pair_count) in enumerate(batches):
            bucket_count = len(prefix_indexes) * width
            # A batch's rows are as wide as its first, so up to half of its buckets are not in the plan's estimate.
            uses_array = bucket_count <= 2 * self._max_buckets and self._should_use_array(bucket_count, pair_count)
            strategy_logger.debug("pairs in an array" if uses_array else "pairs in a hash table")
            if batch_index:
                strategy_logger.debug("batches of prefix items")
            inputs = {
                "items": self._items,
                "recount_prefixes": recount_prefixes,
                "prefix_indexes": prefix_indexes,
                "width": width,
                "is_hashed": is_hashed,
                "weight": self._weight,
                "support_column": self._support_column,
            }
            buckets = db.render_subquery(
                "counting/pair_buckets",
                baskets=self._baskets,
                min_count=self._min_bucket_support,
                rank_count=self._item_statistics.rank_count,
                **inputs,
            )
            pairs = db.render_subquery(
                "counting/bucket_pairs", buckets=buckets, long_basket_count=self._long_basket_count, **inputs
            )
            yield pairs, bucket_count if uses_array else 0

    def _append_pairs(self, table: SqlRelation | None, query: SqlRelation, array_length: int) -> SqlRelation:
        # DuckDB aggregates in an array if the range of the key, plus 2, fits in `perfect_ht_threshold` bits.
        with self._db.override_setting("perfect_ht_threshold", (array_length + 2).bit_length()):
            return self._db.append_relation(table, query)

    def _collect_pairs(
        self, queries: Iterator[tuple[SqlRelation, int]], check_limit: LimitCheck | None = None
    ) -> SqlRelation:
        pairs = None
        for query, array_length in queries:
            pairs = self._append_pairs(pairs, query, array_length)
            if check_limit:
                check_limit(self._combine_supports([pairs]))
        assert pairs is not None
        return pairs

    def _combine_supports(self, pair_tables: list[SqlRelation]) -> SqlRelation:
        """Return a query for the union of `pair_tables`, with the long baskets added to the supports."""
        query = self._db.render_subquery(
            "counting/pair_supports",
            pair_tables=pair_tables,
            long_baskets=self._long_baskets,
            support_column=self._support_column,
        )
        return SqlRelation(query.sql, sum(table.row_count for table in pair_tables))
