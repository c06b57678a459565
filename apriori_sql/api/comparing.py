"""`compare`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Unpack, overload

from apriori_sql.analysis.comparison_summary import format_comparison_summary
from apriori_sql.api.inputs import check_source, has_external_source, read_compared_transactions, split_arguments
from apriori_sql.api.notebook import show_notebook_progress
from apriori_sql.api.output import PendingRows
from apriori_sql.api.results import StoredResult, TableAttribute
from apriori_sql.api.signatures import document_options
from apriori_sql.counting.tuning import DEFAULT_TUNING, Tuning
from apriori_sql.db.attachments import attach_databases
from apriori_sql.db.catalog import Catalog
from apriori_sql.db.compatibility import open_catalog
from apriori_sql.db.connections import Database, is_file_path, open_database
from apriori_sql.db.session import Session, SqlRelation, progress_logger
from apriori_sql.errors import UsageError
from apriori_sql.mining import comparison
from apriori_sql.options.comparing import CompareOptions
from apriori_sql.options.keywords import CompareKeywords
from apriori_sql.options.types import Source
from apriori_sql.store import records
from apriori_sql.store.comparison import StoredComparison


class Comparison(StoredResult):
    """The stored result of one call of `compare`.

    Given a path, it opens the file on first use of `contrasts`, and keeps it open until `close` or the end of a `with`
    block.

    Attributes:
        contrasts: A DuckDB relation over NAME_contrasts.
        name: The prefix of that table.
        notes: Notices about the data, such as the number of transactions that were left out.

    Example:
        >>> with compare("shop.duckdb", target="store = 'south'") as result:
        ...     result.contrasts.show()
    """

    contrasts = TableAttribute()

    def __init__(self, database: Database, record: records.RunRecord, summary: str) -> None:
        super().__init__(database, record)
        self._summary = summary

    def __repr__(self) -> str:
        return f"<Comparison {self.name!r}: {self.record.itemsets:,} contrasts>"

    def summary(self) -> str:
        """Return the text that `apriori-sql compare` prints."""
        return self._summary


@overload
def compare(
    database: Database, source: Source | None = None, *, target: str, **options: Unpack[CompareKeywords]
) -> Comparison: ...
@overload
def compare(database: Source, *, target: str, **options: Unpack[CompareKeywords]) -> Comparison: ...
@document_options(CompareOptions)
def compare(
    database: Database | Source, source: Source | None = None, *, target: str, **options: Unpack[CompareKeywords]
) -> Comparison:
    """Find the few itemsets that distinguish the transactions that meet `target` from the others.

    The result is stored as NAME_contrasts, and replaces an earlier comparison with the same `name`.

    Args:
        database: A DuckDB connection or a path. Alternatively a data frame, which is read in a new in-memory database.
        source: The transactions, as for `mine`.
        target: A SQL condition on the source's columns, which has one value in each transaction.

    Returns:
        A `Comparison`, with the relation `contrasts` and `summary()`.

    Example:
        >>> print(compare("logs.duckdb", "requests", layout="table", target="status >= 500").summary())
    """
    with open_comparison(database, source, CompareOptions.parse({**options, "target": target})) as (result, _):
        return result


@contextmanager
def open_comparison(
    database: Any, source: Any, options: CompareOptions, tuning: Tuning = DEFAULT_TUNING
) -> Iterator[tuple[Comparison, PendingRows]]:
    """Implement `compare`. Yield its result and its rows while the database is open, so that no process can lock it."""
    database, source = split_arguments(database, source)
    check_source(source, options)
    if type(source).__module__.startswith("pyspark."):
        raise UsageError("`compare` does not run on Spark. Write the rows to Parquet, and give --query.")
    may_create = has_external_source(source, options)
    with (
        open_database(database, create=may_create, settings=options.settings) as connection,
        Session(connection) as db,
    ):
        with show_notebook_progress(progress_logger), attach_databases(db, options.attach):
            start_time = time.perf_counter()
            catalog = open_catalog(db)
            run_name = catalog.parse_name(options.name, "--name")
            comparison.check_writable(catalog, run_name)
            progress_logger.info("Reading the transactions")
            transactions = read_compared_transactions(catalog, tuning, run_name, source, options)
            record = comparison.compare_and_store(run_name, transactions, options, start_time)
        with db.open_transaction():
            records.check_current(db, record)
            stored = StoredComparison(Catalog(db), record)
            result = Comparison(
                database if is_file_path(database) else connection, record, format_comparison_summary(stored)
            )
            yield result, PendingRows(db, SqlRelation(f"(select * from {stored.get_table('contrasts')} order by rank)"))
