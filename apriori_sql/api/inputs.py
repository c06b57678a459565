"""Reads the transactions to mine or compare from Spark, files, or a table or data frame in any layout."""

from dataclasses import replace
from typing import Any

from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.connections import IN_MEMORY, Database, is_database_argument
from apriori_sql.db.quoting import normalize_identifier
from apriori_sql.db.session import Session, notice_logger
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.mining.run import MiningInput
from apriori_sql.options.comparing import CompareOptions
from apriori_sql.options.mining import MineOptions, SourceOptions
from apriori_sql.store.registry import LOADED_SUFFIX, list_reserved_columns
from apriori_sql.transactions.baskets import AttributeConflictError
from apriori_sql.transactions.joins import Join, parse_joins
from apriori_sql.transactions.rows import (
    MAX_RELATED_ITEMS,
    ColumnMapping,
    TransactionRows,
    convert_to_long_layout,
    read_transaction_rows,
)
from apriori_sql.transactions.sources import Source, is_onehot, resolve_source
from apriori_sql.transactions.suggestions import suggest_options
from apriori_sql.transactions.taxonomy import read_taxonomy
from apriori_sql.transactions.transaction_set import TransactionSet
lazy from apriori_sql.loading.report import LoadReport
lazy from apriori_sql.loading.sources import open_files
lazy from apriori_sql.loading.tables import LoadedFiles
lazy from apriori_sql.spark import open_spark_input, validate_spark_options
lazy from apriori_sql.transactions.records import read_records
lazy from apriori_sql.transactions.targets import format_target_remedy

# DuckDB groups integer keys in an array if their range fits in this many bits. Its default of 12 is too few for
# transaction ids. 20 bits cover a million consecutive ids.
_ARRAY_AGGREGATE_BITS = 20


def _is_on_spark(source: Any, options: MineOptions) -> bool:
    return bool(options.spark) or type(source).__module__.startswith("pyspark.")


def check_inputs(source: Any, options: MineOptions) -> None:
    """Raise UsageError for the invalid inputs that can be detected before the database is opened."""
    for column in options.by:
        if column.lower() in list_reserved_columns(options):
            raise UsageError(f"--by {column} would clash with a column of the results. Rename it with --query.")
    check_source(source, options)
    if _is_on_spark(source, options):
        validate_spark_options(source, options)


def check_source(source: Any, options: SourceOptions) -> None:
    if (source is not None) + (options.query is not None) + bool(options.file) > 1:
        raise UsageError("Give one of a source table, --query and --file.")
    if options.layout in ("onehot", "table"):
        _check_column_names(source)


def split_arguments(database: Any, source: Any) -> tuple[Database, Any]:
    """Return (database, source). A source that is given in place of the database gets a new one in memory."""
    if is_database_argument(database):
        return database, source
    if source is not None or database is None:
        raise UsageError(f"The database must be a DuckDB connection or a path, not a {type(database).__name__}.")
    return IN_MEMORY, database


def has_external_source(source: Any, options: SourceOptions) -> bool:
    """Return True if the source may be outside the database, which can then be a new file."""
    return any((options.file, options.query, options.attach, not isinstance(source, str | None)))


def _check_column_names(frame: Any) -> None:
    names = [normalize_identifier(name) for name in getattr(frame, "columns", ()) if isinstance(name, str)]
    if len(set(names)) < len(names):
        raise UsageError("Two columns have the same name but for case, which DuckDB ignores. Rename one.")


def _infer_layout[T: SourceOptions](db: Session, source: Any, relation: Source, options: T) -> T:
    """Return `options` with layout="onehot" if the source is a one-hot frame and no layout or column was given."""
    if options.layout or options.item or options.transaction:
        return options
    if not is_onehot(db, relation, ColumnMapping.from_options(options).transaction_level_columns):
        return options
    _check_column_names(source)
    return replace(options, layout="onehot")


class _SourceReader[T: SourceOptions]:
    """Opens a table, query, Python object or files. `options` then has any inferred layout."""

    def __init__(self, catalog: Catalog, run_name: QualifiedName, source: Any, options: T) -> None:
        self._db = db = catalog.db
        self.joins = parse_joins(catalog, options.join)
        self.mapping = ColumnMapping.from_options(options)
        self.loaded: LoadedFiles | None = None
        if options.file:
            self.loaded, item = _load_files(db, run_name, options, self.joins, self.mapping.attribute_columns)
            self.source = Source(
                self.loaded.rows,
                "table",
                self.loaded.report.files,
                original_item_column=self.loaded.item_column,
                is_case_merged=options.case != "keep",
                is_reshaped=self.loaded.is_reshaped,
            )
            self.mapping = replace(self.mapping, transaction=(), item=item)
        else:
            self.source = resolve_source(catalog, source, options.query)
            options = _infer_layout(db, source, self.source, options)
        self.options = options

    def read_rows(self) -> TransactionRows:
        """Return the long rows. One DuckDB transaction must span this and their TransactionSet, for one snapshot."""
        source, mapping = self.source, self.mapping
        if not self.loaded:
            source, mapping = convert_to_long_layout(self._db, source, self.options, mapping)
        return read_transaction_rows(self._db, source, mapping, self.joins, counts_returns=True)


def open_inputs(
    catalog: Catalog, tuning: Tuning, run_name: QualifiedName, source: Any, options: MineOptions
) -> tuple[MiningInput, MineOptions, LoadReport | None]:
    """Return the mining input, `options` with any inferred layout, and the load report if files were read."""
    db = catalog.db
    ancestors = None if options.taxonomy is None else read_taxonomy(catalog, options.taxonomy)
    if _is_on_spark(source, options):
        return open_spark_input(db, tuning, source, options, ancestors), options, None
    reader = _SourceReader(catalog, run_name, source, options)
    options, loaded = reader.options, reader.loaded
    with db.override_setting("perfect_ht_threshold", _ARRAY_AGGREGATE_BITS), db.open_transaction():
        rows = replace(reader.read_rows(), max_anonymous_size=MAX_RELATED_ITEMS if options.related else None)
        transactions = TransactionSet(db, tuning, rows, ancestors)
    db.drop_tables(rows.table)
    is_long = (loaded.report.layout if loaded else options.layout) in (None, "long")
    suggested_options = suggest_options(rows, options, reader.source.original_item_column) if is_long else {}
    mining_input = MiningInput(transactions, reader.source.source_type, reader.source.name, suggested_options)
    if loaded:
        return replace(mining_input, source_type="file", store_rows=loaded.store), options, loaded.report
    return mining_input, options, None


def read_compared_transactions(
    catalog: Catalog, tuning: Tuning, run_name: QualifiedName, source: Any, options: CompareOptions
) -> TransactionSet:
    """Return the source's transactions, each with its `target` and any `weight`."""
    db, reader = catalog.db, _SourceReader(catalog, run_name, source, options)
    if reader.source.name and reader.source.name.key == run_name.with_suffix("contrasts").key:
        raise UsageError(f"{reader.source.display_name} would be replaced by the result. Choose another --name.")
    with db.open_transaction():
        may_be_records = options.layout == "table" and not (options.file or options.join or options.label)
        if may_be_records and (records := read_records(db, tuning, reader.source, options, reader.mapping)):
            return records
        rows = reader.read_rows()
        try:
            transactions = TransactionSet(db, tuning, rows)
        except AttributeConflictError as error:
            if error.attribute != "target" or reader.options.layout not in (None, "long"):
                raise
            remedy = format_target_remedy(db, rows, reader.source, is_file=bool(options.file))
            raise AprioriError(f"{error.cause} {remedy}") from None
    db.drop_tables(rows.table, reader.source.table)
    return transactions


def _load_files(
    db: Session, run_name: QualifiedName, options: SourceOptions, joins: list[Join], reserved_names: list[str]
) -> tuple[LoadedFiles, str | None]:
    """Load the files of --file. Also return --item if it names a joined column instead of a file's column."""
    script_position, item = db.script.position, None
    files = open_files(db, options.file, options)
    try:
        loaded = LoadedFiles(db, files.sources, options, reserved_names)
    except AprioriError:
        joined_columns = {normalize_identifier(column) for join in joins for column in join.source.get_column_types(db)}
        if not options.item or normalize_identifier(options.item) not in joined_columns:
            raise
        loaded, item = LoadedFiles(db, files.sources, replace(options, item=None), reserved_names), options.item
    notice_logger.info("%s", loaded.report)
    if db.script.contains_text(files.temp_directory.name, script_position):
        # Plain DuckDB could not read this file, so a saved script starts from the rows that the run stores.
        db.script.rewind(script_position)
        db.script.add(f"create temp table {loaded.rows} as select * from {run_name.with_suffix(LOADED_SUFFIX)}")
    return loaded, item
