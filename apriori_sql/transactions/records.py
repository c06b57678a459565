"""Read a table of records straight into baskets. As long rows, its cells would take many times the time and memory."""

from dataclasses import replace

from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.catalog import find_column
from apriori_sql.db.quoting import wrap_expression
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.loading.relations import list_record_bins, parse_relation
from apriori_sql.options.loading import LayoutOptions
from apriori_sql.transactions.rows import (
    ColumnMapping,
    TransactionRows,
    build_attribute_expressions,
    check_attribute_types,
)
from apriori_sql.transactions.sources import Source
from apriori_sql.transactions.transaction_set import TransactionSet


class RecordSet(TransactionSet):
    """Each row of `rows.table` is a transaction. Its column cell_N gives the item `prefixes[N]` plus the cell."""

    def __init__(self, db: Session, tuning: Tuning, rows: TransactionRows, prefixes: list[str]) -> None:
        self._prefixes = prefixes
        super().__init__(db, tuning, rows)

    def build_baskets(self, rows: TransactionRows, with_ids: bool) -> SqlRelation:
        inputs = {"rows": rows, "prefixes": self._prefixes, "item_dictionary": self.item_dictionary}
        return self.db.create_table("transactions/records/baskets", **inputs)

    def _count_items(self) -> tuple[SqlRelation, str]:
        counts = self.db.render_subquery("transactions/records/item_counts", rows=self.rows, prefixes=self._prefixes)
        return self.db.copy_to_table("item_counts", counts, self.rows.error_context), "records"


def read_records(
    db: Session, tuning: Tuning, source: Source, layout: LayoutOptions, mapping: ColumnMapping
) -> RecordSet | None:
    """Read `source` in the table layout. Return None if it needs long rows, as when several rows share an id."""
    parsed_file = parse_relation(db, source.table, source.display_name, layout, mapping.transaction_level_columns)
    plan, column_types = parsed_file.plan, source.get_column_types(db)
    columns = [list(column_types)[index] for index in plan.item_indexes]
    if plan.key_indexes or any("=" in column or column_types[column].startswith("JSON") for column in columns):
        return None
    db.notes += plan.notes
    mapping = replace(mapping, weight=mapping.weight and find_column(mapping.weight, column_types, "--weight"))
    query = db.render_subquery(
        "transactions/records/cells",
        source=source.table,
        columns=columns,
        bins={position - 1: bins for position, *bins in list_record_bins(db, parsed_file, layout)},
        attributes=build_attribute_expressions(mapping, column_types),
        where=mapping.where and wrap_expression(mapping.where, "--where"),
    )
    rows = TransactionRows(query, source.display_name, mapping, key_columns=[], id_columns={})
    check_attribute_types(db, rows)
    if source.source_type != "table":
        rows = replace(rows, table=db.copy_to_table("rows", query, rows.error_context))
    prefixes = [f"{parsed_file.profile.names[index]}=" for index in plan.item_indexes]
    records = RecordSet(db, tuning, rows, prefixes)
    db.drop_tables(rows.table)
    return records
