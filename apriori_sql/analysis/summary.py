"""Formats the summary of a run that `mine` prints."""

from apriori_sql.analysis.browse import format_related_coverage
from apriori_sql.analysis.next_command import format_next_command
from apriori_sql.db.quoting import quote_literal
from apriori_sql.db.session import SqlRelation
from apriori_sql.formatting import format_amount, format_count, format_percent, join_labels
from apriori_sql.store import measures
from apriori_sql.store.registry import list_run_tables
from apriori_sql.store.stored_run import StoredRun

_MAX_BUNDLES = 7
_MAX_LINKS = 5
_MAX_RULES = 5
_MAX_ITEMSETS = 5
# If no rule passes the test, a run with at most this many rules, such as a textbook example, lists them all.
_MAX_UNTESTED_RULES = 20
# The listed rules are selected from this many rules of highest lift.
_MAX_CANDIDATE_RULES = 1000
# Testing millions of rules takes seconds, so the rest are tested only if none of this many of highest lift passes.
_FIRST_TEST_BATCH_SIZE = 20_000


def format_summary(run: StoredRun) -> str:
    record = run.record
    lines = [
        f"Mined {format_count(record.transactions, 'transaction')} with {format_count(record.distinct_items, 'item')} "
        f"in {record.seconds:.2f} s. {_format_threshold(run)}",
        f"Found {format_count(record.itemsets, 'itemset')} and {format_count(record.rules, 'rule')}.",
    ]
    if record.hint:
        lines.append(record.hint)
    if run.options.related:
        lines += ["", f"{format_related_coverage(run)} The `related` command shows them."]
    if run.has_pairs:
        lines += _format_bundle_section(run) + _format_customer_section(run) + _format_value_section(run)
    lines += _format_rule_section(run) if record.rules else _format_itemset_section(run)
    table_names = [run.name.with_suffix(suffix) for suffix in list_run_tables(run.options)]
    existing_names = [name.display_name for name in table_names if run.catalog.get_entry(name)]
    return "\n".join([*lines, "", f"Tables: {', '.join(existing_names)}", *format_next_command(run)])


def query_significant_rules(run: StoredRun, rules: SqlRelation) -> SqlRelation:
    """Return a query for the rows of the table `rules` that pass the link test or, without pairs, Fisher's test."""
    db, by = run.db, run.by
    if run.has_pairs:
        return db.render_subquery(
            "analysis/summary/linked_rules",
            rules=rules,
            pairs=run.get_table("pairs"),
            by=by,
            group_columns=[f"group_{index}" for index in range(len(by))],
        )
    rules = db.render_subquery(
        "analysis/summary/test_counts",
        rules=rules,
        items=run.get_table("items"),
        group_table=run.get_table("groups"),
        by=by,
    )
    counts = f"(select distinct support_count, antecedent_count, consequent_count, transactions from {rules})"
    p_values = measures.add_p_value(db, counts)
    return db.render_subquery("analysis/summary/significant_rules", rules=rules, p_values=p_values)


def _format_threshold(run: StoredRun) -> str:
    groups = run.list_groups()
    min_counts = [group.min_count for group in groups]
    lowest, highest = min(min_counts), max(min_counts)
    count_phrase = (
        format_count(lowest, "transaction") if lowest == highest else f"{lowest:,} to {highest:,} transactions"
    )
    group_phrase = f" in each of {format_count(len(groups), 'group')}" if run.record.by else ""
    return f"An itemset needed {count_phrase}{group_phrase}."


def _format_bundle_section(run: StoredRun) -> list[str]:
    rows = run.db.fetch_all(
        "analysis/summary/top_bundles",
        bundles=run.get_table("bundles"),
        pairs=run.get_table("pairs"),
        by=run.by,
        options=run.options,
        limit=_MAX_BUNDLES,
    )
    if not rows:
        condition = " and among several customers" if run.record.origin.get("removed_link_count") else ""
        return ["", f"No items meet clearly more often than chance would have them{condition}, at this count."]
    *_, bundle_count = rows[0]
    limit_note = " or more: the list stopped at --max-bundles" if run.has_reached_bundle_limit() else ""
    lines = [
        "",
        f"Bundles ({len(rows)} of {bundle_count:,}{limit_note}): items that meet more often than expected by chance.",
    ]
    for group_values, labels, support_count, pair_labels, pair_count, expected_count, customer_count, value, _ in rows:
        # Round down to one decimal, so that "at least" is true.
        ratio = pair_count / expected_count * 10 // 1 / 10
        expected_text = f"{expected_count:,.1f}" if expected_count >= 10 else f"{expected_count:.3g}"
        if len(labels) == 2:
            comparison = f"{ratio:,.1f} times the {expected_text} expected"
        else:
            comparison = (
                f"any two meet at least {ratio:,.1f} times as often as expected "
                f"({join_labels(pair_labels)}: {pair_count:,} against {expected_text})"
            )
        lines.append(f"  {_format_group(group_values)}{join_labels(labels)}")
        lines.append(f"      {_format_totals(support_count, customer_count, value)}; {comparison}")
    return lines


def _format_totals(support_count: int, customer_count: int | None, value: float | None) -> str:
    customer_text = "" if customer_count is None else f" of {format_count(customer_count, 'known customer')}"
    value_text = "" if value is None else f", worth {format_amount(value)}"
    return f"in {format_count(support_count, 'transaction')}{customer_text}{value_text}"


def _format_customer_section(run: StoredRun) -> list[str]:
    if not run.options.customer:
        return []
    removed_links = format_count(run.record.origin["removed_link_count"], "link")
    return ["", f"--customer removed {removed_links} in which one customer has a quarter or more of the transactions."]


def _format_value_section(run: StoredRun) -> list[str]:
    if not run.options.value:
        return []
    rows = run.db.fetch_all(
        "analysis/summary/top_links", pairs=run.get_table("pairs"), by=run.by, options=run.options, limit=_MAX_LINKS
    )
    lines = []
    for group_values, labels, support_count, customer_count, value, excess_value in rows:
        lines.append(f"  {_format_group(group_values)}{join_labels(labels)}")
        lines.append(
            f"      excess {format_amount(excess_value)}; {_format_totals(support_count, customer_count, value)}"
        )
    return ["", "Links with the most excess value, the part that chance does not explain:", *lines] if lines else []


def _format_rule_section(run: StoredRun) -> list[str]:
    rules = run.get_table("rules")
    test_name = "the link test" if run.has_pairs else "Fisher's test with Bonferroni's correction"
    warning = f"No rule passes {test_name}, so each may be due to chance."
    if rule_lines := _format_significant_rules(run, rules):
        heading = f"Best rules by lift, of those that pass {test_name}:"
    elif run.record.rules <= _MAX_UNTESTED_RULES:
        heading = f"{warning} All rules, by lift:"
        rule_lines = _format_top_rules(run, rules, _MAX_UNTESTED_RULES, deduplicate=False)
    else:
        return ["", f"{warning} The `rules` command lists them."]
    top_items = [
        f"{label} ({format_percent(rule_count / run.record.rules)})"
        for label, rule_count in run.db.fetch_all("analysis/summary/top_rule_items", rules=rules, labels=run.labels)
    ]
    return ["", heading, *rule_lines, "", f"In the most rules (--exclude leaves one out): {', '.join(top_items)}"]


def _format_significant_rules(run: StoredRun, rules: SqlRelation) -> list[str]:
    """Return a line for each of the best rules that pass the test, or no lines if none passes."""
    db = run.db
    if run.record.rules > _FIRST_TEST_BATCH_SIZE:
        min_lift = db.fetch_scalar(
            f"select min(lift) from (from {rules} order by lift desc limit {_FIRST_TEST_BATCH_SIZE})"
        )
        first_batch = db.copy_to_table("rules", f"(select * from {rules} where lift >= {quote_literal(min_lift)})")
        if lines := _format_top_rules(run, query_significant_rules(run, first_batch), _MAX_RULES, deduplicate=True):
            return lines
    return _format_top_rules(run, query_significant_rules(run, rules), _MAX_RULES, deduplicate=True)


def _format_top_rules(run: StoredRun, rules: SqlRelation, limit: int, deduplicate: bool) -> list[str]:
    """Return a line for each of the `limit` rules of highest lift. `deduplicate` keeps one per itemset and bundle."""
    rows = run.db.fetch_all(
        "analysis/summary/top_rules",
        rules=rules,
        bundles=run.get_table("bundles") if run.has_pairs and deduplicate else None,
        labels=run.labels,
        by=run.by,
        candidate_limit=_MAX_CANDIDATE_RULES,
        limit=limit,
        deduplicate=deduplicate,
    )
    return [
        f"  {_format_group(group_values)}{join_labels(antecedent)} => {join_labels(consequent)}  "
        f"(lift {lift:.2f}, confidence {format_percent(confidence)}, count {support_count:,})"
        for group_values, antecedent, consequent, lift, confidence, support_count in rows
    ]


def _format_itemset_section(run: StoredRun) -> list[str]:
    rows = run.db.fetch_all(
        "analysis/summary/top_itemsets",
        itemsets=run.get_table("itemsets"),
        labels=run.labels,
        by=run.by,
        limit=_MAX_ITEMSETS,
    )
    lines = [
        f"  {_format_group(group_values)}{join_labels(labels)}  (count {support_count:,})"
        for group_values, labels, support_count in rows
    ]
    return ["", "Commonest itemsets:", *lines] if lines else []


def _format_group(group_values: list[str | None]) -> str:
    return "".join(f"[{'NULL' if value is None else value}] " for value in group_values)
