"""An index from an itemset's hash key to its support, for the kept itemsets and their subsets."""

from typing import Any

from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import SqlRelation
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import FrequentItemsets
from apriori_sql.mining.itemsets import expand_nodes
from apriori_sql.mining.limits import UNBOUNDED, make_rule_limit_error
from apriori_sql.transactions.sources import INTEGER_TYPES


class HashCollisionError(Exception):
    """Two itemsets have the same key under the current hash seed."""


class SupportIndex:
    """`table` has (grp, support, codes, itemset_key) for `kept_itemsets` and, if `is_complete`, all their subsets.

    Otherwise, call `count_missing_supports` before a statement looks up subsets.
    """

    def __init__(
        self, context: MiningContext, frequent: FrequentItemsets, kept_itemsets: SqlRelation, hash_seed: int
    ) -> None:
        options = context.options
        self._context = context
        self._counter = frequent.counter
        self.hash_seed = hash_seed
        # Integer items are as small as codes, so they are decoded here. Others are decoded as the rules are stored.
        has_integer_items = context.transactions.statistics.item_type in INTEGER_TYPES
        self.itemset_column = "items" if has_integer_items else "codes"
        self._dictionary = frequent.dictionary if has_integer_items else None
        self.kept_itemsets = self.table = self._append_itemsets(None, kept_itemsets)
        self.rule_count_upper_bound, self.max_itemset_size = self._validate_table()
        # Every subset of a frequent itemset is frequent, and every subset of a generator is a generator.
        self.is_complete = not options.required_item_count and options.keep in ("all", "generators")
        if not self.is_complete:
            # Up to this size, expanding every frequent itemset costs less than counting subsets on demand.
            max_expanded_count = min(
                max(context.tuning.max_expansion_ratio * self.kept_itemsets.row_count, self.rule_count_upper_bound),
                context.limits.max_itemsets,
            )
            self.is_complete = not options.required_item_count and frequent.limit.itemset_count <= max_expanded_count
            strategy_logger.debug("all subsets" if self.is_complete else "needed subsets")
            indexed_itemsets = (
                expand_nodes(context.db, frequent.nodes, options.max_size) if self.is_complete else kept_itemsets
            )
            self.table = self._append_itemsets(None, indexed_itemsets)
            self._validate_table()

    @property
    def template_inputs(self) -> dict[str, Any]:
        """The inputs that a template needs to look up a support."""
        return {"supports": self.table, "hash_seed": self.hash_seed}

    def count_missing_supports(self, template: str, /, **inputs: Any) -> None:
        """Count the itemsets (grp, codes) that `template` selects and `table` lacks, and add them to `table`."""
        if self.is_complete:
            return
        db, limits = self._context.db, self._context.limits
        with db.temp_table_scope():
            itemsets = db.render_subquery(template, **inputs, **self.template_inputs)
            missing = db.create_table("mining/itemsets/missing_itemsets", itemsets=itemsets, **self.template_inputs)
            total_count = self.table.row_count + missing.row_count
            if total_count > self.kept_itemsets.row_count + limits.max_nodes:
                raise make_rule_limit_error(self._context.options, limits, total_count, is_stored=False)
            if missing.row_count:
                self.table = self._append_itemsets(self.table, self._counter.count_supports(missing))
                self._validate_table()

    def _append_itemsets(self, table: SqlRelation | None, itemsets: SqlRelation) -> SqlRelation:
        """Add `itemsets` with their keys to `table`, which is created if it is None."""
        return self._context.db.append_rows(
            table,
            "mining/itemsets/keyed_itemsets",
            itemsets=itemsets,
            hash_seed=self.hash_seed,
            dictionary=self._dictionary,
        )

    def _validate_table(self) -> tuple[float, int]:
        """Raise HashCollisionError if keys collide. Return (an upper bound on the rules, the largest itemset size)."""
        has_collision, rule_count_upper_bound, max_itemset_size = self._context.db.fetch_one(
            "mining/itemsets/index_statistics",
            itemsets=self.table,
            max_consequent=self._context.options.max_consequent or UNBOUNDED,
        )
        if has_collision:
            raise HashCollisionError
        return rule_count_upper_bound, max_itemset_size
