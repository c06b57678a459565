"""What `Run` and `Comparison` share: a connection that opens on first use, and relations over the result tables."""

import html
from abc import ABC, abstractmethod
from types import TracebackType
from typing import Self

import duckdb

from apriori_sql.db.connections import Connection, Database, connect_for_relations, is_path
from apriori_sql.db.errors import translate_errors
from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError
from apriori_sql.store import records
from apriori_sql.store.registry import TABLES


class TableAttribute:
    """A descriptor that returns the run's table NAME_<attribute name> as a DuckDB relation."""

    def __set_name__(self, owner: type, suffix: str) -> None:
        self._suffix = suffix

    def __get__(self, run: StoredResult, owner: type) -> duckdb.DuckDBPyRelation:
        if run is None:
            return self
        with Session(run.connection) as db, translate_errors():
            records.check_current(db, run.record)
            if self._suffix == "related" and not run.record.mine_options.related:
                raise AprioriError(f"The run {run.name!r} has no related items. Mine it with related=True.")
            if run.record.format_version < TABLES[self._suffix].first_format_version:
                raise AprioriError(
                    f"The run {run.name!r} is older than NAME_{self._suffix}. Mine it again to get that."
                )
            return run.connection.sql(
                records.guard_query(db, run.record, run.record.name.with_suffix(self._suffix).qualified_sql)
            )


class StoredResult(ABC):
    def __init__(self, database: Database, record: records.RunRecord) -> None:
        self.record = record
        self.name = record.name.display_name
        self.notes = record.notes
        self._database = database
        self._connection: Connection | None = None

    @abstractmethod
    def summary(self) -> str: ...

    def _repr_html_(self) -> str:
        text = "\n".join([self.summary(), *self.notes])
        # The CSS classes stop Jupyter from rendering text between two dollar signs as LaTeX.
        return f'<pre class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">{html.escape(text)}</pre>'

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    @property
    def connection(self) -> Connection:
        """The DuckDB connection to the run's database, which is opened on first use.

        Example:
            >>> run.connection.sql("from apriori_recommend(['bread'])").show()
        """
        self._connection = self._connection or connect_for_relations(self._database)
        return self._connection

    def close(self) -> None:
        """Close the database file if this run opened it. A caller's connection stays open.

        Example:
            >>> run = mine("shop.duckdb")
            >>> run.rules.show()
            >>> run.close()
        """
        if self._connection and is_path(self._database):
            self._connection.close()
        self._connection = None
