"""Generate the rules in batches of itemsets, and enforce the limits on their number."""

from dataclasses import dataclass

from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.mining.candidate_rules import ALL_KEYS, find_confident_rules, query_single_consequent_rules
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.filters import RuleFilter
from apriori_sql.mining.frequent import FrequentItemsets
from apriori_sql.mining.itemsets import expand_nodes
from apriori_sql.mining.limits import UNBOUNDED, annotate_limit_error, make_rule_limit_error
from apriori_sql.mining.supports import SupportIndex


@dataclass(frozen=True)
class RuleSet:
    """The rules that pass every test.

    `relation` has (grp, itemset_key, antecedent_key, support, antecedent_count), and `supports` resolves those keys.
    If `has_antecedents`, it is a query that has not run yet, and also has `antecedent` and `last_consequent_item`.
    """

    relation: SqlRelation
    supports: SupportIndex
    has_antecedents: bool = False


def check_rule_lower_bound(context: MiningContext, frequent: FrequentItemsets, kept_itemsets: SqlRelation) -> None:
    """Raise LimitExceededError if supports and perfect extensions alone prove that there are too many rules."""
    db, options = context.db, context.options
    if options.max_consequent or options.keep == "generators" or context.constraints:
        return
    max_confident_rules = _get_max_confident_rules(context)
    # n items give 2^n itemsets and at most 3^n rules, so the squared itemset count is an upper bound.
    if options.keep == "all" and frequent.limit.itemset_count**2 <= max_confident_rules:
        return
    inputs = {"items": frequent.items, "min_confidence": options.min_confidence}
    if options.keep == "all":
        max_size = options.max_size or UNBOUNDED
        (lower_bound,) = db.fetch_one(
            "mining/rules/rule_count_lower_bound", nodes=frequent.nodes, max_size=max_size, **inputs
        )
    else:
        (lower_bound,) = db.fetch_one("mining/rules/closed_rule_count_lower_bound", itemsets=kept_itemsets, **inputs)
    if lower_bound > max_confident_rules:
        # A path item doubles a node's rules. A perfect extension triples them, and 3 is about 2^1.6.
        with annotate_limit_error(db, frequent.nodes, "len(path) + 1.6 * len(perfect_codes)"):
            raise make_rule_limit_error(options, context.limits, int(lower_bound), is_stored=not options.filters_rules)


def check_variant_rule_count(context: MiningContext, frequent: FrequentItemsets, hash_seed: int) -> None:
    """Raise LimitExceededError if the rules of the distinct itemsets, times their variants, are too many."""
    db, options, variants = context.db, context.options, frequent.variants
    max_rules = _get_max_confident_rules(context)
    if not variants or options.keep != "all" or context.constraints or frequent.limit.itemset_count**2 <= max_rules:
        return
    with db.temp_table_scope():
        itemsets = expand_nodes(db, variants.distinct_nodes, options.max_size)
        supports = SupportIndex(context, frequent, itemsets, hash_seed)
        # These levels stop at a size that fits in memory. What they have by then is still a lower bound.
        max_rows = context.tuning.max_buffered_rules
        rules = db.build_union(
            find_confident_rules(context, frequent, supports, ALL_KEYS, options.min_confidence, max_rows)
        )
        rule_counts = variants.add_variant_counts(
            db, db.render_subquery("mining/rules/itemset_rule_counts", rules=rules, supports=supports.table)
        )
        rule_count = db.fetch_scalar(f"select coalesce(sum(rule_count * variant_count), 0) from {rule_counts}")
        if rule_count > max_rules:
            with annotate_limit_error(db, rule_counts, "log2(rule_count * variant_count)"):
                raise make_rule_limit_error(
                    options, context.limits, int(rule_count), is_stored=not options.filters_rules
                )


def generate_rules(context: MiningContext, frequent: FrequentItemsets, supports: SupportIndex) -> RuleSet:
    options, limits = context.options, context.limits
    is_single_level = options.max_consequent == 1 and not context.constraints and not options.filters_rules
    if is_single_level and supports.is_complete and supports.rule_count_upper_bound <= limits.max_rules:
        # No later step needs a table of these rules, and they cannot exceed the limit, so they stream into NAME_rules.
        strategy_logger.debug("rules in one statement")
        return RuleSet(query_single_consequent_rules(context, frequent, supports), supports, has_antecedents=True)
    with annotate_limit_error(context.db, supports.kept_itemsets, "len(codes)"):
        rule_filter = RuleFilter(context, frequent, supports)
        rules = _generate_rules_in_batches(context, frequent, supports, rule_filter)
        rules = rule_filter.apply_deferred_tests(rules)
        if rules.row_count > limits.max_rules:
            raise make_rule_limit_error(options, limits, rules.row_count)
    if not options.filters_rules:
        # With filters, `filter_batch` has already counted the consequents.
        supports.count_missing_supports("mining/rules/consequents", rules=rules)
    return RuleSet(rules, supports)


def _get_max_confident_rules(context: MiningContext) -> int:
    """Return the limit on confident rules, which is higher if filters may remove some before they are stored."""
    return context.limits.max_tested_rules if context.options.filters_rules else context.limits.max_rules


def _generate_rules_in_batches(
    context: MiningContext, frequent: FrequentItemsets, supports: SupportIndex, rule_filter: RuleFilter
) -> SqlRelation:
    """Process the itemsets in ranges of their keys. Keys are uniform, so a range's width controls the batch size."""
    db, tuning, options, limits = context.db, context.tuning, context.options, context.limits
    max_confident_rules = _get_max_confident_rules(context)
    # With --adjust, the deferred tests may still remove rules that pass `filter_batch`.
    max_passing_rules = max_confident_rules if options.adjust != "none" else limits.max_rules
    # The redundancy test generates several generalizations of each rule.
    target_batch_size = max(tuning.rules_per_batch // (8 if options.non_redundant else 1), 1)

    def generate_batch(key_range: range, earlier_count: int) -> tuple[int, list[SqlRelation]]:
        """Return the batch's confident rule count and its passing rules. `earlier_count` is charged to the limit."""
        remaining_capacity = max_confident_rules - earlier_count
        levels = find_confident_rules(
            context, frequent, supports, key_range, options.min_confidence, remaining_capacity
        )
        batch_size = sum(level.row_count for level in levels)
        if batch_size > remaining_capacity:
            raise make_rule_limit_error(
                options, limits, earlier_count + batch_size, is_stored=not options.filters_rules
            )
        return batch_size, rule_filter.filter_batch(levels)

    upper_bound = max(supports.rule_count_upper_bound, 1)
    key_count = ALL_KEYS.stop
    keys_per_itemset = key_count // max(supports.kept_itemsets.row_count, 1)
    range_width = max(int(key_count * min(target_batch_size / upper_bound, 1)), keys_per_itemset)
    range_start = confident_count = passing_count = 0
    rule_tables: list[SqlRelation] = []
    postponed_ranges = []
    while range_start < key_count:
        progress_logger.info("Making rules (%s so far)", f"{passing_count:,}")
        key_range = range(range_start, min(range_start + range_width, key_count))
        batch_size, batch_tables = generate_batch(key_range, confident_count)
        confident_count += batch_size
        passing_count += sum(table.row_count for table in batch_tables)
        if passing_count > max_passing_rules:
            raise make_rule_limit_error(options, limits, passing_count)
        # While the limit can still be exceeded, count further batches and drop them, so that a failing run uses
        # little memory. They are generated again below.
        if upper_bound > max_passing_rules and passing_count > tuning.max_buffered_rules and key_range.stop < key_count:
            strategy_logger.debug("postponed rules")
            postponed_ranges.append(key_range)
            db.drop_tables(*batch_tables)
        else:
            strategy_logger.debug("batches of rules" if range_start else "rules")
            rule_tables += batch_tables
        growth_factor = min(max(target_batch_size / max(batch_size, 1), 0.5), 4)
        range_start, range_width = key_range.stop, int(range_width * growth_factor) + 1
    for key_range in postponed_ranges:
        _, batch_tables = generate_batch(key_range, earlier_count=0)
        rule_tables += batch_tables
    return db.build_union(rule_tables)
