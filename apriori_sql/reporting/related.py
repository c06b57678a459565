"""Select the lists of NAME_related that the report includes, and pack them for `page/data.js`."""

from dataclasses import dataclass
from typing import Any

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.store.stored_run import StoredRun

# Each included list gets this many entries before any list gets more.
FIRST_ROUND_LENGTH = 5


@dataclass(frozen=True)
class RelatedSelection:
    """The results of the `reporting/related_*.sql` templates. `items` and `labels` cover the frequent items too."""

    lists: SqlRelation
    entries: SqlRelation
    items: SqlRelation
    labels: SqlRelation


def select_related(
    run: StoredRun, groups: SqlRelation, frequent_items: SqlRelation, *, max_lists: int, max_items: int
) -> RelatedSelection:
    """Select at most `max_lists` lists, which together contain at most `max_items` distinct items."""
    db = run.db
    inputs = {"stored_table": run.get_table("related"), "groups": groups, "by": run.by}
    lists = db.create_table("reporting/related_lists", **inputs)
    entries = db.create_table(
        "reporting/related_entries",
        **inputs,
        lists=lists,
        max_lists=max_lists,
        first_round_length=FIRST_ROUND_LENGTH,
        max_entries=FIRST_ROUND_LENGTH * max_lists,
        max_items=max_items,
    )
    items = db.create_table("reporting/related_items", items=frequent_items, entries=entries)
    known_items = db.render_subquery("reporting/related_labels", stored_items=run.get_table("items"), items=items)
    labels = db.render_subquery("transactions/item_lookup/labels", known_items=known_items)
    return RelatedSelection(lists, entries, items, labels)


def pack_related(
    db: Session, related: RelatedSelection, packed_groups: list[dict[str, Any]], index_by_code: dict[str, int]
) -> None:
    """Add to each group its total list count, and `lists`: an item index -> its [related item index, pair count]s."""
    for group_index, list_count in db.fetch_sql(f"select group_index, count(*) from {related.lists} group by all"):
        packed_groups[group_index]["totals"]["lists"] = list_count
    columns = "group_index, item::varchar, related_item::varchar, pair_count"
    rows = db.fetch_sql(f"select {columns} from {related.entries} order by entry_rank")
    for group_index, code, related_code, pair_count in rows:
        lists = packed_groups[group_index].setdefault("lists", {})
        lists.setdefault(index_by_code[code], []).append([index_by_code[related_code], pair_count])
