"""Compare apriori-sql with Spark MLlib's FPGrowth on a local cluster, from Parquet to stored itemsets and rules."""

import json
import os
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path
from urllib.request import urlopen

import datasets
from harness import print_table_header, print_table_row
lazy from pyspark.ml.fpm import FPGrowth
lazy from pyspark.sql import SparkSession, functions

import apriori_sql
from apriori_sql.counting.tuning import DEFAULT_TUNING
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.transactions.rows import ColumnMapping, read_transaction_rows
from apriori_sql.transactions.sources import Source
from apriori_sql.transactions.transaction_set import TransactionSet

MLLIB_TIMEOUT_SECONDS = 240


def _mine_with_mllib(spark, path: Path, min_count: int, min_confidence: float, directory: str) -> tuple[int, int]:
    baskets = (
        spark.read.parquet(str(path))
        .groupBy("transaction_id")
        .agg(functions.collect_set("item").alias("items"))
        .cache()
    )
    min_support = (min_count - 0.5) / baskets.count()
    model = FPGrowth(minSupport=min_support, minConfidence=min_confidence - 1e-10, numPartitions=4).fit(baskets)
    itemsets = model.freqItemsets.cache()
    itemsets.write.parquet(f"{directory}/itemsets")
    model.associationRules.write.parquet(f"{directory}/rules")
    spark.catalog.clearCache()
    return spark.read.parquet(f"{directory}/itemsets").count(), spark.read.parquet(f"{directory}/rules").count()


def _fetch_shuffle_bytes(spark) -> dict[int, int]:
    """Return the shuffle bytes written so far, by stage id, from Spark's monitoring API."""
    context = spark.sparkContext
    with urlopen(f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages") as response:
        return {stage["stageId"]: stage["shuffleWriteBytes"] for stage in json.load(response)}


def _create_spark_session():
    os.environ |= {"SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.executor.memory": "6g",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local-cluster[2,1,6144]").config(map=settings).getOrCreate()


def compare_with_mllib() -> None:
    session = _create_spark_session()
    print_table_header("On Spark, in seconds", "data", "apriori-sql", "MLlib", "speed ratio", "our shuffles, MB")
    # The first dataset warms up both miners.
    for name, min_count, min_confidence in (("retail", 45, 0.5), ("connect", 54046, 0.9), ("blend_33M", 1600, 0.5)):
        path, earlier_stages = datasets.get_parquet_path(name), _fetch_shuffle_bytes(session)
        with tempfile.TemporaryDirectory() as directory:
            session.conf.unset("spark.sql.shuffle.partitions")
            start_time = time.perf_counter()
            options = {"min_count": min_count, "min_confidence": min_confidence, "max_consequent": 1}
            run = apriori_sql.mine(f"{directory}/out.duckdb", session.read.parquet(str(path)), **options)
            our_seconds = time.perf_counter() - start_time
            shuffle_megabytes = [
                size / 1e6
                for stage, size in sorted(_fetch_shuffle_bytes(session).items())
                if stage not in earlier_stages and size > 1e6
            ]
            # apriori-sql ran with Spark's default partition count. MLlib gets a tuned one.
            session.conf.set("spark.sql.shuffle.partitions", 4)
            timeout_timer = threading.Timer(MLLIB_TIMEOUT_SECONDS, session.sparkContext.cancelAllJobs)
            timeout_timer.start()
            start_time = time.perf_counter()
            try:
                assert _mine_with_mllib(session, path, min_count, min_confidence, directory) == (
                    run.itemset_count,
                    run.rule_count,
                )
                bound_prefix = ""
            except Exception:
                if timeout_timer.is_alive():
                    raise
                bound_prefix = "over "
            finally:
                timeout_timer.cancel()
            mllib_seconds = time.perf_counter() - start_time
        ratio_cell = f"{bound_prefix}{mllib_seconds / our_seconds:.1f}x"
        shuffle_cell = " + ".join(f"{size:.0f}" for size in shuffle_megabytes)
        print_table_row([name, our_seconds, f"{bound_prefix}{mllib_seconds:.0f}", ratio_cell, shuffle_cell])
    session.stop()


def compare_shuffle_partitions() -> None:
    """Compare Spark's default of 200 shuffle partitions with 2, alternating on one warm cluster."""
    print_table_header("Retail at 0.3% on Spark, in seconds", "200 shuffle partitions", "2", "ratio")
    durations: dict[int, list[float]] = {200: [], 2: []}
    with _create_spark_session() as session:
        for partition_count in [200, 2] * 4:
            session.conf.set("spark.sql.shuffle.partitions", partition_count)
            start_time = time.perf_counter()
            apriori_sql.mine(
                ":memory:", session.read.parquet(str(datasets.get_parquet_path("retail"))), min_support=0.003
            )
            durations[partition_count].append(time.perf_counter() - start_time)
    default_seconds, tuned_seconds = (statistics.median(samples[1:]) for samples in durations.values())
    print_table_row([default_seconds, tuned_seconds, f"{default_seconds / tuned_seconds:.2f}x"])


def measure_shard_sizes() -> None:
    """Count the items sent to each shard, with the Spark tasks' SQL, on a 1M-row sample of the blend distribution."""
    print_table_header(
        "Shards of the blended set", "shards", "items sent for each row", "largest shard, share of those"
    )
    with Session(datasets.open_dataset("blend_1M")) as db:
        rows = read_transaction_rows(db, Source(SqlRelation("transactions"), "table", "blend"), ColumnMapping())
        transactions = TransactionSet(db, DEFAULT_TUNING, rows)
        thresholds = db.create_table("mining/search/thresholds", groups=transactions.groups, min_counts=[48])
        items = db.create_table("apriori/frequent_items", items=transactions.items, thresholds=thresholds)
        row_count = transactions.item_counts.fingerprint.rows
        for shard_count in (2, 100, 5000):
            shards = db.create_table("spark/shards", items=items, shard_count=shard_count)
            baskets = db.render_subquery("spark/shard_baskets", baskets=transactions.baskets, shards=shards)
            sizes = [size for (size,) in db.fetch_sql(f"select sum(len(item_ids)) from {baskets} group by shard")]
            print_table_row([shard_count, sum(sizes) / row_count, f"{max(sizes) / sum(sizes):.2%}"])
