"""Creates and replaces managed tables, and never a user's table.

A table is managed if its comment ends with the owner tag: `[apriori-sql: TABLE, for OWNER]`.
"""

import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.quoting import normalize_identifier, quote_identifier, quote_literal
from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError, ConflictError

# One lock per database serializes our writers: two transactions cannot both create a schema or `apriori_runs`.
_write_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
# How long a write is retried when it conflicts with another transaction.
_RETRY_TIMEOUT_SECONDS = 5


def format_owner_tag(table: QualifiedName, owner: str) -> str:
    # The tag contains the table's name, so a table that the user renames is no longer managed.
    return f"[apriori-sql: {table.name}, for {owner}]"


def has_owner_tag(comment: str, table: QualifiedName, owner: str) -> bool:
    return normalize_identifier(comment).endswith(normalize_identifier(format_owner_tag(table, owner)))


def is_managed(catalog: Catalog, table: QualifiedName, owner: str) -> bool:
    entry = catalog.get_entry(table)
    return entry is not None and has_owner_tag(entry.comment, table, owner)


def make_unmanaged_error(table: QualifiedName, owner: str, option: str, object_type: str = "table") -> AprioriError:
    return AprioriError(
        f"{table.display_name} exists and was not made by apriori-sql for {owner}, so it is left alone. "
        f"Choose another {option}, or rename or drop that {object_type} yourself."
    )


def check_writable(catalog: Catalog, tables: Iterable[QualifiedName], owner: str, option: str) -> None:
    """Raise AprioriError if a table cannot be written, or exists without the tag of `owner`.

    `option` is the option that the error tells the user to change.
    """
    for table in tables:
        if table.database in catalog.read_only_databases:
            raise AprioriError(
                f"The database {table.database!r} is open read-only. Open it for writing, or ATTACH it to "
                "an in-memory database and store the results there."
            )
        if database_type := catalog.foreign_databases.get(table.database):
            raise AprioriError(
                f"The database {table.database!r} has type {database_type}, and results must be stored in "
                f"one of DuckDB's own. Qualify {option} with such a database, as in memory.{table.name}."
            )
        if catalog.get_entry(QualifiedName("temp", "main", table.name)):
            raise AprioriError(
                f"A temporary table would hide {table.display_name}. Drop it, or choose another {option}."
            )
        if catalog.get_entry(table) and not is_managed(catalog, table, owner):
            raise make_unmanaged_error(table, owner, option)


def run_write_transaction[T](
    db: Session, owners: Mapping[QualifiedName, str], write: Callable[[], T], prepare: Callable[[], None] = lambda: None
) -> T:
    """Call `write` in a transaction, after checking the owner tag of each table in `owners` (all in one schema).

    `prepare` runs first, in the same transaction. Its failure does not abort a caller's transaction, so it must undo
    its own writes.

    Retry on a write conflict for up to _RETRY_TIMEOUT_SECONDS. Inside a caller's transaction, raise ConflictError
    without retrying.
    """
    first_table = next(iter(owners))
    is_in_outer_transaction = db.in_transaction
    deadline = None
    while True:
        try:
            with _write_locks[first_table.database], db.open_transaction():
                # A table may have appeared since the catalog was read, and a saved script may run anywhere.
                owner_tags = {table.name: format_owner_tag(table, owner) for table, owner in owners.items()}
                db.execute(db.render_sql("db/check_owner_tags", first_table=first_table, owner_tags=owner_tags))
                if first_table.schema != "main":
                    db.execute(f"create schema if not exists {first_table.schema_sql}")
                prepare()
                with db.abort_on_partial_write():
                    return write()
        except ConflictError as error:
            deadline = deadline or time.monotonic() + _RETRY_TIMEOUT_SECONDS
            # An error with no cause is ours, not DuckDB's: the run was replaced, and a retry would fail again.
            if is_in_outer_transaction or error.__cause__ is None or time.monotonic() > deadline:
                raise
            time.sleep(random.uniform(0.02, 0.2))


def create_managed_table(
    db: Session,
    table: QualifiedName,
    owner: str,
    query: str,
    comment: str,
    column_comments: Mapping[str, str],
    object_type: str = "table",
) -> int:
    """Create or replace a table or view with its owner tag, and return its row count.

    Call this inside `run_write_transaction`, which checks that no user's table is replaced.
    """
    row_count = db.execute(f"create or replace {object_type} {table} as\n{query}")
    db.execute(build_comment_sql(table, owner, comment, column_comments, object_type))
    return row_count


def build_comment_sql(
    table: QualifiedName, owner: str, comment: str, column_comments: Mapping[str, str], object_type: str = "table"
) -> str:
    """Return the statements that comment on a table and its columns, and append the owner tag to `comment`."""
    statements = [f"comment on {object_type} {table} is {quote_literal(f'{comment} {format_owner_tag(table, owner)}')}"]
    statements += [
        f"comment on column {table}.{quote_identifier(column)} is {quote_literal(column_comment)}"
        for column, column_comment in column_comments.items()
    ]
    return ";\n".join(statements)
