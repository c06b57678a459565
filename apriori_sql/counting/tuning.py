"""The constants that select counting strategies and batch sizes. No result depends on them."""

import logging
from dataclasses import dataclass

# Each strategy that a run uses is logged here, so that tests can verify that they cover every code path.
strategy_logger = logging.getLogger("apriori_sql.strategies")


@dataclass(frozen=True)
class Tuning:
    # The source rows that one statement aggregates into baskets.
    rows_per_partition: int = 3_000_000
    # Data is dense, and every item has a mask bit, if no group has more than `max_dense_items` items, and either the
    # density is at least `min_density` or no group has more than `max_dense_transactions` transactions.
    max_dense_items: int = 252
    min_density: float = 0.1
    max_dense_transactions: int = 3000
    # In sparse data, the `masked_item_count` most frequent items (at most 63) have mask bits, if the supports of all
    # items total at least `min_masked_occurrences`.
    masked_item_count: int = 63
    min_masked_occurrences: int = 2_000_000

    # The buckets that one pair-counting statement may allocate.
    max_pair_buckets: int = 2**22
    # The mean number of pair occurrences per bucket from which an array is used instead of a hash table.
    min_pairs_per_bucket: float = 3
    # The choices for the number of buckets per prefix item when rare extensions share buckets, in ascending order.
    hashed_widths: tuple[int, ...] = (128, 256, 512, 1024)
    # Baskets of this length may be excluded from the self-join: 200 items give 20,000 pairs, nearly all infrequent.
    long_basket_length: int = 200

    # The projected baskets that one statement converts to bitmaps. This bounds the join and keeps it in the CPU cache.
    occurrences_per_slice: int = 2_000_000
    # Limits on one batch of the search. A larger level is processed depth first, so that a combinatorial explosion is
    # detected early.
    max_stored_chunks: int = 300_000
    max_joined_chunks: int = 8_000_000
    max_candidates: int = 2_000_000
    # The chunks that one batch of `count_supports` may read.
    max_counted_chunks: int = 10_000_000
    # In `compute_tidsets`: the matches in one slice, and the item occurrences in the first slice.
    max_tidset_rows: int = 4_000_000
    max_slice_occurrences: int = 400_000

    # The candidate rules in one batch of itemsets.
    rules_per_batch: int = 8_000_000
    # The rules that are buffered while the run may still exceed --max-rules.
    max_buffered_rules: int = 8_000_000
    # Up to this many frequent itemsets per kept itemset, expanding them all is faster than counting the needed subsets.
    max_expansion_ratio: int = 100
    # Seeds for the itemsets' hash keys. After a collision, the next seed is used.
    hash_seeds: tuple[int, ...] = tuple(range(1, 9))
    # The candidates that are tested in the first iteration of the bundle search.
    first_bundle_candidates: int = 20_000


DEFAULT_TUNING = Tuning()
