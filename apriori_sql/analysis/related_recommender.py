"""Computes recommendations for many baskets from NAME_related: each item's score is summed over the basket."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from apriori_sql.counting.encoding import slice_baskets
from apriori_sql.counting.pairs import split_range
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.store.registry import MAX_RELATED_RANK
from apriori_sql.transactions.item_dictionary import RunEncoding
from apriori_sql.transactions.transaction_set import TransactionSet


class RelatedRecommender:
    """`related` is from `store/related_rows.sql`, and `popular_reasons` has the items that fill a short list."""

    def __init__(
        self, transactions: TransactionSet, encoding: RunEncoding, related: SqlRelation, popular_reasons: SqlRelation
    ) -> None:
        self._db, self._tuning = transactions.db, transactions.tuning
        self.candidates = self._db.create_table(
            "analysis/recommend/related_candidates",
            related=encoding.add_group_ids(related),
            popular_reasons=encoding.add_group_ids(popular_reasons),
            run_items=encoding.items,
        )

    def query_top_recommendations(
        self, baskets: SqlRelation, columns: Sequence[str], limit: int | None
    ) -> Iterator[SqlRelation]:
        """Yield a query for each batch of `baskets`: `columns` and `global_ranks` of those with a recommendation."""
        assert limit is not None
        db, inputs = self._db, {"candidates": self.candidates, "limit": limit}
        basket_length = db.fetch_scalar(f"select coalesce(avg(len(item_ids)), 0) + 1 from {baskets}")
        slice_size = max(int(self._tuning.max_slice_occurrences / basket_length), 1)
        for tids in split_range(range(baskets.row_count), slice_size):
            progress_logger.info("Scoring baskets (%s of %s)", f"{tids.start:,}", f"{baskets.row_count:,}")
            batch = slice_baskets(db, baskets, tids)
            # The first entries of the lists settle most baskets. The others are scored again with whole lists.
            template = "analysis/recommend/related_shortlist"
            shortlist = db.create_table(template, baskets=batch, depth=min(2 * limit + 2, MAX_RELATED_RANK), **inputs)
            unsettled = replace(
                batch, sql=f"(from {batch} where tid in (select tid from {shortlist} where item_id = 0))"
            )
            complete_shortlist = db.append_rows(
                shortlist, template, baskets=unsettled, depth=MAX_RELATED_RANK, **inputs
            )
            if complete_shortlist.row_count > shortlist.row_count:
                strategy_logger.debug("whole lists of related items")
            yield db.render_subquery(
                "analysis/recommend/related_recommendations",
                baskets=batch,
                shortlist=complete_shortlist,
                columns=columns,
                **inputs,
            )
            db.drop_tables(shortlist)
