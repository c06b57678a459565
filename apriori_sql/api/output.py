"""Result rows for the command line. There may be millions, so they stay in DuckDB until printed or exported."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from apriori_sql.db.compatibility import open_catalog
from apriori_sql.db.connections import IN_MEMORY, Database, open_database
from apriori_sql.db.errors import translate_errors
from apriori_sql.db.files import check_output_path, write_atomically
from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.session import Row, Session, SqlRelation
from apriori_sql.options.analysis import QueryOptions
from apriori_sql.store import records
lazy from apriori_sql.analysis.export import export_rows
lazy from apriori_sql.analysis.user_sql import run_user_sql
lazy from apriori_sql.store.stored_run import RowList

__all__ = [
    "PendingRows",
    "RowList",
    "check_output_path",
    "open_query",
    "open_row_list",
    "open_run_list",
    "write_atomically",
]


@dataclass(frozen=True)
class PendingRows:
    """An ordered query that has not been fetched. If it has a limit, `unlimited` is the query without it."""

    db: Session
    query: SqlRelation
    unlimited: SqlRelation | None = None

    @property
    def notes(self) -> list[str]:
        return self.db.notes

    def apply_limit(self, limit: int | None) -> PendingRows:
        if limit is None:
            return self
        return PendingRows(
            self.db, SqlRelation(f"(select * from {self.query} limit {limit})"), self.unlimited or self.query
        )

    def materialize(self) -> PendingRows:
        """Return the same rows in a temporary table, so that counting and fetching them runs the query once."""
        return replace(self, query=self.db.copy_to_table("printed", self.query))

    def count_unlimited_rows(self) -> int:
        return int(self.db.fetch_scalar(f"select count(*) from {self.unlimited or self.query}"))

    def fetch_rows(self) -> tuple[list[str], list[Row]]:
        """Return the column names and the rows."""
        types = self.db.get_column_types(self.query)
        # Fetching a value with a time zone would need the pytz package.
        columns = [quote_identifier(name) + "::varchar" * ("TIME ZONE" in sql_type) for name, sql_type in types.items()]
        return list(types), self.db.fetch_sql(f"select {', '.join(columns)} from {self.query}")

    def export_rows(self, file_format: str, path: Path, finite_columns: Collection[str] = ()) -> None:
        export_rows(self.db, self.query, file_format, path, finite_columns)


@contextmanager
def open_query(database: Database, sql: str, options: QueryOptions) -> Iterator[PendingRows | None]:
    """Run the user's SQL, and yield the rows of its last statement, or None if that returns none."""
    with run_user_sql(database, sql, options) as (db, rows):
        yield PendingRows(db, rows) if rows else None


@contextmanager
def open_run_list(database: Database, is_brief: bool = False) -> Iterator[PendingRows]:
    """Yield a row for each run. With `is_brief`, leave out the columns that do not fit a screen."""
    with open_database(database, read_only=True) as connection, Session(connection) as db:
        runs = records.query_runs(open_catalog(db))
        yield PendingRows(
            db, SqlRelation(f"(select * exclude (options, format_version) from {runs})") if is_brief else runs
        )


@contextmanager
def open_row_list(rows: RowList) -> Iterator[PendingRows]:
    """Yield rows that a function has already fetched, so that they are printed and exported like any others."""
    with open_database(IN_MEMORY) as connection, Session(connection) as db, translate_errors():
        columns = [f"unnest(?::{sql_type}[]) as {quote_identifier(name)}" for name, sql_type in rows.types.items()]
        values = [[row[name] for row in rows] for name in rows.types]
        connection.execute(f"create table fetched as select {', '.join(columns)}", values).fetchall()
        yield PendingRows(db, SqlRelation("fetched"))
