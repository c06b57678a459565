"""Give the stored rows of a table the compound key that an append names."""

from dataclasses import replace

from apriori_sql.db.quoting import normalize_identifier, quote_identifier
from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError
from apriori_sql.loading.cleaning import AppendTarget, CombinedRows
from apriori_sql.loading.columns import Column
from apriori_sql.loading.staging import add_value_types

# These types do not keep a cell's text, which an id is made of: 1.50 reads back as 1.5, and TRUE as true.
_LOSSY_TYPES = ("DOUBLE", "FLOAT", "BOOLEAN", "TIME")


def prepare_key_extension(db: Session, combined: CombinedRows, target: AppendTarget) -> None:
    """Check that `target` has every key column, and add the types of its values to them. Call this before staging."""
    names = [_find_stored_name(combined, column, target) for column in combined.key_columns]
    for name, column in zip(names, combined.key_columns, strict=True):
        stored_type = target.column_types.get(normalize_identifier(name))
        if stored_type is None or (stored_type in _LOSSY_TYPES and not column.has_known_type):
            raise _make_extension_error(target, column)
    expressions = [f"{quote_identifier(name)}::varchar" for name in names]
    cells = db.render_subquery("loading/stored_key_cells", target=target.name, expressions=expressions)
    for (index,) in db.fetch_sql(f"select column_index from {cells} where cell is null limit 1"):
        raise _make_extension_error(target, combined.key_columns[index])
    add_value_types(db, combined.key_columns, cells)


def extend_stored_key(db: Session, combined: CombinedRows, target: AppendTarget) -> None:
    """Rewrite transaction_id of `target`. Call this in a write transaction, after adding the new columns."""
    key_columns = []
    for column in combined.key_columns:
        name = _find_stored_name(combined, column, target)
        if name == "transaction_id":
            copy = _find_copy(combined, column)
            db.execute(
                f"alter table {target.name} alter column {copy.quoted_name} type {copy.type} using transaction_id"
            )
        key_columns.append(replace(column, alias=f"{quote_identifier(name)}::varchar"))
    db.execute(db.render_sql("loading/rewrite_transaction_ids", target=target.name, key_columns=key_columns))


def _find_copy(combined: CombinedRows, key_column: Column) -> Column:
    """Return the passthrough column with the cells of `key_column`, or `key_column` if there is none."""
    return next((column for column in combined.passthrough_columns if column.profile is key_column.profile), key_column)


def _find_stored_name(combined: CombinedRows, key_column: Column, target: AppendTarget) -> str:
    """Return the name of the column of `target` that has the cells of `key_column`."""
    name = _find_copy(combined, key_column).name
    # A file's own transaction_id has no copy while it is the whole key.
    is_stored_as_id = normalize_identifier(name) == b"transaction_id_" and target.choices["key_length"] == 1
    return "transaction_id" if is_stored_as_id and b"transaction_id_" not in target.column_types else name


def _make_extension_error(target: AppendTarget, column: Column) -> AprioriError:
    return AprioriError(
        f"{target.name.display_name} does not have the text of {column.name} in every row, so its rows cannot get "
        "this transaction id. Load all the files again with --replace and these --transaction columns."
    )
