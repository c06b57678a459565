"""Executes SQL on one connection, records it for --save-sql, and drops temporary tables afterwards."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from types import TracebackType
from typing import Any, Self

import duckdb

from apriori_sql.db import templates
from apriori_sql.db.connections import Connection
from apriori_sql.db.errors import translate_errors
from apriori_sql.db.quoting import quote_literal
from apriori_sql.db.script import ScriptRecorder
from apriori_sql.errors import AprioriError

type Row = tuple[Any, ...]

TEMP_PREFIX = "_apriori_"
sql_logger = logging.getLogger("apriori_sql.sql")
progress_logger = logging.getLogger("apriori_sql.progress")
notice_logger = logging.getLogger("apriori_sql.notice")


@dataclass(frozen=True)
class SqlRelation:
    """A table name or a parenthesized query, to use in a FROM clause. `row_count` is 0 if it is unknown."""

    sql: str
    row_count: int = 0

    def __str__(self) -> str:
        return self.sql


class Session:
    """Executes SQL on one connection, and drops the temporary objects that it created on exit.

    A `template` argument is a path under `sql/` without its extension. The template sees only that call's `inputs`.
    A `context` argument prefixes the message of a DuckDB error, as in `translate_errors`.
    """

    def __init__(self, connection: Connection, records_script: bool = False) -> None:
        self.connection = connection
        self.script = ScriptRecorder(records_script)
        self.notes: list[str] = []
        self.cleanup = ExitStack()
        # The type (table, view or type) of each temporary object, by name, in order of creation.
        self._temp_objects: dict[str, str] = {}
        self._frame_names: list[str] = []
        self._name_counter = count(1)
        self._is_transaction_open = False
        self._write_count = 0
        self.threads: int
        transaction_id, self._is_configuration_locked, self.threads, memory_limit, version = self.fetch_one(
            "db/settings"
        )
        self.duckdb_version: str = version.removeprefix("v")
        self.memory_limit = _parse_byte_size(memory_limit)
        # Two statements have the same transaction id only inside an explicit transaction.
        self.in_transaction: bool = self.fetch_scalar("select current_transaction_id()") == transaction_id
        self.is_in_callers_transaction = self.in_transaction

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        # Nothing can be dropped in a caller's aborted transaction. Their rollback removes the objects.
        with self.cleanup, suppress(AprioriError, duckdb.Error):
            self._drop_objects(list(self._temp_objects))
            for name in self._frame_names:
                self.connection.unregister(name)

    def fetch_sql(self, sql: str, context: str = "") -> list[Row]:
        """Execute `sql` and return its rows, without recording it in the script."""
        sql_logger.debug("%s", sql)
        with translate_errors(context):
            return self.connection.execute(sql).fetchall()

    @contextmanager
    def fetch_in_background(self, sql: str) -> Iterator[list[Row]]:
        """Run `sql` on another cursor and thread during the block. The yielded list has its rows afterwards."""
        rows: list[Row] = []
        errors: list[duckdb.Error] = []

        def fetch_rows() -> None:
            try:
                rows.extend(cursor.execute(sql).fetchall())
            except duckdb.Error as error:
                errors.append(error)

        with translate_errors(), self.connection.cursor() as cursor:
            thread = threading.Thread(target=fetch_rows)
            thread.start()
            try:
                yield rows
            finally:
                thread.join()
            if errors:
                raise errors[0]

    def fetch_scalar(self, sql: str) -> Any:
        return self.fetch_sql(sql)[0][0]

    def execute(self, sql: str, context: str = "") -> int:
        """Execute `sql`, record it in the script, and return the number of rows written."""
        result = self.fetch_sql(sql, context)
        self._write_count += 1
        self.script.add(sql)
        return int(result[0][0]) if result else 0

    def get_column_types(self, relation: object, context: str = "") -> dict[str, str]:
        """Return the SQL type of each column of a table or a parenthesized query, by column name."""
        return {name: sql_type for name, sql_type, *_ in self.fetch_sql(f"describe select * from {relation}", context)}

    def render_sql(self, template: str, /, **inputs: Any) -> str:
        return templates.render_template(template, inputs)

    def fetch_all(self, template: str, /, **inputs: Any) -> list[Row]:
        return self.fetch_sql(self.render_sql(template, **inputs))

    def fetch_one(self, template: str, /, **inputs: Any) -> Row:
        return self.fetch_all(template, **inputs)[0]

    def render_subquery(self, template: str, /, **inputs: Any) -> SqlRelation:
        """Render `template` as a parenthesized query for use in other statements, without executing it."""
        return SqlRelation(templates.wrap_in_parentheses(self.render_sql(template, **inputs)))

    def build_union(self, tables: Sequence[SqlRelation]) -> SqlRelation:
        """Return the UNION ALL of `tables`, which must have the same columns."""
        selects = " union all ".join(f"select * from {table}" for table in tables)
        return tables[0] if len(tables) == 1 else SqlRelation(f"({selects})", sum(table.row_count for table in tables))

    def create_table(self, template: str, /, **inputs: Any) -> SqlRelation:
        """Create a temporary table from the query in `template`."""
        return self.create_temp_object("table", template.rpartition("/")[2], self.render_sql(template, **inputs))

    def copy_to_table(self, name: str, rows: object, context: str = "") -> SqlRelation:
        return self.create_temp_object("table", name, f"select * from {rows}", context)

    def create_temp_object(self, object_type: str, name: str, query: str, context: str = "") -> SqlRelation:
        """Create the temporary table, view or type `_apriori_<name>_<number>` from `query`."""
        table = self.reserve_name(name, object_type)
        return SqlRelation(
            table.sql, self.execute(f"create or replace temp {object_type} {table} as\n{query}", context)
        )

    def reserve_name(self, name: str, object_type: str = "table") -> SqlRelation:
        """Return a unique name for a temporary object, and register the object to be dropped on exit."""
        table = SqlRelation(f"{TEMP_PREFIX}{name}_{next(self._name_counter)}")
        self._temp_objects[table.sql] = object_type
        return table

    def append_rows(self, table: SqlRelation | None, template: str, /, **inputs: Any) -> SqlRelation:
        """Insert the rows of `template` into `table`, or create the table from them if it is None."""
        if table is None:
            return self.create_table(template, **inputs)
        return self._insert_rows(table, self.render_sql(template, **inputs))

    def append_relation(self, table: SqlRelation | None, rows: SqlRelation) -> SqlRelation:
        """Add `rows` to `table`, or create the table from them if it is None. Return it with its new row count."""
        return (
            self.copy_to_table("batches", rows) if table is None else self._insert_rows(table, f"select * from {rows}")
        )

    def _insert_rows(self, table: SqlRelation, query: str) -> SqlRelation:
        return SqlRelation(table.sql, table.row_count + self.execute(format_insert(table, query)))

    def drop_tables(self, *tables: SqlRelation | None) -> None:
        """Drop those of `tables` that this session created, and ignore subqueries, stored tables and None."""
        self._drop_objects([table.sql for table in tables if table and table.sql in self._temp_objects])

    def _drop_objects(self, names: list[str]) -> None:
        if names:
            self.execute(
                ";\n".join(f"drop {self._temp_objects[name]} if exists temp.{name}" for name in reversed(names))
            )
        for name in names:
            self._temp_objects.pop(name, None)

    @contextmanager
    def temp_table_scope(self) -> Iterator[list[SqlRelation | None]]:
        """Drop the temporary tables that the block creates, except those that it adds to the yielded list."""
        existing_names = set(self._temp_objects)
        retained_tables: list[SqlRelation | None] = []
        yield retained_tables
        self._drop_objects(
            [
                name
                for name in self._temp_objects
                if name not in existing_names and name not in map(str, retained_tables)
            ]
        )

    def create_checkpoint(self) -> tuple[set[str], int]:
        return set(self._temp_objects), self.script.position

    def restore_checkpoint(self, checkpoint: tuple[set[str], int]) -> None:
        """Drop the temporary tables created since `checkpoint`, and rewind the script to it."""
        existing_names, script_position = checkpoint
        self._drop_objects([name for name in self._temp_objects if name not in existing_names])
        self.script.rewind(script_position)

    def register_frame(self, frame: object) -> SqlRelation:
        """Register a data frame or a relation under a temporary name, and return that name."""
        name = f"{TEMP_PREFIX}frame_{next(self._name_counter)}"
        with translate_errors("Cannot read the data frame"):
            self.connection.register(name, frame)
        self._frame_names.append(name)
        self.script.add(f"-- Before the next statement, make the data frame readable as {name}")
        return SqlRelation(name)

    def copy_frame(self, name: str, frame: object) -> SqlRelation:
        """Copy an Arrow table into a temporary table."""
        table = self.copy_to_table(name, self.register_frame(frame))
        self.connection.unregister(self._frame_names.pop())
        return table

    @contextmanager
    def override_setting(self, name: str, value: object) -> Iterator[None]:
        """Set the session setting `name` to `value` during the block.

        Do nothing if the configuration is locked, or in a transaction, where an error would prevent the reset.
        """
        if self.in_transaction or self._is_configuration_locked:
            yield
            return
        value_query = f"select current_setting('{name}')"
        previous_value = self.fetch_scalar(value_query)
        try:
            self.fetch_sql(f"set session {name} = {quote_literal(value)}")
            yield
        finally:
            # Prefer RESET: a session value would mask later changes to the global setting.
            if self.fetch_scalar(f"reset session {name};\n{value_query}") != previous_value:
                self.fetch_sql(f"set session {name} = {quote_literal(previous_value)}")

    @contextmanager
    def abort_on_partial_write(self) -> Iterator[None]:
        """Abort the caller's transaction if the block fails after a write, so that no partial result is committed.

        DuckDB does this for its own errors, but not for Ctrl-C between two statements. It has no savepoints.
        """
        write_count = self._write_count
        try:
            yield
        except BaseException as error:
            # An interrupt can arrive after a statement has run and before it has been counted.
            may_have_written = self._write_count > write_count or not isinstance(error, AprioriError)
            if self.is_in_callers_transaction and may_have_written:
                with suppress(duckdb.Error):
                    self.connection.execute("select error('apriori-sql stopped during a write')").fetchall()
            raise

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        """Run the block in a transaction. If one is already open, ours or the caller's, join it."""
        if self._is_transaction_open:
            yield
            return
        is_callers_transaction = self.is_in_callers_transaction
        script_position = self.script.position
        # A saved script runs outside the caller's transaction, and needs its own.
        run_statement = self.script.add if is_callers_transaction else self.execute
        try:
            run_statement("begin")
            self.in_transaction = self._is_transaction_open = True
            yield
            run_statement("commit")
        except BaseException:
            if not is_callers_transaction:
                with suppress(duckdb.Error):
                    self.connection.execute("rollback")
            self.script.rewind(script_position)
            raise
        finally:
            self.in_transaction, self._is_transaction_open = is_callers_transaction, False


def format_insert(table: SqlRelation, query: str) -> str:
    return f"insert into {table} by name\n{query}"


def _parse_byte_size(text: str) -> float:
    """Return the bytes in a size such as "1.5 GiB", or infinity if `text` has no unit."""
    size, _, unit = text.partition(" ")
    return float(size) * 1024.0 ** ("KMGTP".find(unit[0]) + 1) if unit else float("inf")
