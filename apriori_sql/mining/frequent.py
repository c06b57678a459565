"""Find the frequent items at the support thresholds, build the search space, and run the search."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.pairs import CandidateSupports
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.equivalent_items import Variants, search_distinct_items
from apriori_sql.mining.limits import ItemsetLimit
from apriori_sql.mining.search import LevelStatistics, SearchSpace


@dataclass(frozen=True)
class FrequentItemsets:
    thresholds: SqlRelation  # mining/search/thresholds.sql
    items: SqlRelation  # apriori/frequent_items.sql
    dictionary: SqlRelation  # mining/itemsets/dictionary.sql
    nodes: SqlRelation  # mining/search/nodes.sql
    # Keyed by itemset size.
    levels: dict[int, LevelStatistics]
    counter: SupportCounter
    limit: ItemsetLimit
    # Set if the nodes include variants that the search did not visit.
    variants: Variants | None


def select_thresholds(context: MiningContext, min_counts: Sequence[int] | None) -> SqlRelation:
    """Return a query for each group's minimum support count: `min_counts[grp]` if given, or else from the options."""
    return context.db.render_subquery(
        "mining/search/thresholds",
        groups=context.transactions.groups,
        min_counts=min_counts and list(min_counts),
        min_support=context.options.effective_support,
        min_count=context.options.min_count or 1,
    )


def find_frequent_items(context: MiningContext, thresholds: SqlRelation) -> SqlRelation:
    return context.db.create_table("apriori/frequent_items", items=select_allowed_items(context), thresholds=thresholds)


def find_ancestor_pairs(context: MiningContext, items: SqlRelation) -> SqlRelation | None:
    ancestors = context.transactions.ancestors
    return ancestors and context.db.create_table("mining/search/ancestor_pairs", items=items, ancestors=ancestors)


def find_frequent_itemsets(
    context: MiningContext, thresholds: SqlRelation, known_pairs: CandidateSupports | None
) -> FrequentItemsets:
    db, transactions = context.db, context.transactions
    progress_logger.info("Encoding the frequent items")
    start_time = time.perf_counter()
    items = find_frequent_items(context, thresholds)
    counter = transactions.create_counter(items)
    counter.known_pairs = known_pairs
    space = _build_search_space(context, thresholds, items, counter)
    limit = ItemsetLimit(context.options, context.limits)
    # Each required prefix is a frequent itemset. Empty prefixes are a subquery, whose `row_count` is 0.
    limit.itemset_count += space.required_prefixes.row_count
    result, variants = search_distinct_items(context.search, counter, space, limit)
    # Level 1 is assigned all the time that no later level accounts for.
    first_level_seconds = time.perf_counter() - start_time - sum(level.seconds for level in result.levels.values())
    levels = {1: LevelStatistics(transactions.items.row_count, max(first_level_seconds, 0), "group by")}
    levels |= {size + context.options.required_item_count: level for size, level in result.levels.items()}
    dictionary = db.create_table("mining/itemsets/dictionary", items=items, has_constraints=bool(context.constraints))
    return FrequentItemsets(thresholds, items, dictionary, result.nodes, levels, counter, limit, variants)


def select_allowed_items(context: MiningContext) -> SqlRelation:
    db, items = context.db, context.transactions.items
    if not context.constraints:
        return items
    return db.render_subquery("mining/search/allowed_items", items=context.constraints.annotate_items(db, items))


def _build_search_space(
    context: MiningContext, thresholds: SqlRelation, items: SqlRelation, counter: SupportCounter
) -> SearchSpace:
    """Return the search space. With required items, it has only the items that are frequent together with them."""
    db, required_item_count = context.db, context.options.required_item_count
    ancestor_pairs = find_ancestor_pairs(context, items)
    if required_item_count:
        prefix_supports = counter.count_supports(
            db.create_table("mining/search/required_prefixes", items=items, required_item_count=required_item_count)
        )
        prefixes = db.copy_to_table(
            "frequent_prefixes", f"(select * from {prefix_supports} where support >= min_count)"
        )
        extensions = db.create_table(
            "mining/search/required_prefix_extensions",
            items=items,
            required_prefixes=prefixes,
            ancestor_pairs=ancestor_pairs,
        )
        items = db.create_table(
            "mining/search/conditional_items", items=items, supports=counter.count_supports(extensions)
        )
    else:
        prefixes = db.render_subquery("mining/search/empty_prefixes", thresholds=thresholds)
    return SearchSpace(
        items,
        prefixes,
        has_required_items=bool(required_item_count),
        has_categories=bool(context.options.across),
        ancestor_pairs=ancestor_pairs,
    )
