"""Read a source on the cluster, joined and filtered, under the working column names of `transactions/rows.py`."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Any

from pyspark.sql import functions as f
from pyspark.sql import types

from apriori_sql.db.quoting import quote_spark_identifier
from apriori_sql.db.session import SqlRelation
from apriori_sql.db.values import BLANK_CHARACTERS
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.options.mining import MineOptions
from apriori_sql.quantities import find_quantity_column
from apriori_sql.spark.cluster import Cluster, translate_spark_errors
from apriori_sql.transactions.joins import Join, find_keys, list_added_columns, make_repeated_key_error, split_join
from apriori_sql.transactions.rows import RETURN_FLAG, ColumnMapping
from apriori_sql.transactions.sources import Source

# Globs that identify a table format in which a log, not the directory listing, determines the current data files.
_TABLE_FORMAT_MARKERS = frozendict(
    {"a Delta": "_delta_log", "a Hudi": ".hoodie", "an Iceberg": "metadata/*.metadata.json*"}
)


@dataclass(frozen=True)
class SparkRows:
    """`frame` has `item` and the key, group, attribute and flag columns. Without `key_columns`, `item` is a list."""

    frame: Any
    display_name: str
    mapping: ColumnMapping
    key_columns: list[str]
    joins: list[Join]
    flag_columns: list[str]
    quantity_column: str | None


def read_spark_rows(cluster: Cluster, source: Any, options: MineOptions) -> SparkRows:
    if options.query:
        with translate_spark_errors("Spark cannot run --query"):
            frame = cluster.spark.sql(f"select * from (\n{options.query.strip().rstrip(';')}\n)")
        display_name = options.query
    else:
        frame, display_name = _read_frame(cluster, source)
    joins = []
    unmatched_flags = [f"_apriori_unmatched_{index}" for index in range(len(options.join))]
    for argument, flag in zip(options.join, unmatched_flags, strict=True):
        frame, join = _apply_join(cluster, frame, argument, flag)
        joins.append(join)

    def is_list_column(column: str) -> bool:
        return isinstance(frame.schema[column].dataType, types.ArrayType)

    mapping = ColumnMapping.from_options(options)
    mapping = mapping.resolve_columns(frame.columns, is_list_column)
    item = str(mapping.item)
    keys = {f"key_{index}": name for index, name in enumerate(mapping.transaction)}
    source_columns = (
        keys | dict(zip(mapping.group_columns, mapping.by, strict=True)) | mapping.item_attributes | {"item": item}
    )
    for column in source_columns.values():
        # Spark would group strings by the collation, and DuckDB in the tasks would compare their bytes.
        if re.search(r"\bstring collate \w+", frame.schema[column].dataType.simpleString()):
            raise UsageError(f"{column} has a collation that tasks cannot follow. Select it COLLATE UTF8_BINARY.")
    with translate_spark_errors("Spark cannot use --where"):
        frame = frame.filter(options.where) if options.where else frame
    columns = {
        alias: _null_if_blank(frame, name) if alias in keys else _get_column(name)
        for alias, name in source_columns.items()
    }
    numeric_columns = [field.name for field in frame.schema if isinstance(field.dataType, types.NumericType)]
    quantity_column = None if is_list_column(item) else find_quantity_column(numeric_columns)
    flags = {flag: f.col(flag) for flag in unmatched_flags}
    if quantity_column:
        flags[RETURN_FLAG] = _get_column(quantity_column) < 0
    is_exploded = keys and is_list_column(item)
    frame = frame.select(*(column.alias(alias) for alias, column in (columns | flags).items()))
    if is_exploded:
        # Rows that share an id are one transaction. A row with no id stays one row, so that it is counted once.
        frame = frame.withColumn("item", f.explode_outer(f.when(build_has_id_condition(keys), f.col("item"))))
    # Persist the rows, so that both passes see the same ones, even from a random sample or under concurrent inserts.
    frame = cluster.persist_frame(frame, cluster.db.cleanup)
    return SparkRows(frame, display_name, mapping, list(keys), joins, list(flags), quantity_column)


def _get_column(name: str) -> Any:
    return f.col(quote_spark_identifier(name))


def build_has_id_condition(keys: Iterable[str]) -> Any:
    """Return the condition that none of the columns `keys` is NULL."""
    return reduce(and_, map(f.isnotnull, keys), f.lit(True))


def _null_if_blank(frame: Any, name: str) -> Any:
    column, data_type = _get_column(name), frame.schema[name].dataType
    if isinstance(data_type, types.FloatType | types.DoubleType):
        return f.when(~f.isnan(column), column)
    if isinstance(data_type, types.StringType):
        return f.when(f.btrim(column, f.lit(BLANK_CHARACTERS)) != "", column)
    return column


def _read_frame(cluster: Cluster, source: Any) -> tuple[Any, str]:
    """Return a DataFrame and a display name for `source`: a DataFrame, a table name or a Parquet path."""
    if not isinstance(source, str):
        return source, "a Spark DataFrame"
    if not ("/" in source or source.lower().endswith(".parquet") or os.path.lexists(source)):
        with translate_spark_errors(f"Spark cannot read {source}"):
            return cluster.spark.table(source), source
    # A URL may contain a password, which must not be stored with the results.
    display_name = re.sub(r"//[^/]*:[^/]*@", "//", source).partition("?")[0]
    with translate_spark_errors(f"Spark cannot read {display_name}"):
        if table_format := _detect_table_format(cluster.spark, source):
            raise UsageError(
                f"{display_name} belongs to {table_format} table, whose Parquet files still contain deleted rows. "
                "Name it as a table of Spark's catalog, or pass a DataFrame that reads it in its own format."
            )
        return cluster.spark.read.parquet(source), display_name


def _detect_table_format(spark: Any, pattern: str) -> str | None:
    """Return the format of the table that contains the path `pattern`, or None. Works on any Hadoop file system."""
    hadoop_path = spark._jvm.org.apache.hadoop.fs.Path
    file_system = hadoop_path(pattern).getFileSystem(spark._jsparkSession.sessionState().newHadoopConf())
    directory = file_system.makeQualified(hadoop_path(pattern))
    while directory is not None:
        for table_format, marker in _TABLE_FORMAT_MARKERS.items():
            # We may lack permission to list a parent directory.
            with suppress(AprioriError), translate_spark_errors():
                if file_system.globStatus(hadoop_path(directory, marker)):
                    return table_format
        directory = directory.getParent()
    return None


def _apply_join(cluster: Cluster, frame: Any, argument: Any, unmatched_flag: str) -> tuple[Any, Join]:
    """Left-join the table in `argument` to `frame`. The new column `unmatched_flag` is true where no key matched."""
    source, source_key, key = split_join(argument) if isinstance(argument, str) else (argument, None, None)
    table, display_name = _read_frame(cluster, source)
    source_kind = "spark" if isinstance(argument, str) else "frame"
    join = Join(Source(SqlRelation(display_name), source_kind, display_name), source_key, key)
    source_key, key = find_keys(join, frame.columns, table.columns)
    source_key_type, key_type = frame.schema[source_key].dataType, table.schema[key].dataType
    comparable_key = _make_comparable(key, key_type, source_key_type)
    if isinstance(source_key_type, types.NumericType) and isinstance(key_type, types.NumericType):
        # The join compares in the common type, so the check for repeated keys must too.
        comparable_key = f.coalesce(comparable_key, f.lit(None).cast(source_key_type))
    added_columns = [
        _get_column(name) for name in list_added_columns(cluster.db, join, key, frame.columns, table.columns)
    ]
    table = cluster.persist_frame(
        table.select(comparable_key.alias("_apriori_key"), *added_columns).dropna(subset="_apriori_key"),
        cluster.db.cleanup,
    )
    repeated_keys = table.groupBy("_apriori_key").count().filter("count > 1").orderBy(f.desc("count"), "_apriori_key")
    for value, row_count in repeated_keys.take(1):
        raise make_repeated_key_error(join, key, str(value), row_count)
    with translate_spark_errors(f"Spark cannot join {display_name}"):
        frame = frame.join(
            table, _make_comparable(source_key, source_key_type, key_type) == f.col("_apriori_key"), "left"
        )
    frame = frame.withColumn(unmatched_flag, f.isnull("_apriori_key")).drop("_apriori_key")
    return frame, replace(join, source_key=source_key, key=key)


def _make_comparable(column: str, column_type: Any, other_type: Any) -> Any:
    """Return `column`, cast to `other_type` if only `column` is text. Text that does not parse becomes NULL."""
    needs_parsing = isinstance(column_type, types.StringType) and not isinstance(other_type, types.StringType)
    return _get_column(column).try_cast(other_type) if needs_parsing else _get_column(column)
