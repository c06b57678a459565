"""Suggest, from the data, the options that would give a non-empty result."""

from dataclasses import dataclass, replace
from fractions import Fraction

from apriori_sql.db.session import Row, progress_logger
from apriori_sql.errors import LimitError
from apriori_sql.formatting import format_rounded_down
from apriori_sql.mining.candidate_rules import ALL_KEYS, find_confident_rules
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.limits import describe_groups
from apriori_sql.mining.supports import HashCollisionError
from apriori_sql.mining.thresholds import MiningResult, mine_at_thresholds
from apriori_sql.options.base import format_flag
from apriori_sql.options.mining import MineOptions

# If a probe exceeds this many itemsets, the hint is generic.
MAX_PROBE_ITEMSETS = 1_000_000


@dataclass(frozen=True)
class Hint:
    """Advice for an empty result. `group` names the --by group that its figures are from, if any."""

    text: str
    group: str | None = None


def find_hint(context: MiningContext, result: MiningResult) -> Hint | None:
    """Return advice if the run has no rules or, with --no-rules, no itemsets. This may mine again at lower counts."""
    db, options = context.db, context.options
    has_itemsets = bool(result.frequent.limit.itemset_count if options.keep == "all" else result.itemsets.row_count)
    if _has_rules(context, result) or (has_itemsets and not options.rules):
        return None
    if has_itemsets and options.max_size == 1:
        return Hint("A rule needs two items, and --max-size is 1.")
    progress_logger.info("Looking for thresholds that would give a result")
    checkpoint = db.create_checkpoint()
    try:
        hint = _find_confidence_hint(context, result) or _find_support_hint(context, result)
    except LimitError, HashCollisionError:
        hint = Hint(f"Try a lower {'--min-support' if options.effective_support else '--min-count'}.")
    db.restore_checkpoint(checkpoint)
    return hint


def _has_rules(context: MiningContext, result: MiningResult) -> bool:
    if not result.rules:
        return False
    if result.rules.has_antecedents:
        # This relation is a query that has not run yet, so it has no row count.
        return bool(context.db.fetch_scalar(f"select exists(from {result.rules.relation})"))
    return bool(result.rules.relation.row_count)


def _describe_group(context: MiningContext, result: MiningResult, group_id: int) -> tuple[str | None, str]:
    """Return the name of a group and a phrase that mentions it, or (None, "") for a run without --by."""
    groups = describe_groups(context.db, context.transactions, result.frequent.thresholds, (group_id,))
    return (groups[0][0], f" of the group {groups[0][0]}") if groups else (None, "")


def _find_confidence_hint(context: MiningContext, result: MiningResult) -> Hint | None:
    """Return advice on --min-confidence or the rule filters, or None if the itemsets give no candidate rule."""
    if not result.rules:
        return None
    db, options = context.db, context.options
    # An itemset's most confident rule has the shortest allowed consequent, and max_rules=-1 stops after that level.
    levels = find_confident_rules(context, result.frequent, result.rules.supports, ALL_KEYS, Fraction(0), max_rules=-1)
    rows = db.fetch_all("mining/hints/most_confident_rule", rules=db.build_union(levels))
    if not rows:
        return None
    group_id, support_count, antecedent_count = rows[0]
    max_confidence = Fraction(support_count, antecedent_count)
    if max_confidence < options.min_confidence:
        group, group_phrase = _describe_group(context, result, group_id)
        confidence = format_rounded_down(max_confidence)
        return Hint(
            f"The best confidence{group_phrase} is {confidence}: try --min-confidence {confidence} or lower.", group
        )
    non_defaults = options.get_non_defaults()
    filter_flags = [format_flag(name) for name in ("min_lift", "max_p_value", "non_redundant") if name in non_defaults]
    failed_filters = " or ".join(filter_flags) or "the other options"
    return Hint(f"Some rules are confident enough, but none passes {failed_filters}. Loosen that.")


def _find_support_hint(context: MiningContext, result: MiningResult) -> Hint:
    options = context.options
    pair_occurrence_count = context.transactions.statistics.pair_occurrence_count
    if not pair_occurrence_count:
        return Hint("No transaction holds two items, so no support gives a rule. Check --transaction and --item.")
    # At a count of 1 every pair of every basket is frequent, and there may be hundreds of millions.
    lowest_count = 1 if pair_occurrence_count <= MAX_PROBE_ITEMSETS else 2
    pair = _find_most_frequent_pair(context, result, lowest_count)
    if pair is None:
        cause = "No transaction holds two items" if lowest_count == 1 else "No two transactions share two items"
        if context.constraints or options.across:
            return Hint(f"{cause} that the item options allow together. Loosen them.")
        return Hint(f"{cause}, so no support gives a rule worth having. Check --transaction and --item.")
    group_id, support_count, transaction_count, items, item_supports = pair
    min_count = max(options.effective_support * transaction_count, options.min_count or 1, 2 if options.top else 1)
    if support_count >= min_count:
        return Hint("Pairs are frequent, but --keep, --max-size or the item options leave none to split. Loosen them.")
    # The rarest item is the best antecedent, unless the item options choose the sides.
    confidence = Fraction(support_count, max(item_supports) if context.constraints else min(item_supports))
    group, group_phrase = _describe_group(context, result, group_id)
    return Hint(
        f"The most frequent pair, {' + '.join(items)}, is in {support_count:,} of {transaction_count:,} transactions"
        f"{group_phrase}: try {_format_thresholds(options, support_count, transaction_count, confidence)}.",
        group,
    )


def _find_most_frequent_pair(context: MiningContext, result: MiningResult, lowest_count: int) -> Row | None:
    """Return the row of `most_frequent_pair.sql`, lowering the support counts down to `lowest_count` to find one."""
    db, options = context.db, context.options
    min_counts = [row[0] for row in db.fetch_sql(f"select min_count from {result.frequent.thresholds} order by grp")]
    probe_options = MineOptions(
        max_size=max(2, options.required_item_count),
        rules=False,
        antecedent_has=options.antecedent_has,
        consequent_has=options.consequent_has,
        across=options.across,
    )
    probe = replace(context, options=probe_options, limits=context.limits.tighten_limits(MAX_PROBE_ITEMSETS, 0))
    while True:
        checkpoint = db.create_checkpoint()
        probe_result = mine_at_thresholds(probe, min_counts)
        rows = db.fetch_all(
            "mining/hints/most_frequent_pair",
            itemsets=probe_result.itemsets,
            thresholds=probe_result.frequent.thresholds,
            items=probe_result.frequent.items,
        )
        db.restore_checkpoint(checkpoint)
        if rows:
            return rows[0]
        if max(min_counts) <= lowest_count:
            return None
        min_counts = [max(min_count // 4, min(min_count, lowest_count)) for min_count in min_counts]


def _format_thresholds(options: MineOptions, support_count: int, transaction_count: int, confidence: Fraction) -> str:
    """Return the options to change so that a rule with this `support_count` and `confidence` passes."""
    changes = []
    if support_count < options.effective_support * transaction_count:
        changes.append(f"--min-support {format_rounded_down(Fraction(support_count, transaction_count))}")
    if support_count < (options.min_count or 1) or options.top:
        changes.append(f"--min-count {support_count}")
    if options.rules and confidence < options.min_confidence:
        changes.append(f"--min-confidence {format_rounded_down(confidence)}")
    return " ".join(changes) + (" in place of --top" if options.top and support_count == 1 else " or lower")
