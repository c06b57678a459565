"""Opens DuckDB databases, which other threads and processes may be using too."""

import os
import shlex
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import duckdb

from apriori_sql.db import templates
from apriori_sql.db.errors import translate_errors
from apriori_sql.db.files import check_not_attached, is_database_file
from apriori_sql.errors import AprioriError, UsageError, suggest_names

Connection = duckdb.DuckDBPyConnection


class ConnectionProxy(Protocol):
    """An object that forwards to a DuckDB connection, such as the `session` of a dbt model."""

    def execute(self, query: str, /) -> Any: ...


type Database = Connection | ConnectionProxy | str | os.PathLike[str]
type Settings = Mapping[str, str]

IN_MEMORY = ":memory:"
# BI tools lag behind DuckDB, and must still open the files that we create.
_STORAGE_VERSION = "v1.5.0"
_NO_SETTINGS: Settings = frozendict()

# DuckDB lets a process open a file with only one set of settings at a time. A command that needs different settings
# waits on this condition until the file's count of running commands is 0.
_file_released = threading.Condition()
_command_counts: Counter[Path] = Counter()


def is_path(database: Database) -> bool:
    return isinstance(database, str | os.PathLike)


def is_file_path(database: Database) -> bool:
    return isinstance(database, str | os.PathLike) and os.fspath(database) != IN_MEMORY


def is_database_argument(value: object) -> bool:
    """Return True if `value` is a path, a connection or a proxy, as opposed to a data source."""
    return isinstance(value, str | os.PathLike | Connection) or (
        hasattr(value, "execute") and hasattr(value, "cursor") and not isinstance(value, duckdb.DuckDBPyRelation)
    )


def connect_database(database: Database, *, read_only: bool = False, settings: Settings = _NO_SETTINGS) -> Connection:
    """Return `database` if it is a connection, and otherwise a new connection to that existing file."""
    if not is_database_argument(database):
        raise UsageError(f"The database must be a DuckDB connection or a path, not a {type(database).__name__}.")
    if not isinstance(database, str | os.PathLike):
        if settings:
            raise UsageError(
                f"{' and '.join(settings)} can be given only with a database path. "
                "A connection keeps its own settings: use SET on it."
            )
        return database if isinstance(database, Connection) else _unwrap_proxy(database)
    path = Path(database)
    with _file_released, translate_errors(f"Cannot open {path}"):
        if os.fspath(database) == IN_MEMORY:
            connection = duckdb.connect(config={**settings})
        else:
            connection = _open_file(path, read_only, settings)
        # In a notebook without widgets the progress bar is already off, and setting it raises an error.
        if connection.execute("select current_setting('enable_progress_bar')").fetchall()[0][0]:
            connection.execute("set enable_progress_bar = false")
    return connection


def connect_for_relations(database: Database, settings: Settings = _NO_SETTINGS) -> Connection:
    """Return a connection for relations that outlive the call: writable if possible, and otherwise read-only.

    While a file is open read-only, this process cannot write to it, so the caller's next `mine` would fail.
    """
    try:
        return connect_database(database, settings=settings)
    except AprioriError:
        return connect_database(database, read_only=True, settings=settings)


@contextmanager
def open_database(
    database: Database, *, read_only: bool = False, create: bool = False, settings: Settings = _NO_SETTINGS
) -> Iterator[Connection]:
    """Yield a connection for one command, and close it afterwards if `database` is a file path.

    With `create`, a missing file is created. If the block then raises, that file is deleted, unless it contains
    objects or has another connection.
    """
    if not isinstance(database, str | os.PathLike) or os.fspath(database) == IN_MEMORY:
        yield connect_database(database, settings=settings)
        return
    path, resolved_path = Path(database), Path(database).resolve()
    with _file_released:
        is_new = create and not os.path.lexists(path)
        if is_new:
            _create_file(path)
        connection = connect_database(path, read_only=read_only, settings=settings)
        _command_counts[resolved_path] += 1
    has_failed = True
    try:
        yield connection
        has_failed = False
    finally:
        with _file_released:
            _command_counts[resolved_path] -= 1
            _file_released.notify_all()
            if is_new and has_failed and _is_unused(connection):
                _delete_file(path, connection)
            connection.close()


def _unwrap_proxy(proxy: ConnectionProxy) -> Connection:
    """Return the DuckDB connection behind `proxy`."""
    with translate_errors():
        connection = proxy.execute("select 1")
        if not isinstance(connection, Connection):
            raise UsageError(f"The database must be DuckDB's, and this is a {type(proxy).__module__} connection.")
        connection.fetchall()
    return connection


def _open_file(path: Path, read_only: bool, settings: Settings) -> Connection:
    """Connect to `path`, waiting for any of our commands that have it open with different settings."""
    while True:
        _check_file(path, read_only)
        # A reader can share a connection that this process has open for writing.
        for is_read_only in dict.fromkeys((read_only, False)):
            with suppress(duckdb.ConnectionException):
                return duckdb.connect(path.absolute(), read_only=is_read_only, config={**settings})
        if not _command_counts[path.resolve()]:
            raise AprioriError("This process has the database open with other settings. Pass that connection instead.")
        _file_released.wait()


def _create_file(path: Path) -> None:
    if not path.parent.is_dir():
        raise AprioriError(f"The directory {path.parent} does not exist. Create it, or name another database.")
    # ConnectionException (different settings) means that another thread has just created the file.
    with translate_errors(f"Cannot create {path}"), suppress(duckdb.ConnectionException):
        duckdb.connect(path.absolute(), config={"storage_compatibility_version": _STORAGE_VERSION}).close()


def _is_unused(connection: Connection) -> bool:
    with suppress(duckdb.Error):
        return bool(connection.execute(templates.render_template("db/is_unused", {})).fetchall()[0][0])
    return False


def _delete_file(path: Path, connection: Connection) -> None:
    # Delete the file while `connection` still locks out other processes. On Windows that fails, and the file stays.
    with suppress(OSError, duckdb.Error):
        connection.execute("checkpoint")
        path.unlink()


def _check_file(path: Path, read_only: bool) -> None:
    if not path.is_file():
        database_files = [file.name for file in path.parent.glob("*.*db")]
        hint = (
            suggest_names(path.name, database_files)
            if database_files and path.suffix.endswith("db")
            else "Create one with: apriori-sql mine DB --file FILE"
        )
        raise AprioriError(f"There is no database at {path}. {hint}")
    if not os.access(path, os.R_OK if read_only else os.R_OK | os.W_OK):
        raise AprioriError(f"{path} is read-only or unreadable. Change its permissions, or work on a copy.")
    # DuckDB would open a CSV file as an in-memory database, and the results would be lost on exit.
    if path.suffix not in (".duckdb", ".ddb") and not is_database_file(path):
        raise AprioriError(
            f"{path} is not a DuckDB database. "
            f"To mine a data file, run: apriori-sql mine DB --file {shlex.quote(str(path))}"
        )
    check_not_attached(path)
