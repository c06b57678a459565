"""Read Parquet files as one relation, with a column for each Hive partition directory, such as store=north."""

import re
from hashlib import file_digest
from pathlib import Path
from urllib.parse import unquote

from apriori_sql.db.quoting import normalize_identifier
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.loading.text import escape_glob

# The directory value that Hive, Spark, Arrow and DuckDB write for NULL.
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# An integer that fits BIGINT and converts back to the same text.
_EXACT_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def build_parquet_rows(db: Session, paths: list[Path], display_name: str) -> SqlRelation:
    """Return the rows of `paths`. A column in the files takes precedence over a partition with the same name."""
    inputs = {"globs": list(map(escape_glob, paths)), "paths": [str(path.absolute()) for path in paths]}
    file_rows = db.render_subquery("loading/parquet_rows", partitions={}, **inputs)
    file_columns = set(map(normalize_identifier, db.get_column_types(file_rows, f"Cannot read {display_name}")))
    file_partitions = list(map(_parse_partitions, paths))
    partitions = {}
    for name in dict.fromkeys(name for partition in file_partitions for name in partition):
        if normalize_identifier(name) not in file_columns:
            values = [partition.get(name) for partition in file_partitions]
            are_integers = all(value is None or _EXACT_INTEGER.fullmatch(value) for value in values)
            partitions[name] = ("bigint" if are_integers else "varchar", values)
    return db.render_subquery("loading/parquet_rows", partitions=partitions, **inputs)


def compute_parquet_digest(path: Path) -> str:
    """Return a SHA-256 of the content and partition values of `path`, whatever its file name."""
    with path.open("rb") as binary_file:
        digest = file_digest(binary_file, "sha256")
    for partition in _parse_partitions(path).items():
        digest.update(repr(partition).encode())
    return digest.hexdigest()


def _parse_partitions(path: Path) -> dict[str, str | None]:
    matches = filter(None, (re.fullmatch("([^=]+)=(.*)", directory) for directory in path.parent.parts))
    return {unquote(match[1]): None if match[2] == _NULL_PARTITION else unquote(match[2]) for match in matches}
