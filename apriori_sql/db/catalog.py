"""Resolves table and column names by the same rules as DuckDB."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from apriori_sql.db.quoting import normalize_identifier, quote_identifier, split_name
from apriori_sql.db.session import TEMP_PREFIX, Session
from apriori_sql.errors import AprioriError, UsageError, suggest_names


@dataclass(frozen=True)
class NameScope:
    """The context that determines whether a name can be written without its database.

    `database` is the current database. `ambiguous_names` has the normalized names of all databases and temporary
    tables: DuckDB could resolve `schema.table` to one of those instead.
    """

    database: str = ""
    ambiguous_names: frozenset[bytes] = frozenset()


@dataclass(frozen=True)
class QualifiedName:
    """The name of a table, which need not exist.

    `str()` gives quoted SQL that omits the database where possible, so that a saved script runs in any database.
    """

    database: str
    schema: str
    name: str
    scope: NameScope = field(default=NameScope(), repr=False)

    def __str__(self) -> str:
        return f"{self.schema_sql}.{quote_identifier(self.name)}"

    @property
    def is_local(self) -> bool:
        """True if `schema.name` identifies this table without its database."""
        return self.database == self.scope.database and self.scope.ambiguous_names.isdisjoint(self.key[1:])

    @property
    def display_name(self) -> str:
        """The unquoted name for messages, without the current database or the schema `main`."""
        if self.database not in (self.scope.database, "temp"):
            return f"{self.database}.{self.schema}.{self.name}"
        return self.name if self.schema == "main" else f"{self.schema}.{self.name}"

    @property
    def qualified_sql(self) -> str:
        """The quoted three-part name, which stays valid after a USE statement."""
        return quote_identifier(self.database, self.schema, self.name)

    @property
    def key(self) -> tuple[bytes, ...]:
        return normalize_identifier(self.database), normalize_identifier(self.schema), normalize_identifier(self.name)

    @property
    def schema_sql(self) -> str:
        return quote_identifier(self.schema) if self.is_local else quote_identifier(self.database, self.schema)

    def with_name(self, name: str) -> QualifiedName:
        return replace(self, name=name)

    def with_suffix(self, suffix: str) -> QualifiedName:
        """Return the name NAME_suffix in the same schema, where NAME is this name."""
        return self.with_name(f"{self.name}_{suffix}")


@dataclass(frozen=True)
class CatalogEntry:
    name: QualifiedName
    object_type: str
    comment: str


class Catalog:
    """A snapshot of the tables and views that a connection can see."""

    def __init__(self, db: Session) -> None:
        self.db = db
        self._database: str
        *state, self.tracks_dependencies = db.fetch_one("db/catalog_state")
        self._database, self._schema, search_path, schemas, databases, read_only, foreign = state
        self.databases: list[str] = databases
        self.read_only_databases: list[str] = read_only
        # The databases of other engines, such as an attached SQLite file, each with its type.
        self.foreign_databases: dict[str, str] = dict(foreign)
        # The databases that a single qualifier can mean: those whose name is not also the name of a schema.
        self._databases_by_qualifier: dict[bytes, str] = {
            normalize_identifier(name): name
            for name in databases
            if normalize_identifier(name) not in map(normalize_identifier, schemas)
        }
        self._search_path = [split_name(schema) for schema in re.findall(r'(?:"[^"]*"|[^,"])+', search_path)]
        rows = db.fetch_all("db/catalog_entries")
        temp_table_names = [name for database, _, name, *_ in rows if database == "temp"]
        self._scope = NameScope(self._database, frozenset(map(normalize_identifier, databases + temp_table_names)))
        entries = (CatalogEntry(QualifiedName(row[0], row[1], row[2], self._scope), *row[3:]) for row in rows)
        self._entries = {entry.name.key: entry for entry in entries}

    @cached_property
    def macros(self) -> list[CatalogEntry]:
        """The macros that are not built in. Listing them takes about 20 ms, so it is done on first use."""
        rows = self.db.fetch_all("db/user_macros")
        return [CatalogEntry(QualifiedName(row[0], row[1], row[2], self._scope), row[3], row[4] or "") for row in rows]

    def is_on_search_path(self, name: QualifiedName) -> bool:
        """Return True if DuckDB would look for an unqualified name in the schema of `name`."""
        return name.key[:2] in [tuple(map(normalize_identifier, schema)) for schema in self._list_searched_schemas()]

    def _list_searched_schemas(self) -> list[tuple[str, str]]:
        return [("temp", "main"), *map(self._resolve_schema, [[], *self._search_path]), (self._database, "main")]

    @property
    def entries(self) -> Iterable[CatalogEntry]:
        return self._entries.values()

    def get_entry(self, name: QualifiedName) -> CatalogEntry | None:
        return self._entries.get(name.key)

    def list_entries_named(self, name: str) -> list[CatalogEntry]:
        """Return the tables and views called `name`, in any schema of the current database."""
        return [entry for entry in self.entries if entry.name.name == name and entry.name.database == self._database]

    def parse_name(self, name: str, option: str) -> QualifiedName:
        """Resolve a name such as `weekly` or `reports.weekly`, which need not exist. Errors name `option`."""
        *qualifiers, base_name = split_name(name)
        if not name.strip() or len(qualifiers) > 2 or "\0" in name or base_name.lower().startswith(TEMP_PREFIX):
            raise UsageError(f"{option} cannot be {name!r}. Give a name such as weekly, or schema.weekly.")
        return QualifiedName(*self._resolve_schema(qualifiers), base_name, self._scope)

    def _resolve_schema(self, qualifiers: list[str]) -> tuple[str, str]:
        """Return the (database, schema) for the 0 to 2 qualifiers of a name. A single qualifier may be either."""
        if len(qualifiers) == 1 and normalize_identifier(qualifiers[0]) in self._databases_by_qualifier:
            return self._databases_by_qualifier[normalize_identifier(qualifiers[0])], "main"
        database, schema = [self._database, self._schema][: 2 - len(qualifiers)] + qualifiers
        return self._databases_by_qualifier.get(normalize_identifier(database), database), schema

    def find_entry(self, name: str) -> CatalogEntry:
        """Return the table or view that `name` resolves to, or raise AprioriError with suggestions."""
        *qualifiers, base_name = split_name(name)
        schemas = self._list_searched_schemas()
        # A table's name may itself contain dots or quotes, so the unparsed text is tried first.
        table_names = [name] if qualifiers else [name, base_name]
        candidates = [QualifiedName(*schema, table_name) for table_name in table_names for schema in schemas]
        if len(qualifiers) in (1, 2):
            candidates.append(QualifiedName(*self._resolve_schema(qualifiers), base_name))
        if entry := next(filter(None, map(self.get_entry, candidates)), None):
            return entry
        known_names = [
            entry.name.display_name for entry in self._entries.values() if not entry.name.name.startswith(TEMP_PREFIX)
        ]
        if Path(name).suffix and Path(name).is_file():
            raise AprioriError(
                f"{name!r} is a file, not a table. Run `load` on it with --table NAME, and give that name here. "
                "`mine` also reads it as --file."
            )
        hint = (
            suggest_names(name, known_names)
            if known_names
            else "The database has none: add one with `load`, or use --file."
        )
        raise AprioriError(f"There is no table or view named {name!r}. {hint}")


def find_column(name: str, columns: Iterable[str], option: str) -> str:
    """Return the column that matches `name`: by DuckDB's rules, or else ignoring Unicode case and outer spaces."""
    column_names = list(columns)
    for normalize in (normalize_identifier, lambda text: text.strip().casefold()):
        if matches := [column for column in column_names if normalize(column) == normalize(name)]:
            return matches[0]
    raise AprioriError(f"There is no column {name!r} for {option}. {suggest_names(name, column_names)}")
