"""Transactions that stay on a cluster. Only counts come back to the driver."""

from contextlib import ExitStack
from typing import Any

from pyspark.sql import functions as f

from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.pairs import CandidateSupports, LimitCheck
from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import SqlRelation
from apriori_sql.spark import tasks
from apriori_sql.spark.cluster import Cluster
from apriori_sql.spark.reading import SparkRows, build_has_id_condition
from apriori_sql.transactions.rows import ColumnMapping, TransactionRows
from apriori_sql.transactions.taxonomy import Taxonomy
from apriori_sql.transactions.transaction_set import TransactionSet

_ROWS_PER_PARTITION = 10_000_000


class SparkTransactionSet(TransactionSet):
    """Runs each pass over the rows as a Spark job. `baskets` is a DataFrame with the columns of `spark/baskets.sql`."""

    baskets: Any

    def __init__(self, cluster: Cluster, tuning: Tuning, spark_rows: SparkRows, taxonomy: Taxonomy | None) -> None:
        self._cluster, self._spark_rows = cluster, spark_rows
        # The rows stay on the cluster, so this TransactionRows has only their metadata and no table.
        rows = TransactionRows(
            SqlRelation(""),
            spark_rows.display_name,
            spark_rows.mapping,
            key_columns=[],
            id_columns={},
            joins=spark_rows.joins,
            quantity_column=spark_rows.quantity_column,
        )
        super().__init__(cluster.db, tuning, rows, taxonomy)

    def create_counter(self, ranked_items: SqlRelation, tuning: Tuning | None = None) -> SupportCounter:
        return _SparkSupportCounter(self._cluster, tuning or self.tuning, ranked_items, self.baskets)

    def build_baskets(self, rows: TransactionRows, with_ids: bool) -> Any:
        """Shuffle the rows by transaction, and return their baskets. spark.sql.shuffle.partitions is not used."""
        cluster, key_columns, group_columns = self._cluster, self._spark_rows.key_columns, rows.group_columns
        shuffle_columns = [*key_columns, *group_columns] if key_columns else []
        frame = self._spark_rows.frame.filter(build_has_id_condition(key_columns))
        frame = frame.select(*key_columns, *group_columns, "item")
        partition_count = cluster.choose_partition_count(self.item_counts.fingerprint.rows, _ROWS_PER_PARTITION)
        baskets = cluster.map_partitions(
            frame.repartition(partition_count, *shuffle_columns),
            tasks.build_baskets,
            "grp int, size int, length_bucket int, item_ids array<int>, long_transaction_id string",
            self.db.cleanup,
            mapping=ColumnMapping(key_columns, "item", group_columns),
            item_dictionary=self.item_dictionary,
            has_ancestors=bool(self.ancestors),
            has_null_items=self.item_counts.has_null_items,
        )
        return cluster.persist_frame(baskets, self.db.cleanup)

    def select_long_baskets(self) -> SqlRelation:
        with self._cluster.tag_jobs():
            return self._cluster.fetch_table("long_baskets", self.baskets.filter("long_transaction_id is not null"))

    def _count_items(self) -> tuple[SqlRelation, str]:
        rows, mapping = self._spark_rows, self.rows.mapping
        frame = rows.frame if rows.key_columns else rows.frame.withColumn("item", f.explode_outer("item"))
        counts = frame.groupBy(*mapping.group_columns, *mapping.item_attributes, "item").agg(
            f.count("*").alias("row_count"),
            f.count_if(build_has_id_condition(rows.key_columns)).alias("rows_with_id"),
            *(f.count_if(column).alias(column) for column in rows.flag_columns),
        )
        fetched = self._cluster.fetch_table("counts", counts)
        return self.db.create_table("spark/item_counts", counts=fetched, has_label=bool(mapping.label)), "spark"

    def _count_length_buckets(self) -> tuple[SqlRelation, SqlRelation]:
        schema = (
            "grp int, item_id int, length_bucket int, "
            "transactions long, size_sum long, squared_size_sum long, support long"
        )
        partial_counts = self._cluster.map_partitions(self.baskets, tasks.count_length_buckets, schema, self.db.cleanup)
        counts = self._cluster.fetch_sums("bucket_counts", partial_counts, "grp", "item_id", "length_bucket")
        buckets = SqlRelation(f"(select * from {counts} where item_id is null)")
        return buckets, self.db.create_table("spark/item_bucket_supports", counts=counts)


class _SparkSupportCounter(SupportCounter):
    """Counts supports in each partition, and sums them on the cluster."""

    def __init__(self, cluster: Cluster, tuning: Tuning, items: SqlRelation, baskets: Any) -> None:
        super().__init__(cluster.db, tuning, items, baskets)
        self._cluster = cluster

    def count_pairs(self, prefix_items: range | None, check_limit: LimitCheck = lambda _: None) -> CandidateSupports:
        cluster = self._cluster
        with ExitStack() as cleanup, cluster.tag_jobs():
            inputs = {"tuning": self.tuning, "items": self.items, "prefix_items": prefix_items}
            schema = "prefix_id int, partner_id int, support long"
            supports = (
                cluster.map_partitions(self.baskets, tasks.count_pairs, schema, cleanup, **inputs)
                .groupBy("prefix_id", "partner_id")
                .agg(f.sum("support").alias("support"))
                .filter(f.col("support") >= self._lowest_min_count)
            )
            return CandidateSupports(cluster.fetch_table("pairs", supports), "pair self-join")

    def count_partial_supports(self, itemsets: SqlRelation) -> SqlRelation | None:
        cluster = self._cluster
        itemsets_to_count = SqlRelation(f"(select rowid as itemset, codes from {itemsets} where len(codes) > 1)")
        if not self.db.fetch_scalar(f"select count(*) from {itemsets_to_count}"):
            return None
        with ExitStack() as cleanup, cluster.tag_jobs():
            inputs = {"tuning": self.tuning, "items": self.items, "itemsets": itemsets_to_count}
            partial_supports = cluster.map_partitions(
                self.baskets, tasks.count_supports, "itemset long, support long", cleanup, **inputs
            )
            return cluster.fetch_sums("supports", partial_supports, "itemset")
