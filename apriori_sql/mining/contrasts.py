"""Select the itemsets that distinguish the target from the other transactions. docs/compare.md defines them.

The levelwise search finds the target's frequent itemsets. Each round then selects one, and subtracts the transactions
that it covers from the counts of all of them, so that every transaction is counted at most twice.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.encoding import slice_baskets
from apriori_sql.counting.pairs import split_range
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.errors import AprioriError, LimitError
from apriori_sql.mining.itemsets import expand_nodes
from apriori_sql.mining.limits import ItemsetLimit, LimitExceededError, Limits
from apriori_sql.mining.search import SearchSpace, search_itemsets
from apriori_sql.options.comparing import CompareOptions
from apriori_sql.options.mining import MineOptions
from apriori_sql.store.comparison import ComparisonSizes
from apriori_sql.transactions.constraints import ItemConstraints
from apriori_sql.transactions.transaction_set import TransactionSet

_MIN_COUNT = 2
# Six times the product of two totals must fit in DuckDB's 128-bit integers.
_MAX_TOTAL_WEIGHT = 2**62


class _Selection(NamedTuple):
    """A row of `mining/contrasts/best_candidate.sql`. The counts are among the transactions not covered before."""

    candidate_id: int
    item_ids: list[int]
    strength: float
    target_count: int
    other_count: int


@dataclass(frozen=True)
class Contrasts:
    """`query` gives the rows of NAME_contrasts."""

    query: str
    sizes: ComparisonSizes
    transaction_count: int
    distinct_item_count: int


class ContrastMiner:
    def __init__(self, transactions: TransactionSet, options: CompareOptions) -> None:
        self._db, self._tuning, self._transactions, self._options = (
            transactions.db,
            transactions.tuning,
            transactions,
            options,
        )
        self._read_sides()

    def find_contrasts(self) -> Contrasts:
        db, options = self._db, self._options
        item_counts = db.create_table(
            "mining/contrasts/item_counts", baskets=self._select_sides(self._transactions.baskets)
        )
        items = db.create_table("mining/contrasts/items", items=self._select_allowed_items(), item_counts=item_counts)
        candidates = self._mine_target(items)
        progress_logger.info("Counting %s itemsets in the other transactions", f"{candidates.row_count:,}")
        other_counts = self._count_candidates(candidates, self._transactions.baskets, is_target=False)
        counts = total_counts = db.create_table(
            "mining/contrasts/total_counts", candidates=candidates, other_counts=other_counts, items=items
        )
        selections: list[_Selection] = []
        while (best := self._select_best(candidates, counts, selections, items.row_count)) and (
            len(selections) < options.max_contrasts
        ):
            selections.append(best)
            progress_logger.info("Looking for contrast %d", len(selections) + 1)
            counts = self._subtract_covered(candidates, counts, selections)
        query = db.render_sql(
            "mining/publish/contrasts",
            selections=selections,
            counts=total_counts,
            labeled_items=db.render_subquery(
                "mining/publish/labeled_items", items=items, shown_items=items, has_labels=bool(options.label)
            ),
            target_total=self._target_total,
            other_total=self._other_total,
        )
        sizes = ComparisonSizes(self._target_total, self._other_total, has_reached_limit=best is not None)
        return Contrasts(query, sizes, self._basket_count, items.row_count)

    def _read_sides(self) -> None:
        """Set the totals of both sides and the weights' unit. Raise AprioriError for bad weights or an empty side."""
        options = self._options
        totals = self._db.fetch_one(
            "mining/contrasts/side_totals",
            baskets=self._transactions.baskets,
            has_weights=bool(options.weight),
            max_weight=_MAX_TOTAL_WEIGHT,
        )
        self._basket_count, self._target_total, self._other_total, invalid_weight, self._weight_unit = totals
        if invalid_weight is not None:
            raise AprioriError(
                f"--weight {options.weight} must be a whole number from 0 to 2^62, and one transaction has "
                f"{invalid_weight}. Correct it, or round or scale the weights in --query."
            )
        if self._target_total + self._other_total > _MAX_TOTAL_WEIGHT:
            raise AprioriError(f"The total of --weight {options.weight} exceeds 2^62. Scale it down in --query.")
        if not (self._target_total and self._other_total):
            condition = " with a positive weight" if options.weight else ""
            raise AprioriError(
                f"--target {options.target!r} is {'false' if self._target_total else 'true'} for no transaction"
                f"{condition}, so there is nothing to compare. Check the condition and --where."
            )

    def _select_sides(self, baskets: SqlRelation, is_target: bool | None = None) -> SqlRelation:
        inputs = {"baskets": baskets, "has_weights": bool(self._options.weight), "is_target": is_target}
        return self._db.render_subquery("mining/contrasts/side_baskets", **inputs)

    def _select_allowed_items(self) -> SqlRelation:
        db, transactions = self._db, self._transactions
        item_options = MineOptions(exclude=self._options.exclude)
        constraints = ItemConstraints.resolve(
            db, transactions.items, item_options, transactions.rows.is_case_merged, must_match=True
        )
        return db.render_subquery(
            "mining/search/allowed_items", items=constraints.annotate_items(db, transactions.items)
        )

    def _mine_target(self, items: SqlRelation) -> SqlRelation:
        """Return the table of `candidates.sql`, and set the items for the counters."""
        db, options = self._db, self._options
        min_count = max(math.ceil(options.min_support * self._target_total), _MIN_COUNT)
        thresholds = SqlRelation(
            f"(select 0 as grp, {self._target_total}::bigint as transactions, {min_count}::bigint as min_count)"
        )
        frequent_items = db.create_table(
            "apriori/frequent_items",
            items=SqlRelation(f"(select * exclude (code) from {items})"),
            thresholds=thresholds,
        )
        self._counter_items = db.copy_to_table(
            "counter_items",
            f"(select * replace (basket_count as support, {self._basket_count} as transactions) from {frequent_items})",
        )
        prefixes = db.render_subquery("mining/search/empty_prefixes", thresholds=thresholds)
        space = SearchSpace(
            frequent_items, prefixes, has_required_items=False, has_categories=False, ancestor_pairs=None
        )
        search_options = MineOptions(max_size=options.max_size, max_itemsets=options.max_itemsets)
        limit = ItemsetLimit(search_options, Limits.from_options(search_options))
        with db.temp_table_scope() as retained_tables:
            try:
                counter = self._create_counter(self._transactions.baskets, is_target=True)
                nodes = search_itemsets(counter, space, limit).nodes
            except LimitExceededError as error:
                raise LimitError(
                    f"{error.cause} Raise --min-support, lower --max-size, or raise --max-itemsets."
                ) from None
            itemsets = expand_nodes(db, nodes, options.max_size)
            retained_tables.append(
                candidates := db.create_table("mining/contrasts/candidates", itemsets=itemsets, items=frequent_items)
            )
        return candidates

    def _create_counter(self, baskets: SqlRelation, is_target: bool) -> SupportCounter:
        side_baskets = self._select_sides(baskets, is_target)
        return SupportCounter(self._db, self._tuning, self._counter_items, side_baskets, self._weight_unit)

    def _count_candidates(self, candidates: SqlRelation, baskets: SqlRelation, is_target: bool) -> SqlRelation | None:
        """Return partial sums (itemset, support) of the longer candidates, on one side of the table `baskets`."""
        db, counts = self._db, None
        mean_length = self._transactions.item_counts.fingerprint.rows / self._transactions.baskets.row_count
        slice_size = math.ceil(self._tuning.occurrences_per_slice / mean_length)
        for tids in split_range(range(baskets.row_count), slice_size):
            strategy_logger.debug("slices of compared baskets" if tids.start else "compared baskets")
            with db.temp_table_scope() as retained_tables:
                counter = self._create_counter(slice_baskets(db, baskets, tids), is_target)
                if supports := counter.count_partial_supports(candidates):
                    counts = db.append_relation(counts, supports)
                retained_tables.append(counts)
        return counts

    def _select_best(
        self, candidates: SqlRelation, counts: SqlRelation, selections: list[_Selection], item_count: int
    ) -> _Selection | None:
        rows = self._db.fetch_all(
            "mining/contrasts/best_candidate",
            candidates=candidates,
            counts=counts,
            target_total=self._target_total - sum(selection.target_count for selection in selections),
            other_total=self._other_total - sum(selection.other_count for selection in selections),
            first_strength=selections[0].strength if selections else 0.0,
            item_count=item_count,
            max_size=self._options.max_size,
        )
        return _Selection(*rows[0]) if rows else None

    def _subtract_covered(
        self, candidates: SqlRelation, counts: SqlRelation, selections: list[_Selection]
    ) -> SqlRelation:
        """Return `counts` without the transactions that the last of `selections` is the first to cover."""
        db = self._db
        with db.temp_table_scope() as retained_tables:
            covered = db.create_table(
                "mining/contrasts/covered_baskets", baskets=self._transactions.baskets, selections=selections
            )
            remaining_counts = db.create_table(
                "mining/contrasts/remaining_counts",
                counts=counts,
                item_counts=db.render_subquery("mining/contrasts/item_counts", baskets=self._select_sides(covered)),
                target_counts=self._count_candidates(candidates, covered, is_target=True),
                other_counts=self._count_candidates(candidates, covered, is_target=False),
            )
            retained_tables.append(remaining_counts)
        if len(selections) > 1:
            db.drop_tables(counts)
        return remaining_counts
