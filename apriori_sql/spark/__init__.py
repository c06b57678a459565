"""Mining on a Spark cluster. Spark reads, counts items and shuffles; DuckDB does the rest inside its tasks."""

import os
import re
from functools import partial
from importlib.util import find_spec
from typing import Any

from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.mining.run import MiningInput
from apriori_sql.options.mining import MineOptions
from apriori_sql.transactions.taxonomy import Taxonomy
lazy from apriori_sql.spark.cluster import Cluster, open_spark_session
lazy from apriori_sql.spark.reading import read_spark_rows
lazy from apriori_sql.spark.related import find_related_on_cluster
lazy from apriori_sql.spark.search import ShardedSearch
lazy from apriori_sql.spark.transaction_set import SparkTransactionSet

# The first keyword of a query, after any comments, white space and opening parentheses.
_QUERY_START = re.compile(r"(?is)(?:[\s(]|--[^\n]*+|/\*.*?\*/)*+(select|with|from|table|values)\b")


def is_spark_frame(source: object) -> bool:
    return type(source).__module__.startswith("pyspark.")


def validate_spark_options(source: Any, options: MineOptions) -> None:
    """Raise an error, before Spark starts, if it does not support `source` or `options`, or is not installed."""
    is_frame = is_spark_frame(source)
    checks = (
        (options.file, "--file is read on this machine. Give Spark a table or a Parquet path as SOURCE."),
        (
            options.layout not in (None, "long") or options.bin or options.cut,
            "Spark mines long rows or a list column. Unpivot the table first.",
        ),
        (options.attach, "Spark cannot read a database of --attach. Leave it out, or mine locally."),
        (
            options.customer or options.value,
            "Spark does not compute --customer or --value. Leave them out, or mine locally.",
        ),
        (options.save_sql, "--save-sql cannot replay what Spark ran. Leave it out, or mine locally."),
        (
            is_frame and not hasattr(type(source), "sparkSession"),
            "Spark mines a pyspark.sql DataFrame. Convert this with to_spark() or toDF().",
        ),
        (options.spark and is_frame, "A Spark DataFrame has its own cluster. Leave out spark=."),
        (
            not (options.query or is_frame or isinstance(source, str)),
            "With --spark, give a Spark table or a Parquet path as SOURCE, or Spark SQL as --query.",
        ),
        (
            options.query and not _QUERY_START.match(options.query),
            "--query must be a single SELECT statement of Spark SQL.",
        ),
        (
            not all(isinstance(table, str) or is_spark_frame(table) for table in options.join),
            "Spark joins on the cluster. Give --join a Spark table, a Parquet path or a Spark DataFrame.",
        ),
        (
            any(isinstance(table, str) and re.search("//[^/]*:[^/]*@", table) for table in options.join),
            "--join is stored with the results, and this one contains a password. Put that in Spark's settings.",
        ),
        (
            _uses_spark_connect(source, options),
            "Spark Connect cannot broadcast to tasks. Mine in a process that has a classic SparkSession, "
            "or none and no SPARK_REMOTE; or write the rows to Parquet, and mine those without --spark.",
        ),
    )
    for is_unsupported, message in checks:
        if is_unsupported:
            raise UsageError(message)
    if not (find_spec("pyspark") and find_spec("pyarrow")):
        raise AprioriError('--spark needs PySpark and Java 17. In the project directory, run: pip install ".[spark]"')


def _uses_spark_connect(source: Any, options: MineOptions) -> bool:
    if not options.spark:
        return ".connect." in type(source).__module__
    # PySpark sets SPARK_CONNECT_MODE_ENABLED while a Connect session is active. SPARK_REMOTE and SPARK_API_MODE make
    # it create one.
    return (
        options.spark.startswith("sc://")
        or not os.environ.keys().isdisjoint(("SPARK_CONNECT_MODE_ENABLED", "SPARK_REMOTE"))
        or os.environ.get("SPARK_API_MODE", "").lower() == "connect"
    )


def open_spark_input(
    db: Session, tuning: Tuning, source: Any, options: MineOptions, ancestors: Taxonomy | None
) -> MiningInput:
    """Read `source` into a SparkTransactionSet. Its cached data on the cluster is released when `db` closes."""
    spark = db.cleanup.enter_context(open_spark_session(options.spark)) if options.spark else source.sparkSession
    cluster = Cluster(db, spark)
    with cluster.tag_jobs():
        transactions = SparkTransactionSet(cluster, tuning, read_spark_rows(cluster, source, options), ancestors)
    search = ShardedSearch(cluster, tuning, transactions.baskets).find_itemsets
    return MiningInput(transactions, "spark", search=search, find_related=partial(find_related_on_cluster, cluster))
