"""Find the related items on a cluster. Tasks count their partitions' pairs, and Spark adds up the counts."""

from contextlib import ExitStack
from typing import Any

from pyspark.sql import functions as f

from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.mining.related import MIN_PAIR_COUNT, compute_score_factors, score_pairs, select_top_pairs
from apriori_sql.spark import tasks
from apriori_sql.spark.cluster import Cluster

_SCORED_PAIR_SCHEMA = "item_id int, related_id int, support long, score double"


def find_related_on_cluster(
    cluster: Cluster, db: Session, tuning: Tuning, items: SqlRelation, baskets: Any
) -> SqlRelation:
    """Return the table that `find_related_locally` would. Only item weights and the final lists reach the driver."""
    with ExitStack() as cleanup, cluster.tag_jobs():
        inputs = {"tuning": tuning, "items": items}
        weights = cluster.map_partitions(baskets, tasks.sum_item_weights, "rank int, weight long", cleanup, **inputs)
        factors = compute_score_factors(db, items, cluster.fetch_sums("item_weights", weights, "rank"))
        pair_schema = "prefix_id int, partner_id int, support long, weight long"
        partition_count = baskets.rdd.getNumPartitions()
        pairs = (
            cluster.map_partitions(baskets, tasks.count_weighted_pairs, pair_schema, cleanup, **inputs)
            .repartition(partition_count, "prefix_id", "partner_id")
            .groupBy("prefix_id", "partner_id")
            .agg(f.sum("support").alias("support"), f.sum("weight").alias("weight"))
            .filter(f.col("support") >= MIN_PAIR_COUNT)
        )
        scored_pairs = cluster.map_partitions(pairs, score_pairs, _SCORED_PAIR_SCHEMA, cleanup, factors=factors)
        top_pairs = cluster.map_partitions(
            scored_pairs.repartition(partition_count, "item_id"),
            select_top_pairs,
            f"{_SCORED_PAIR_SCHEMA}, rank int",
            cleanup,
        )
        return cluster.fetch_table("related", top_pairs)
