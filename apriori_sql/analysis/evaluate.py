"""`evaluate`: counts a run's rules on new transactions, and compares the old and new measures."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from apriori_sql.analysis.hit_rate import HitRates, build_leave_one_out, compute_hit_rates
from apriori_sql.analysis.run_sources import encode_like_run, read_new_rows
from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.formatting import format_count, format_percent
from apriori_sql.options.analysis import EvaluateOptions
from apriori_sql.store import measures, tables
from apriori_sql.store.stored_run import StoredRun, TableResult
from apriori_sql.transactions.item_dictionary import RunEncoding
from apriori_sql.transactions.sources import resolve_source
from apriori_sql.transactions.transaction_set import TransactionSet


@dataclass(frozen=True)
class Evaluation(TableResult):
    """The table NAME_evaluation. The hit rates are None without `offers=`, or if no basket has two items."""

    hit_rate: float | None = None
    popular_hit_rate: float | None = None


def evaluate_rules(run: StoredRun, source: Any, options: EvaluateOptions, tuning: Tuning) -> Evaluation:
    """Count the run's rules on `source` or --query, and store the result as NAME_evaluation."""
    db = run.db
    if source is None and options.query is None:
        raise UsageError("Specify the transactions to evaluate on: a SOURCE table, or --query.")
    if run.options.where and not options.where:
        raise UsageError(
            f"The run used only rows where {run.options.where}. "
            "Give --where for this source too, or --where true for all its rows."
        )
    tables.check_writable(run.catalog, run.name, ["evaluation"])
    with run.open_snapshot():
        new_source = resolve_source(run.catalog, source, options.query)
        rows = read_new_rows(run, new_source, options, options.where, options.value)
        transactions, encoding = encode_like_run(run, tuning, rows)
        test_baskets = build_leave_one_out(transactions) if options.offers else None
    db.drop_tables(rows.table)

    hit_rates, hit_rate_lines = None, []
    if options.offers and test_baskets:
        if test_baskets.row_count:
            hit_rates = compute_hit_rates(run, transactions, encoding, test_baskets, options.offers)
        hit_rate_lines.append(_format_hit_rates(hit_rates, options.offers, test_baskets.row_count))
        db.drop_tables(test_baskets)

    progress_logger.info("Counting %s", format_count(run.record.rules, "rule"))
    query = _build_evaluation_query(run, transactions, encoding)

    def store_evaluation() -> Evaluation:
        row_count = tables.create_result_table(db, run.name, "evaluation", query, run.record.by)
        summary = "\n".join([*db.notes, _format_totals(run, transactions.baskets.row_count), *hit_rate_lines])
        return Evaluation(run.name.with_suffix("evaluation"), row_count, summary, *(hit_rates or ()))

    return run.store_table("evaluation", store_evaluation)


def query_evaluation(run: StoredRun, brief_limit: int | None) -> SqlRelation:
    """Return a query for NAME_evaluation, sorted. With `brief_limit`, it has that many rows and the main columns."""
    db, table = run.db, run.get_table("evaluation")
    rows = db.render_subquery("analysis/evaluate/sorted_evaluation", rows=table, is_brief=False, limit=brief_limit)
    if brief_limit is None:
        return rows
    return db.render_subquery(
        "analysis/evaluate/sorted_evaluation",
        rows=run.add_labels(rows),
        is_brief=True,
        limit=None,
        by=run.by,
        has_utility="new_value" in db.get_column_types(table),
    )


def _build_evaluation_query(run: StoredRun, transactions: TransactionSet, encoding: RunEncoding) -> str:
    """Count the rules and test their changes in confidence. Return the SQL for the rows of NAME_evaluation."""
    db, mining_options = run.db, run.options
    rules = db.render_subquery("store/views/numbered_rules", rule_table=run.get_table("rules"), by=run.by)
    with db.temp_table_scope() as retained_tables:
        new_counts = _count_rules(run, transactions, encoding, rules)
        retained_tables.append(new_counts)
    changes = db.create_table("analysis/evaluate/confidence_changes", new_counts=new_counts)
    # A run with no support option may have lowered its minimum count below the default support.
    min_support = mining_options.effective_support
    is_support_lowered = not run.by and run.list_groups()[0].min_count < min_support * run.record.transactions
    return db.render_sql(
        "analysis/evaluate/evaluation",
        rules=rules,
        counts=new_counts,
        p_values=db.copy_to_table("p_values", measures.add_p_value(db, changes)),
        group_table=run.get_table("groups"),
        by=run.by,
        has_utility=transactions.rows.has_utility,
        min_support=Fraction(0) if is_support_lowered else min_support,
        has_min_count=bool(is_support_lowered or mining_options.min_count or mining_options.top),
        min_confidence=mining_options.min_confidence,
        min_lift=mining_options.min_lift,
    )


def _count_rules(
    run: StoredRun, transactions: TransactionSet, encoding: RunEncoding, rules: SqlRelation
) -> SqlRelation:
    """Return the table of `new_counts.sql`. An itemset that several rules share is counted once."""
    db = run.db
    keyed_itemsets, keyed_rules = _assign_hash_keys(run, transactions, encoding, rules)
    keyed_tables = {"keyed_itemsets": keyed_itemsets, "keyed_rules": keyed_rules}
    counter = transactions.create_counter(transactions.rank_items())

    def encode_referenced_itemsets(*key_columns: str) -> SqlRelation:
        itemsets = db.render_subquery("analysis/evaluate/referenced_itemsets", key_columns=key_columns, **keyed_tables)
        return encoding.encode_itemsets(itemsets, counter.items)

    utilities = None
    if transactions.rows.has_utility:
        utilities = _sum_utilities(run, counter, encode_referenced_itemsets("itemset_key"))
    supports = counter.count_supports(encode_referenced_itemsets("antecedent_key", "consequent_key", "itemset_key"))
    return db.create_table(
        "analysis/evaluate/new_counts",
        supports=supports,
        groups=transactions.groups,
        utilities=utilities,
        **keyed_tables,
    )


def _sum_utilities(run: StoredRun, counter: SupportCounter, itemsets: SqlRelation) -> SqlRelation | None:
    """Return (itemset_id, utility): the sum of --value over each itemset's rows in the transactions that contain it."""
    db = run.db
    itemset_items = None
    if run.ancestors:
        codes = f"(select itemset_id, unnest(codes) as code from {itemsets})"
        query = f"(select itemset_id, item_id from {codes} inner join {counter.items} using (code))"
        itemset_items = db.copy_to_table("itemset_items", query)
    totals = None
    for batch in counter.compute_tidsets(itemsets, has_utility=not itemset_items):
        previous_totals = totals
        totals = db.create_table(
            "analysis/evaluate/itemset_utility",
            previous_totals=previous_totals,
            batch=batch,
            itemset_items=itemset_items,
        )
        db.drop_tables(previous_totals)
    return totals


def _assign_hash_keys(
    run: StoredRun, transactions: TransactionSet, encoding: RunEncoding, rules: SqlRelation
) -> tuple[SqlRelation, SqlRelation]:
    """Return the tables of `keyed_itemsets.sql` and `keyed_rules.sql`, for the first seed with no key collision."""
    db = run.db
    group_inputs = {"by": run.by, "group_columns": transactions.rows.group_columns, "group_ids": encoding.groups}
    for seed in transactions.tuning.hash_seeds:
        itemsets = db.create_table(
            "analysis/evaluate/keyed_itemsets",
            itemset_table=run.get_table("itemsets"),
            rule_table=run.get_table("rules"),
            has_all_subsets=run.options.keep in ("all", "generators") and not run.options.required_item_count,
            seed=seed,
            **group_inputs,
        )
        key_count = db.fetch_scalar(f"select count(*) from (select distinct grp, itemset_key from {itemsets})")
        if key_count == itemsets.row_count:
            return itemsets, db.create_table("analysis/evaluate/keyed_rules", rules=rules, seed=seed, **group_inputs)
        db.drop_tables(itemsets)
    table_name = run.name.with_suffix("itemsets").display_name
    raise AprioriError(f"{table_name} contains duplicate itemsets, so it has been edited. Mine again.")


def _format_totals(run: StoredRun, transaction_count: int) -> str:
    table_name = run.name.with_suffix("evaluation")
    totals = run.db.fetch_one("analysis/evaluate/totals", evaluation=table_name)
    rule_count, held_count, unmatched_count, old_confidence, new_confidence = totals
    sentences = [
        f"{held_count:,} of {format_count(rule_count, 'rule')} held "
        f"on {format_count(transaction_count, 'transaction')}."
    ]
    if unmatched_count:
        sentences.append(f"The antecedent of {unmatched_count:,} never occurs there.")
    if new_confidence is not None:
        sentences.append(
            f"Mean confidence went from {format_percent(old_confidence)} to {format_percent(new_confidence)}."
        )
    return " ".join([*sentences, f"Old and new measures are in {table_name.display_name}."])


def _format_hit_rates(hit_rates: HitRates | None, limit: int, basket_count: int) -> str:
    if hit_rates is None:
        return "No basket has two items, so none could be hidden to test the offers."
    return (
        f"With one item hidden in each of {format_count(basket_count, 'basket')}, "
        f"{format_count(limit, 'offer')} held it {format_percent(hit_rates.recommended)} of the time, "
        f"and the {format_count(limit, 'commonest item')} {format_percent(hit_rates.popular)}."
    )
