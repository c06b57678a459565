"""Resolve a table name, query or Python object to a relation that SQL can select from."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import duckdb

from apriori_sql.db.catalog import Catalog, CatalogEntry, QualifiedName
from apriori_sql.db.errors import translate_errors
from apriori_sql.db.quoting import normalize_identifier, quote_literal, wrap_query
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.db.values import get_type_family
from apriori_sql.errors import UsageError
from apriori_sql.options.base import DEFAULT_TABLE
lazy from apriori_sql.transactions.frames import is_data_frame, read_data_frame, reject_onehot_matrix

INTEGER_TYPES = frozenset(sign + size for sign in ("", "U") for size in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT"))


@dataclass(frozen=True)
class Source:
    """The user's rows. A stored run can reopen its source only if `kind` is table, view or query."""

    table: SqlRelation
    source_type: str
    display_name: str
    name: QualifiedName | None = None
    # The name of the column `item` in the file that it was loaded from.
    original_item_column: str | None = None
    # Whether `load` merged the spellings in the column `item` that differ only in case.
    is_case_merged: bool = False
    # Whether each of the user's rows became one row per item, which repeats its other columns.
    is_reshaped: bool = False

    @classmethod
    def from_entry(cls, entry: CatalogEntry) -> Source:
        """Return the Source for a table or view in the catalog."""
        is_case_merged = re.search(r'"case": "merge".*\[apriori-sql: ', entry.comment, re.DOTALL) is not None
        item_option = re.search(r'"item": ("(?:[^"\\]|\\.)*").*\[apriori-sql: ', entry.comment, re.DOTALL)
        return cls(
            SqlRelation(str(entry.name)),
            entry.object_type,
            entry.name.display_name,
            entry.name,
            original_item_column=item_option and json.loads(item_option[1]),
            is_case_merged=is_case_merged,
        )

    def get_column_types(self, db: Session) -> dict[str, str]:
        return db.get_column_types(self.table, f"Cannot read {self.display_name}")


def resolve_source(catalog: Catalog, source: Any, query: str | None = None) -> Source:
    """Return the Source for `query`, or for `source`: a table name, DuckDB relation, data frame or list of baskets."""
    db = catalog.db
    if query is not None:
        if source is not None:
            raise UsageError("Give a source table or --query, not both.")
        return Source(SqlRelation(wrap_query(query, "--query")), "query", query)
    if source is None or isinstance(source, str):
        return Source.from_entry(catalog.find_entry(DEFAULT_TABLE if source is None else source))
    if isinstance(source, duckdb.DuckDBPyRelation):
        return Source(db.register_frame(source), "relation", "a DuckDB relation")
    if is_data_frame(source):
        return Source(read_data_frame(db, source), "frame", "a data frame")
    reject_onehot_matrix(source)
    if isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        return Source(_query_python_baskets(db, source), "baskets", "a list of baskets")
    raise UsageError(
        f"Cannot read transactions from a {type(source).__name__}. Pass a table's name, a DuckDB relation, "
        "a data frame or a list of baskets; for a path, use file=."
    )


def is_onehot(db: Session, source: Source, ignored_columns: Iterable[str]) -> bool:
    """Return True for a data frame with no item column, and only 0, 1 or booleans outside `ignored_columns`."""
    if source.source_type != "frame":
        return False
    ignored_names = set(map(normalize_identifier, ignored_columns))
    columns = []
    for name, column_type in source.get_column_types(db).items():
        if normalize_identifier(name) in ignored_names:
            continue
        if get_type_family(column_type) != "number" or normalize_identifier(name) == b"item":
            return False
        columns.append(name)
    return bool(columns and db.fetch_one("transactions/is_onehot", source=source.table, columns=columns)[0])


def _normalize_item(item: Any) -> Any:
    """Return `item` as a built-in type, or None for a missing value such as the NaN that pads a data frame."""
    if type(item) in (str, int):
        return item
    if type(item).__module__ == "numpy":
        if item.ndim:
            raise UsageError("A basket contains an array. Give each basket as one flat list of items.")
        item = item.item()
    if isinstance(item, bytes):
        raise UsageError("The baskets contain bytes. Decode them to text first.")
    # NaN and NaT are unequal to themselves, and comparing pandas.NA gives NA.
    return item if (item == item) is True else None


def _query_python_baskets(db: Session, baskets: Iterable[Any]) -> SqlRelation:
    """Return a query with one row per basket. Raise UsageError unless all items have one SQL type."""
    item_lists = []
    for basket in baskets:
        if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
            raise UsageError(f"Each basket must be a list or set of items, not {basket!r}.")
        item_lists.append(list(map(_normalize_item, basket)))
    samples_by_type = {type(item): item for basket in item_lists for item in basket if item is not None}
    with translate_errors("Cannot read the baskets"):
        item_types = {
            db.connection.execute("select typeof(?)", [item]).fetchall()[0][0] for item in samples_by_type.values()
        }
    if item_types and item_types <= INTEGER_TYPES:
        item_types = {"BIGINT"}
    if len(item_types) > 1:
        raise UsageError(f"The baskets mix items of types {', '.join(sorted(item_types))}. Convert them to one type.")
    item_type = item_types.pop() if item_types else "VARCHAR"
    if item_type.startswith("DECIMAL"):
        # The sample's scale may be too small for the other decimals.
        item_type = "DECIMAL(38, 18)"
    json_literal = quote_literal(json.dumps(item_lists, default=str))
    query = db.render_sql("transactions/python_baskets", baskets=json_literal, item_type=item_type)
    return SqlRelation(f"(\n{query}\n)")
