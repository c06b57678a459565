"""Test each frequent pair against chance, and select bundles: itemsets in which every pair is a link.

docs/findings.md defines the terms.
"""

from dataclasses import dataclass

from apriori_sql.counting.totals import compute_itemset_totals
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import Session, SqlRelation, progress_logger
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import FrequentItemsets
from apriori_sql.mining.itemsets import expand_nodes


@dataclass(frozen=True)
class PairAnalysis:
    """The outputs of `pairs.sql` and `bundles.sql` in `mining/bundles/`. Without links, `bundles` may be None."""

    pairs: SqlRelation
    bundles: SqlRelation | None
    # The number of pairs that would be links without --customer.
    removed_link_count: int = 0

    def has_reached_limit(self, db: Session, max_bundles: int) -> bool:
        """Return True if some group has `max_bundles` bundles."""
        if self.bundles is None or self.bundles.row_count < max_bundles:
            return False
        return bool(db.fetch_scalar(f"select max(rank) from {self.bundles}") == max_bundles)


def _query_frequent_pairs(context: MiningContext, frequent: FrequentItemsets) -> SqlRelation:
    return context.db.render_subquery(
        "mining/bundles/frequent_pairs", nodes=frequent.nodes, is_disabled=bool(context.options.pair_blocking_option)
    )


def mine_bundles(context: MiningContext, frequent: FrequentItemsets, itemsets: SqlRelation) -> PairAnalysis:
    db, options = context.db, context.options
    progress_logger.info("Looking for bundles")
    pairs = db.create_table(
        "mining/bundles/pairs",
        pairs=_query_frequent_pairs(context, frequent),
        items=frequent.items,
        item_bucket_supports=context.transactions.statistics.item_bucket_supports,
        groups=context.transactions.groups,
        has_groups=context.has_groups,
    )
    removed_link_count = 0
    if options.customer or options.value:
        progress_logger.info("Adding up customers and values")
        pairs = _add_totals(context, frequent, SqlRelation(f"(select *, [code_a, code_b] as codes from {pairs})"))
    if options.customer:
        pairs = db.create_table("mining/bundles/customer_links", pairs=pairs)
        removed_link_count = db.fetch_scalar(f"select count(*) from {pairs} where is_removed_link")
    bundles = _select_bundles(context, frequent, itemsets, pairs) if pairs.row_count else None
    if bundles and (options.customer or options.value):
        longer_bundles = _add_totals(context, frequent, SqlRelation(f"(from {bundles} where len(codes) > 2)"))
        inputs = {"bundles": bundles, "pairs": pairs, "longer_bundles": longer_bundles}
        bundles = db.create_table("mining/bundles/bundle_totals", **inputs)
    return PairAnalysis(pairs, bundles, removed_link_count)


def _add_totals(context: MiningContext, frequent: FrequentItemsets, itemsets: SqlRelation) -> SqlRelation:
    """Return a table of `itemsets` (codes, support) with the totals that --customer and --value ask for."""
    transactions = context.transactions
    totals = compute_itemset_totals(
        context.db,
        context.tuning,
        transactions.baskets,
        frequent.items,
        itemsets,
        has_customers=bool(context.options.customer),
        has_utility=transactions.rows.has_utility,
        has_ancestors=bool(transactions.ancestors),
    )
    return context.db.copy_to_table("itemset_totals", totals)


def _select_bundles(
    context: MiningContext, frequent: FrequentItemsets, itemsets: SqlRelation, pairs: SqlRelation
) -> SqlRelation | None:
    db = context.db
    if frequent.limit.itemset_count <= 3 * context.tuning.first_bundle_candidates:
        # There are few enough itemsets to test them all, without computing bounds.
        return _append_bundles(context, None, _query_cliques(db, itemsets, pairs))
    partners = db.create_table("mining/bundles/partners", pairs=pairs)
    if not partners.row_count:
        return None
    nodes = db.create_table("mining/bundles/linked_nodes", nodes=frequent.nodes, pairs=pairs, partners=partners)
    candidates = db.create_table(
        "mining/bundles/candidates",
        itemsets=expand_nodes(db, nodes, context.options.max_size),
        partners=partners,
        items=frequent.items,
        # A frequent itemset of n items has 2^n - 1 frequent subsets, so the itemset count bounds n.
        max_itemset_size=frequent.limit.itemset_count.bit_length(),
    )
    return _select_bundles_in_rounds(context, pairs, candidates)


def _select_bundles_in_rounds(
    context: MiningContext, pairs: SqlRelation, candidates: SqlRelation
) -> SqlRelation | None:
    """Test the candidates with the highest bounds first: their bundles exclude most others, which are never tested."""
    db = context.db
    bundles = None
    round_size = context.tuning.first_bundle_candidates
    while candidates.row_count > round_size:
        bound_thresholds = db.create_table(
            "mining/bundles/bound_thresholds", candidates=candidates, test_fraction=round_size / candidates.row_count
        )
        cliques = db.copy_to_table("cliques", _query_cliques(db, candidates, pairs, bound_thresholds))
        bundles = _append_bundles(context, bundles, cliques)
        strategy_logger.debug("iterations of bundles")
        remaining_candidates = db.create_table(
            "mining/bundles/remaining_candidates",
            candidates=candidates,
            bound_thresholds=bound_thresholds,
            cliques=cliques,
            selected_bundles=bundles,
            max_bundles=context.options.max_bundles,
        )
        db.drop_tables(candidates, cliques)
        candidates = remaining_candidates
        round_size *= 2
    if candidates.row_count:
        bundles = _append_bundles(context, bundles, _query_cliques(db, candidates, pairs))
    return bundles


def _query_cliques(
    db: Session, candidates: SqlRelation, pairs: SqlRelation, bound_thresholds: SqlRelation | None = None
) -> SqlRelation:
    return db.render_subquery(
        "mining/bundles/cliques", candidates=candidates, pairs=pairs, bound_thresholds=bound_thresholds
    )


def _append_bundles(context: MiningContext, bundles: SqlRelation | None, cliques: SqlRelation) -> SqlRelation:
    """Select bundles from `cliques`, and add them to the table `bundles`, which is created if it is None."""
    return context.db.append_rows(
        bundles,
        "mining/bundles/bundles",
        cliques=cliques,
        selected_bundles=bundles,
        max_bundles=context.options.max_bundles,
    )
