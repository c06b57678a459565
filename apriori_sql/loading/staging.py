"""Write the long rows to a typed table: take the types from the sample, and verify them on all rows as they load."""

import json

from apriori_sql.db.catalog import QualifiedName
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.formatting import format_count
from apriori_sql.loading.cleaning import CombinedRows
from apriori_sql.loading.columns import MISSING_WORDS, Column, ValueType
from apriori_sql.loading.errors import make_no_items_error
from apriori_sql.loading.layouts import render_ordered_query

type StagingTable = QualifiedName | SqlRelation

# The number of merged spellings that the report shows.
_MAX_EXAMPLES = 3


def stage_rows(db: Session, combined: CombinedRows, table: StagingTable) -> list[str]:
    """Create `table` from `combined`, set the types of its columns, and return notes for the report.

    `table` is temporary unless it is a QualifiedName. The files are parsed again only if a cell outside the sample
    changes a type. No cell causes a SQL error, so a caller's transaction stays usable.
    """
    display_name, item_column = combined.parsed_files[0].display_name, combined.item_column
    table_type = "table" if isinstance(table, QualifiedName) else "temp table"

    def render_rows(verified_columns: list[Column]) -> SqlRelation:
        return db.render_subquery(
            "loading/staged_rows",
            long_rows=combined.long_rows,
            key_columns=combined.key_columns,
            item_column=item_column,
            passthrough_columns=combined.passthrough_columns,
            verified_columns=verified_columns,
        )

    def write_rows(rows: SqlRelation) -> None:
        query = render_ordered_query(db, rows)
        db.execute(f"create or replace {table_type} {table} as\n{query}", f"Cannot read {display_name}")

    columns = combined.classified_columns
    cells_json = json.dumps([sorted(column.sample_cells) for column in columns])
    add_value_types(db, columns, db.render_subquery("loading/listed_cells", cells_json=cells_json))
    combined.infer_types(is_provisional=True)
    provisional_rows = render_rows([])
    verified_columns = [column for column in columns if not column.is_always_text]
    write_rows(render_rows(verified_columns))
    for file in combined.parsed_files:
        file.check_rows()

    if verified_columns:
        add_value_types(db, verified_columns, db.render_subquery("loading/unverified_cells", staged_rows=table))
    combined.infer_types(is_provisional=False)
    if (final_rows := render_rows([])) != provisional_rows:
        write_rows(final_rows)
    elif verified_columns:
        db.execute(f"alter table {table} drop column _apriori_unverified_cells")

    if item_column.missing_words and item_column.type != "VARCHAR":
        words = " or ".join(map(repr, sorted(item_column.missing_words)))
        return [f"The items are integers, so {words} is a missing value, not an item. --padding none keeps it."]
    if not db.fetch_all("loading/first_items", rows=table, max_rows=1):
        raise make_no_items_error(display_name)
    if item_column.type == "VARCHAR" and combined.choices["case"] == "merge":
        return _merge_spellings(db, table, combined.target.name if combined.target else None)
    return []


def add_value_types(db: Session, columns: list[Column], cells: SqlRelation) -> None:
    """Classify `cells` (column_index, cell), and add their types to `columns`."""
    # The classifying query is slow to plan, and most files have no unverified cell.
    if not db.fetch_scalar(f"select exists (from {cells})"):
        return
    type_flags = {flag.name: flag.value for flag in ValueType}
    for index, flags, missing_words in db.fetch_all(
        "loading/value_types", cells=cells, type_flags=type_flags, missing_words=list(MISSING_WORDS)
    ):
        columns[index].add_value_types(ValueType(flags))
        columns[index].missing_words.update(missing_words)


def _merge_spellings(db: Session, table: StagingTable, target: QualifiedName | None) -> list[str]:
    """Give each item of `table` one spelling, and return a note if any was changed."""
    spellings = db.create_table("loading/spellings", rows=table, target=target)
    if not spellings.row_count:
        return []
    db.execute(db.render_sql("loading/merge_spellings", rows=table, spellings=spellings))
    examples = db.fetch_sql(f"select spelling, item from {spellings} order by all limit {_MAX_EXAMPLES}")
    example_text = ", ".join(f"{spelling!r} into {item!r}" for spelling, item in examples)
    return [
        f"Merged {format_count(spellings.row_count, 'spelling')} into another case or Unicode form: {example_text}. "
        "--case keep keeps them apart."
    ]
