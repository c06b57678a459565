"""Search only one of each set of interchangeable items of a taxonomy, and then substitute the others in the result.

A category with one subcategory is in the same transactions as that subcategory, and excludes the same items. With m
such levels, an itemset of k categories has m^k variants that all have the same support.
"""

from dataclasses import dataclass, replace

from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.mining.limits import ItemsetLimit, annotate_limit_error
from apriori_sql.mining.search import SearchFunction, SearchResult, SearchSpace


@dataclass(frozen=True)
class Variants:
    """`distinct_nodes` were found with only the first of each row of `equivalents`, which are among `items`."""

    distinct_nodes: SqlRelation
    items: SqlRelation
    equivalents: SqlRelation

    def add_variant_counts(self, db: Session, rows: SqlRelation) -> SqlRelation:
        """Return a query for `rows` (path), with the columns of `mining/search/node_variants.sql`."""
        return db.render_subquery(
            "mining/search/node_variants", nodes=rows, items=self.items, equivalents=self.equivalents
        )


def search_distinct_items(
    search: SearchFunction, counter: SupportCounter, space: SearchSpace, limit: ItemsetLimit
) -> tuple[SearchResult, Variants | None]:
    """Return the result of `search`, found with less work if `space` has interchangeable items."""
    db, equivalents = counter.db, None
    if space.ancestor_pairs and not space.has_required_items:
        equivalents = db.create_table(
            "mining/search/equivalent_items", items=space.items, ancestor_pairs=space.ancestor_pairs
        )
    if not (equivalents and equivalents.row_count):
        return search(counter, space, limit), None
    strategy_logger.debug("equivalent items")
    items = db.copy_to_table(
        "distinct_items", f"(from {space.items} where code not in (select unnest(codes[2:]) from {equivalents}))"
    )
    result = search(counter, replace(space, items=items), limit)
    variants = Variants(result.nodes, space.items, equivalents)
    nodes = variants.add_variant_counts(db, result.nodes)
    with annotate_limit_error(db, nodes, "log2(variant_count)"):
        sizes = "len(path), len(perfect_codes), sum(variant_count - 1)::hugeint"
        for level, perfect_count, node_count in db.fetch_sql(f"select {sizes} from {nodes} group by all"):
            limit.record_nodes(level, node_count, 0, 0, perfect_count)
        limit.check_totals()
    return replace(result, nodes=db.create_table("mining/search/expand_variants", nodes=nodes)), variants
