"""Read a source in long format: one row per transaction and item, under the working column names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from apriori_sql.db.catalog import find_column
from apriori_sql.db.quoting import list_column_references, normalize_identifier, quote_identifier, wrap_expression
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.db.values import replace_blank_with_null
from apriori_sql.errors import UsageError
from apriori_sql.options.loading import LayoutOptions
from apriori_sql.quantities import find_quantity_column, list_numeric_columns
from apriori_sql.transactions.joins import UNMATCHED_PREFIX, Join, apply_joins
from apriori_sql.transactions.sources import Source
lazy from apriori_sql.loading.relations import parse_relation, reshape_to_long

DEFAULT_TRANSACTION = "transaction_id"
DEFAULT_ITEM = "item"
RETURN_FLAG = "_apriori_is_return"
_TRANSACTION_ATTRIBUTES = ("customer", "target", "weight")
# The longest transaction that --related takes. It has 12.5 million pairs.
MAX_RELATED_ITEMS = 5000


@dataclass(frozen=True)
class ColumnMapping:
    """Which of a source's columns and rows contain the transactions. The field names are stored in `origin`."""

    transaction: Sequence[str] = ()
    item: str | None = None
    by: Sequence[str] = ()
    label: str | None = None
    across: str | None = None
    where: str | None = None
    value: str | None = None
    customer: str | None = None
    target: str | None = None
    weight: str | None = None

    @classmethod
    def from_options(cls, options: object) -> ColumnMapping:
        """Return the mapping whose fields are the attributes of `options` with the same names."""
        return cls(
            **{field.name: getattr(options, field.name) for field in fields(cls) if hasattr(options, field.name)}
        )

    def serialize_fields(self) -> dict[str, Any]:
        """Return the stored form. It omits unset transaction attributes, which a reader of format 2 would reject."""
        return {name: value for name, value in asdict(self).items() if value or name not in _TRANSACTION_ATTRIBUTES}

    def resolve_columns(self, columns: Sequence[str], is_list_column: Callable[[str], bool]) -> ColumnMapping:
        """Return a copy with the defaults filled in, and each name spelled as in `columns`."""
        item = find_column(self.item or DEFAULT_ITEM, columns, "--item")
        transaction = self.transaction or [DEFAULT_TRANSACTION]
        if not self.transaction and is_list_column(item):
            # A list column needs no transaction id: without one, each row is a transaction.
            default_name = normalize_identifier(DEFAULT_TRANSACTION)
            transaction = [column for column in columns if normalize_identifier(column) == default_name]
        transaction = [find_column(column, columns, "--transaction") for column in transaction]
        if item in transaction:
            raise UsageError(f"{item!r} cannot be both --item and --transaction.")
        if is_list_column(item) and (self.label or self.across or self.value):
            raise UsageError("--label, --across and --value need a row for each item. Unnest the list column first.")
        return replace(
            self,
            item=item,
            transaction=transaction,
            by=list(dict.fromkeys(find_column(column, columns, "--by") for column in self.by)),
            label=self.label and find_column(self.label, columns, "--label"),
            across=self.across and find_column(self.across, columns, "--across"),
            customer=self.customer and find_column(self.customer, columns, "--customer"),
            weight=self.weight and find_column(self.weight, columns, "--weight"),
        )

    @property
    def attribute_columns(self) -> list[str]:
        """The source's columns that the transaction attributes use. They give no items."""
        return [
            *filter(None, [self.customer, self.weight]),
            *(list_column_references(self.target, "--target") if self.target else ()),
        ]

    @property
    def transaction_level_columns(self) -> list[str]:
        return [*self.by, *self.attribute_columns]

    @property
    def transaction_attributes(self) -> list[str]:
        """The options that give a transaction one value. Each is also the name of a column of the baskets."""
        return [name for name in _TRANSACTION_ATTRIBUTES if getattr(self, name)]

    @property
    def group_columns(self) -> list[str]:
        return [f"group_{index}" for index in range(len(self.by))]

    @property
    def item_attributes(self) -> dict[str, str]:
        """The source's --label and --across columns, keyed by their working names `label` and `category`."""
        return {name: column for name, column in (("label", self.label), ("category", self.across)) if column}


@dataclass(frozen=True)
class TransactionRows:
    """`table` has `item` and the working columns that the other fields name.

    `key_columns` form the transaction id, and `id_columns` maps each of them to the name that users see.
    """

    table: SqlRelation
    display_name: str
    mapping: ColumnMapping
    key_columns: list[str]
    id_columns: Mapping[str, str]
    joins: Sequence[Join] = ()
    # Columns that have one value in a transaction, and are copied to its basket.
    passthrough_columns: Sequence[str] = ()
    # The source's quantity column, if rows in which it is negative are counted, as `_apriori_is_return`.
    quantity_column: str | None = None
    is_case_merged: bool = False
    has_lists: bool = False
    # If set, a basket with more rows than this keeps its id as `long_transaction_id`, so that an error can name it.
    max_anonymous_size: int | None = None
    # The SQL type of each of the source's columns, including joined ones.
    source_types: Mapping[str, str] = frozendict()

    @property
    def error_context(self) -> str:
        """The prefix for a DuckDB error in reading the rows, which names the user's SQL expressions."""
        sql_options = {"--where": self.mapping.where, "--value": self.mapping.value, "--target": self.mapping.target}
        options_text = "".join(f" with {flag} {sql!r}" for flag, sql in sql_options.items() if sql)
        return f"Cannot read {self.display_name}{options_text}"

    @property
    def group_columns(self) -> list[str]:
        return self.mapping.group_columns

    @property
    def item_attributes(self) -> list[str]:
        return list(self.mapping.item_attributes)

    @property
    def unmatched_flags(self) -> list[str]:
        return [f"{UNMATCHED_PREFIX}{index}" for index in range(len(self.joins))]

    @property
    def flag_columns(self) -> list[str]:
        """The boolean columns whose true values are counted for the run's notes."""
        return self.unmatched_flags + [RETURN_FLAG] * bool(self.quantity_column)

    @property
    def has_utility(self) -> bool:
        return bool(self.mapping.value)


def convert_to_long_layout(
    db: Session, source: Source, layout: LayoutOptions, mapping: ColumnMapping
) -> tuple[Source, ColumnMapping]:
    """Reshape a one-hot, categorical or padded `source` to long format. Return it with its new column mapping."""
    if layout.layout in (None, "long"):
        return source, mapping
    parsed_file = parse_relation(db, source.table, source.display_name, layout, mapping.transaction_level_columns)
    rows = reshape_to_long(db, parsed_file, layout)
    long_source = replace(source, table=rows, source_type="reshaped", is_case_merged=False, is_reshaped=True)
    return long_source, replace(mapping, transaction=(), item=None)


def read_transaction_rows(
    db: Session, source: Source, mapping: ColumnMapping, joins: Sequence[Join] = (), counts_returns: bool = False
) -> TransactionRows:
    """Apply `joins` and `mapping` to `source`. With `counts_returns`, flag the rows that have a negative quantity."""
    if source.is_reshaped and mapping.value:
        _check_value_columns(mapping.value, source.get_column_types(db))
    source, joins = apply_joins(db, source, joins)
    column_types = source.get_column_types(db)
    user_columns = [column for column in column_types if not column.startswith(UNMATCHED_PREFIX)]
    mapping = mapping.resolve_columns(user_columns, lambda column: column_types[column].endswith("]"))
    has_lists = column_types[str(mapping.item)].endswith("]")
    id_columns = {f"key_{index}": name for index, name in enumerate(mapping.transaction)}
    quantity_column = None
    if counts_returns and not has_lists:
        quantity_column = find_quantity_column(list_numeric_columns(column_types))
    is_default_text_item = mapping.item == DEFAULT_ITEM and column_types[DEFAULT_ITEM] == "VARCHAR"
    rows = TransactionRows(
        source.table,
        source.display_name,
        mapping,
        key_columns=list(id_columns) or ["key_0"],
        id_columns=id_columns or {"key_0": "row_number"},
        joins=joins,
        quantity_column=quantity_column,
        is_case_merged=source.is_case_merged and is_default_text_item,
        has_lists=has_lists,
        source_types=column_types,
    )
    query = db.render_subquery(
        "transactions/list_rows" if has_lists else "transactions/long_rows",
        source=source.table,
        columns=_build_column_expressions(rows, column_types),
        key_columns=rows.key_columns,
        item=quote_identifier(str(mapping.item)),
        where=mapping.where and wrap_expression(mapping.where, "--where"),
    )
    rows = replace(rows, table=query)
    check_attribute_types(db, rows)
    if source.source_type == "table" and not (mapping.where or has_lists):
        return rows
    # Copy anything but a plain table, so that it is read once: it may be slow, or return different rows the next time.
    return replace(rows, table=db.copy_to_table("rows", query, rows.error_context))


def _check_value_columns(value: str, reshaped_columns: Iterable[str]) -> None:
    """Raise UsageError if `value` uses a column that is repeated for each item, which a sum would multiply."""
    used_names = set(map(normalize_identifier, list_column_references(value, "--value")))
    for column in reshaped_columns:
        if column != DEFAULT_ITEM and normalize_identifier(column) in used_names:
            raise UsageError(
                f"--value needs a value for each item, and {column} has one for all the items of a row. "
                "Use a price from --join, or a source with a row for each item."
            )


def _build_column_expressions(rows: TransactionRows, column_types: Mapping[str, str]) -> dict[str, str]:
    """Return the SQL expression, over the source's columns, of each working column except `item`."""
    mapping = rows.mapping
    if mapping.transaction:
        expressions = {
            key: replace_blank_with_null(quote_identifier(column), column_types[column])
            for key, column in rows.id_columns.items()
        }
    else:
        expressions = {"key_0": "row_number() over ()"}
    source_columns = (
        dict(zip(mapping.group_columns, mapping.by, strict=True))
        | mapping.item_attributes
        | {flag: flag for flag in rows.unmatched_flags}
    )
    expressions |= {name: quote_identifier(column) for name, column in source_columns.items()}
    if mapping.label:
        expressions["label"] += "::varchar"
    if rows.quantity_column:
        expressions[RETURN_FLAG] = f"{quote_identifier(rows.quantity_column)} < 0"
    if mapping.value:
        expressions["utility"] = f"nullif({wrap_expression(mapping.value, '--value')}::double, 'nan'::double)"
    return expressions | build_attribute_expressions(mapping, column_types)


def build_attribute_expressions(mapping: ColumnMapping, column_types: Mapping[str, str]) -> dict[str, str]:
    """Return the SQL expression of each transaction attribute. `mapping` has resolved column names."""
    expressions = {
        name: replace_blank_with_null(quote_identifier(column), column_types[column])
        for name, column in (("customer", mapping.customer), ("weight", mapping.weight))
        if column
    }
    return expressions | ({"target": wrap_expression(mapping.target, "--target")} if mapping.target else {})


def check_attribute_types(db: Session, rows: TransactionRows) -> None:
    """Raise UsageError unless --target is boolean and --weight is numeric."""
    mapping = rows.mapping
    if not mapping.target:
        return
    types = db.get_column_types(rows.table, rows.error_context)
    if types["target"] != "BOOLEAN":
        raise UsageError(
            f"--target must be true or false, and {mapping.target!r} is {types['target']}. "
            'Write a condition, such as "status >= 500".'
        )
    if mapping.weight and "weight" not in list_numeric_columns(types):
        raise UsageError(f"--weight must be a column of numbers, and {mapping.weight} is {types['weight']}.")
