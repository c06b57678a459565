"""The public `Run` class, and the functions that open, list and drop runs."""

from typing import Any

from apriori_sql.api.output import open_run_list
from apriori_sql.api.results import StoredResult, TableAttribute
from apriori_sql.db.catalog import Catalog
from apriori_sql.db.compatibility import open_catalog
from apriori_sql.db.connections import Database, open_database
from apriori_sql.db.session import Session
from apriori_sql.options.analysis import RunOptions
from apriori_sql.options.base import DEFAULT_NAME
from apriori_sql.store import records, tables, views
from apriori_sql.store.registry import TABLES
lazy from apriori_sql.analysis.summary import format_summary
lazy from apriori_sql.loading.report import LoadReport
lazy from apriori_sql.store.stored_run import open_stored_run


class Run(StoredResult):
    """The stored results of one call of `mine`. Get one from `mine` or `open_run`, not from the constructor.

    Given a path, a run opens the file on first use of a relation, and keeps it open until `close` or the end of a
    `with` block. Once the run has been replaced or dropped, its relation attributes raise ConflictError.

    Args:
        database: A DuckDB connection or a path.
        record: The run's row of `apriori_runs`.
        load_report: How the files were read, if the run used `file=`.

    Attributes:
        itemsets, rules, pairs, bundles, related, readable, measures, rule_items, items, groups, levels: DuckDB
            relations over the result tables NAME_itemsets, NAME_rules and so on.
        name: The prefix of the result tables.
        transactions: The number of transactions.
        itemset_count: The number of itemsets stored.
        rule_count: The number of rules stored.
        notes: Notices about the data, such as the number of rows that were skipped.
        hint: For an empty result, advice on the threshold that would give one; otherwise None.
        loaded: The load report if `mine` read `file=`; otherwise None.

    Example:
        >>> with open_run("shop.duckdb") as run:
        ...     run.rules.filter("lift > 2").show()
    """

    itemsets = TableAttribute()
    rules = TableAttribute()
    pairs = TableAttribute()
    bundles = TableAttribute()
    related = TableAttribute()
    readable = TableAttribute()
    measures = TableAttribute()
    rule_items = TableAttribute()
    items = TableAttribute()
    groups = TableAttribute()
    levels = TableAttribute()

    def __init__(self, database: Database, record: records.RunRecord, load_report: LoadReport | None = None) -> None:
        super().__init__(database, record)
        self.transactions = record.transactions
        self.itemset_count = record.itemsets
        self.rule_count = record.rules
        self.hint = record.hint
        self.loaded = load_report

    def __repr__(self) -> str:
        return f"<Run {self.name!r}: {self.itemset_count:,} itemsets, {self.rule_count:,} rules>"

    def summary(self) -> str:
        """Summarize the run.

        Returns:
            The text that `apriori-sql mine` prints.

        Example:
            >>> print(open_run("shop.duckdb").summary())
        """
        with open_stored_run(
            self._connection or self._database, RunOptions(name=self.record.name.qualified_sql)
        ) as run:
            records.check_same(self.record, run.record)
            return format_summary(run)


def open_run(database: Database, name: str = DEFAULT_NAME) -> Run:
    """Open a run that `mine` stored earlier.

    Args:
        database: A DuckDB connection or a path.
        name: The run's name, optionally as schema.name.

    Returns:
        The `Run`.

    Example:
        >>> open_run("shop.duckdb", "weekly").rules.show()
    """
    with open_stored_run(database, RunOptions.parse({"name": name})) as run:
        return Run(database, run.record)


def runs(database: Database) -> list[dict[str, Any]]:
    """List the runs in a database.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        A dict per run, most recent first, with the keys `name`, `source`, `transactions`, `itemsets`, `rules`,
        `seconds`, `finished_at`, `options` and `format_version`. If the database has a comparison, `kind` says
        which rows are; their `itemsets` is the number of contrasts.

    Example:
        >>> [run["name"] for run in runs("shop.duckdb")]
    """
    with open_run_list(database) as pending:
        columns, rows = pending.fetch_rows()
    return [dict(zip(columns, row, strict=True)) for row in rows]


def drop(database: Database, name: str) -> None:
    """Drop a run or a comparison: its tables, views and macro, and the transactions that `file=` loaded for it.

    Args:
        database: A DuckDB connection or a path.
        name: The run's name, optionally as schema.name.

    Returns:
        None.

    Example:
        >>> drop("shop.duckdb", "weekly")
    """
    name = RunOptions.parse({"name": name}).name

    def drop_objects(catalog: Catalog) -> None:
        records.check_current(db, record)
        views.drop_views(catalog, run_name)
        tables.drop_result_tables(catalog, run_name, TABLES)
        records.delete_record(db, run_name)

    with open_database(database) as connection, Session(connection) as db:
        catalog = open_catalog(db)
        record = records.read_record(catalog, name)
        run_name = record.name
        tables.check_writable(catalog, run_name, ())
        tables.run_write_transaction(db, run_name, (), drop_objects)
