"""Converts user-supplied names, values and SQL fragments into SQL text, preventing injection."""

import re

import duckdb

from apriori_sql.errors import UsageError


def quote_identifier(*parts: str) -> str:
    """Return `parts` quoted and joined with dots."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def quote_spark_identifier(name: str) -> str:
    """Return `name` quoted for Spark SQL."""
    return "`" + name.replace("`", "``") + "`"


def quote_literal(value: object) -> str:
    """Return `value` as a SQL literal. Views, comments and saved scripts cannot take bound parameters."""
    if value is None:
        return "null"
    if isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, float):
        return f"'{value!r}'::double"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(quote_literal, value))}]"
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{quote_literal(key)}: {quote_literal(field_value)}" for key, field_value in value.items())
            + "}"
        )
    return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def wrap_query(sql: str, option: str) -> str:
    """Return `sql` in parentheses, without a trailing semicolon. Raise UsageError unless it is one SELECT."""
    types = [statement.type for statement in parse_statements(sql, option)]
    tokens = duckdb.tokenize(sql)
    encoded = sql.encode()
    while tokens and encoded[tokens[-1][0] :].startswith((b";", b"--", b"/*")):
        encoded = encoded[: tokens.pop()[0]]
    wrapped = f"(\n{encoded.decode()}\n)"
    # A PIVOT with no IN list has the type MULTI, and so does any other statement that contains one.
    is_pivot = types == [duckdb.StatementType.MULTI] and _is_single_statement(f"select * from {wrapped}")
    if types != [duckdb.StatementType.SELECT] and not is_pivot:
        raise UsageError(f"{option} must be a single SELECT statement.")
    return wrapped


def wrap_expression(sql: str, option: str) -> str:
    """Return `sql` in parentheses. Raise UsageError unless it is one expression with balanced parentheses."""
    wrapped = f"(\n{sql}\n)"
    parse_statements(f"select case when {wrapped} then 1 end", option)
    # Text such as `a) or (b` parses only between parentheses.
    if not _is_single_statement(f"select case when\n{sql}\nthen 1 end"):
        raise UsageError(f"{option} must be a single SQL expression, with balanced parentheses.")
    return wrapped


def list_column_references(expression: str, option: str) -> list[str]:
    """Return every part of each name that the SQL `expression` may use as a column, or none if it is invalid.

    Raise UsageError if it selects columns by position or by pattern.
    """
    # In `status.starts_with('5')`, the parser takes the column to be the function's schema.
    paths = ["$..column_names[*]", "$..schema", "$..catalog", "$..class", "$..columns"]
    columns = ", ".join(f"json_extract_string(tree, '{path}')" for path in paths)
    query = f"select {columns} from (select json_serialize_sql(?) as tree)"
    with duckdb.connect() as parser_connection:
        matches = parser_connection.execute(query, [f"select (\n{expression}\n)"]).fetchall()[0]
    *names, node_classes, pattern_flags = matches
    if "POSITIONAL_REFERENCE" in node_classes or "true" in pattern_flags:
        raise UsageError(f"{option} cannot use COLUMNS(...) or a position such as #1. Name each column.")
    return [name for path_names in names for name in path_names if name]


def _is_single_statement(sql: str) -> bool:
    try:
        return len(parse_statements(sql, "SQL")) == 1
    except UsageError:
        return False


def split_name(name: str) -> list[str]:
    """Split a dotted name into unquoted parts. A malformed name is returned as a single part."""
    part_pattern = r'"(?:[^"]|"")+"|[^."]+'
    if not re.fullmatch(rf"(?:{part_pattern})(?:\.(?:{part_pattern}))*", name):
        return [name]
    return [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in re.findall(part_pattern, name)]


def normalize_identifier(name: str) -> bytes:
    """Return `name` in the form in which DuckDB compares identifiers: only ASCII letters are lowercased."""
    return name.encode().lower()


def parse_statements(sql: str, option: str) -> list[duckdb.Statement]:
    # Use a separate connection: on the caller's, a parser error would abort an open transaction.
    with duckdb.connect() as parser_connection:
        try:
            return list(parser_connection.extract_statements(sql))
        except duckdb.Error as error:
            raise UsageError(f"{option} is not valid SQL: {str(error).splitlines()[0]}") from None
