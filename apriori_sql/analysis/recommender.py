"""Computes the best recommendations for many baskets.

A reason is a rule, a frequent pair or a popular item, in the form antecedent => consequent. A candidate is one item of
a consequent, with its antecedent. A basket gets the best candidates of the antecedents that it contains.
"""

from collections.abc import Iterator, Sequence

from apriori_sql.analysis.related_recommender import RelatedRecommender
from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.tidsets import TidsetBatch
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import SqlRelation
from apriori_sql.store.stored_run import StoredRun
from apriori_sql.transactions.constraints import ItemConstraints
from apriori_sql.transactions.item_dictionary import RunEncoding
from apriori_sql.transactions.transaction_set import TransactionSet


def create_recommender(
    run: StoredRun, transactions: TransactionSet, encoding: RunEncoding, use_fallback: bool, sort: str = "confidence"
) -> Recommender | RelatedRecommender:
    reasons = query_reasons(run, use_fallback)
    if use_fallback and run.options.related:
        return RelatedRecommender(transactions, encoding, run.query_related_rows(), reasons)
    return Recommender(transactions, encoding, reasons, sort)


def query_reasons(run: StoredRun, use_fallback: bool, group_condition: str = "true") -> SqlRelation:
    """Return a query for the rules and, with `use_fallback`, the pairs and items that the run's options allow.

    In a run with NAME_related, that table replaces the rules and pairs, so `use_fallback` gives only the items.
    """
    db, uses_related = run.db, use_fallback and run.options.related

    def query_table(suffix: str) -> SqlRelation:
        condition = "false" if uses_related and suffix in ("rules", "pairs") else group_condition
        return SqlRelation(f"(select * from {run.get_table(suffix)} where {condition})")

    fallback_items = pairs = None
    if use_fallback:
        constraints = ItemConstraints.resolve(db, run.get_table("items"), run.options, run.record.is_case_merged)
        items = constraints.annotate_items(db, query_table("items"))
        condition = "in_consequent and is_required" if run.options.consequent_has else "in_consequent"
        fallback_items = db.copy_to_table("fallback_items", f"(select * from {items} where {condition})")
        pairs = query_table("pairs") if run.has_pairs else None
    return db.render_subquery(
        "store/macro/reasons",
        rules=query_table("rules"),
        items=query_table("items"),
        group_table=query_table("groups"),
        pairs=pairs,
        fallback_items=fallback_items,
        by=run.by,
        min_lift=run.options.min_lift,
    )


class Recommender:
    """`candidates` has the rows of `analysis/recommend/candidates.sql`, each with its `antecedent`."""

    def __init__(
        self, transactions: TransactionSet, encoding: RunEncoding, reasons: SqlRelation, sort: str = "confidence"
    ) -> None:
        db, reasons = transactions.db, encoding.add_group_ids(reasons)
        self._transactions, self._encoding = transactions, encoding
        self._antecedents = db.create_table("analysis/recommend/antecedents", reasons=reasons)
        self._candidates = db.create_table(
            "analysis/recommend/candidates",
            reasons=reasons,
            antecedents=self._antecedents,
            run_items=encoding.items,
            sort=sort,
        )
        antecedents = f"(select itemset_id, items as antecedent from {self._antecedents})"
        self.candidates = SqlRelation(f"(select * from {self._candidates} inner join {antecedents} using (itemset_id))")

    def query_top_recommendations(
        self, baskets: SqlRelation, columns: Sequence[str], limit: int | None
    ) -> Iterator[SqlRelation]:
        """Yield a query for each batch of `baskets`: `columns` and `global_ranks` of those with a recommendation."""
        db, items = self._transactions.db, self._transactions.rank_items()
        counter = SupportCounter(db, self._transactions.tuning, items, baskets)
        antecedents = SqlRelation(f"(from {self._antecedents} semi join {self._candidates} using (itemset_id))")
        for batch in counter.compute_tidsets(self._encoding.encode_itemsets(antecedents, items)):
            rank_lists = list(self._rank_candidates(batch, limit))
            yield SqlRelation(
                f"(select {', '.join([*columns, 'global_ranks'])} from {db.build_union(rank_lists)} "
                f"inner join {batch.baskets} using (tid) where not is_truncated)"
            )
            db.drop_tables(*rank_lists)

    def _rank_candidates(self, batch: TidsetBatch, limit: int | None) -> Iterator[SqlRelation]:
        """Yield tables of `basket_recommendations.sql`. Each ranks the truncated baskets of the previous one again.

        The first `limit` + 2 candidates of each antecedent are sufficient for most baskets.
        """
        db, baskets, matches = self._transactions.db, batch.baskets, batch.matches
        max_position = limit and limit + 2
        while True:
            rank_lists = db.create_table(
                "analysis/recommend/basket_recommendations",
                baskets=baskets,
                matches=matches,
                candidates=self._candidates,
                limit=limit,
                max_position=max_position,
            )
            yield rank_lists
            truncated_tids = f"select tid from {rank_lists} where is_truncated"
            if not max_position or not db.fetch_scalar(f"select exists ({truncated_tids})"):
                return
            strategy_logger.debug("more candidates per antecedent")
            baskets = SqlRelation(f"(from {batch.baskets} where tid in ({truncated_tids}))")
            matches = SqlRelation(f"(from {batch.matches} where tid in ({truncated_tids}))")
            max_position *= 4
