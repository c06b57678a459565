"""Choose the minimum support count when none is set: 1%, or lower if 1% gives few frequent items and pairs."""

import math
from contextlib import suppress

from apriori_sql.errors import LimitError
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import find_ancestor_pairs, select_allowed_items
from apriori_sql.mining.pair_cache import PairCache
from apriori_sql.mining.thresholds import MiningResult, mine_at_thresholds

# With fewer frequent pairs than MIN_PAIR_COUNT, the support count is halved until there are TARGET_PAIR_COUNT.
MIN_PAIR_COUNT = 100
TARGET_PAIR_COUNT = 1000
# A halving that gives this many pairs at once has reached the noise of a few very long transactions, and is undone.
MAX_PAIR_COUNT = 1_000_000
MIN_SUPPORT_COUNT = 10


def mine_with_auto_support(context: MiningContext) -> tuple[MiningResult, list[str]]:
    """Return the result at the chosen support count, and a note if that count is below the default."""
    statistics = context.transactions.statistics
    counts = [math.ceil(context.options.effective_support * statistics.transaction_count)]
    while counts[-1] // 2 >= MIN_SUPPORT_COUNT:
        counts.append(counts[-1] // 2)
    frequent_items_query = f"select count(*) from {select_allowed_items(context)} where support >= {counts[0]}"
    if len(counts) == 1 or 2 * context.db.fetch_scalar(frequent_items_query) >= statistics.distinct_item_count:
        return mine_at_thresholds(context), []
    cache = PairCache(context, lowest_count=counts[-1])
    default_count, *lower_counts = counts
    for min_count in reversed(_list_lower_counts(context, cache, default_count, lower_counts)):
        with suppress(LimitError):
            return mine_at_thresholds(context, [min_count], cache.query_known_pairs(min_count)), [
                f"A support of 1% ({default_count:,} transactions) gives few frequent pairs, so the count was lowered "
                f"to {min_count:,}. --min-support or --min-count sets it."
            ]
    return mine_at_thresholds(context, known_pairs=cache.query_known_pairs(default_count)), []


def _list_lower_counts(context: MiningContext, cache: PairCache, default_count: int, counts: list[int]) -> list[int]:
    """Return the descending `counts` down to the first with enough frequent pairs, or none if the default has them."""
    ancestor_pairs = find_ancestor_pairs(context, cache.items)

    def count_frequent_pairs(min_count: int) -> int:
        if not (supports := cache.count_pairs(min_count)):
            return 0
        inputs = {"pairs": supports.table, "items": cache.items, "ancestor_pairs": ancestor_pairs}
        return int(context.db.fetch_one("mining/search/allowed_pair_count", min_count=min_count, **inputs)[0])

    if count_frequent_pairs(default_count) >= MIN_PAIR_COUNT:
        return []
    for index, min_count in enumerate(counts):
        pair_count = count_frequent_pairs(min_count)
        if pair_count > MAX_PAIR_COUNT:
            return counts[:index]
        if pair_count >= TARGET_PAIR_COUNT:
            return counts[: index + 1]
    return counts
