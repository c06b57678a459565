"""`--join`: add the columns of a product table to the source's rows, without changing the row count."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from apriori_sql.db.catalog import Catalog, find_column
from apriori_sql.db.quoting import normalize_identifier, quote_identifier, split_name
from apriori_sql.db.session import Session
from apriori_sql.db.values import get_type_family, make_comparable
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.transactions.sources import Source, resolve_source
from apriori_sql.transactions.spellings import respell_items
lazy from apriori_sql.loading.relations import read_table

# With a join's index, this names the column that is true for the rows that have no match in that join.
UNMATCHED_PREFIX = "_apriori_unmatched_"


@dataclass(frozen=True)
class Join:
    """A table whose `key` matches the source's `source_key`. If both are None, use the one shared column."""

    source: Source
    source_key: str | None = None
    key: str | None = None
    file: Path | None = None

    @property
    def argument(self) -> str | None:
        """The --join argument that names this table, or None for a Python object such as a data frame."""
        if self.source.source_type in ("frame", "relation", "baskets"):
            return None
        return str(self.file) if self.file else self.source.display_name


def parse_joins(catalog: Catalog, arguments: Iterable[Any]) -> list[Join]:
    return [_parse_join(catalog, argument) for argument in arguments]


def make_file_join(db: Session, file: Path, source_key: str | None, key: str | None) -> Join:
    return Join(Source(read_table(db, file), "file", file.name), source_key, key, file.absolute())


def split_join(argument: str) -> tuple[str, str | None, str | None]:
    """Return (table, source key, table key) for `products`, `products on sku` or `products on item = sku`."""
    if not Path(argument).is_file() and (match := re.fullmatch(r"(.+)\s+on\s+(.+)", argument, re.IGNORECASE)):
        key_names = [split_name(side.strip())[-1] for side in match[2].split("=", 1)]
        return match[1].strip(), key_names[0], key_names[-1]
    return argument, None, None


def is_data_file(name: object) -> bool:
    """Return True if `name`, given where a table is expected, is the path of a file."""
    return isinstance(name, str) and bool(Path(name).suffix) and Path(name).is_file()


def _parse_join(catalog: Catalog, argument: Any) -> Join:
    if not isinstance(argument, str):
        return Join(resolve_source(catalog, argument))
    name, source_key, key = split_join(argument)
    if is_data_file(name):
        return make_file_join(catalog.db, Path(name), source_key, key)
    return Join(resolve_source(catalog, name), source_key, key)


def apply_joins(db: Session, source: Source, joins: Sequence[Join]) -> tuple[Source, list[Join]]:
    """Return `source` with each table's columns and `_apriori_unmatched_<n>`, and `joins` with resolved keys."""
    resolved_joins: list[Join] = []
    for join in joins:
        source_types, joined_types = source.get_column_types(db), join.source.get_column_types(db)
        source_key, key = find_keys(join, source_types, joined_types, source.original_item_column)
        table = join.source.table
        if (
            source.is_case_merged
            and source_key == "item"
            and get_type_family(source_types[source_key]) == get_type_family(joined_types[key]) == "text"
        ):
            table = respell_items(db, table, quote_identifier(key), source.table, is_key=True)
        subject = f"{source_key} and the key of {join.source.display_name}"
        source_key_sql, joined_key_sql = make_comparable(
            quote_identifier("_apriori_rows", source_key),
            source_types[source_key],
            quote_identifier("_apriori_joined", key),
            joined_types[key],
            subject,
        )
        keyed_rows = db.render_subquery(
            "transactions/join_keys",
            source=source.table,
            joined=table,
            source_key=source_key_sql,
            joined_key=joined_key_sql,
        )
        table = db.copy_to_table("joined", keyed_rows, f"Cannot read {join.source.display_name}")
        for value, row_count in db.fetch_all("transactions/repeated_key", joined=table, column=quote_identifier(key)):
            raise make_repeated_key_error(join, key, value, row_count)
        added_columns = list_added_columns(db, join, key, source_types, joined_types)
        rows = db.render_subquery(
            "transactions/joined_rows",
            source=source.table,
            joined=table,
            source_key=source_key_sql,
            added_columns=[quote_identifier(column) for column in added_columns],
            unmatched_flag=f"{UNMATCHED_PREFIX}{len(resolved_joins)}",
        )
        source = replace(source, table=rows, source_type="join")
        resolved_joins.append(replace(join, source_key=source_key, key=key))
    return source, resolved_joins


def make_repeated_key_error(join: Join, key: str, value: str, row_count: int) -> AprioriError:
    return AprioriError(
        f"{join.source.display_name} has {row_count:,} rows whose {key} is {value!r}, and joining them would "
        "change the counts. Keep one row for each key, or name another key."
    )


def list_added_columns(
    db: Session, join: Join, key: str, source_columns: Iterable[str], joined_columns: Collection[str]
) -> list[str]:
    """Return the `joined_columns` that are not in `source_columns`. Add a note that names the others, except `key`."""
    source_names = set(map(normalize_identifier, source_columns))
    shadowed = [column for column in joined_columns if normalize_identifier(column) in source_names and column != key]
    if shadowed:
        db.notes.append(f"{join.source.display_name} has {', '.join(shadowed)} too; the source's own are used.")
    return [column for column in joined_columns if normalize_identifier(column) not in source_names]


def find_keys(
    join: Join, source_columns: Iterable[str], joined_columns: Iterable[str], original_item_column: str | None = None
) -> tuple[str, str]:
    """Return the key columns of the source and of the joined table: those that `join` names, or the one shared name.

    `original_item_column`, the name of the item column in a loaded file, is accepted as an alias of `item`.
    """
    aliases = {original_item_column: "item"} if original_item_column else {}
    columns_by_name = aliases | {name: name for name in source_columns}
    if join.source_key and join.key:
        source_key = columns_by_name[find_column(join.source_key, columns_by_name, "--join")]
        return source_key, find_column(join.key, joined_columns, "--join")
    shared_columns = [
        (columns_by_name[source_name], joined_name)
        for source_name in columns_by_name
        for joined_name in joined_columns
        if normalize_identifier(source_name) == normalize_identifier(joined_name)
    ]
    if len(shared_columns) == 1:
        return shared_columns[0]
    display_name = join.source.display_name
    if shared_columns:
        cause = f"The source and {display_name} share {', '.join(joined_name for _, joined_name in shared_columns)}"
        example_keys = shared_columns[0][1]
    else:
        source_list, joined_list = ", ".join(source_columns), ", ".join(joined_columns)
        cause = f"The source ({source_list}) and {display_name} ({joined_list}) share no column name"
        example_source_key = "item" if "item" in columns_by_name else list(columns_by_name)[-1]
        example_keys = f"{example_source_key} = {next(iter(joined_columns))}"
    if join.argument is None:
        raise UsageError(f"{cause}. Rename its columns so that the key is the only shared name.")
    example = shlex.quote(f"{join.argument} on {example_keys}")
    raise UsageError(f"{cause}. Name the key, as in --join {example}.")
