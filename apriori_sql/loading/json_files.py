"""Read a JSON file with every scalar as text, so that its values are typed like those of CSV."""

import json
import re
from pathlib import Path

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import AprioriError
from apriori_sql.loading.errors import AmbiguousError
from apriori_sql.loading.text import TextFile
from apriori_sql.options.loading import ReadOptions

_FORMATS = frozendict({".json": "auto", ".jsonl": "newline_delimited", ".ndjson": "newline_delimited"})
_JSON_START = r"""\s*((\[\s*)?(\{\s*"|\[\s*(["\d]))|\[\s*\[(?!\s*'))"""
_SCALAR_ARRAY_START = r"\s*\[\s*[^\s\[{]"
# Group 1 is the text up to the next number or NaN outside a string, and group 2 is that number.
_NUMBER_PATTERN = r'((?:"(?:[^"\\]|\\.)*"|[^"])*?)(?:(-?\d[\d.eE+-]*)|-?NaN)'


def get_json_format(path: Path) -> str | None:
    """Return the `format` of read_json_objects that the suffix of `path` implies, or None if it is no JSON suffix."""
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def is_json(text: TextFile) -> bool:
    return re.match(_JSON_START, "\n".join(text.head_lines)) is not None


def build_json_rows(db: Session, text: TextFile, json_format: str, options: ReadOptions) -> SqlRelation:
    """Return one row per record. In a file that is one object of lists, each list is a basket or a column."""
    # A top-level array of scalars is one basket, not a list of records.
    if re.match(_SCALAR_ARRAY_START, "\n".join(text.head_lines)):
        json_format = "newline_delimited"
    error_context = f"Cannot read {text.display_name} as JSON"
    records = db.render_subquery("loading/json_records", file=text.reader_settings, json_format=json_format)
    quoted_records = db.render_subquery("loading/json_quoted_records", records=records, number_pattern=_NUMBER_PATTERN)

    object_rows = db.fetch_sql(db.render_sql("loading/json_list_lengths", records=records), error_context)
    if object_rows and not _are_lists_columns(object_rows[0][0], text.display_name, options):
        rows = db.render_subquery("loading/json_object_baskets", records=quoted_records)
    else:
        rows = _extract_columns(db, quoted_records, _read_structure(db, records, error_context))
        if object_rows:
            rows = db.render_subquery("loading/json_object_columns", rows=rows)
    # Quoting the numbers is slow, so store the result for the later scans.
    query = db.render_sql("loading/ordered_rows", rows=rows, preserves_order=False)
    return db.create_temp_object("table", "json_rows", query, error_context)


def _read_structure(db: Session, records: SqlRelation, error_context: str) -> object:
    """Return the combined structure of `records`, or raise if they cannot be the rows of one table."""
    ((structure, invalid_record),) = db.fetch_sql(
        db.render_sql("loading/json_structure", records=records), error_context
    )
    if invalid_record:
        raise AprioriError(f"{error_context}: {invalid_record[:80]!r} has a duplicate key. Rename or remove one.")
    if structure == '"JSON"':
        raise AprioriError(
            f"{error_context}: its records are empty or differ in type. Save all as objects, or all as lists."
        )
    return json.loads(structure or "null")


def _extract_columns(db: Session, records: SqlRelation, structure: object) -> SqlRelation:
    """Return a column for each key of `structure`, or the one column `json` if the records are not objects."""
    if isinstance(structure, dict) and structure:
        pointers = ["/" + key.replace("~", "~0").replace("/", "~1") for key in structure]
    else:
        pointers, structure = ["$"], {"json": structure}
    columns = [
        (key or f"column{position}", json.dumps(_replace_scalar_types(value)))
        for position, (key, value) in enumerate(structure.items(), 1)
    ]
    return db.render_subquery("loading/json_rows", records=records, columns=columns, pointers=pointers)


def _are_lists_columns(distinct_lengths: list[int], display_name: str, options: ReadOptions) -> bool:
    """Return True if an object's lists are columns, or False if they are baskets. Raise if both are possible."""
    if len(distinct_lengths) > 1:
        return False
    if options.header is not None:
        return options.header
    raise AmbiguousError(
        f"{display_name} is one object of equally long lists, which could be baskets or columns.",
        [
            ("Each key is a transaction id, and its list has the items:", ["--no-header"]),
            ("Each key is a column name, and its list has the column's values:", ["--header"]),
        ],
    )


def _replace_scalar_types(structure: object) -> object:
    """Return a result of json_group_structure with VARCHAR for each scalar type. JSON, for mixed types, remains."""
    match structure:
        # The field names of a STRUCT must be non-empty, and distinct but for case.
        case dict() if 0 < len(structure) == len({key.lower() for key in structure if key}):
            return {key: _replace_scalar_types(value) for key, value in structure.items()}
        case [element]:
            return [_replace_scalar_types(element)]
        case "JSON" | dict():
            return "JSON"
    return "VARCHAR"
