"""Apriori's steps 5 to 7: find the confident rules of the kept itemsets, growing consequents level by level."""

from fractions import Fraction

from apriori_sql.db.session import SqlRelation
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import FrequentItemsets
from apriori_sql.mining.limits import UNBOUNDED
from apriori_sql.mining.supports import SupportIndex

ALL_KEYS = range(2**64)


def find_confident_rules(
    context: MiningContext,
    frequent: FrequentItemsets,
    supports: SupportIndex,
    key_range: range,
    min_confidence: Fraction,
    max_rules: int,
) -> list[SqlRelation]:
    """Return the confident rules of the itemsets whose keys are in `key_range`, as one table per level.

    Stop after the level at which the total exceeds `max_rules`. The result is then incomplete.
    """
    db, hash_seed = context.db, supports.hash_seed
    rule_seeds = _query_rule_seeds(context, frequent, supports, key_range)
    max_consequent = context.options.max_consequent or UNBOUNDED

    def create_level(candidates: SqlRelation, max_rows: int | None = None) -> SqlRelation:
        rules = _query_confident_rules(context, supports, candidates, min_confidence, max_rows=max_rows)
        return db.copy_to_table("confident_rules", rules)

    levels = []
    if context.constraints:
        supports.count_missing_supports("mining/rules/fixed_consequent_antecedents", rule_seeds=rule_seeds)
        levels.append(create_level(db.render_subquery("mining/rules/fixed_consequent_rules", rule_seeds=rule_seeds)))
    candidates = db.render_subquery("apriori/candidate_rules", rule_seeds=rule_seeds, hash_seed=hash_seed)
    max_rows = None
    for _ in range(min(max(supports.max_itemset_size - 1, 1), max_consequent)):
        supports.count_missing_supports("mining/rules/candidate_antecedents", candidates=candidates)
        rules = create_level(candidates, max_rows)
        levels.append(rules)
        remaining_capacity = max_rules - sum(level.row_count for level in levels)
        if rules.row_count < 2 or remaining_capacity < 0:
            break
        # With long itemsets the next level can be far larger than this one, so stop it once it exceeds `max_rules`.
        max_rows = remaining_capacity + 1 if rules.row_count * supports.max_itemset_size > 2 * max_rules else None
        candidates = db.render_subquery("apriori/next_candidate_rules", rules=rules, hash_seed=hash_seed)
    return levels


def query_single_consequent_rules(
    context: MiningContext, frequent: FrequentItemsets, supports: SupportIndex
) -> SqlRelation:
    """Return a query for the confident rules that have one consequent item, each with its `antecedent`."""
    rule_seeds = _query_rule_seeds(context, frequent, supports, ALL_KEYS)
    candidates = context.db.render_subquery(
        "apriori/candidate_rules", rule_seeds=rule_seeds, hash_seed=supports.hash_seed
    )
    return _query_confident_rules(context, supports, candidates, context.options.min_confidence, with_antecedents=True)


def _query_rule_seeds(
    context: MiningContext, frequent: FrequentItemsets, supports: SupportIndex, key_range: range
) -> SqlRelation:
    return context.db.render_subquery(
        "mining/rules/rule_seeds",
        itemsets=supports.kept_itemsets,
        key_range=None if key_range == ALL_KEYS else key_range,
        constraints=frequent.dictionary if context.constraints else None,
        max_consequent=context.options.max_consequent or UNBOUNDED,
        hash_seed=supports.hash_seed,
    )


def _query_confident_rules(
    context: MiningContext,
    supports: SupportIndex,
    candidates: SqlRelation,
    min_confidence: Fraction,
    *,
    max_rows: int | None = None,
    with_antecedents: bool = False,
) -> SqlRelation:
    return context.db.render_subquery(
        "apriori/confident_rules",
        candidates=candidates,
        supports=supports.table,
        min_confidence=min_confidence,
        product_type=context.choose_product_type(min_confidence.denominator),
        max_rows=max_rows,
        antecedent_column=supports.itemset_column if with_antecedents else None,
    )
