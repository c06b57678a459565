"""The first pass over the rows: the row count of each group and item, and a fingerprint of the source."""

from dataclasses import dataclass

from apriori_sql.db.quoting import quote_identifier, quote_spark_identifier
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import AprioriError
from apriori_sql.formatting import format_count
from apriori_sql.quantities import format_returns_note
from apriori_sql.transactions.rows import TransactionRows


@dataclass(frozen=True)
class Fingerprint:
    """Detects that a source has changed since it was mined. The field names are stored JSON keys."""

    rows: int
    rows_without_id: int
    checksum: int
    duckdb_version: str

    def differs_from(self, other: Fingerprint) -> bool:
        # DuckDB may change its hash function between versions.
        are_checksums_comparable = self.duckdb_version == other.duckdb_version
        return self.rows != other.rows or (are_checksums_comparable and self.checksum != other.checksum)


@dataclass(frozen=True)
class ItemCounts:
    """The result of the first pass. `table` comes from `transactions/item_counts.sql`."""

    table: SqlRelation
    fingerprint: Fingerprint
    has_null_items: bool
    notes: list[str]


def summarize_item_counts(
    db: Session, rows: TransactionRows, table: SqlRelation, ancestors: SqlRelation | None, checksum_method: str
) -> ItemCounts:
    """Total the item counts in `table`. Raise AprioriError if no row has a transaction id."""
    totals = db.render_subquery("transactions/item_count_totals", item_counts=table, ancestors=ancestors, rows=rows)
    (totals_row,) = db.fetch_sql(f"select * from {totals}")
    row_count, rows_without_id, checksum, has_null_items, infinite_item, flag_counts, digest = totals_row
    if row_count == rows_without_id:
        where = rows.mapping.where
        cause = "no row has a transaction id" if row_count else "no row meets --where" if where else "it is empty"
        raise AprioriError(f"There are no transactions in {rows.display_name}: {cause}. Stored results are unchanged.")
    if infinite_item is not None:
        raise AprioriError(
            f"--value {rows.mapping.value!r} is infinite in a row of the item {infinite_item!r}. "
            "Make it NULL there, as in x / nullif(y, 0). Stored results are unchanged."
        )
    db.script.add(db.render_sql("transactions/assert_unchanged", totals=totals, digest=digest))
    notes = [
        f"{count:,} of {format_count(row_count, 'row')} found no match in {join.source.display_name}, "
        f"on {join.source_key}."
        for join, count in zip(rows.joins, flag_counts, strict=False)
        if count
    ]
    if rows.quantity_column and flag_counts[-1]:
        quote = quote_spark_identifier if checksum_method == "spark" else quote_identifier
        notes.append(format_returns_note(rows.quantity_column, flag_counts[-1], rows.mapping.where, quote))
    if rows_without_id:
        notes.append(f"Left out {format_count(rows_without_id, 'row')} with no transaction id.")
    fingerprint = Fingerprint(row_count, rows_without_id, checksum, checksum_method)
    return ItemCounts(table, fingerprint, has_null_items, notes)
