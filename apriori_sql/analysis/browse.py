"""Filters and sorts a run's rules, itemsets, bundles, pairs and related items, from the result tables alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from apriori_sql.db.quoting import quote_literal, wrap_expression
from apriori_sql.db.session import SqlRelation
from apriori_sql.errors import UsageError
from apriori_sql.formatting import format_count
from apriori_sql.options.analysis import ItemsetListOptions, ListOptions, RelatedOptions, RuleListOptions
from apriori_sql.options.base import format_flag
from apriori_sql.options.option_types import parse_choice
from apriori_sql.store import records
from apriori_sql.store.measures import DESCRIPTIONS
from apriori_sql.store.registry import TABLES
from apriori_sql.store.stored_run import StoredRun
from apriori_sql.transactions import item_lookup

_RULE_MEASURES = (
    "support_count",
    "support",
    "confidence",
    "lift",
    "antecedent_count",
    "consequent_count",
    *DESCRIPTIONS,
)
_ASCENDING_COLUMNS = ("p_value", "rule_id", "rank")


# A query for the requested rows, and one for all rows that pass the filters. The second is fast to count, because it
# neither sorts nor adds labels.
type ListingQueries = tuple[SqlRelation, SqlRelation]


@dataclass(frozen=True)
class _Listing:
    """The SQL fragments by which the listings of the result tables differ."""

    table_suffix: str
    sort_keys: Sequence[str]
    # For each option that names items, an expression for the list that must contain them.
    item_lists: Mapping[str, str]
    # If empty, the table's stored columns.
    columns: Sequence[str] = ()
    size_expression: str = "size"
    labelled_columns: Sequence[str] = ()
    # Keep only the first row of a group for each value of this expression.
    distinct_on: str | None = None


def list_rules(run: StoredRun, options: RuleListOptions) -> ListingQueries:
    sort_key = _build_sort_key(options, ["lift", *_RULE_MEASURES, "rule_id"])
    requested_measures = [parse_choice(name, "--measure", [*_RULE_MEASURES, "all"]) for name in options.measure]
    extra_columns = DESCRIPTIONS if "all" in requested_measures else requested_measures
    columns = ["rule_id", *TABLES["rules"].columns, options.sort or "lift", *extra_columns]
    if not run.options.rules:
        run.db.notes.append("This run was mined with --no-rules.")
    listing = _Listing(
        "measures",
        sort_keys=[sort_key, "confidence desc", "support_count desc", "antecedent asc", "consequent asc"],
        item_lists={"antecedent": "antecedent", "consequent": "consequent", "item": "antecedent || consequent"},
        columns=list(dict.fromkeys(columns)),
        size_expression="len(antecedent) + len(consequent)",
        labelled_columns=["antecedent", "consequent"],
        distinct_on="list_sort(antecedent || consequent)" if options.best_per_itemset else None,
    )
    return _build_queries(run, options, listing)


def list_itemsets(run: StoredRun, options: ItemsetListOptions) -> ListingQueries:
    sort_key = _build_sort_key(options, ["support", "support_count", "size"])
    sort_keys = [sort_key, "support_count desc", "size asc", "items asc"]
    return _build_queries(run, options, _Listing("itemsets", sort_keys, {"item": "items"}, labelled_columns=["items"]))


def list_bundles(run: StoredRun, options: ItemsetListOptions) -> ListingQueries:
    sort_columns = ["strength", "adjusted_lift", "support", "support_count", "size", "rank"]
    sort_key = _build_sort_key(options, sort_columns + _list_optional_columns(run, "bundles", options))
    run.require_pairs()
    if not run.db.fetch_scalar(f"select count(*) from {run.get_table('bundles')}"):
        run.db.notes.append("This run has no bundles: no frequent pair stands out from chance.")
    _, group_condition = run.select_groups(options.group)
    if run.has_reached_bundle_limit(group_condition):
        run.db.notes.append(records.format_bundle_limit_note(run.options.max_bundles))
    return _build_queries(run, options, _Listing("bundles", [sort_key, "strength desc", "rank asc"], {"item": "items"}))


def list_pairs(run: StoredRun, options: ListOptions) -> ListingQueries:
    sort_columns = ["strength", "adjusted_lift", "lift", "support", "support_count", "expected_count"]
    sort_columns += _list_optional_columns(run, "pairs", options)
    sort_keys = [_build_sort_key(options, sort_columns), "support_count desc", "item_a asc", "item_b asc"]
    run.require_pairs()
    return _build_queries(run, options, _Listing("pairs", sort_keys, {"item": "[item_a, item_b]"}))


def list_related(run: StoredRun, options: RelatedOptions) -> ListingQueries:
    run.require_related()
    db, table = run.db, run.get_table("related")
    conditions = [run.select_groups(options.group)[1]]
    if not options.item:
        db.notes.append(format_related_coverage(run, conditions[0]))
    else:
        texts_by_option, items = {"item": options.item}, run.listed_items
        matches = item_lookup.match_items(db, items, texts_by_option, ["item"], run.record.is_case_merged)
        for (_, text), matched_items in matches.items():
            if not matched_items:
                db.notes.append(f"{text!r} has no list in this run. {item_lookup.suggest_items(db, items, text)}")
        item_list = quote_literal([item for matched_items in matches.values() for item in matched_items])
        conditions.append(f"item in (select unnest({item_list}::{db.get_column_types(table)['item']}[]))")
    if options.per_item:
        conditions.append(f"rank <= {options.per_item}")
    rows = db.render_subquery(
        "analysis/browse/filtered_rows",
        result_table=f"({records.guard_query(db, run.record, table)})",
        columns=[*run.by, *TABLES["related"].columns],
        conditions=conditions,
        distinct_on=None,
    )
    sort_keys = [*run.by, "item", "rank"]
    return db.render_subquery("analysis/browse/sorted_rows", rows=rows, sort_keys=sort_keys, limit=options.limit), rows


def format_related_coverage(run: StoredRun, group_condition: str = "true") -> str:
    """Return a sentence with the number of items that have a list, in the groups that meet `group_condition`."""
    count = run.db.fetch_scalar(f"select count(distinct item) from {run.get_table('related')} where {group_condition}")
    scope = "" if group_condition == "true" else " in this group"
    total = format_count(run.record.distinct_items, "item")
    category_note = " The taxonomy's categories count as items, and have none." if run.record.has_taxonomy else ""
    return f"{count:,} of the run's {total} have a list of related items{scope}.{category_note}"


def _list_optional_columns(run: StoredRun, suffix: str, options: ListOptions) -> list[str]:
    """Return the columns that the run's options added to NAME_suffix. Raise UsageError if --sort needs another."""
    table = TABLES[suffix]
    for option, columns in table.optional_columns.items():
        if options.sort in columns and not getattr(run.options, option):
            raise UsageError(f"--sort {options.sort} needs a run that was mined with {format_flag(option)}.")
    return [column for column in table.get_columns(run.options) if column not in table.columns]


def _build_sort_key(options: ListOptions, sort_columns: Sequence[str]) -> str:
    """Return the ORDER BY term for --sort and --reverse. The default column is `sort_columns[0]`."""
    column = parse_choice(options.sort or sort_columns[0], "--sort", sort_columns)
    is_ascending = (column in _ASCENDING_COLUMNS) != options.reverse
    return f"{column} {'asc' if is_ascending else 'desc'} nulls last"


def _build_queries(run: StoredRun, options: ListOptions, listing: _Listing) -> ListingQueries:
    db = run.db
    sort_keys = [*listing.sort_keys, *(f"{column} asc" for column in run.by)]
    conditions = _build_range_conditions(options, listing.size_expression)
    conditions += _build_item_conditions(run, options, listing.item_lists)
    if options.group:
        _, group_condition = run.select_groups(options.group)
        conditions.append(group_condition)
    if options.where:
        conditions.append(wrap_expression(options.where, "--where"))
    filtered_rows = db.render_subquery(
        "analysis/browse/filtered_rows",
        result_table=f"({records.guard_query(db, run.record, run.get_table(listing.table_suffix))})",
        columns=[*run.by, *(listing.columns or TABLES[listing.table_suffix].get_columns(run.options))],
        conditions=conditions,
        distinct_on=listing.distinct_on and [*run.by, listing.distinct_on],
        sort_keys=sort_keys,
    )
    if options.where:
        # Bind the query now, so that an invalid expression is reported as an error in --where.
        db.get_column_types(filtered_rows, "Cannot use --where")

    def sort_and_limit(rows: SqlRelation) -> SqlRelation:
        return db.render_subquery("analysis/browse/sorted_rows", rows=rows, sort_keys=sort_keys, limit=options.limit)

    rows = filtered_rows
    if run.options.label and listing.labelled_columns:
        # Apply the limit first, so that only the returned rows are labelled.
        if options.limit is not None:
            rows = sort_and_limit(rows)
        rows = run.add_labels(rows, listing.labelled_columns)
    return sort_and_limit(rows), filtered_rows


def _build_range_conditions(options: ListOptions, size_expression: str) -> list[str]:
    """Return a condition for each --min-* and --max-* option that `options` has and that is set."""
    conditions = []
    for measure in ("support", "confidence", "lift"):
        # A measure is one correctly rounded division, so a row that is exactly at the threshold passes.
        if (minimum := getattr(options, f"min_{measure}", None)) is not None:
            conditions.append(f"{measure} >= {quote_literal(float(minimum))}")
    for option, operator in (("min_size", ">="), ("max_size", "<=")):
        if size := getattr(options, option, None):
            conditions.append(f"{size_expression} {operator} {size}")
    return conditions


def _build_item_conditions(run: StoredRun, options: ListOptions, item_lists: Mapping[str, str]) -> list[str]:
    """Return a condition for each value of an item option: the option's list contains an item that matches it."""
    texts_by_option = {option: texts for option in item_lists if (texts := getattr(options, option))}
    if not texts_by_option:
        return []
    db, item_table = run.db, run.get_table("items")
    matches = item_lookup.match_items(
        db, item_table, texts_by_option, wildcards=texts_by_option, ignores_case=run.record.is_case_merged
    )
    item_type = db.get_column_types(item_table)["item"]
    conditions = []
    for (option, text), items in matches.items():
        if not items:
            suggestion = item_lookup.suggest_items(db, item_table, text)
            db.notes.append(f"{text!r} is not a frequent item of this run. {suggestion}")
        conditions.append(f"list_has_any({item_lists[option]}, {quote_literal(items)}::{item_type}[])")
    return conditions
