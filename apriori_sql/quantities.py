"""Recognises a quantity column, whose negative values are usually returns and not purchases."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping

from apriori_sql.db.quoting import quote_identifier
from apriori_sql.db.values import get_type_family
from apriori_sql.formatting import format_count

# Matched against a column name in lower case, without spaces or punctuation.
QUANTITY_PATTERN = "(?:lineitem)?quantity|qty|units|menge|jumlah|cantidad|quantit[eé]"


def list_numeric_columns(types: Mapping[str, str]) -> list[str]:
    return [name for name, sql_type in types.items() if get_type_family(sql_type) == "number" and sql_type != "BOOLEAN"]


def find_quantity_column(numeric_columns: Iterable[str]) -> str | None:
    """Return the first of `numeric_columns` that is named like a quantity."""
    normalized = {name: re.sub(r"[\W_]", "", name.casefold()) for name in numeric_columns}
    return next((name for name, letters in normalized.items() if re.fullmatch(QUANTITY_PATTERN, letters)), None)


def format_returns_note(
    column: str, row_count: int, where: str | None = None, quote: Callable[[str], str] = quote_identifier
) -> str:
    """Return the note that `column` is negative in `row_count` rows. The advised condition includes `where`."""
    condition = f"{column if column.isidentifier() else quote(column)} > 0"
    return (
        f"{column} is negative in {format_count(row_count, 'row')}, which may be returns. "
        f"To leave them out, mine with --where {shlex.quote(f'({where}) and {condition}' if where else condition)}"
    )
