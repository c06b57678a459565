"""Opens a stored run, and gives the commands access to its record, tables and groups."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from apriori_sql.db.attachments import attach_databases
from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.compatibility import open_catalog
from apriori_sql.db.connections import Database, open_database
from apriori_sql.db.quoting import normalize_identifier, quote_identifier, quote_literal
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import AprioriError, UsageError, suggest_names
from apriori_sql.options.analysis import RunOptions
from apriori_sql.options.base import AttachOptions
from apriori_sql.store import records, tables


class RowList(list[dict[str, Any]]):
    """A command's result rows, as dicts. `notes` has the messages that the command line prints with them."""

    def __init__(self, db: Session, query: object) -> None:
        self.types = db.get_column_types(query)
        self.columns = list(self.types)
        self.notes = db.notes
        super().__init__(dict(zip(self.columns, row, strict=True)) for row in db.fetch_sql(f"select * from {query}"))


@dataclass(frozen=True)
class TableResult:
    """A table that a command stored. `rows` is its row count, and `str()` gives the command's summary."""

    name: QualifiedName
    rows: int
    summary: str

    def __str__(self) -> str:
        return self.summary

    @property
    def table(self) -> str:
        return self.name.display_name


@dataclass(frozen=True)
class Group:
    """One row of NAME_groups. `values` has its --by values as text, and `transactions` is a count."""

    values: list[str | None]
    transaction_count: int
    min_count: int

    @property
    def name(self) -> str:
        return ", ".join("NULL" if value is None else value for value in self.values)


class StoredRun:
    def __init__(self, db: Session, name: str) -> None:
        self.db = db
        self.catalog = open_catalog(db)
        self.record = records.read_record(self.catalog, name)
        self.name = self.record.name
        if self.record.is_comparison:
            raise AprioriError(
                f"{self.name.display_name!r} is a comparison, which has no rules or itemsets. Query "
                f"{self.name.with_suffix('contrasts').display_name}, draw it with `report`, or give the --name "
                "of a run."
            )
        self.options = self.record.mine_options
        self.by = [quote_identifier(column) for column in self.record.by]
        self.missing_pairs_reason = self.record.missing_pairs_reason
        self.has_pairs = self.missing_pairs_reason is None

    def get_table(self, suffix: str) -> SqlRelation:
        table = self.name.with_suffix(suffix)
        if not self.catalog.get_entry(table):
            raise AprioriError(f"{table.display_name} has been dropped. Run `mine` again.")
        return SqlRelation(table.qualified_sql)

    @property
    def ancestors(self) -> SqlRelation | None:
        return self.get_table("ancestors") if self.record.has_taxonomy else None

    @property
    def labels(self) -> SqlRelation:
        """A query for each frequent `item` and its unique `label`."""
        return self.db.render_subquery("transactions/item_lookup/labels", known_items=self.get_table("items"))

    @property
    def listed_items(self) -> SqlRelation:
        """A query for the group columns, `item` and `label` of the frequent items, and of those in NAME_related."""
        items = self.get_table("items")
        if not self.options.related:
            return items
        return self.db.render_subquery(
            "store/related_items", items=items, related=self.get_table("related"), by=self.by
        )

    def query_related_rows(self, group_condition: str = "true") -> SqlRelation:
        """Return a query for the rows of NAME_related that may be recommended."""
        inputs = {"by": self.by, "group_condition": group_condition, "min_lift": self.options.min_lift}
        return self.db.render_subquery("store/related_rows", related=self.get_table("related"), **inputs)

    def add_labels(self, rows: object, item_columns: Sequence[str] = ("antecedent", "consequent")) -> SqlRelation:
        """Return `rows`, unordered, with a `<column>_labels` list for each list of items in `item_columns`."""
        return self.db.render_subquery("store/add_labels", rows=rows, item_columns=item_columns, labels=self.labels)

    def has_reached_bundle_limit(self, group_condition: str = "true") -> bool:
        """Return True if a group that meets the SQL `group_condition` has as many bundles as --max-bundles allows."""
        query = f"select coalesce(max(rank), 0) from {self.get_table('bundles')} where {group_condition}"
        return bool(self.db.fetch_scalar(query) >= self.options.max_bundles)

    def require_related(self) -> None:
        if not self.options.related:
            raise AprioriError(f"The run {self.name.display_name!r} has no related items. Mine it with --related.")

    def require_pairs(self) -> None:
        if self.missing_pairs_reason:
            raise AprioriError(self.missing_pairs_reason)

    def list_groups(self) -> list[Group]:
        return [
            Group(*row)
            for row in self.db.fetch_all("store/list_groups", group_table=self.get_table("groups"), by=self.by)
        ]

    def select_groups(self, selectors: Sequence[str]) -> tuple[list[Group], str]:
        """Return the groups that match the --group values in `selectors`, and a SQL condition for their rows.

        A selector is `column=value`, or just a value for the --by column at the same position.
        """
        groups, by = self.list_groups(), self.record.by
        if len(selectors) > len(by):
            raise UsageError(f"--group takes a value for each --by column, and this run has {len(by) or 'none'}.")
        conditions = []
        column_keys = [normalize_identifier(column) for column in by]
        for position, selector in enumerate(selectors):
            column, separator, value = selector.partition("=")
            if separator and normalize_identifier(column) in column_keys:
                index = column_keys.index(normalize_identifier(column))
            else:
                index, value = position, selector
            known_values = {group.values[index] for group in groups}
            selected_value = None if value not in known_values and value.upper() == "NULL" else value
            if selected_value not in known_values:
                names = sorted("NULL" if known is None else known for known in known_values)
                raise AprioriError(f"No group has {by[index]} {value!r}. {suggest_names(value, names)}")
            groups = [group for group in groups if group.values[index] == selected_value]
            conditions.append(_build_value_condition(self.by[index], selected_value))
        return groups, " and ".join(conditions) or "true"

    def build_group_condition(self, group: Group) -> str:
        """Return a SQL condition that selects the rows of `group` in the run's tables."""
        return " and ".join(map(_build_value_condition, self.by, group.values, strict=True)) or "true"

    @contextmanager
    def open_snapshot(self) -> Iterator[None]:
        """Run the block in a transaction. Raise ConflictError if the run has been replaced or dropped."""
        with self.db.open_transaction():
            records.check_current(self.db, self.record)
            yield

    def store_table[T](self, suffix: str, write: Callable[[], T]) -> T:
        """Call `write` in a transaction that may replace NAME_suffix. Raise ConflictError if the run was replaced."""

        def check_and_write(catalog: Catalog) -> T:
            records.check_current(self.db, self.record)
            # Rewriting the record makes this transaction conflict with one that replaces the run.
            records.write_record(catalog, self.record)
            return write()

        return tables.run_write_transaction(self.db, self.name, [suffix], check_and_write)


def _build_value_condition(column: str, value: str | None) -> str:
    return f"{column}::varchar is not distinct from {quote_literal(value)}"


@contextmanager
def open_stored_run(database: Database, options: RunOptions, *, writes: bool = False) -> Iterator[StoredRun]:
    """Yield the run that `options` names, inside one read transaction.

    With `writes`, the block runs outside a transaction, because such a command is long-running. It must use
    `StoredRun.open_snapshot` and `StoredRun.store_table` instead.
    """
    with (
        open_database(database, read_only=not writes, settings=options.settings) as connection,
        Session(connection) as db,
        attach_databases(db, options.attach if isinstance(options, AttachOptions) else ()),
    ):
        with db.open_transaction():
            run = StoredRun(db, options.name)
            if not writes:
                yield run
                return
        try:
            yield run
        except AprioriError:
            # Any statement can fail if the run is replaced concurrently. In that case, report the conflict instead.
            if not db.in_transaction:
                records.check_current(db, run.record)
            raise
