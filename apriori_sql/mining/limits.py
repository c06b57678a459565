"""Enforce --max-itemsets and --max-rules: raise an error once a lower bound on the result's size exceeds a limit."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from apriori_sql.db.session import Row, Session, SqlRelation
from apriori_sql.errors import LimitError
from apriori_sql.options.mining import DEFAULT_MAX_ITEMSETS, DEFAULT_MAX_RULES, MineOptions
from apriori_sql.transactions.transaction_set import TransactionSet

# The value of a size limit that is not set.
UNBOUNDED = 1_000_000_000


@dataclass(frozen=True)
class Limits:
    # Limits on the stored result.
    max_itemsets: int
    max_rules: int
    # Limits on intermediate work: the nodes of the search tree, and the rules that filters test.
    max_nodes: int
    max_tested_rules: int

    @classmethod
    def from_options(cls, options: MineOptions) -> Limits:
        return cls(
            max_itemsets=options.max_itemsets,
            max_rules=options.max_rules,
            max_nodes=max(options.max_itemsets, DEFAULT_MAX_ITEMSETS),
            max_tested_rules=max(options.max_rules, 4 * DEFAULT_MAX_RULES),
        )

    def tighten_limits(self, max_itemsets: int, max_rules: int) -> Limits:
        """Return limits that are no higher than these or the arguments, for a probe that should fail fast."""
        return Limits(
            max_itemsets=min(self.max_itemsets, max_itemsets),
            max_rules=min(self.max_rules, max_rules),
            max_nodes=min(self.max_nodes, 4 * max_itemsets),
            max_tested_rules=min(self.max_tested_rules, 16 * max_rules),
        )


class LimitExceededError(LimitError):
    """A LimitError whose message does not yet name the groups that contribute most to the result."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause, self.remedy = cause, remedy

    def add_group_names(
        self, db: Session, transactions: TransactionSet, thresholds: SqlRelation, options: MineOptions
    ) -> LimitError:
        """Return the error for the user, which names the first five of `self.group_ids`."""
        group_advice = ""
        if groups := describe_groups(db, transactions, thresholds, self.group_ids[:5]):
            descriptions = "; ".join(
                f"{name} ({transaction_count:,} transactions, minimum support count {min_count:,})"
                for name, transaction_count, min_count in groups
            )
            _, _, smallest_group_min_count = groups[0]
            suggested_min_count = 5 * max(smallest_group_min_count, 3)
            # Without --min-support, --min-count would replace the default support instead of adding a lower bound.
            support_option = "--min-support 1% " if options.effective_support and not options.min_support else ""
            group_advice = (
                f" Largest contributors: {descriptions}. Set {support_option}--min-count {suggested_min_count} "
                "to raise the threshold of small groups; no group is excluded."
            )
        error = LimitError(f"{self.cause}{group_advice} {self.remedy}")
        error.group_ids = self.group_ids
        return error


def describe_groups(
    db: Session, transactions: TransactionSet, thresholds: SqlRelation, group_ids: tuple[int, ...]
) -> list[Row]:
    """Return (name, transactions, min_count) for each of `group_ids`, smallest first. Without --by, return []."""
    group_columns = transactions.rows.group_columns
    if not group_columns:
        return []
    return db.fetch_all(
        "mining/search/group_names",
        groups=transactions.groups,
        thresholds=thresholds,
        group_columns=group_columns,
        group_ids=group_ids,
    )


@contextmanager
def annotate_limit_error(db: Session, relation: SqlRelation, log2_weight: str) -> Iterator[None]:
    """Catch LimitExceededError, set its `groups` to those that contribute most to `relation`, and re-raise.

    `log2_weight` is a SQL expression: each row of `relation` represents 2**log2_weight itemsets or rules.
    """
    try:
        yield
    except LimitExceededError as error:
        if not error.group_ids:
            rows = db.fetch_all("mining/search/largest_groups", relation=relation, log2_weight=log2_weight)
            error.group_ids = tuple(group_id for (group_id,) in rows)
        raise


def _format_large_count(count: int) -> str:
    if count < 10**9:
        return f"{count:,}"
    approximation = f"about 2^{round(math.log2(count))}"
    return f"{count:,} ({approximation})" if count < 10**15 else approximation


def make_rule_limit_error(
    options: MineOptions, limits: Limits, rule_count: int, is_stored: bool = True
) -> LimitExceededError:
    """Return the error for at least `rule_count` rules: rules to store if `is_stored`, and otherwise rules to test."""
    count_text = _format_large_count(rule_count)
    if not is_stored:
        cause = f"This run would have to test at least {count_text} rules, which is too many."
    elif options.top and limits.max_rules < options.max_rules:
        cause = f"--top {options.top} would give at least {count_text} rules, because so many tie at one count."
    else:
        cause = f"This run has at least {count_text} rules, and --max-rules is {limits.max_rules:,}."
    remedies = [f"Raise --min-confidence or {_format_support_options(options)}", "set --max-size"]
    if options.max_consequent != 1 and options.can_set(max_consequent=1):
        remedies.append("set --max-consequent 1")
    if options.can_set(rules=False):
        remedies.append("use --no-rules")
    return LimitExceededError(cause, f"{', '.join(remedies)}, or raise --max-rules.")


def _format_support_options(options: MineOptions) -> str:
    return "--min-count, the floor of --top" if options.top else "--min-support or --min-count"


class ItemsetLimit:
    """Running totals of the search's nodes and of the itemsets that they represent, checked against the limits."""

    def __init__(self, options: MineOptions, limits: Limits) -> None:
        self._options, self._limits = options, limits
        # Like the levels of the search, this size does not count the required items.
        self._max_size = (options.max_size or UNBOUNDED) - options.required_item_count
        # Whether an itemset is closed or maximal depends on the itemsets that have one more item.
        self.max_depth = self._max_size + (options.keep in ("closed", "maximal"))
        # With --keep all, the limit applies to `itemset_count`, and otherwise to `node_count`.
        self.counts_itemsets = options.keep == "all"
        self.max_count = limits.max_itemsets if self.counts_itemsets else limits.max_nodes
        self.itemset_count = 0
        self.node_count = 0

    @property
    def remaining_capacity(self) -> int:
        return self.max_count - (self.itemset_count if self.counts_itemsets else self.node_count)

    def copy_for_shard(self) -> ItemsetLimit:
        """Return the same limit with zero totals, and without the options that may be unpicklable data frames."""
        return ItemsetLimit(replace(self._options, taxonomy=None, join=()), self._limits)

    def record_nodes(
        self, level: int, node_count: int, prefix_count: int, inherited_perfect_count: int, perfect_extension_count: int
    ) -> None:
        """Add `node_count` new nodes of `level`, which extend `prefix_count` prefixes, to the totals.

        A node with p perfect extensions represents 2**p itemsets, or fewer under --max-size. Each prefix was recorded
        with `inherited_perfect_count` of them, and is now known to have `perfect_extension_count`. For example, if {a}
        gets the perfect extension b and the node {a, c}, the prefix adds {a, b} and the node adds {a, c} and {a, b, c}.
        """
        remaining_size = self._max_size - level
        itemsets_per_node = _count_subsets(perfect_extension_count, remaining_size)
        itemsets_per_prefix = _count_subsets(perfect_extension_count, remaining_size + 1)
        recorded_per_prefix = _count_subsets(inherited_perfect_count, remaining_size + 1)
        self.node_count += node_count
        self.itemset_count += node_count * itemsets_per_node
        self.itemset_count += prefix_count * (itemsets_per_prefix - recorded_per_prefix)

    def check_totals(self) -> None:
        self._check_counts(self.itemset_count, self.node_count)

    def check_pairs(self, pair_count: int) -> None:
        """Check the totals plus `pair_count` frequent pairs that have not been recorded yet."""
        self._check_counts(self.itemset_count + pair_count, self.node_count + pair_count)

    def check_stored_count(self, itemset_count: int) -> None:
        """Raise LimitExceededError if `itemset_count` exceeds --max-itemsets."""
        max_itemsets = self._limits.max_itemsets
        if itemset_count > max_itemsets:
            count_text = _format_large_count(itemset_count)
            raise self._make_error(
                f"This run has at least {count_text} itemsets, and --max-itemsets is {max_itemsets:,}."
            )

    def _check_counts(self, itemset_count: int, node_count: int) -> None:
        if self.counts_itemsets:
            self.check_stored_count(itemset_count)
        elif node_count > self.max_count:
            raise self._make_error(
                f"To find what --keep {self._options.keep} keeps, the search would visit over {self.max_count:,} "
                "itemsets."
            )

    def _make_error(self, cause: str) -> LimitExceededError:
        remedies = [f"Raise {_format_support_options(self._options)}", "set --max-size"]
        if self.counts_itemsets and self._options.can_set(keep="maximal"):
            remedies.append("use --keep closed or maximal")
        return LimitExceededError(cause, f"{', '.join(remedies)}, or raise --max-itemsets.")


def _count_subsets(item_count: int, max_size: int) -> int:
    """Return the number of subsets of `item_count` items that have at most `max_size` items."""
    if max_size >= item_count:
        return 1 << item_count
    return sum(math.comb(item_count, size) for size in range(max_size + 1))
