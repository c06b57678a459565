"""Write a run's result tables. The caller must open the transaction that makes the writes atomic."""

from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.session import SqlRelation
from apriori_sql.mining.bundles import PairAnalysis
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.related import RelatedItems
from apriori_sql.mining.thresholds import MiningResult
from apriori_sql.store import tables
from apriori_sql.store.registry import Creator, list_suffixes


def publish_results(
    context: MiningContext,
    catalog: Catalog,
    run_name: QualifiedName,
    result: MiningResult,
    pair_analysis: PairAnalysis,
    related: RelatedItems | None,
) -> tuple[int, int]:
    """Replace the run's tables, and return (itemset count, rule count)."""
    db, options, transactions = context.db, context.options, context.transactions
    frequent, rules, statistics = result.frequent, result.rules, transactions.statistics
    stored_itemsets = run_name.with_suffix("itemsets")
    itemset_inputs = {
        "dictionary": frequent.dictionary,
        "is_text": statistics.item_type == "VARCHAR",
        "transaction_count": "grps.transactions" if transactions.by else statistics.transaction_count,
    }

    def publish_table(suffix: str, template: str | None = None, /, **inputs: object) -> int:
        """Create NAME_<suffix> from `template`, by default the one named `suffix`. Return its row count."""
        query = db.render_sql(
            f"mining/publish/{template or suffix}", by=transactions.by, groups=transactions.groups, **inputs
        )
        return tables.create_result_table(db, run_name, suffix, query, transactions.rows.mapping.by, options)

    def query_labeled_items(items: SqlRelation) -> SqlRelation:
        inputs = {"items": items, "shown_items": f"(select * from {items} where support >= min_count)"}
        return db.render_subquery("mining/publish/labeled_items", has_labels=bool(options.label), **inputs)

    tables.drop_result_tables(catalog, run_name, list_suffixes(Creator.TAXONOMY, Creator.RELATED, Creator.ANALYSIS))
    is_decoded = rules is not None and rules.supports.itemset_column == "items"
    itemset_count = publish_table("itemsets", itemsets=result.itemsets, is_decoded=is_decoded, **itemset_inputs)
    if rules:
        rule_count = publish_table(
            "rules",
            rules=rules.relation,
            has_antecedents=rules.has_antecedents,
            supports=rules.supports.table,
            itemset_column=rules.supports.itemset_column,
            items=frequent.items,
            max_consequent=options.max_consequent,
            **itemset_inputs,
        )
    else:
        rule_count = publish_table("rules", "no_rules", itemsets=stored_itemsets)
    publish_table("items", items=frequent.items)
    labeled_items = query_labeled_items(frequent.items)
    publish_table("pairs", pairs=pair_analysis.pairs, labeled_items=labeled_items, options=options)
    publish_table("bundles", bundles=pair_analysis.bundles, labeled_items=labeled_items, options=options)
    publish_table(
        "groups",
        thresholds=frequent.thresholds,
        itemsets=stored_itemsets,
        rules=run_name.with_suffix("rules"),
        itemset_count=itemset_count,
        rule_count=rule_count,
    )
    levels = frequent.levels.values()
    publish_table(
        "levels",
        itemsets=stored_itemsets,
        sizes=list(frequent.levels),
        candidate_counts=[level.candidate_count for level in levels],
        seconds=[round(level.seconds, 4) for level in levels],
        methods=[level.method for level in levels],
    )
    if related:
        publish_table(
            "related", pairs=related.pairs, items=related.items, labeled_items=query_labeled_items(related.items)
        )
    if transactions.ancestors:
        tables.create_result_table(db, run_name, "ancestors", f"select * from {transactions.ancestors}", ())
    return itemset_count, rule_count
