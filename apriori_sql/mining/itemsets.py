"""Derive the itemsets that --keep selects from the nodes of the search."""

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import FrequentItemsets
from apriori_sql.mining.limits import UNBOUNDED, annotate_limit_error


def expand_nodes(db: Session, nodes: SqlRelation, max_size: int | None) -> SqlRelation:
    """Return a query for (grp, support, codes) of every itemset that `nodes` represent."""
    itemsets = db.render_subquery("mining/itemsets/expand_nodes", nodes=nodes, max_size=max_size)
    if not max_size:
        return itemsets
    truncated = db.render_subquery("mining/itemsets/expand_truncated_nodes", nodes=nodes, max_size=max_size)
    return db.build_union([itemsets, truncated])


def select_kept_itemsets(context: MiningContext, frequent: FrequentItemsets) -> SqlRelation:
    """Return (grp, support, codes) of the itemsets that --keep selects: a query for `all`, and otherwise a table."""
    db, options = context.db, context.options
    if options.keep == "all":
        return expand_nodes(db, frequent.nodes, options.max_size)
    if options.keep == "generators":
        itemsets = _select_generators(context, frequent)
    else:
        itemsets = db.create_table(
            "mining/itemsets/closed",
            nodes=frequent.nodes,
            max_size=options.max_size or UNBOUNDED,
            compare_supports=options.keep == "closed",
            hash_seed=context.tuning.hash_seeds[0],
        )
    with annotate_limit_error(db, itemsets, "0"):
        frequent.limit.check_stored_count(itemsets.row_count)
    return itemsets


def _select_generators(context: MiningContext, frequent: FrequentItemsets) -> SqlRelation:
    db, options = context.db, context.options
    generators = db.create_table(
        "mining/itemsets/generators",
        nodes=frequent.nodes,
        max_size=options.max_size or UNBOUNDED,
        thresholds=frequent.thresholds,
        items=frequent.items if options.required_item_count else None,
    )
    if not options.required_item_count:
        return generators
    subsets = db.create_table("mining/itemsets/required_subsets", itemsets=generators, items=frequent.items)
    return db.create_table(
        "mining/itemsets/verified_generators", itemsets=generators, subsets=frequent.counter.count_supports(subsets)
    )
