"""Combine the long rows of several files, and infer column types that fit them and the table that they join."""

from dataclasses import dataclass
from typing import Any

from apriori_sql.db.catalog import QualifiedName
from apriori_sql.db.quoting import normalize_identifier
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.formatting import format_count
from apriori_sql.loading.bins import compute_cut_points
from apriori_sql.loading.columns import ORDER_DEPENDENT_DATES, Column
from apriori_sql.loading.layouts import build_long_rows
from apriori_sql.loading.plan import NONE_OPTION
from apriori_sql.loading.sources import ParsedFile
from apriori_sql.options.loading import ReadOptions

# Enough items to show whether they are integers. A wrong guess costs only a second pass.
_SAMPLE_ITEMS = 1000


@dataclass(frozen=True)
class AppendTarget:
    """The table that --append adds to. `choices` is the JSON object in its comment."""

    name: QualifiedName
    column_types: dict[bytes, str]
    choices: dict[str, Any]
    next_id: int


def assign_passthrough_aliases(parsed_file: ParsedFile, columns_by_name: dict[bytes, Column]) -> dict[int, str]:
    """Return the SQL alias of each passthrough column by index, and add new columns to `columns_by_name`.

    Columns of different files share an alias if they have the same name. A name that is in use gets an underscore.
    """
    plan, aliases = parsed_file.plan, {}
    reserved_indexes = {b"transaction_id": plan.key_indexes, b"item": plan.item_indexes}
    used_names = set(reserved_indexes)
    for index in plan.passthrough_indexes:
        name = parsed_file.profile.names[index]
        # Do not copy a column that is stored as transaction_id or item and already has that name.
        if plan.layout != "table" and reserved_indexes.get(normalize_identifier(name)) == [index]:
            continue
        while normalize_identifier(name) in used_names:
            name += "_"
        used_names.add(normalize_identifier(name))
        column = Column(f"passthrough_{len(columns_by_name)}", name)
        column = columns_by_name.setdefault(normalize_identifier(name), column)
        column.add_profile(parsed_file.display_name, parsed_file.profile.fields[index])
        aliases[index] = column.alias
    return aliases


class CombinedRows:
    """The long rows of all files of a load, with their columns and the choices to store in the table's comment."""

    def __init__(
        self, db: Session, parsed_files: list[ParsedFile], options: ReadOptions, target: AppendTarget | None
    ) -> None:
        self.parsed_files, self.options, self.target = parsed_files, options, target
        stored_choices = target.choices if target else {}
        self.choices = _resolve_choices(parsed_files, options, stored_choices)
        self.choices["cuts"] = compute_cut_points(db, parsed_files, options, stored_choices.get("cuts", {}))
        key_length = self.choices["key_length"]
        # True if the stored rows must get this load's longer key.
        self.extends_key = key_length > stored_choices.get("key_length", key_length)
        self.key_columns = [Column(f"key_{index}", "id") for index in range(key_length)]
        keeps_words = any(file.profile.options.padding == NONE_OPTION for file in parsed_files)
        self.item_column = Column("item", "item", drops_missing_words=not keeps_words)
        # The aliases of the passthrough columns that copy an id or item.
        self._id_aliases: set[str | None] = set()

        columns_by_name: dict[bytes, Column] = {}
        tables, next_id = [], target.next_id if target else 1
        for file in parsed_files:
            aliases = assign_passthrough_aliases(file, columns_by_name)
            tables.append(build_long_rows(db, file, aliases, next_id, self.choices["cuts"]))
            if not file.plan.key_indexes:
                next_id = db.fetch_scalar(f"select coalesce(max(key_0) + 1, {next_id}) from {tables[-1]}")
            self._add_file(db, file, tables[-1], aliases)
        self.long_rows: SqlRelation = db.render_subquery("loading/union_files", tables=tables)
        self.passthrough_columns = list(columns_by_name.values())
        id_column = self.key_columns[0] if key_length == 1 else Column("key", "", has_known_type=True)
        id_column.name = "transaction_id"
        # The columns of the stored table.
        self.columns = [id_column, self.item_column, *self.passthrough_columns]

        self._source_types = db.get_column_types(self.long_rows)
        has_text_file = any(file.has_untyped_text for file in parsed_files)
        self._source_columns = [*self.key_columns, self.item_column, *self.passthrough_columns]
        for column in self._source_columns:
            is_parsed = has_text_file or column not in self.passthrough_columns
            column.has_known_type = self._source_types[column.alias] != "VARCHAR" or not is_parsed
        # A passthrough copy of a key or item column takes the value types of its original.
        self._originals = {
            column: original
            for column in self.passthrough_columns
            for original in (*self.key_columns, self.item_column)
            if column.profiles == original.profiles and len(column.profiles) == len(parsed_files)
            if not (column.has_known_type or original.has_known_type)
        }
        self.classified_columns = [
            column for column in self._source_columns if not column.has_known_type and column not in self._originals
        ]

    def _add_file(self, db: Session, file: ParsedFile, long_rows: SqlRelation, aliases: dict[int, str]) -> None:
        """Add the sample of `file` to the key and item columns."""
        plan, profiles = file.plan, file.profile.fields
        for column, index in zip(self.key_columns, plan.key_indexes, strict=False):
            column.add_profile(file.display_name, profiles[index])
            column.name = profiles[index].name
        if len(plan.key_indexes) == 1:
            self._id_aliases.add(aliases.get(plan.key_indexes[0]))
        item_profile = profiles[plan.item_indexes[0]]
        if plan.layout == "long":
            self._id_aliases.add(aliases.get(item_profile.index))
        is_altered = plan.item_separator or plan.padding or item_profile.type.endswith("]")
        if plan.layout == "long" and plan.key_indexes and not is_altered:
            self.item_column.add_profile(file.display_name, item_profile)
        else:
            items = db.fetch_all("loading/first_items", rows=long_rows, max_rows=_SAMPLE_ITEMS)
            self.item_column.sample_cells.update(item for (item,) in items)

    def infer_types(self, is_provisional: bool) -> None:
        """Set the type of each column from its value types.

        If `is_provisional`, they are only the sample's, so a key's date order that is still unknown is no error.
        """
        for column, original in self._originals.items():
            column.add_value_types(original.value_types)
            column.needs_trimming |= original.needs_trimming
        date_orders = self.choices["date_orders"]
        for column in self._source_columns:
            column.type = self._source_types[column.alias]
            if column.has_known_type:
                continue
            name = column.alias if column.is_key else column.name.casefold()
            if column.is_key:
                stored_order = date_orders.get(column.name.casefold() if self.extends_key else name)
                try:
                    column.infer_key_type(self.options.date_order, stored_order, not self.target or self.extends_key)
                except AprioriError:
                    if not is_provisional:
                        raise
            elif column is self.item_column or column.alias in self._id_aliases:
                column.infer_id_type()
            else:
                column.infer_value_type(self.options.date_order or date_orders.get(name))
            # Dates that are the same in both orders do not determine the order of later files.
            is_order_known = column.value_types & ORDER_DEPENDENT_DATES or (column.is_key and stored_order)
            if column.date_order and is_order_known and not is_provisional:
                date_orders[name] = column.date_order
        if self.target:
            for column in self.columns:
                column.widen_type(self.target.column_types.get(normalize_identifier(column.name), column.type))


def _resolve_choices(parsed_files: list[ParsedFile], options: ReadOptions, stored: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that all files of a table must share, given those in the table's comment."""
    key_lengths = {len(file.plan.key_indexes) for file in parsed_files}
    if len(key_lengths) > 1:
        raise AprioriError("These files have different numbers of transaction id columns. Load them one at a time.")
    key_length = key_lengths.pop()
    has_generated_ids, key_length = key_length == 0, max(key_length, 1)
    case = stored.get("case") or options.case or "merge"
    if options.case not in (None, case):
        raise UsageError(f"The table was loaded with --case {case}, and appends keep that. Use --replace to change it.")
    date_orders = dict(stored.get("date_orders", {}))
    if key_length != stored.get("key_length", key_length):
        if not (options.transaction and _is_key_extension(parsed_files[0], stored)):
            raise AprioriError(
                f"The table's transaction id has {format_count(stored['key_length'], 'column')}, and this file's has "
                f"{key_length}. Give the same --transaction columns, or another --table."
            )
        for index in range(key_length):
            date_orders.pop(f"key_{index}", None)
    return {
        "case": case,
        "key_length": key_length,
        "is_key_named": stored.get("is_key_named", False) or bool(options.transaction),
        "has_made_up_ids": stored.get("has_made_up_ids", False) or has_generated_ids,
        "date_orders": date_orders,
    }


def _is_key_extension(parsed_file: ParsedFile, stored: dict[str, Any]) -> bool:
    """Return True if the key of `parsed_file` is the stored key with more columns."""
    names = {parsed_file.profile.format_column_reference(index).casefold() for index in parsed_file.plan.key_indexes}
    stored_names = {name.casefold() for saved in stored.get("readings", {}).values() for name in saved["transaction"]}
    return len(names) > stored["key_length"] and stored_names <= names and not stored["has_made_up_ids"]
