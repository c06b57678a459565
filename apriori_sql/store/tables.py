"""Creates and drops the result tables of a run."""

from collections.abc import Callable, Iterable, Sequence

from apriori_sql.db import ownership
from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.session import Session
from apriori_sql.options.mining import MineOptions
from apriori_sql.store import records
from apriori_sql.store.registry import RUNS_OWNER, RUNS_TABLE, TABLES, Creator


def format_owner(run_name: QualifiedName) -> str:
    return f"the run {run_name.name}"


def check_writable(catalog: Catalog, run_name: QualifiedName, suffixes: Iterable[str]) -> records.RunRecord | None:
    """Raise AprioriError unless the run's tables with `suffixes` can be replaced. Return its record, if it exists."""
    ownership.check_writable(catalog, [run_name.with_name(RUNS_TABLE)], RUNS_OWNER, "schema in --name")
    record = records.find_record(catalog, run_name)
    ownership.check_writable(catalog, map(run_name.with_suffix, suffixes), format_owner(run_name), "--name")
    return record


def run_write_transaction[T](
    db: Session, run_name: QualifiedName, suffixes: Iterable[str], write: Callable[[Catalog], T]
) -> T:
    """Call `write` with a fresh catalog, in a transaction that may replace the run's tables with `suffixes`."""
    owners = {run_name.with_name(RUNS_TABLE): RUNS_OWNER} | {
        run_name.with_suffix(suffix): format_owner(run_name) for suffix in suffixes
    }
    return ownership.run_write_transaction(db, owners, lambda: write(Catalog(db)))


def create_result_table(
    db: Session, run_name: QualifiedName, suffix: str, query: str, by: Sequence[str], options: MineOptions | None = None
) -> int:
    """Create the table or view NAME_suffix with its comments, and return its row count.

    `by` is not quoted. `options` is needed only for a table that has optional columns.
    """
    table = TABLES[suffix]
    columns = dict.fromkeys(by if table.has_group_columns else (), "A group column, from --by.")
    columns |= table.get_columns(options)
    object_type = "view" if table.creator is Creator.MINE_AS_VIEW else "table"
    return ownership.create_managed_table(
        db, run_name.with_suffix(suffix), format_owner(run_name), query, table.comment, columns, object_type
    )


def drop_result_tables(catalog: Catalog, run_name: QualifiedName, suffixes: Iterable[str]) -> None:
    """Drop each table or view NAME_suffix that exists and has the run's owner tag."""
    for table in map(run_name.with_suffix, suffixes):
        if (entry := catalog.get_entry(table)) and ownership.is_managed(catalog, table, format_owner(run_name)):
            catalog.db.execute(f"drop {entry.object_type} if exists {table}")
