"""Map each value of the source's item column to a group id and item ids: new ones, or those of a stored run."""

from collections.abc import Sequence
from dataclasses import dataclass

from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.db.values import make_comparable
from apriori_sql.transactions.rows import TransactionRows
from apriori_sql.transactions.spellings import respell_items


@dataclass(frozen=True)
class RunEncoding:
    """Ids for a stored run's groups (`grp`, `group_0`, ...) and for its items (`item_id`, `grp`, `item`)."""

    db: Session
    groups: SqlRelation
    items: SqlRelation
    by: Sequence[str]
    is_case_merged: bool

    @classmethod
    def from_tables(
        cls, db: Session, group_table: SqlRelation, item_table: SqlRelation, by: Sequence[str], is_case_merged: bool
    ) -> RunEncoding:
        """Assign ids to the rows of NAME_groups and to the distinct items of `item_table`.

        `by` names their group columns.
        """
        quoted_by = [quote_identifier(column) for column in by]
        groups = db.create_table("transactions/run_encoding/groups", group_table=group_table, by=quoted_by)
        items = db.create_table(
            "transactions/run_encoding/items",
            item_table=item_table,
            by=quoted_by,
            run_groups=groups,
            group_columns=[f"group_{index}" for index in range(len(by))],
        )
        return cls(db, groups, items, by, is_case_merged)

    def add_group_ids(self, rows: SqlRelation) -> SqlRelation:
        """Return a query for `rows`, with `grp` instead of the working group columns."""
        group_columns = [f"group_{index}" for index in range(len(self.by))]
        return self.db.render_subquery(
            "transactions/run_encoding/rows_with_group_id", rows=rows, run_groups=self.groups, groups=group_columns
        )

    def encode_itemsets(self, itemsets: SqlRelation, ranked_items: SqlRelation) -> SqlRelation:
        """Return (itemset_id, codes) for each (itemset_id, grp, items) whose items are all among `ranked_items`."""
        inputs = {"itemsets": itemsets, "run_items": self.items, "ranked_items": ranked_items}
        return self.db.create_table("transactions/run_encoding/encoded_itemsets", **inputs)


def build_item_dictionary(
    db: Session,
    rows: TransactionRows,
    item_counts: SqlRelation,
    ancestors: SqlRelation | None,
    encoding: RunEncoding | None,
) -> SqlRelation:
    """Return one row per group, source `value` and `item` that it adds to a basket, with `grp` and `item_id`."""
    item_values = db.render_subquery(
        "transactions/item_values", item_counts=item_counts, group_columns=rows.group_columns
    )
    if encoding:
        return _build_run_dictionary(db, rows, item_values, ancestors, encoding)
    basket_items = _query_basket_items(db, item_values, ancestors, "item_values.spelling::varchar = ancestors.member")
    return db.create_table("transactions/item_dictionary", basket_items=basket_items, group_columns=rows.group_columns)


def _query_basket_items(
    db: Session, item_values: SqlRelation, ancestors: SqlRelation | None, member_condition: str
) -> SqlRelation:
    return db.render_subquery(
        "transactions/basket_items", item_values=item_values, ancestors=ancestors, member_condition=member_condition
    )


def _build_run_dictionary(
    db: Session, rows: TransactionRows, item_values: SqlRelation, ancestors: SqlRelation | None, encoding: RunEncoding
) -> SqlRelation:
    """Return an item dictionary with the ids of `encoding`, which are NULL for groups and items that it lacks."""
    run_types = db.get_column_types(encoding.groups) | db.get_column_types(encoding.items)
    source_types = db.get_column_types(item_values)

    def compare_items(run_item: str, source_item: str) -> tuple[str, str]:
        subject = f"The items of the run and of {rows.display_name}"
        return make_comparable(run_item, run_types["item"], source_item, source_types["value"], subject)

    def compare_groups(column: str, name: str) -> tuple[str, str]:
        subject = f"The {name} of the run and of {rows.display_name}"
        return make_comparable(
            f"grps.{column}", run_types[column], f"basket_items.{column}", source_types[column], subject
        )

    if (encoding.is_case_merged or rows.is_case_merged) and run_types["item"] == source_types["value"] == "VARCHAR":
        taxonomy_members = f" union all select member from {ancestors}" if ancestors else ""
        run_spellings = f"(select item from {encoding.items}{taxonomy_members})"
        item_values = respell_items(db, item_values, "spelling", run_spellings, is_key=False)
    member_condition = " = ".join(compare_items("ancestors.member", "item_values.spelling"))
    return db.create_table(
        "transactions/run_encoding/item_dictionary",
        basket_items=_query_basket_items(db, item_values, ancestors, member_condition),
        run_groups=encoding.groups,
        run_items=encoding.items,
        has_ancestors=bool(ancestors),
        item_comparison=compare_items("run_items.item", "src.spelling"),
        group_comparisons=list(map(compare_groups, rows.group_columns, encoding.by, strict=False)),
    )
