"""`mine`."""

import logging
import time
from typing import Any, Unpack, overload

from apriori_sql.api.inputs import check_inputs, has_external_source, open_inputs, split_arguments
from apriori_sql.api.memory import MiningSession
from apriori_sql.api.notebook import show_notebook_progress
from apriori_sql.api.run import Run
from apriori_sql.api.signatures import document_options
from apriori_sql.counting.tuning import DEFAULT_TUNING, Tuning
from apriori_sql.db.attachments import attach_databases
from apriori_sql.db.compatibility import open_catalog
from apriori_sql.db.connections import Database, is_file_path, open_database
from apriori_sql.db.files import check_output_path, write_atomically
from apriori_sql.db.session import progress_logger
from apriori_sql.mining.run import list_written_suffixes, mine_and_store
from apriori_sql.options.keywords import MineKeywords
from apriori_sql.options.mining import MineOptions
from apriori_sql.options.types import Source
from apriori_sql.store import macro, records, tables

summary_logger = logging.getLogger("apriori_sql.summary")


@overload
def mine(database: Database, source: Source | None = None, **options: Unpack[MineKeywords]) -> Run: ...
@overload
def mine(database: Source, **options: Unpack[MineKeywords]) -> Run: ...
@document_options(MineOptions)
def mine(database: Database | Source, source: Source | None = None, **options: Unpack[MineKeywords]) -> Run:
    """Mine frequent itemsets, association rules and bundles, and store them as tables in `database`.

    The results replace those of an earlier run with the same `name`, in one transaction.

    Args:
        database: A DuckDB connection or a path. Alternatively a data frame or a list of baskets, which is mined in
            a new in-memory database, available as `Run.connection`.
        source: The transactions: the name of a table or view, a relation, a data frame or a list of baskets. Omit it
            to use `query=`, `file=`, or by default the table `transactions`.

    Returns:
        The `Run`, whose attributes are relations over the result tables.

    Example:
        >>> run = mine("shop.duckdb", "order_lines", transaction="order_id", item="sku", min_support=0.005)
        >>> run.rules.filter("lift > 2").show()
    """
    run, summary = mine_and_summarize(
        database, source, MineOptions.parse(options), summary_logger.isEnabledFor(logging.INFO)
    )
    if summary:
        summary_logger.info("%s", summary)
    return run


def mine_and_summarize(
    database: Any, source: Any, options: MineOptions, with_summary: bool = True, tuning: Tuning = DEFAULT_TUNING
) -> tuple[Run, str]:
    """Implement `mine`. Return the run and its summary, which is empty unless `with_summary`."""
    database, source = split_arguments(database, source)
    check_inputs(source, options)
    if options.save_sql:
        check_output_path(options.save_sql, options.overwrite)
    may_create = bool(options.spark) or has_external_source(source, options)
    with open_database(database, create=may_create, settings=options.settings) as connection:
        with (
            show_notebook_progress(progress_logger),
            MiningSession(connection, records_script=bool(options.save_sql)) as db,
            attach_databases(db, options.attach),
        ):
            start_time = time.perf_counter()
            catalog = open_catalog(db)
            run_name = catalog.parse_name(options.name, "--name")
            existing_record = tables.check_writable(catalog, run_name, list_written_suffixes(options))
            records.check_same_kind(existing_record, is_comparison=False)
            macro.check_writable(catalog, run_name)
            progress_logger.info("Reading the transactions")
            mining_input, options, load_report = open_inputs(catalog, tuning, run_name, source, options)
            db.limit_write_memory(database, options, mining_input.transactions)
            record = mine_and_store(db, tuning, run_name, mining_input, options, start_time)
        if options.save_sql:
            with write_atomically(options.save_sql, options.overwrite) as temp_path:
                temp_path.write_text(db.script.render(), encoding="utf-8", newline="")
        # Build the summary now: once the file is closed, another process may lock it.
        summary = Run(connection, record).summary() if with_summary else ""
        return Run(database if is_file_path(database) else connection, record, load_report), summary
