"""Select the groups, items and rows of a run that the report includes, and pack them for `page/data.js`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.reporting.related import pack_related, select_related
from apriori_sql.store.stored_run import Group, StoredRun

# These limits let the page open quickly on a phone. MAX_ROWS applies to each row type separately,
# and a list of related items counts as one row.
MAX_GROUPS = 5_000
MAX_ITEMS = 20_000
MAX_ROWS = 10_000
MAX_TEXT_LENGTH = 300


@dataclass(frozen=True)
class RowType:
    """Rules, links, other pairs or bundles."""

    name: str
    all_rows: SqlRelation
    # The columns that the page receives, in the order in which `page/data.js` unpacks them.
    columns: tuple[str, ...]
    # Above MAX_ROWS, each item and each group keeps the rows with the highest values in these columns.
    measures: tuple[str, ...]
    group_only_measures: tuple[str, ...] = ()


@dataclass(frozen=True)
class RowSelection:
    """The rows of one type that the report includes. The two `top_by_` tables come from `reporting/top_rows.sql`."""

    row_type: RowType
    included_rows: SqlRelation
    top_by_group: SqlRelation
    top_by_item: SqlRelation


def collect_contents(run: StoredRun) -> dict[str, Any]:
    """Return the groups with their items and rows. These refer to an item by its index in `itemDictionary`."""
    db = run.db
    groups = db.create_table("reporting/groups", stored_table=run.get_table("groups"), by=run.by, max_groups=MAX_GROUPS)
    items = db.create_table(
        "reporting/items",
        stored_table=run.get_table("items"),
        groups=groups,
        by=run.by,
        ancestors=run.ancestors,
        max_items=MAX_ITEMS,
    )
    selections = [_select_rows(db, row_type, groups, items) for row_type in _build_row_types(run, groups, items)]
    packed_groups = _pack_groups(run, groups, items)
    related = (
        select_related(run, groups, items, max_lists=MAX_ROWS, max_items=MAX_ITEMS) if run.options.related else None
    )
    row_counts_by_type = {selection.row_type.name: selection.top_by_item for selection in selections}
    if related:
        row_counts_by_type["related"] = related.lists

    index_by_code: dict[str, int] = {}
    item_dictionary = []
    item_rows = db.fetch_all(
        "reporting/included_items",
        items=related.items if related else items,
        labels=related.labels if related else run.labels,
        selections=selections,
        row_count_tables=list(row_counts_by_type.values()),
    )
    for group_index, code, label, is_category, support_count, row_counts in item_rows:
        if code not in index_by_code:
            item_index = index_by_code[code] = len(index_by_code)
            packed_code = None if code == label else _truncate_text(code, item_index)
            item_dictionary.append([_truncate_text(label, item_index), packed_code, is_category])
        packed_groups[group_index]["items"].append([index_by_code[code], support_count, *row_counts])

    for selection in selections:
        row_type = selection.row_type
        for group_index, row_count in db.fetch_sql(f"select group_index, row_count from {selection.top_by_group}"):
            packed_groups[group_index]["totals"][row_type.name] = row_count
        rows = db.fetch_all("reporting/included_rows", included_rows=selection.included_rows, columns=row_type.columns)
        for group_index, codes, *values in rows:
            item_indexes = [index_by_code[code] for code in codes]
            packed_groups[group_index].setdefault(row_type.name, []).append([item_indexes, *values])
    if related:
        pack_related(db, related, packed_groups, index_by_code)

    return {
        "itemDictionary": item_dictionary,
        "rowTypes": list(row_counts_by_type),
        "groups": packed_groups,
        "groupCount": db.fetch_scalar(f"select count(*) from {run.get_table('groups')}"),
        "listsAllItems": items.row_count <= MAX_ITEMS,
    }


def _build_row_types(run: StoredRun, groups: SqlRelation, items: SqlRelation) -> Iterator[RowType]:
    def query_rows(template: str, table_suffix: str, **inputs: Any) -> SqlRelation:
        stored_table = run.get_table(table_suffix)
        return run.db.render_subquery(template, stored_table=stored_table, groups=groups, by=run.by, **inputs)

    yield RowType(
        "rules",
        query_rows("reporting/rules", "rules"),
        columns=("support_count", "antecedent_size", "antecedent_count", "consequent_count"),
        measures=("leverage_count", "lift"),
        group_only_measures=("confidence", "support_count"),
    )
    if not run.has_pairs:
        yield RowType(
            "pairs",
            query_rows("reporting/itemset_pairs", "itemsets", items=items),
            columns=("support_count",),
            measures=("leverage_count",),
        )
        return
    options = run.options
    customer_columns = ("customer_count", "top_customer_share") if options.customer is not None else ()
    bundle_value_columns = ("value",) if options.value is not None else ()
    pair_value_columns = ("value", "excess_value") if options.value is not None else ()
    pair_columns = customer_columns + pair_value_columns
    bundle_columns = customer_columns + bundle_value_columns
    # The page can also order links and bundles by these.
    order_measures = ("adjusted_lift", "support_count", *customer_columns[:1])
    yield RowType(
        "pairs",
        query_rows("reporting/pairs", "pairs", is_link=False, optional_columns=pair_columns),
        columns=("support_count", "expected_count", *pair_columns),
        measures=("support_count",),
    )
    yield RowType(
        "links",
        query_rows("reporting/pairs", "pairs", is_link=True, optional_columns=pair_columns),
        columns=("support_count", "strength", "expected_count", *pair_columns),
        measures=("strength", *pair_value_columns),
        group_only_measures=order_measures,
    )
    yield RowType(
        "bundles",
        query_rows("reporting/bundles", "bundles", pairs=run.get_table("pairs"), optional_columns=bundle_columns),
        columns=("support_count", "rank", "strength", "pair_indexes", "pair_count", "expected_count", *bundle_columns),
        measures=("negated_rank", *bundle_value_columns),
        group_only_measures=order_measures,
    )


def _select_rows(db: Session, row_type: RowType, groups: SqlRelation, items: SqlRelation) -> RowSelection:
    """Select all rows of `row_type`, or the top rows of each group and item if there are more than MAX_ROWS."""
    all_rows = row_type.all_rows

    def rank_rows(measures: tuple[str, ...], *, per_item: bool) -> SqlRelation:
        partition_count = max((items if per_item else groups).row_count, 1)
        # Take four times an equal share of MAX_ROWS. An equal share would leave the total well below the limit,
        # because many groups and items have few rows, and items have rows in common.
        top_k = min(MAX_ROWS, 1 + 4 * MAX_ROWS // partition_count)
        return db.create_table(
            "reporting/top_rows", all_rows=all_rows, measures=measures, top_k=top_k, per_item=per_item
        )

    top_by_group = rank_rows(row_type.measures + row_type.group_only_measures, per_item=False)
    top_by_item = rank_rows(row_type.measures, per_item=True)
    if db.fetch_scalar(f"select coalesce(sum(row_count), 0) from {top_by_group}") <= MAX_ROWS:
        return RowSelection(row_type, all_rows, top_by_group, top_by_item)
    truncated_rows = db.create_table(
        "reporting/truncated_rows",
        all_rows=all_rows,
        top_by_group=top_by_group,
        top_by_item=top_by_item,
        items=items,
        max_rows=MAX_ROWS,
    )
    return RowSelection(row_type, truncated_rows, top_by_group, top_by_item)


def _pack_groups(run: StoredRun, groups: SqlRelation, items: SqlRelation) -> list[dict[str, Any]]:
    """Return one JSON object per group, ordered by group index, with no items or rows yet."""
    groups_by_name: dict[str, dict[str, Any]] = {}
    rows = run.db.fetch_all("reporting/group_totals", groups=groups, items=items, by=run.by)
    for index, (values, transaction_count, min_count, itemset_count, item_count, category_count) in enumerate(rows):
        name = _truncate_text(", ".join(map(_format_group_value, values)), index)
        # The URL fragment identifies a group by name, so names must be unique.
        while name in groups_by_name:
            name += f" #{index + 1}"
        groups_by_name[name] = {
            "name": name,
            "transactionCount": transaction_count,
            "minCount": min_count,
            "totals": {"itemsets": itemset_count, "items": item_count, "categories": category_count},
            "items": [],
        }
        # The hint quotes the counts of one group, so only that group shows it.
        hint_group = run.record.origin.get("hint_group")
        if run.record.hint and (not values or Group(values, transaction_count, min_count).name == hint_group):
            groups_by_name[name]["hint"] = run.record.hint
    return list(groups_by_name.values())


def _format_group_value(value: str | None) -> str:
    return "(no value)" if value is None else value or "(empty)"


def _truncate_text(text: str, index: int) -> str:
    """Truncate `text` to MAX_TEXT_LENGTH. A suffix made from `index` keeps texts with the same prefix distinct."""
    return text if len(text) <= MAX_TEXT_LENGTH else f"{text[:MAX_TEXT_LENGTH]}… #{index + 1}"
