"""Implement --top: find, for each group, the highest support count that still gives that many rules."""

import math
from dataclasses import dataclass, replace

from apriori_sql.counting.tuning import strategy_logger
from apriori_sql.db.session import Session
from apriori_sql.errors import LimitError
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.pair_cache import PairCache, PairCacheFullError
from apriori_sql.mining.thresholds import MiningResult, mine_at_thresholds, raise_thresholds
from apriori_sql.options.mining import DEFAULT_MAX_RULES

MIN_SUPPORT_COUNT = 2
# The first probe's limits are these plus an allowance for --top, so that a count that is too low fails fast.
PROBE_ITEMSETS = 20_000
PROBE_RULES = 200_000
ALLOWANCE_PER_RULE = 50
# All rules that tie at the final count are kept. More than this many is an error, unless --max-rules is changed.
MAX_TIED_RULES = 2_000_000


@dataclass
class _ThresholdSearch:
    """The search for one group's support count. `count` is the next one to probe or, if `is_done`, the result."""

    # The supports of the group's 16th, 64th, 256th... most frequent item. No step skips one of these.
    support_checkpoints: list[int]
    min_count: int
    # A count that gives too few rules.
    upper_bound: int
    count: int
    # A count at which a probe exceeded its limits, or 0.
    lower_bound: int = 0
    rule_count: int = 0
    is_done: bool = False

    def record_probe(self, rule_count: int, cutoff: int | None, top: int) -> None:
        """Finish at `cutoff`, the highest count that gives `top` rules. If it is None, lower `count`."""
        self.rule_count = rule_count
        if cutoff or self.count == self.min_count:
            self.count, self.is_done = cutoff or self.min_count, True
            return
        self.upper_bound = self.count
        if self.lower_bound >= self.count:
            self.lower_bound = 0
        # Retail data has about five times the rules at half the count. Dense data has far more, and exceeds the limits.
        estimate = int(0.9 * self.count * (rule_count / top) ** 0.45)
        checkpoint = next((support for support in self.support_checkpoints if support < self.count), 0)
        midpoint = (self.lower_bound + self.count) // 2 if self.lower_bound else 0
        next_count = max(estimate, checkpoint, self.count // 5, midpoint)
        self.count = max(min(next_count, self.count - 1), self.min_count)

    def raise_count(self) -> bool:
        """Move `count` halfway to `upper_bound` after a probe exceeded its limits. Return False if it cannot move."""
        self.lower_bound = self.count
        midpoint = (self.count + self.upper_bound + 1) // 2
        self.count = max(min(midpoint, self.upper_bound - 1), self.count)
        return self.count > self.lower_bound


def mine_top_k(context: MiningContext, top: int) -> tuple[MiningResult, list[str]]:
    """Return the result at each group's final support count, and a note that reports those counts."""
    db, searches = context.db, _create_searches(context)
    if context.options.max_rules == DEFAULT_MAX_RULES:
        max_rules = min(MAX_TIED_RULES + ALLOWANCE_PER_RULE * top * len(searches), DEFAULT_MAX_RULES)
        context = replace(context, limits=replace(context.limits, max_rules=max_rules))
    # No itemset reaches this count, so a finished group is not mined again.
    unreachable_count = context.transactions.statistics.transaction_count + 1
    first_checkpoint = db.create_checkpoint()
    cache = None if context.has_groups else PairCache(context, searches[0].min_count, context.tuning.max_candidates)
    limit_scale, is_first_probe = 1, True
    while active_searches := {group_id: search for group_id, search in enumerate(searches) if not search.is_done}:
        allowance = ALLOWANCE_PER_RULE * top * len(active_searches)
        limits = context.limits.tighten_limits(
            limit_scale * (PROBE_ITEMSETS + allowance), limit_scale * (PROBE_RULES + allowance)
        )
        min_counts = [unreachable_count if search.is_done else search.count for search in searches]
        try:
            if cache and is_first_probe:
                _skip_sparse_counts(db, cache, searches[0], top)
                min_counts = [searches[0].count]
            known_pairs = cache.query_known_pairs(min_counts[0]) if cache else None
        except PairCacheFullError:
            strategy_logger.debug("too many pairs to cache")
            db.restore_checkpoint(first_checkpoint)
            cache = known_pairs = None
        is_first_probe, checkpoint = False, db.create_checkpoint()
        try:
            result = mine_at_thresholds(replace(context, limits=limits), min_counts, known_pairs)
        except LimitError as error:
            failed_searches = [active_searches[group_id] for group_id in error.group_ids] or active_searches.values()
            raised_searches = [search for search in failed_searches if search.raise_count()]
            is_tightened = (
                limits.max_itemsets < context.limits.max_itemsets or limits.max_rules < context.limits.max_rules
            )
            if not raised_searches and not is_tightened:
                raise
            limit_scale *= 2 if raised_searches else 16
            continue
        rows = db.fetch_all("mining/top_k/cutoffs", rules=result.rules and result.rules.relation, top=top)
        probe_results = {group_id: (rule_count, cutoff) for group_id, rule_count, cutoff in rows}
        for group_id, search in active_searches.items():
            rule_count, cutoff = probe_results.get(group_id, (0, None))
            search.record_probe(rule_count, cutoff, top)
        if rows and len(active_searches) == len(searches) and all(search.is_done for search in searches):
            # This probe has every group's result.
            final_counts = [search.count for search in searches]
            return raise_thresholds(context, result, final_counts), [_format_note(searches, top)]
        db.restore_checkpoint(checkpoint)
    return mine_at_thresholds(context, [search.count for search in searches]), [_format_note(searches, top)]


def _skip_sparse_counts(db: Session, cache: PairCache, search: _ThresholdSearch, top: int) -> None:
    """In sparse data, start `search` at the count that has `top` frequent pairs: a higher one rarely has enough rules.

    Pairs are much cheaper to count than a probe. In dense data a few pairs give many rules, so the count stays.
    """
    count = search.count
    while True:
        supports = cache.count_pairs(count)
        if supports is None:
            return
        item_count, pair_count, top_support = db.fetch_one(
            "mining/top_k/pair_totals", items=cache.items, pairs=supports.table, min_count=count, top=top
        )
        if 4 * pair_count > math.comb(item_count, 2):
            return
        search.count, search.support_checkpoints = min(top_support or count, search.count), []
        if top_support or count == search.min_count:
            return
        # Retail data has about three times the pairs at half the count.
        count = max(int(0.9 * count * (pair_count / top) ** 0.6), count // 4, search.min_count)


def _create_searches(context: MiningContext) -> list[_ThresholdSearch]:
    """Return one search per group, indexed by group id."""
    min_count = max(context.options.min_count or 0, MIN_SUPPORT_COUNT)
    min_lift = max(context.options.min_lift or 1, 1)
    rows = context.db.fetch_all(
        "mining/top_k/support_checkpoints", groups=context.transactions.groups, items=context.transactions.items
    )
    searches = []
    for transaction_count, checkpoints in rows:
        # A rule's lift is at most transaction_count / its support count.
        max_count = int(transaction_count / min_lift)
        first_count = min(checkpoints[0] if checkpoints else transaction_count // 2, max_count)
        searches.append(
            _ThresholdSearch(checkpoints, min_count, upper_bound=max_count + 1, count=max(first_count, min_count))
        )
    return searches


def _format_note(searches: list[_ThresholdSearch], top: int) -> str:
    short_group_count = sum(search.rule_count < top for search in searches)
    counts = [search.count for search in searches]
    if len(searches) == 1:
        note = f"--top {top} set the minimum support count to {counts[0]:,}."
        shortfall = f" Even there it has only {searches[0].rule_count:,} rules: lower --min-confidence for more."
    else:
        note = f"--top {top} set minimum support counts from {min(counts):,} to {max(counts):,}, one for each group."
        shortfall = f" {short_group_count:,} of {len(searches):,} groups have fewer than {top:,} rules."
    return note + shortfall if short_group_count else note
