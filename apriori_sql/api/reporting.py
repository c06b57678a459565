"""`report`."""

from pathlib import Path
from typing import Unpack

from apriori_sql.api.signatures import document_options
from apriori_sql.db.compatibility import open_catalog
from apriori_sql.db.connections import Database, open_database
from apriori_sql.db.files import check_output_path, write_atomically
from apriori_sql.db.session import Session
from apriori_sql.options import option_types
from apriori_sql.options.analysis import ReportOptions
from apriori_sql.options.keywords import ReportKeywords
from apriori_sql.options.types import AnyPath
from apriori_sql.reporting.render import render_comparison_page, render_run_page
from apriori_sql.store.comparison import StoredComparison
from apriori_sql.store.records import read_record
from apriori_sql.store.stored_run import StoredRun


@document_options(ReportOptions)
def report(database: Database, output: AnyPath, **options: Unpack[ReportKeywords]) -> Path:
    """Write a run or a comparison as one self-contained HTML page that works offline.

    Args:
        database: A DuckDB connection or a path.
        output: The path of the HTML file to write.

    Returns:
        The path of the file.

    Example:
        >>> report("shop.duckdb", "report.html", overwrite=True)
    """
    parsed_options = ReportOptions.parse(options)
    path = check_output_path(option_types.FILE.parse(output, "--output"), parsed_options.overwrite)
    with (
        open_database(database, read_only=True, settings=parsed_options.settings) as connection,
        Session(connection) as db,
        db.open_transaction(),
    ):
        catalog = open_catalog(db)
        record = read_record(catalog, parsed_options.name)
        if record.is_comparison:
            html = render_comparison_page(StoredComparison(catalog, record))
        else:
            html = render_run_page(StoredRun(db, parsed_options.name))
    with write_atomically(path, parsed_options.overwrite) as temp_path:
        temp_path.write_text(html, encoding="utf-8")
    return path
