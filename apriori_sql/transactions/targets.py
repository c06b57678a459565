"""Advice for a --target that is true for only some rows of a transaction, such as `item = 'milk'`."""

import shlex

from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.session import Session
from apriori_sql.options.base import DEFAULT_TABLE
from apriori_sql.transactions.rows import TransactionRows
from apriori_sql.transactions.sources import Source

_MAX_EXCLUDED_ITEMS = 10


def format_target_remedy(db: Session, rows: TransactionRows, source: Source, is_file: bool) -> str:
    """Return the options that select the transactions in which the target is true for any row."""
    mapping, instruction = rows.mapping, "use these options instead of the source and --target"
    if is_file:
        table, instruction = DEFAULT_TABLE, f"`load` the file, and {instruction}"
    elif source.source_type == "query":
        table = source.table.sql
    elif source.name:
        table = str(source.name).removeprefix('"main".')
    else:
        table, instruction = DEFAULT_TABLE, f"store the rows as the table {DEFAULT_TABLE}, and {instruction}"
    if rows.joins:
        instruction += ", with any joined table that --target uses added to the query"
    key = ", ".join(map(quote_identifier, mapping.transaction))
    where = f" where {mapping.where}" if mapping.where else ""
    query = f"select *, bool_or({mapping.target}) over (partition by {key}) as is_target from {table}{where}"
    arguments = ["--query", query, "--target", "is_target"]
    items = db.fetch_all("transactions/target_items", rows=rows.table, limit=_MAX_EXCLUDED_ITEMS + 1)
    if len(items) > _MAX_EXCLUDED_ITEMS:
        instruction += ", and --exclude the items that it selects"
    else:
        arguments += [argument for (item,) in items for argument in ("--exclude", item)]
    return f"To compare the transactions in which it is true for any row, {instruction}:\n  {shlex.join(arguments)}"
