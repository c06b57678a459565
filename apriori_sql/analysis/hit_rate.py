"""`evaluate --offers`: a leave-one-out test of how often the recommendations include a basket's held-out item."""

from dataclasses import replace
from typing import NamedTuple

from apriori_sql.analysis.recommender import Recommender, create_recommender
from apriori_sql.analysis.related_recommender import RelatedRecommender
from apriori_sql.db.session import SqlRelation
from apriori_sql.store.stored_run import StoredRun
from apriori_sql.transactions.item_dictionary import RunEncoding
from apriori_sql.transactions.transaction_set import TransactionSet


class HitRates(NamedTuple):
    """The hit rate of the run's recommendations, and that of the baseline, which recommends only popular items."""

    recommended: float
    popular: float


def build_leave_one_out(transactions: TransactionSet) -> SqlRelation:
    """Return the baskets of two or more items, each with one item moved to the column `held_out_item`.

    This reads the source, so call it inside `run.open_snapshot()`.
    """
    rows = transactions.rows
    remaining_rows = replace(
        rows,
        table=transactions.db.render_subquery("analysis/hit_rate/leave_one_out", rows=rows),
        passthrough_columns=["held_out_item"],
        mapping=replace(rows.mapping, value=None),
    )
    return transactions.build_baskets(remaining_rows, with_ids=True)


def compute_hit_rates(
    run: StoredRun, transactions: TransactionSet, encoding: RunEncoding, test_baskets: SqlRelation, limit: int
) -> HitRates:
    """Return the hit rates for `limit` recommendations per basket. `test_baskets` is from `build_leave_one_out`."""
    db = run.db

    def compute_hit_rate(recommender: Recommender | RelatedRecommender) -> float:
        hit_count = 0
        with db.temp_table_scope():
            for batch in recommender.query_top_recommendations(test_baskets, ["held_out_item"], limit):
                (batch_hit_count,) = db.fetch_one(
                    "analysis/hit_rate/hit_count",
                    basket_recommendations=batch,
                    candidates=recommender.candidates,
                    item_dictionary=transactions.item_dictionary,
                )
                hit_count += batch_hit_count
        return hit_count / test_baskets.row_count

    # A taxonomy category is never held out, so recommending categories would unfairly lower the baseline.
    items = run.get_table("items")
    if run.ancestors:
        items = SqlRelation(f"(select * from {items} where item not in (select ancestor from {run.ancestors}))")
    no_rules = SqlRelation(f"(select * from {run.get_table('rules')} where false)")
    popular_reasons = db.render_subquery(
        "store/macro/reasons", rules=no_rules, pairs=None, fallback_items=items, by=run.by
    )
    return HitRates(
        compute_hit_rate(create_recommender(run, transactions, encoding, use_fallback=True)),
        compute_hit_rate(Recommender(transactions, encoding, popular_reasons)),
    )
