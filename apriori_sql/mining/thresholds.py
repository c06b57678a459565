"""Mine itemsets and rules at fixed support thresholds, into temporary tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from apriori_sql.counting.pairs import CandidateSupports
from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.errors import AprioriError
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import FrequentItemsets, find_frequent_itemsets, select_thresholds
from apriori_sql.mining.itemsets import select_kept_itemsets
from apriori_sql.mining.limits import LimitExceededError
from apriori_sql.mining.rules import RuleSet, check_rule_lower_bound, check_variant_rule_count, generate_rules
from apriori_sql.mining.supports import HashCollisionError, SupportIndex


@dataclass(frozen=True)
class MiningResult:
    """`itemsets` has (grp, support, codes) for the itemsets that --keep selects. `rules` is None with --no-rules."""

    frequent: FrequentItemsets
    itemsets: SqlRelation
    rules: RuleSet | None = None


def mine_at_thresholds(
    context: MiningContext, min_counts: Sequence[int] | None = None, known_pairs: CandidateSupports | None = None
) -> MiningResult:
    """Mine at `min_counts`, one support count per group, or by default at the thresholds of the options.

    `known_pairs` is from a PairCache. If a limit is exceeded, drop the tables created so far and raise LimitError.
    """
    thresholds = select_thresholds(context, min_counts)
    checkpoint = context.db.create_checkpoint()
    try:
        return _mine_itemsets_and_rules(context, thresholds, known_pairs)
    except LimitExceededError as error:
        context.db.restore_checkpoint(checkpoint)
        raise error.add_group_names(context.db, context.transactions, thresholds, context.options) from None


def _mine_itemsets_and_rules(
    context: MiningContext, thresholds: SqlRelation, known_pairs: CandidateSupports | None
) -> MiningResult:
    frequent = find_frequent_itemsets(context, thresholds, known_pairs)
    progress_logger.info("Listing the itemsets")
    kept_itemsets = select_kept_itemsets(context, frequent)
    if not context.options.rules:
        return MiningResult(frequent, kept_itemsets)
    check_rule_lower_bound(context, frequent, kept_itemsets)
    for hash_seed in context.tuning.hash_seeds:
        try:
            check_variant_rule_count(context, frequent, hash_seed)
            supports = SupportIndex(context, frequent, kept_itemsets, hash_seed)
            return MiningResult(frequent, supports.kept_itemsets, generate_rules(context, frequent, supports))
        except HashCollisionError:
            strategy_logger.debug("another seed")
    raise AprioriError("Itemset hash keys collided under every seed. Please report this, with the options used.")


def raise_thresholds(context: MiningContext, result: MiningResult, min_counts: Sequence[int]) -> MiningResult:
    """Return the part of `result` that reaches the higher `min_counts`, which is what mining at them would give.

    `frequent.items` keeps the items below them too, because lists are indexed by its codes.
    """
    db, frequent, rules = context.db, result.frequent, result.rules

    def select_frequent_rows(rows: SqlRelation) -> SqlRelation:
        condition = f"support >= list_extract({list(min_counts)}, grp + 1)"
        return replace(rows, sql=f"(select * from {rows} where {condition})")

    items = db.copy_to_table(
        "frequent_items",
        f"(select * replace (list_extract({list(min_counts)}, grp + 1) as min_count) from {frequent.items})",
    )
    frequent = replace(
        frequent,
        thresholds=select_thresholds(context, min_counts),
        items=items,
        nodes=select_frequent_rows(frequent.nodes),
    )
    rules = rules and replace(rules, relation=select_frequent_rows(rules.relation))
    return MiningResult(frequent, select_frequent_rows(result.itemsets), rules)
