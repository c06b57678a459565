"""`explain` for one rule: counts it on the source, and reports each threshold or option that removed it."""

import shlex
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from apriori_sql.analysis.source_snapshot import SourceSnapshot
from apriori_sql.db.quoting import quote_literal
from apriori_sql.db.session import SqlRelation
from apriori_sql.formatting import format_count, format_percent, format_ratio, format_rounded_down, format_rounded_up
from apriori_sql.options.base import format_flag
from apriori_sql.options.mining import ALLOWED_OPTIONS, REQUIRED_OPTIONS
from apriori_sql.store import measures
from apriori_sql.store.stored_run import Group
from apriori_sql.transactions.constraints import ItemConstraints, find_conflicts

# The redundancy check counts only the subsets of the antecedent's first 14 items.
_MAX_SUBSETS = 2**14


class Check(NamedTuple):
    """The result of testing a rule against one option. `remedy` is the change of options that would keep the rule."""

    option: str
    finding: str
    passes: bool
    remedy: str


def diagnose_rule(
    snapshot: SourceSnapshot, group: Group, antecedent: list[str], consequent: list[str]
) -> tuple[str, SqlRelation]:
    """Return a headline that says whether the rule is stored or why not, and a query for the checks."""
    db = snapshot.db
    checker = _RuleChecker(snapshot, group, antecedent, consequent)
    checks = [*checker.check_thresholds(), *checker.check_structure(), *checker.check_item_constraints()]
    checks += checker.check_filters(passes_other_checks=all(check.passes for check in checks))
    items = snapshot.query_items(snapshot.transactions.groups, antecedent + consequent)
    labels: dict[str, str] = dict(db.fetch_sql(f"select item_text, label from {items}"))
    rule_text = " => ".join(" + ".join(labels[item] for item in side) for side in (antecedent, consequent))
    if checker.is_rule_stored:
        headline = f"{rule_text} is in the run."
    elif failed_options := dict.fromkeys(check.option for check in checks if not check.passes):
        headline = f"{rule_text} is missing because of {' and '.join(failed_options)}."
    else:
        headline = f"{rule_text} is missing, though it passes every check on the source as it is now. Mine again."
    return headline, db.render_subquery("analysis/diagnosis/checks", checks=checks)


class _RuleChecker:
    """Counts one rule in one group of the source, and tests it against the run's options."""

    def __init__(self, snapshot: SourceSnapshot, group: Group, antecedent: list[str], consequent: list[str]) -> None:
        db, run = snapshot.db, snapshot.run
        self.db, self.transactions, self.group = db, snapshot.transactions, group
        self.options, self.is_case_merged = run.options, run.record.is_case_merged
        self.antecedent, self.consequent, self.itemset = antecedent, consequent, antecedent + consequent

        group_condition = run.build_group_condition(group)
        source_groups = snapshot.select_groups(group_condition)
        self.counter = snapshot.create_counter(snapshot.query_items(source_groups, self.itemset))
        self.transaction_count = db.fetch_scalar(f"select coalesce(sum(transactions), 0) from {source_groups}")
        # If an item does not occur in the group, the rule fails on support, so its other counts are not needed.
        self.antecedent_count = self.consequent_count = self.support_count = 0
        if self.counter.items.row_count == len(self.itemset):
            self.rule_counts = db.render_subquery(
                "analysis/diagnosis/rule_counts",
                subset_supports=self._count_subsets(),
                transaction_count=self.transaction_count,
            )
            query = f"select antecedent_count, consequent_count, support_count from {self.rule_counts}"
            self.antecedent_count, self.consequent_count, self.support_count = db.fetch_sql(query)[0]
        self.is_rule_stored, self.is_itemset_stored = db.fetch_one(
            "analysis/diagnosis/is_stored",
            rules=run.get_table("rules"),
            itemsets=run.get_table("itemsets"),
            group_condition=group_condition,
            antecedent=snapshot.cast_to_stored_items(quote_literal(antecedent)),
            consequent=snapshot.cast_to_stored_items(quote_literal(consequent)),
        )

    def check_thresholds(self) -> Iterator[Check]:
        """Check the rule's support, confidence and lift."""
        options, support_count, min_count = self.options, self.support_count, self.group.min_count
        finding = f"{support_count:,} of {self.transaction_count:,} transactions hold it; {min_count:,} must"
        if support_count == 0:
            yield Check("--min-support", finding, False, "nothing: no transaction holds all its items")
            return
        count_remedy = f"--min-count {support_count}"
        if options.top:
            yield Check("--top", finding, support_count >= min_count, f"{count_remedy} in place of --top")
        min_support = options.effective_support
        if min_count < min_support * self.group.transaction_count:
            # The run had no support option, and lowered its minimum count below the default support.
            yield Check("--min-support", finding, support_count >= min_count, count_remedy)
        elif min_support:
            support = Fraction(support_count, self.transaction_count)
            ratio = format_ratio(support_count, self.transaction_count)
            finding = f"{ratio} of the transactions; needs {format_percent(float(min_support))}"
            remedy = f"--min-support {format_rounded_down(support)}"
            yield Check("--min-support", finding, support >= min_support, remedy)
        if options.min_count:
            finding = f"{support_count:,} transactions; needs {options.min_count:,}"
            yield Check("--min-count", finding, support_count >= options.min_count, count_remedy)

        confidence = Fraction(support_count, self.antecedent_count)
        ratio = format_ratio(support_count, self.antecedent_count)
        finding = f"{ratio}; needs {format_percent(float(options.min_confidence))}"
        remedy = f"--min-confidence {format_rounded_down(confidence)}"
        yield Check("--min-confidence", finding, confidence >= options.min_confidence, remedy)
        if options.min_lift:
            lift = confidence / Fraction(self.consequent_count, self.transaction_count)
            finding = f"{format_rounded_down(lift, 4)}; needs {float(options.min_lift):g}"
            yield Check("--min-lift", finding, lift >= options.min_lift, f"--min-lift {format_rounded_down(lift)}")

    def check_structure(self) -> Iterator[Check]:
        """Check the size limits, --no-rules, and the item pairs that --across or --taxonomy forbids."""
        for option, size in (("max_size", len(self.itemset)), ("max_consequent", len(self.consequent))):
            if max_size := getattr(self.options, option):
                flag, finding = format_flag(option), f"{format_count(size, 'item')}; at most {max_size}"
                yield Check(flag, finding, size <= max_size, f"{flag} {size}")
        if not self.options.rules:
            yield Check("--no-rules", "the run made no rules", False, "leave out --no-rules")
        for flag, finding in find_conflicts(self.db, self.transactions, self.itemset):
            remedy = "leave out --across" if flag == "--across" else "nothing: such a rule says nothing"
            yield Check(flag, finding, False, remedy)

    def check_item_constraints(self) -> Iterator[Check]:
        """Yield a failed check for each violation of --exclude, a --*-has option or a --*-from option."""
        constraints = ItemConstraints.resolve(self.db, self.transactions.items, self.options, self.is_case_merged)
        for item in sorted(set(constraints.get_items("exclude")) & set(self.itemset)):
            yield Check("--exclude", f"{item} is excluded", False, f"leave out --exclude {shlex.quote(item)}")
        sides = self.antecedent, self.consequent
        for side, required_option, allowed_option in zip(sides, REQUIRED_OPTIONS, ALLOWED_OPTIONS, strict=True):
            flag = format_flag(required_option)
            for item in sorted(set(constraints.get_items(required_option)) - set(side)):
                yield Check(flag, f"that side lacks {item}", False, f"leave out {flag} {shlex.quote(item)}")
            flag = format_flag(allowed_option)
            for item in sorted(set(side) - set(constraints.items_by_option.get(allowed_option, side))):
                yield Check(flag, f"{item} is not allowed there", False, f"add {flag} {shlex.quote(item)}")

    def check_filters(self, passes_other_checks: bool) -> list[Check]:
        """Check --keep, --non-redundant, --max-p-value and --adjust.

        Some results cannot be computed from one rule's counts. They are inferred from whether the rule is stored,
        which is valid only if every other check passes.
        """
        options = self.options
        checks, inferred_checks = [], []
        if options.keep != "all" and (passes_other_checks or self.is_itemset_stored):
            finding = f"its itemset is {'' if self.is_itemset_stored else 'not '}among the {options.keep} ones"
            checks.append(Check("--keep", finding, self.is_itemset_stored, "--keep all"))
        if options.non_redundant and self.support_count:
            proper_subset_count = 2 ** len(self.antecedent) - 1
            remedy = "leave out --non-redundant"
            if generalization := self._describe_generalization(min(proper_subset_count, _MAX_SUBSETS)):
                checks.append(Check("--non-redundant", generalization, False, remedy))
            elif proper_subset_count <= _MAX_SUBSETS:
                checks.append(Check("--non-redundant", "no part of the antecedent is as confident", True, remedy))
            else:
                finding = "the antecedent has too many parts to try them all"
                inferred_checks.append(Check("--non-redundant", finding, self.is_rule_stored, remedy))
        if options.max_p_value is not None and self.support_count:
            p_value = self.db.fetch_scalar(f"select p_value from {measures.add_p_value(self.db, self.rule_counts)}")
            finding = f"p = {p_value:.3g}; at most {float(options.max_p_value):g}"
            remedy = f"--max-p-value {format_rounded_up(Fraction(p_value))}"
            if options.adjust != "none":
                remedy += " --adjust none"
                adjust_finding = f"p = {p_value:.3g}, before {options.adjust}"
                inferred_checks.append(Check("--adjust", adjust_finding, self.is_rule_stored, "--adjust none"))
            checks.append(Check("--max-p-value", finding, p_value <= float(options.max_p_value), remedy))
        if passes_other_checks and all(check.passes for check in checks):
            checks += inferred_checks
        return checks

    def _count_subsets(self, mask_count: int | None = None) -> SqlRelation:
        """Return the rows of `antecedent_subsets.sql`, each with its `support`."""
        subsets = self.db.create_table(
            "analysis/diagnosis/antecedent_subsets",
            items=self.counter.items,
            antecedent=self.antecedent,
            consequent=self.consequent,
            mask_count=mask_count,
        )
        return self.counter.count_supports(subsets)

    def _describe_generalization(self, mask_count: int) -> str | None:
        """Describe the shortest subset of the antecedent that makes the rule redundant, or return None."""
        rows = self.db.fetch_all(
            "analysis/diagnosis/generalization",
            subset_supports=self._count_subsets(mask_count),
            confidence=Fraction(self.support_count, self.antecedent_count),
        )
        if not rows:
            return None
        subset, support_count, antecedent_count = rows[0]
        return f"{' + '.join(subset)} alone has a confidence of {support_count}/{antecedent_count}"
