"""Find the source columns that --label, --customer and --value could use, from their names and types."""

from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.values import get_type_family
from apriori_sql.options.mining import MineOptions
from apriori_sql.quantities import list_numeric_columns
from apriori_sql.transactions.rows import TransactionRows
lazy from apriori_sql.loading.patterns import has_meaning


def suggest_options(rows: TransactionRows, options: MineOptions, original_item_column: str | None) -> dict[str, str]:
    """Return a value for each of `label`, `customer` and `value` that `options` lacks and the source has a column for.

    `original_item_column` is a loaded table's copy of `item`, which is no use as a label.
    """
    mapping, types = rows.mapping, rows.source_types
    used_columns = {mapping.item, original_item_column, *mapping.by}
    if len(mapping.transaction) == 1:
        used_columns.update(mapping.transaction)

    def find_column(meaning: str, columns: list[str]) -> str | None:
        return next((name for name in columns if name not in used_columns and has_meaning(name, meaning)), None)

    suggestions = {"customer": find_column("customer", list(types))}
    if not rows.has_lists:
        text_columns = [name for name, sql_type in types.items() if get_type_family(sql_type) == "text"]
        numeric_columns = list_numeric_columns(types)
        if amount := find_column("amount", numeric_columns):
            factors = [amount]
        else:
            price = find_column("price", numeric_columns)
            factors = [*filter(None, [rows.quantity_column]), price] if price else []
        product = " * ".join(name if name.isidentifier() else quote_identifier(name) for name in factors)
        suggestions |= {"label": find_column("label", text_columns), "value": product}
    return {
        name: value
        for name in ("label", "customer", "value")
        if (value := suggestions.get(name)) and not getattr(options, name) and options.can_set(**{name: value})
    }
