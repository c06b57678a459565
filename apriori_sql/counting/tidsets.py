"""Find the baskets that contain each of many itemsets, by matching the baskets against a trie of the itemsets."""

from collections.abc import Iterator
from dataclasses import dataclass

from apriori_sql.counting.encoding import slice_baskets
from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation, progress_logger


@dataclass(frozen=True)
class TidsetBatch:
    # A slice of the baskets, each with its `tid`.
    baskets: SqlRelation
    # One row per basket and itemset that it contains: (tid, itemset_id), and `utility` if requested.
    matches: SqlRelation


def compute_tidsets(
    db: Session, tuning: Tuning, items: SqlRelation, baskets: SqlRelation, itemsets: SqlRelation, has_utility: bool
) -> Iterator[TidsetBatch]:
    """Yield the matches of each slice of `baskets`. A batch's tables are dropped when the next batch is requested.

    The slice size adapts so that a slice has at most `tuning.max_tidset_rows` matches, including those of prefixes.
    """
    trie = db.create_table("counting/trie", itemsets=itemsets, items=items)
    trie_items = db.copy_to_table(
        "trie_items", f"(select item_id, rank from {items} where rank in (select rank from {trie}))"
    )
    max_depth = db.fetch_scalar(f"select coalesce(max(depth), 1) from {trie}")
    # The mean length, plus 1 so that it is never 0.
    basket_length = db.fetch_scalar(f"select coalesce(avg(len(item_ids)), 0) + 1 from {baskets}")

    def match_trie(tid_items: SqlRelation, max_matches: int) -> list[SqlRelation]:
        """Return one table of matches per trie depth. Stop early once they total more than `max_matches` rows."""
        levels: list[SqlRelation] = []
        remaining_capacity = max_matches
        for depth in range(1, max_depth + 1):
            previous_matches = levels[-1] if levels else None
            estimated_rows = previous_matches.row_count * basket_length if previous_matches else tid_items.row_count
            matches = db.create_table(
                "counting/trie_matches",
                tid_items=tid_items,
                trie=trie,
                depth=depth,
                previous_matches=previous_matches,
                has_utility=has_utility,
                # A LIMIT makes DuckDB use one thread, so it is added only if the level could be too large.
                max_rows=remaining_capacity + 1 if estimated_rows > 2 * max_matches else None,
            )
            levels.append(matches)
            remaining_capacity -= matches.row_count
            if not matches.row_count or remaining_capacity < 0:
                break
        return levels

    slice_size = max(int(tuning.max_slice_occurrences / basket_length), 1)
    # Later slices may be larger: they span several row groups, which DuckDB scans in parallel.
    max_slice_size = 4 * slice_size
    start = 0
    while start < baskets.row_count:
        progress_logger.info("Matching baskets (%s of %s)", f"{start:,}", f"{baskets.row_count:,}")
        basket_slice = slice_baskets(db, baskets, range(start, min(start + slice_size, baskets.row_count)))
        tid_items = db.create_table(
            "counting/tid_items", baskets=basket_slice, items=trie_items, has_utility=has_utility
        )
        # A slice of one basket cannot be split, so it must always fit: it matches each trie node at most once.
        max_matches = tuning.max_tidset_rows if basket_slice.row_count > 1 else trie.row_count
        levels = match_trie(tid_items, max_matches)
        match_count = sum(level.row_count for level in levels)
        if match_count <= max_matches:
            itemset_matches = SqlRelation(f"(select * from {db.build_union(levels)} where itemset_id is not null)")
            yield TidsetBatch(basket_slice, itemset_matches)
            start += basket_slice.row_count
            # Aim at 70% of `max_matches`, and grow by a factor of at most 4.
            growth_factor = min(0.7 * max_matches / max(match_count, 1), 4)
            slice_size = min(max(int(basket_slice.row_count * growth_factor), 1), max_slice_size)
        else:
            # Retry from the same basket.
            strategy_logger.debug("smaller slices")
            slice_size = max(basket_slice.row_count // 8, 1)
        db.drop_tables(tid_items, *levels)
    db.drop_tables(trie, trie_items)
