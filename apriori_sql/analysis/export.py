"""Writes every row of a query to a file, with DuckDB's COPY."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from apriori_sql.db.quoting import quote_identifier, quote_literal
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.formatting import escape_markdown

_COPY_OPTIONS = frozendict(
    csv="format csv, header true, compression none",
    json="format json, array true, compression uncompressed",
    markdown="format csv, header true, quote '', escape '', compression none",
    parquet="format parquet",
)
# A DuckDB type name has the category of the first pattern that matches it, or else "text". The name of a list, struct
# or map ends in a bracket or a parenthesis. A "plain" value needs no escaping in any format.
_TYPE_CATEGORY_PATTERNS = frozendict(
    nested_float=r"(?=.*(DOUBLE|FLOAT))(.*\]|(?!ENUM).*\))",
    nested=r".*\]|(?!DECIMAL|ENUM).*\)",
    float=r"DOUBLE|FLOAT",
    plain=r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|(DECIMAL|BOOLEAN|DATE|TIME).*",
)
# Matches text that a spreadsheet would evaluate as a formula: - = + @, or a full-width form, at the start of a cell.
# A spreadsheet that splits lines at `;` or at tabs ignores our quoting, so a cell can also start after one of those or
# after a line break. Inserting `'` between the two groups makes it text. Python and DuckDB read the pattern alike.
_FORMULA_PATTERN = '(^|[;\t\r\n])([\t\r\n \xa0\u3000"]*[-=+@\uff1d\uff0b\uff0d\uff20]|^[\t\r])'


class _Column(NamedTuple):
    """A column to export. `name` and `header` are quoted identifiers: its name in the query, and in a CSV file."""

    name: str
    header: str
    type_category: str
    is_list: bool


def export_rows(
    db: Session, rows: SqlRelation, file_format: str, path: Path, finite_columns: Collection[str] = ()
) -> None:
    """Write `rows` to `path`. The JSON export skips its check for infinity and NaN in `finite_columns`."""
    column_types = db.get_column_types(rows)
    columns = [
        _Column(
            name=quote_identifier(name),
            header=quote_identifier(re.sub(_FORMULA_PATTERN, r"\1'\2", name)),
            type_category="plain" if name in finite_columns else _classify_type(sql_type),
            is_list=sql_type.endswith("[]"),
        )
        for name, sql_type in column_types.items()
    ]
    if file_format == "csv":
        rows = db.render_subquery("analysis/export/csv", rows=rows, columns=columns, formula_pattern=_FORMULA_PATTERN)
    elif file_format == "json":
        rows = db.render_subquery("analysis/export/json", rows=rows, columns=columns)
    elif file_format == "markdown":
        header = f"| {' | '.join(map(escape_markdown, column_types))} |\n|{' --- |' * len(column_types)}"
        rows = db.render_subquery("analysis/export/markdown", rows=rows, columns=columns, header=header)
    db.fetch_sql(f"copy {rows} to {quote_literal(str(path))} ({_COPY_OPTIONS[file_format]})")


def _classify_type(sql_type: str) -> str:
    for category, pattern in _TYPE_CATEGORY_PATTERNS.items():
        if re.fullmatch(pattern, sql_type, re.DOTALL):
            return category
    return "text"
