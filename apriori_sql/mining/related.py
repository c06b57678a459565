"""Find each item's related items: the pairs with the highest weighted score. docs/related.md defines the score."""

from collections.abc import Callable
from dataclasses import dataclass

from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.counting.weighted import WEIGHT_SCALE, WeightedCounter
from apriori_sql.db.session import Session, SqlRelation, progress_logger
from apriori_sql.errors import LimitError
from apriori_sql.formatting import format_count
from apriori_sql.options.mining import MineOptions
from apriori_sql.store.registry import MAX_RELATED_RANK
from apriori_sql.transactions.constraints import ItemConstraints
from apriori_sql.transactions.rows import MAX_RELATED_ITEMS
from apriori_sql.transactions.transaction_set import TransactionSet

MIN_PAIR_COUNT = 2
_MAX_NAMED_TRANSACTIONS = 5

# Given (db, tuning, items, baskets), returns a table from `mining/related/top_pairs.sql`. Spark has its own.
type RelatedFunction = Callable[[Session, Tuning, SqlRelation, SqlRelation], SqlRelation]


@dataclass(frozen=True)
class RelatedItems:
    """The tables of `items.sql` and `top_pairs.sql` in `mining/related/`."""

    items: SqlRelation
    pairs: SqlRelation


def check_transaction_lengths(transactions: TransactionSet) -> None:
    """Raise LimitError, which names the longest, if a transaction has more than MAX_RELATED_ITEMS items."""
    rows = transactions.db.fetch_all(
        "mining/related/long_transactions",
        baskets=transactions.select_long_baskets(),
        item_dictionary=transactions.item_dictionary,
        max_items=MAX_RELATED_ITEMS,
        limit=_MAX_NAMED_TRANSACTIONS,
    )
    if rows:
        names = ", ".join(f"{transaction_id} ({item_count:,} items)" for transaction_id, item_count, _ in rows)
        raise LimitError(
            f"--related takes transactions of up to {MAX_RELATED_ITEMS:,} distinct items, and the source has "
            f"{format_count(rows[0][2], 'longer one')}: {names}. Leave those out with --where, or check --transaction."
        )


def find_related_items(
    transactions: TransactionSet, options: MineOptions, constraints: ItemConstraints | None, find_pairs: RelatedFunction
) -> RelatedItems:
    db, constraints = transactions.db, constraints or ItemConstraints({})
    progress_logger.info("Finding related items")
    source_items = db.render_subquery(
        "mining/related/source_items",
        items=constraints.annotate_items(db, transactions.items),
        item_dictionary=transactions.item_dictionary if transactions.ancestors else None,
        excluded_items=constraints.get_items("exclude"),
        has_required_consequent=bool(options.consequent_has),
        min_count=MIN_PAIR_COUNT,
    )
    items = transactions.rank_items(source_items)
    if not items.row_count:
        return RelatedItems(items, db.render_subquery("mining/related/no_pairs"))
    with db.temp_table_scope() as retained_tables:
        retained_tables.append(pairs := find_pairs(db, transactions.tuning, items, transactions.baskets))
    return RelatedItems(items, pairs)


def find_related_locally(db: Session, tuning: Tuning, items: SqlRelation, baskets: SqlRelation) -> SqlRelation:
    """Count the pairs in batches, and keep only each item's best ones, so that memory is bounded by the result."""
    counter = WeightedCounter(db, tuning, items, baskets)
    factors = compute_score_factors(db, items, counter.sum_item_weights())
    top_pairs, reduced_row_count, is_reduced = None, 0, True
    for pairs in counter.count_pair_batches(MIN_PAIR_COUNT):
        is_reduced = top_pairs is None
        top_pairs = db.append_relation(top_pairs, select_top_pairs(db, score_pairs(db, pairs, factors)))
        # Each batch may add a list for every item, so merge the lists whenever the table has doubled.
        if top_pairs.row_count > 2 * reduced_row_count + tuning.max_pair_buckets and not is_reduced:
            strategy_logger.debug("merged lists of related items")
            top_pairs, is_reduced = _merge_lists(db, top_pairs), True
            reduced_row_count = top_pairs.row_count
    assert top_pairs is not None
    return top_pairs if is_reduced else _merge_lists(db, top_pairs)


def compute_score_factors(db: Session, items: SqlRelation, item_weights: SqlRelation) -> SqlRelation:
    inputs = {"items": items, "item_weights": item_weights, "weight_scale": WEIGHT_SCALE}
    return db.create_table("mining/related/score_factors", **inputs)


def score_pairs(db: Session, pairs: SqlRelation, factors: SqlRelation) -> SqlRelation:
    return db.render_subquery("mining/related/scored_pairs", pairs=pairs, factors=factors)


def select_top_pairs(db: Session, scored_pairs: SqlRelation) -> SqlRelation:
    return db.render_subquery("mining/related/top_pairs", scored_pairs=scored_pairs, max_rank=MAX_RELATED_RANK)


def _merge_lists(db: Session, top_pairs: SqlRelation) -> SqlRelation:
    merged_pairs = db.copy_to_table("related", select_top_pairs(db, top_pairs))
    db.drop_tables(top_pairs)
    return merged_pairs
