"""`load`."""

from collections.abc import Sequence
from typing import Unpack

from apriori_sql.api.signatures import document_options
from apriori_sql.db.connections import Database, open_database
from apriori_sql.db.session import Session
from apriori_sql.loading.report import LoadReport
from apriori_sql.loading.tables import load_files
from apriori_sql.options.keywords import LoadKeywords
from apriori_sql.options.loading import LoadOptions
from apriori_sql.options.types import AnyPath


@document_options(LoadOptions)
def load(database: Database, *files: AnyPath | Sequence[AnyPath], **options: Unpack[LoadKeywords]) -> LoadReport:
    """Load files into a table with `transaction_id`, `item`, and then the files' other columns.

    Args:
        database: A DuckDB connection or a path. A missing database file is created.
        *files: Paths of CSV, Parquet, JSON or Excel files, or lists of paths. "-" is standard input.

    Returns:
        A load report. Print it to see how the files were read.

    Example:
        >>> print(load("shop.duckdb", "sales.csv", transaction="order_id", item="sku"))
    """
    parsed_options = LoadOptions.parse(options)
    with (
        open_database(database, create=True, settings=parsed_options.settings) as connection,
        Session(connection) as db,
    ):
        return load_files(db, files, parsed_options)
