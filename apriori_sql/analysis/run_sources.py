"""Reads transactions for a stored run: the source that it mined, or a new source with the same layout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.catalog import QualifiedName
from apriori_sql.db.quoting import normalize_identifier
from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError
from apriori_sql.options.base import ColumnOptions
from apriori_sql.options.loading import LayoutOptions
from apriori_sql.store.stored_run import StoredRun
from apriori_sql.transactions.item_counts import Fingerprint
from apriori_sql.transactions.item_dictionary import RunEncoding
from apriori_sql.transactions.joins import Join, make_file_join
from apriori_sql.transactions.rows import (
    DEFAULT_ITEM,
    DEFAULT_TRANSACTION,
    ColumnMapping,
    TransactionRows,
    convert_to_long_layout,
    read_transaction_rows,
)
from apriori_sql.transactions.sources import Source, resolve_source
from apriori_sql.transactions.transaction_set import TransactionSet


def read_run_source(
    run: StoredRun, tuning: Tuning, source_override: Any = None, with_ids: bool = False
) -> TransactionSet:
    """Read the run's transactions from `source_override` or the recorded source. Add a note if they have changed."""
    db, origin = run.db, run.record.origin
    source = None if source_override is None else resolve_source(run.catalog, source_override)
    with _report_missing_attachments(run):
        source = source or _resolve_recorded_source(run)
        mapping = replace(ColumnMapping(**origin["shape"]), value=None)
        source, mapping = convert_to_long_layout(db, source, _get_layout(run), mapping)
        rows = read_transaction_rows(db, source, mapping, _restore_joins(run, source, mapping))
    transactions = TransactionSet(db, tuning, rows, run.ancestors, with_ids=with_ids)
    if transactions.item_counts.fingerprint.differs_from(Fingerprint(**origin["fingerprint"])):
        db.notes.append(f"{source.display_name} has changed since the run, so counts may differ from the stored.")
    return transactions


def encode_like_run(
    run: StoredRun, tuning: Tuning, rows: TransactionRows, with_ids: bool = False
) -> tuple[TransactionSet, RunEncoding]:
    """Read `rows` with the run's ids for items and groups, and add notes about them to the session.

    With `with_ids`, each basket keeps its transaction id. `rows` is scanned twice, so call this inside
    `run.open_snapshot()`.
    """
    db, record = run.db, run.record
    encoding = RunEncoding.from_tables(db, run.get_table("groups"), run.listed_items, record.by, record.is_case_merged)
    transactions = TransactionSet(db, tuning, rows, run.ancestors, encoding=encoding, with_ids=with_ids)
    db.notes += transactions.item_counts.notes
    return transactions, encoding


def read_new_rows(
    run: StoredRun, source: Source, options: ColumnOptions, where: str | None, value: str | None = None
) -> TransactionRows:
    """Return the rows of a new source. Column names come from `options`, else from the run, else from the defaults."""
    db, run_mapping = run.db, ColumnMapping(**run.record.origin["shape"])
    mapping = ColumnMapping(options.transaction, options.item, run_mapping.by, where=where, value=value)
    if not _has_columns(db, [source], [DEFAULT_TRANSACTION, DEFAULT_ITEM]) and not options.item:
        layout = _get_layout(run)
        layout = replace(layout, transaction=options.transaction or layout.transaction)
        # The run's customer column is not needed here, but it must not give items.
        has_customer = run_mapping.customer and _has_columns(db, [source], [run_mapping.customer])
        mapping = replace(mapping, customer=run_mapping.customer if has_customer else None)
        source, mapping = convert_to_long_layout(db, source, layout, mapping)
        mapping = replace(mapping, customer=None)
    with _report_missing_attachments(run):
        joins = _restore_joins(run, source, replace(mapping, item=mapping.item or run_mapping.item))
    sources = [source, *(join.source for join in joins)]
    if not mapping.item and _has_columns(db, sources, [str(run_mapping.item)]):
        mapping = replace(mapping, item=run_mapping.item)
    if not mapping.transaction and _has_columns(db, sources, run_mapping.transaction):
        mapping = replace(mapping, transaction=run_mapping.transaction)
    return read_transaction_rows(db, source, mapping, joins)


@contextmanager
def _report_missing_attachments(run: StoredRun) -> Iterator[None]:
    """If the block fails, and a database that `mine` attached is not attached now, advise --attach first."""
    try:
        yield
    except AprioriError as error:
        open_names = set(map(normalize_identifier, run.catalog.databases))
        attached_names = run.record.origin.get("attached", ())
        missing_names = [name for name in attached_names if normalize_identifier(name) not in open_names]
        # A subclass has a known cause, such as a full disk.
        if not missing_names or type(error) is not AprioriError:
            raise
        options_text = " ".join(f'--attach "TARGET as {name}"' for name in missing_names)
        raise AprioriError(
            f"This run was mined with --attach, whose target is never stored. Give {options_text} again "
            f"(attach= in Python).\nWithout it: {error}"
        ) from error


def _has_columns(db: Session, sources: Sequence[Source], names: Sequence[str]) -> bool:
    """Return True if each of `names` is a column of one of `sources`, ignoring case."""
    columns = {normalize_identifier(column) for source in sources for column in source.get_column_types(db)}
    return columns.issuperset(map(normalize_identifier, names))


def _get_layout(run: StoredRun) -> LayoutOptions:
    # The rows of a file were stored in the long layout, which is the default.
    return LayoutOptions() if run.record.origin["kind"] == "file" else run.options


def _find_table(run: StoredRun, name_parts: Sequence[str] | None) -> Source | None:
    """Return the table or view with a recorded name, or None. A name with two parts is in the run's database."""
    if not name_parts:
        return None
    database, schema, table = [run.name.database, *name_parts][-3:]
    entry = run.catalog.get_entry(QualifiedName(database, schema, table))
    return Source.from_entry(entry) if entry else None


def _resolve_recorded_source(run: StoredRun) -> Source:
    origin = run.record.origin
    if origin["kind"] == "query":
        return resolve_source(run.catalog, None, run.record.source)
    if source := _find_table(run, origin["table"]):
        return source
    status = "gone" if origin["table"] else "not stored in the database"
    raise AprioriError(
        f"This run was mined from {run.record.source}, which is {status}. "
        "Give the same transactions again as --source (source= in Python)."
    )


def _restore_joins(run: StoredRun, source: Source, mapping: ColumnMapping) -> list[Join]:
    """Return the run's joins whose key column is in `source` or in an earlier join.

    A joined table or file that no longer exists is an error only if a column of `mapping` is then missing.
    """
    joins: list[Join] = []
    sources, missing_names = [source], []
    for recorded_join in run.record.origin.get("joins", ()):
        source_key, join_key, file = recorded_join["own_key"], recorded_join["key"], recorded_join["file"]
        if not _has_columns(run.db, sources, [source_key]):
            continue
        if file and Path(file).is_file():
            join = make_file_join(run.db, Path(file), source_key, join_key)
        elif table := _find_table(run, recorded_join["table"]):
            join = Join(table, source_key, join_key)
        else:
            missing_names.append(file or recorded_join["shown"])
            continue
        joins.append(join)
        sources.append(join.source)
    required_columns = [str(mapping.item), *mapping.transaction_level_columns, *mapping.item_attributes.values()]
    if missing_names and not _has_columns(run.db, sources, required_columns):
        raise AprioriError(
            f"This run joined {missing_names[0]}, which is gone or was never stored. "
            "Restore it, or give rows with its columns."
        )
    return joins
