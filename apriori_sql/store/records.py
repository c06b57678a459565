"""Reads and writes `apriori_runs`, the table with one row per run in a schema."""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from apriori_sql.db import ownership
from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.quoting import normalize_identifier, quote_literal
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import AprioriError, ConflictError, suggest_names
from apriori_sql.options.mining import MineOptions
from apriori_sql.store.registry import FORMAT_VERSION, RUNS, RUNS_OWNER, RUNS_TABLE

_JSON_COLUMNS = ("options", "origin")


@dataclass(frozen=True)
class RunRecord:
    """One row of `apriori_runs`. `origin["stamp"]` is a random run id, so no two runs have equal records."""

    name: QualifiedName
    source: str
    options: dict[str, Any]
    transactions: int
    distinct_items: int
    itemsets: int
    rules: int
    seconds: float
    finished_at: datetime
    notes: list[str]
    origin: dict[str, Any]
    format_version: int

    @property
    def identity(self) -> tuple[object, ...]:
        return self.finished_at, self.seconds, self.origin.get("stamp")

    @property
    def mine_options(self) -> MineOptions:
        return MineOptions.restore(self.options)

    @property
    def is_comparison(self) -> bool:
        """True if `compare` stored this record. `itemsets` is then its number of contrasts."""
        return "comparison" in self.origin

    @property
    def by(self) -> list[str]:
        return list(self.origin["shape"]["by"])

    @property
    def hint(self) -> str | None:
        return self.origin.get("hint")

    @property
    def is_case_merged(self) -> bool:
        """True if `load` merged items that differ only in case. Older runs lack the key, and did so only for --file."""
        return bool(
            self.origin.get("is_case_merged", self.origin["kind"] == "file" and self.mine_options.case != "keep")
        )

    @property
    def has_taxonomy(self) -> bool:
        return bool(self.origin["has_taxonomy"])

    @property
    def missing_pairs_reason(self) -> str | None:
        """A message that explains why the run has no pairs and bundles, or None if it has them."""
        if self.format_version < 2:
            return f"The run {self.name.display_name!r} is older than pairs and bundles. Mine it again to get them."
        if option := self.mine_options.pair_blocking_option:
            return f"{option} keeps frequent pairs out of the run. For pairs and bundles, mine again without it."
        return None


# The columns that map directly to fields. `name` is stored without its database and schema.
_VALUE_COLUMNS = [field.name for field in fields(RunRecord) if field.name != "name"]


def format_bundle_limit_note(max_bundles: int) -> str:
    return (
        f"The list of bundles stopped at its limit of {max_bundles:,}, so there may be more. "
        f"To raise the limit, mine with --max-bundles {10 * max_bundles}."
    )


def _list_runs_tables(catalog: Catalog) -> list[QualifiedName]:
    return [
        entry.name
        for entry in catalog.list_entries_named(RUNS_TABLE)
        if ownership.is_managed(catalog, entry.name, RUNS_OWNER)
    ]


def query_runs(catalog: Catalog) -> SqlRelation:
    """Return a query for the runs in all schemas of the current database, most recent first."""
    tables = [
        (table.qualified_sql, quote_literal(table.with_name("").display_name)) for table in _list_runs_tables(catalog)
    ]
    has_comparison = any(
        entry.name.name.endswith("_contrasts") and "[apriori-sql: " in entry.comment for entry in catalog.entries
    )
    return catalog.db.render_subquery("store/list_runs", tables=tables, has_comparison=has_comparison)


def _build_name_condition(run_name: QualifiedName) -> str:
    # Compare run names as DuckDB compares identifiers, ignoring only ASCII case.
    letters = "abcdefghijklmnopqrstuvwxyz"
    normalized_name = normalize_identifier(run_name.name).decode()
    return f"translate(name, '{letters.upper()}', '{letters}') = {quote_literal(normalized_name)}"


def find_record(catalog: Catalog, run_name: QualifiedName) -> RunRecord | None:
    """Return the record of `run_name`, or None. Raise AprioriError if it has a newer format version."""
    if not ownership.is_managed(catalog, run_name.with_name(RUNS_TABLE), RUNS_OWNER):
        return None
    return _fetch_record(catalog.db, run_name)


def _fetch_record(db: Session, run_name: QualifiedName) -> RunRecord | None:
    runs_table = run_name.with_name(RUNS_TABLE).qualified_sql
    query = f"select name, {', '.join(_VALUE_COLUMNS)} from {runs_table} where {_build_name_condition(run_name)}"
    for name, *row in db.fetch_sql(query):
        values: dict[str, Any] = dict(zip(_VALUE_COLUMNS, row, strict=True))
        if (version := values["format_version"]) > FORMAT_VERSION:
            raise AprioriError(
                f"The run {name!r} has format version {version}, and this apriori-sql reads up to "
                f"{FORMAT_VERSION}. Upgrade apriori-sql, or use another --name."
            )
        return RunRecord(
            run_name.with_name(name), **values | {column: json.loads(values[column]) for column in _JSON_COLUMNS}
        )
    return None


def check_same_kind(existing: RunRecord | None, is_comparison: bool) -> None:
    """Raise AprioriError if a mining run would replace the comparison `existing`, or a comparison the run."""
    if existing and existing.is_comparison != is_comparison:
        kind = "a comparison" if existing.is_comparison else "a mining run"
        raise AprioriError(f"{existing.name.display_name!r} is {kind}. Choose another --name, or `drop` it first.")


def read_record(catalog: Catalog, name: str) -> RunRecord:
    """Return the record of the run `name`, or raise AprioriError with suggestions."""
    if record := find_record(catalog, catalog.parse_name(name, "--name")):
        return record
    run_names = [row[0] for row in catalog.db.fetch_sql(f"select name from {query_runs(catalog)}")]
    hint = f"{suggest_names(name, run_names)} Give it as --name." if run_names else "Make one with `mine`."
    raise AprioriError(f"There is no run named {name!r}. {hint}")


def check_current(db: Session, record: RunRecord) -> None:
    """Raise ConflictError if the run has been replaced or dropped since `record` was read."""
    check_same(record, _fetch_record(db, record.name))


def guard_query(db: Session, record: RunRecord, table: object) -> str:
    """Return a query for the rows of `table` that fails, whenever it runs, if `record` is not the current run."""
    message = (
        f"The run {record.name.display_name!r} has been replaced or dropped. Use `open_run` to get the current one."
    )
    runs = record.name.with_name(RUNS_TABLE).qualified_sql
    return db.render_sql(
        "store/guarded_rows",
        table=table,
        runs=runs,
        name_condition=_build_name_condition(record.name),
        record=record,
        message=message,
    )


def check_same(record: RunRecord, current: RunRecord | None) -> None:
    if current is None or current.identity != record.identity:
        reason = "replaced by a later one. Retry, or use `open_run` for that" if current else "dropped, or replaced"
        raise ConflictError(f"The run {record.name.display_name!r} has been {reason}.")


def delete_record(db: Session, run_name: QualifiedName) -> None:
    db.execute(f"delete from {run_name.with_name(RUNS_TABLE)} where {_build_name_condition(run_name)}")


def write_record(catalog: Catalog, record: RunRecord) -> None:
    """Replace the run's row. Two transactions that do so conflict, so a run never mixes the tables of both."""
    db, table = catalog.db, record.name.with_name(RUNS_TABLE)
    values = {column: getattr(record, column) for column in _VALUE_COLUMNS} | {"name": record.name.name}
    values |= {column: json.dumps(values[column], default=str) for column in _JSON_COLUMNS}
    row = db.render_sql("store/run_record", **{column: f"({quote_literal(value)})" for column, value in values.items()})
    comment_sql = ownership.build_comment_sql(table, RUNS_OWNER, RUNS.comment, RUNS.columns)
    create_sql = f"create table if not exists {table} as\n{row}\nlimit 0;\n{comment_sql}"
    if catalog.get_entry(table):
        # Commenting on the table again would conflict with concurrent runs, but a saved script may have to create it.
        db.script.add(create_sql)
    else:
        db.execute(create_sql)
    delete_record(db, record.name)
    db.execute(f"insert into {table} by name\n{row}")
