"""Store files as a table of transactions atomically, or read them for one run."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from secrets import token_hex
from typing import Any

from apriori_sql.db import ownership
from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.compatibility import open_catalog
from apriori_sql.db.quoting import normalize_identifier, quote_identifier
from apriori_sql.db.session import TEMP_PREFIX, Session, SqlRelation, progress_logger
from apriori_sql.errors import AprioriError, ConflictError
from apriori_sql.formatting import format_count
from apriori_sql.loading.cleaning import AppendTarget, CombinedRows
from apriori_sql.loading.detection.selection import detect_layout
from apriori_sql.loading.digests import DIGEST_LENGTH, select_new_files
from apriori_sql.loading.key_checks import check_key
from apriori_sql.loading.key_extension import extend_stored_key, prepare_key_extension
from apriori_sql.loading.layouts import render_ordered_query
from apriori_sql.loading.report import LoadReport, describe_file, fetch_first_baskets
from apriori_sql.loading.sources import Source, open_files, open_parquet_files
from apriori_sql.loading.staging import StagingTable, stage_rows
from apriori_sql.options.loading import LoadOptions, ReadOptions
from apriori_sql.quantities import find_quantity_column, format_returns_note, list_numeric_columns

_OWNER = "load"
_COLUMN_COMMENTS = frozendict(transaction_id="The transaction.", item="One of its items; NULL if it has none.")


class _PendingLoad:
    """Files whose layouts are detected. `stage` parses their rows, and `report` has no counts yet."""

    def __init__(
        self,
        db: Session,
        sources: list[Source],
        options: ReadOptions,
        target: AppendTarget | None = None,
        reserved_names: Sequence[str] = (),
    ) -> None:
        self._db = db
        stored_choices = target.choices if target else {}
        saved_options = dict(stored_choices.get("readings", {}))
        self.parsed_files = files = [detect_layout(db, source, options, saved_options) for source in sources]
        for file in files:
            file.select_item_columns(reserved_names)
        self._combined = combined = CombinedRows(db, files, options, target)
        if target and combined.extends_key:
            prepare_key_extension(db, combined, target)
            key = list(map(files[0].profile.format_column_reference, files[0].plan.key_indexes))
            saved_options = {header: saved | {"transaction": key} for header, saved in saved_options.items()}

        file_notes = dict.fromkeys(note for file in files for note in (*file.profile.sample.notes, *file.plan.notes))
        rename_notes = [
            f"The file's own {column.profile.name} is stored as {column.name}: options must call it that."
            for column in combined.passthrough_columns
            if column.profile and column.name == f"{column.profile.name}_"
        ]
        self.report = LoadReport(
            files=", ".join(file.display_name for file in files),
            layout=files[0].plan.layout,
            readings=list(map(describe_file, files)),
            notes=[*file_notes, *rename_notes],
        )

        digests = {digest[:DIGEST_LENGTH] for source in sources for digest in source.digests.values()}
        combined.choices |= {
            "readings": saved_options,
            "contents": sorted({*stored_choices.get("contents", ()), *digests}),
        }
        self._file_notes = self.report.notes

    @property
    def _comment(self) -> str:
        return f"Transactions loaded from files, with these choices: {json.dumps(self._combined.choices)}"

    def stage(self, table: StagingTable) -> None:
        """Create `table` with the typed and validated rows."""
        self.report.notes = self._file_notes + stage_rows(self._db, self._combined, table)
        check_key(self._db, self._combined, table)

    def stage_temp_table(self) -> SqlRelation:
        table = self._db.reserve_name("loaded")
        self.stage(table)
        return table

    def replace_table(self, table: QualifiedName) -> None:
        """Stage the rows in the schema of `table` and rename them to it, so that they are written once."""
        db, staging_table = self._db, replace(table, name=f"{TEMP_PREFIX}staged_{token_hex(8)}")

        def stage_or_drop() -> None:
            try:
                self.stage(staging_table)
            except BaseException:
                with suppress(AprioriError):
                    db.execute(f"drop table if exists {staging_table}")
                raise

        def rename_staging_table() -> None:
            db.execute(f"drop table if exists {table}")
            db.execute(f"alter table {staging_table} rename to {quote_identifier(table.name)}")
            db.execute(ownership.build_comment_sql(table, _OWNER, self._comment, _COLUMN_COMMENTS))

        ownership.run_write_transaction(db, {table: _OWNER}, rename_staging_table, stage_or_drop)
        self.report.table = table.display_name

    def append_rows(self, target: AppendTarget, rows: SqlRelation) -> None:
        """Insert `rows` into `target`, adding and widening its columns as needed. Call this in a write transaction."""
        db, table, combined = self._db, target.name, self._combined
        if _read_append_target(db, Catalog(db), table) != target:
            raise ConflictError(
                f"Another connection changed {table.display_name} meanwhile. Nothing was loaded; retry."
            )
        if self.parsed_files[0].plan.key_indexes and target.choices["has_made_up_ids"]:
            for (transaction_id,) in db.fetch_all("loading/conflicting_id", target=table, rows=rows):
                raise AprioriError(
                    f"{table.display_name} has ids that were made up for rows without one, and this file uses "
                    f"{transaction_id} too. Load it into another --table."
                )
        for column in combined.columns[1:] if combined.extends_key else combined.columns:
            stored_type = target.column_types.get(normalize_identifier(column.name))
            if stored_type is None:
                db.execute(f"alter table {table} add column {column.quoted_name} {column.type}")
            elif stored_type != column.type:
                db.execute(f"alter table {table} alter column {column.quoted_name} type {column.type}")
                self.report.notes.append(f"Widened {column.name} from {stored_type} to {column.type}.")
        if combined.extends_key:
            extend_stored_key(db, combined, target)
            self.report.notes.append("The stored rows now have the compound transaction id too.")
        db.execute(ownership.build_comment_sql(table, _OWNER, self._comment, {}))
        row_count = db.execute(f"insert into {table} by name\n{render_ordered_query(db, rows)}")
        self.report.readings.append(f"Appended {format_count(row_count, 'row')}.")
        self.report.table = table.display_name


class LoadedFiles(_PendingLoad):
    """The files of `mine --file`. `rows` is a temporary table until `store` is called."""

    def __init__(self, db: Session, sources: list[Source], options: ReadOptions, reserved_names: Sequence[str]) -> None:
        super().__init__(db, sources, options, reserved_names=reserved_names)
        self.rows = self.stage_temp_table()
        _add_totals(db, self.report, self.rows)
        self.rows = replace(self.rows, row_count=self.report.rows)

    def store(self, table: QualifiedName, owner: str) -> None:
        query = render_ordered_query(self._db, self.rows)
        ownership.create_managed_table(self._db, table, owner, query, self._comment, _COLUMN_COMMENTS)
        self.report.table = table.display_name

    @property
    def item_column(self) -> str | None:
        """The first file's name for its item column in the long layout, or None in any other layout."""
        plan, profile = self.parsed_files[0].plan, self.parsed_files[0].profile
        return profile.names[plan.item_indexes[0]] if plan.layout == "long" else None

    @property
    def is_reshaped(self) -> bool:
        """True if one row of a file can give several items."""
        return any(file.plan.layout != "long" or file.plan.item_separator for file in self.parsed_files)


def load_files(db: Session, files: Any, options: LoadOptions) -> LoadReport:
    """Create, replace or append to `options.table` in one transaction."""
    catalog = open_catalog(db)
    table = catalog.parse_name(options.table, "--table")
    ownership.check_writable(catalog, [table], _OWNER, "--table")
    if catalog.get_entry(table) and not (options.append or options.replace):
        raise AprioriError(f"{table.display_name} exists. Add --append or --replace, or choose another --table.")
    target = _read_append_target(db, catalog, table) if options.append else None
    sources, _ = open_files(db, files, options)

    new_sources, skip_messages = [], []
    stored_digests = set(target.choices.get("contents", ()) if target else ())
    for source in sources:
        name, digests = source.display_name, source.digests
        new_files = select_new_files(digests, stored_digests) if options.append and not options.again else digests
        stored_digests.update(digest[:DIGEST_LENGTH] for digest in digests.values())
        if new_files:
            # Only a Parquet source has several files.
            new_sources.append(source if new_files == digests else open_parquet_files(db, new_files, name))
        if skipped_count := len(digests) - len(new_files):
            content = f"{format_count(skipped_count, 'file')} of {name}" if new_files else name
            skip_messages.append(
                f"{table.display_name} already holds the content of {content}, so none of it was added. "
                "--again adds it."
            )

    if new_sources:
        pending = _PendingLoad(db, new_sources, options, target)
        progress_logger.info("Storing the transactions")
        if target:
            rows = pending.stage_temp_table()
            ownership.run_write_transaction(db, {table: _OWNER}, lambda: pending.append_rows(target, rows))
        else:
            pending.replace_table(table)
        report = pending.report
    else:
        report = LoadReport(", ".join(source.display_name for source in sources), "", [], [], table.display_name)
    report.readings[:0] = skip_messages
    _add_totals(db, report, table, find_quantity_column(list_numeric_columns(db.get_column_types(table))))
    return report


def _read_append_target(db: Session, catalog: Catalog, table: QualifiedName) -> AppendTarget | None:
    entry = catalog.get_entry(table)
    if entry is None:
        return None
    choices, _ = json.JSONDecoder().raw_decode(entry.comment, entry.comment.index("{"))
    next_id, is_empty = db.fetch_one("loading/next_id", target=table)
    if is_empty:
        # The user deleted the rows, so the same files can be appended again.
        choices["contents"] = []
    column_types = {normalize_identifier(name): sql_type for name, sql_type in db.get_column_types(table).items()}
    return AppendTarget(table, column_types, choices, next_id)


def _add_totals(
    db: Session, report: LoadReport, rows: QualifiedName | SqlRelation, quantity_column: str | None = None
) -> None:
    """Set the counts and first baskets of `report`, and add notes on missing values and negative quantities."""
    *counts, null_id_count, null_item_count, negative_count = db.fetch_one(
        "loading/totals", rows=rows, quantity_column=quantity_column, merges_case=False
    )
    report.rows, report.transactions, report.distinct_items = counts
    report.first_baskets = fetch_first_baskets(db, rows)
    if null_id_count:
        report.notes.append(f"{format_count(null_id_count, 'row')} with no transaction id will be left out of mining.")
    if null_item_count:
        report.notes.append(f"There is no item in {format_count(null_item_count, 'row')}.")
    if quantity_column and negative_count:
        report.notes.append(format_returns_note(quantity_column, negative_count))
