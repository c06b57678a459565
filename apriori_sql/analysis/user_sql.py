"""Runs the statements of the `query` command."""

from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import StatementType

from apriori_sql.db.attachments import attach_databases
from apriori_sql.db.connections import Database, open_database
from apriori_sql.db.errors import translate_errors
from apriori_sql.db.quoting import parse_statements, wrap_query
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import UsageError
from apriori_sql.options.analysis import QueryOptions


@contextmanager
def run_user_sql(database: Database, sql: str, options: QueryOptions) -> Iterator[tuple[Session, SqlRelation | None]]:
    """Yield a session and the rows of the last statement, or None. If all are SELECTs, take no write lock."""
    statements = parse_statements(sql, "SQL")
    if not statements:
        raise UsageError("SQL is empty. Try: from apriori_rules")
    is_read_only = all(statement.type == StatementType.SELECT for statement in statements)
    with (
        open_database(database, read_only=is_read_only, settings=options.settings) as connection,
        Session(connection) as db,
        attach_databases(db, options.attach),
    ):
        if is_read_only and len(statements) == 1 and not sql.lstrip().lower().startswith("pragma"):
            yield db, SqlRelation(wrap_query(sql, "SQL"))
            return
        with translate_errors():
            relation = connection.sql(sql)
        yield db, None if relation is None else db.register_frame(relation)
