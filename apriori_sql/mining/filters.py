"""The tests that a confident rule must also pass: lift, significance and redundancy, in that order."""

import math

from apriori_sql.db.session import SqlRelation
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.frequent import FrequentItemsets
from apriori_sql.mining.limits import make_rule_limit_error
from apriori_sql.mining.supports import SupportIndex
from apriori_sql.store import measures


class RuleFilter:
    """Call `filter_batch` on each batch of confident rules, then `apply_deferred_tests` on the union of the results.

    With --adjust, significance depends on all the rules, so that test and the redundancy test are deferred. They
    are also deferred if there are few enough rules, because separate batches would repeat many generalizations.
    """

    def __init__(self, context: MiningContext, frequent: FrequentItemsets, supports: SupportIndex) -> None:
        self._context = context
        self._db = context.db
        self._options = context.options
        self._supports = supports
        self._thresholds = frequent.thresholds
        fits_one_batch = supports.rule_count_upper_bound <= min(
            context.tuning.rules_per_batch, context.limits.max_rules
        )
        self._defers_tests = context.options.adjust != "none" or (context.options.non_redundant and fits_one_batch)
        scale = context.transactions.statistics.transaction_count**2
        self._scale_inputs = {"scale": scale, "product_type": context.choose_product_type(scale)}

    def filter_batch(self, levels: list[SqlRelation]) -> list[SqlRelation]:
        """Return tables of the rules in `levels` that pass. If any filter is set, drop the tables of `levels`."""
        db = self._db
        if not self._options.filters_rules:
            return levels
        with db.temp_table_scope() as retained_tables:
            confident_rules = db.build_union(levels)
            self._supports.count_missing_supports("mining/rules/consequents", rules=confident_rules)
            rules = db.create_table(
                "mining/rules/rules_with_counts",
                rules=confident_rules,
                supports=self._supports.table,
                thresholds=self._thresholds,
                min_lift=self._options.min_lift,
            )
            if not self._defers_tests:
                rules = self._apply_tests(rules)
            retained_tables.append(rules)
        db.drop_tables(*levels)
        return [rules]

    def apply_deferred_tests(self, rules: SqlRelation) -> SqlRelation:
        return self._apply_tests(rules) if self._defers_tests else rules

    def _apply_tests(self, rules: SqlRelation) -> SqlRelation:
        if self._options.max_p_value is not None:
            rules = self._select_significant_rules(rules, float(self._options.max_p_value))
        return self._remove_redundant_rules(rules) if self._options.non_redundant else rules

    def _select_significant_rules(self, rules: SqlRelation, alpha: float) -> SqlRelation:
        db, adjust = self._db, self._options.adjust
        # A p-value below alpha / (the rules of all groups) passes either correction in any group.
        max_test_count = 1 if adjust == "none" else max(rules.row_count, 1)
        log_alpha = math.log(alpha / max_test_count) if alpha else -math.inf
        bounded_rules = db.render_subquery("mining/rules/p_value_bounds", rules=rules, log_alpha=log_alpha)
        exact_rules = measures.add_p_value(db, f"(select * from {bounded_rules} where not passes_bound)")
        return db.create_table(
            "mining/rules/significant_rules",
            bounded_rules=bounded_rules,
            exact_rules=exact_rules,
            alpha=alpha,
            adjust=adjust,
        )

    def _remove_redundant_rules(self, rules: SqlRelation) -> SqlRelation:
        """Remove each rule X => Y that has a generalization X' => Y, with X' a subset of X, of at least its confidence.

        Most redundant rules have such an X' that lacks only one item. Those are removed first, because a long
        antecedent may have too many subsets to list.
        """
        db = self._db
        with db.temp_table_scope() as retained_tables:
            seeds = db.create_table(
                "mining/rules/seed_generalizations", rules=rules, supports=self._supports.table, **self._scale_inputs
            )
            self._count_generalizations(seeds)
            redundant_rules = db.create_table(
                "mining/rules/direct_redundant_rules",
                generalizations=self._score_generalizations(self._query_generalizations(seeds)),
            )
            undecided_rules = db.copy_to_table(
                "undecided_rules", f"(from {seeds} anti join {redundant_rules} using (antecedent_key, consequent_key))"
            )
            best = None
            for level in reversed(self._build_generalization_levels(undecided_rules)):
                best = db.create_table(
                    "mining/rules/best_generalizations",
                    level=level,
                    generalizations=self._query_generalizations(level),
                    previous=best,
                )
                redundant_rules = db.append_relation(
                    redundant_rules,
                    SqlRelation(f"(select antecedent_key, consequent_key from {best} where is_redundant)"),
                )
            result = db.create_table("mining/rules/non_redundant_rules", rules=rules, redundant_rules=redundant_rules)
            retained_tables.append(result)
        return result

    def _build_generalization_levels(self, rules: SqlRelation) -> list[SqlRelation]:
        """Return `rules` and their distinct generalizations, as one table per antecedent size, in descending order."""
        db, limits = self._db, self._context.limits
        levels: list[SqlRelation] = []
        tested_count = 0
        for size in range(db.fetch_scalar(f"select coalesce(max(antecedent_size), 0) from {rules}"), 0, -1):
            generalizations = None
            if levels:
                generalization_count = levels[-1].row_count * (size + 1)
                tested_count += generalization_count
                if generalization_count > limits.max_tested_rules // 4 or tested_count > limits.max_tested_rules:
                    raise make_rule_limit_error(self._options, limits, tested_count, is_stored=False)
                self._count_generalizations(levels[-1])
                generalizations = self._query_generalizations(levels[-1])
            distinct = db.render_subquery(
                "mining/rules/distinct_generalizations",
                rules=SqlRelation(f"(from {rules} where antecedent_size = {size})"),
                generalizations=generalizations,
                **self._scale_inputs,
            )
            levels.append(
                db.create_table(
                    "mining/rules/generalization_level", generalizations=self._score_generalizations(distinct)
                )
            )
        return levels

    def _query_generalizations(self, rules: SqlRelation) -> SqlRelation:
        return self._db.render_subquery(
            "mining/rules/direct_generalizations", rules=rules, **self._supports.template_inputs
        )

    def _count_generalizations(self, rules: SqlRelation) -> None:
        """Add the supports that the direct generalizations of `rules` need to the support index."""
        self._supports.count_missing_supports(
            "mining/rules/generalization_itemsets", generalizations=self._query_generalizations(rules)
        )

    def _score_generalizations(self, generalizations: SqlRelation) -> SqlRelation:
        return self._db.render_subquery(
            "mining/rules/scored_generalizations",
            generalizations=generalizations,
            supports=self._supports.table,
            **self._scale_inputs,
        )
