"""Executor tasks. Each runs the SQL of a local run on one partition, in its own in-memory DuckDB database."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
from pyspark import AccumulatorParam, TaskContext

from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.tuning import Tuning
from apriori_sql.counting.weighted import WeightedCounter
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.mining.limits import ItemsetLimit, LimitExceededError
from apriori_sql.mining.search import LevelStatistics, SearchSpace, search_itemsets, select_searched_baskets
from apriori_sql.transactions.rows import MAX_RELATED_ITEMS, ColumnMapping, read_transaction_rows
from apriori_sql.transactions.sources import Source

# Called as task(db, partition_rows, **driver_inputs). Returns a query for its output rows, or None if there are none.
type Task = Callable[..., SqlRelation | None]

_INPUT_BATCH_BYTES = 16_000_000
_OUTPUT_BATCH_ROWS = 100_000


def run_task(task: Task, broadcast_inputs: Any, memory_limit: str, batches: Iterable[Any]) -> Iterator[Any]:
    """Run `task` on the Arrow `batches` of one partition, and yield its output as Arrow batches."""
    local_directory = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0] or None
    with TemporaryDirectory(prefix="apriori-sql-", dir=local_directory) as spill_directory:
        settings = {
            "threads": TaskContext.get().cpus(),
            "memory_limit": memory_limit,
            "temp_directory": spill_directory,
        }
        with duckdb.connect(config=settings) as connection:
            db = Session(connection)
            db.fetch_sql("set enable_progress_bar = false")
            if rows := _copy_partition(db, batches):
                inputs = {
                    name: db.copy_frame(name, value) if isinstance(value, pa.Table) else value
                    for name, value in broadcast_inputs.value.items()
                }
                if result := task(db, rows, **inputs):
                    yield from connection.sql(f"select * from {result}").to_arrow_reader(_OUTPUT_BATCH_ROWS)


def _copy_partition(db: Session, batches: Iterable[Any]) -> SqlRelation | None:
    """Copy `batches` into a working table, which can spill to disk. Return None if the partition is empty."""
    rows = None
    for arrow_table in _combine_batches(batches):
        copied = db.copy_frame("batch", arrow_table)
        rows = db.append_relation(rows, copied)
        db.drop_tables(copied)
    return rows


def _combine_batches(batches: Iterable[Any]) -> Iterator[Any]:
    """Yield `batches` as Arrow tables of about _INPUT_BATCH_BYTES each."""
    buffered, byte_count = [], 0
    for batch in batches:
        buffered.append(batch)
        byte_count += batch.nbytes
        if byte_count > _INPUT_BATCH_BYTES:
            yield pa.Table.from_batches(buffered)
            buffered, byte_count = [], 0
    if buffered:
        yield pa.Table.from_batches(buffered)


def build_baskets(db: Session, rows: SqlRelation, mapping: ColumnMapping, **inputs: Any) -> SqlRelation:
    transaction_rows = read_transaction_rows(db, Source(rows, "table", "a partition"), mapping)
    transaction_rows = replace(transaction_rows, max_anonymous_size=MAX_RELATED_ITEMS)
    baskets = db.render_subquery("transactions/baskets", rows=transaction_rows, with_ids=False, **inputs)
    return db.render_subquery("spark/baskets", baskets=baskets)


def count_length_buckets(db: Session, baskets: SqlRelation) -> SqlRelation:
    return db.render_subquery(
        "spark/bucket_counts",
        length_buckets=db.render_subquery("transactions/length_buckets", baskets=baskets),
        item_bucket_supports=db.render_subquery("transactions/item_bucket_supports", baskets=baskets, id_count=None),
    )


def count_supports(
    db: Session, baskets: SqlRelation, tuning: Tuning, items: SqlRelation, itemsets: SqlRelation
) -> SqlRelation | None:
    counts = SupportCounter(db, tuning, items, baskets).count_partial_supports(itemsets)
    return counts and db.render_subquery("spark/partial_supports", counts=counts, itemsets=itemsets)


def sum_item_weights(db: Session, baskets: SqlRelation, tuning: Tuning, items: SqlRelation) -> SqlRelation:
    return WeightedCounter(db, tuning, items, baskets).sum_item_weights()


def _remove_min_count(items: SqlRelation) -> SqlRelation:
    """Return `items` with no threshold: a pair that occurs once in this partition may also occur in the others."""
    return replace(items, sql=f"(select * replace (1 as min_count) from {items})")


def _select_pair_columns(pairs: SqlRelation, counts: str) -> SqlRelation:
    return SqlRelation(
        f"(select prefix_id::integer as prefix_id, partner_id::integer as partner_id, {counts} from {pairs})"
    )


def count_pairs(
    db: Session, baskets: SqlRelation, tuning: Tuning, items: SqlRelation, prefix_items: range | None
) -> SqlRelation:
    supports = SupportCounter(db, tuning, _remove_min_count(items), baskets).count_pairs(prefix_items)
    return _select_pair_columns(supports.table, "support")


def count_weighted_pairs(db: Session, baskets: SqlRelation, tuning: Tuning, items: SqlRelation) -> SqlRelation | None:
    pairs = None
    for batch in WeightedCounter(db, tuning, _remove_min_count(items), baskets).count_pair_batches(min_count=1):
        pairs = db.append_relation(pairs, _select_pair_columns(batch, "support, weight"))
    return pairs


def project_baskets(db: Session, baskets: SqlRelation, shards: SqlRelation, **space_fields: Any) -> SqlRelation:
    """Return a query for this partition's rows of each shard's projected database."""
    searched_baskets = select_searched_baskets(db, SearchSpace(**space_fields), baskets)
    return db.render_subquery("spark/shard_baskets", baskets=searched_baskets, shards=shards)


@dataclass(frozen=True)
class ShardReport:
    """The totals of one shard's search. `largest_groups` are the ids of the groups with the most itemsets."""

    itemset_count: int
    node_count: int
    largest_groups: tuple[int, ...]
    levels: dict[int, LevelStatistics] = field(default_factory=dict)
    # The cause and the remedy of the LimitExceededError, if this shard alone exceeded the limit.
    limit_error: tuple[str, str] | None = None


class ShardReportAccumulator(AccumulatorParam):  # type: ignore[misc]
    """Collects reports by shard number as tasks finish. A retried task overwrites its earlier report."""

    def zero(self, value: object) -> dict[int, ShardReport]:
        return {}

    def addInPlace(
        self, reports: dict[int, ShardReport], new_reports: dict[int, ShardReport]
    ) -> dict[int, ShardReport]:
        return reports | new_reports


def search_shard(
    reports: Any,
    db: Session,
    baskets: SqlRelation,
    tuning: Tuning,
    limit: ItemsetLimit,
    rank_ranges: list[range],
    **space_fields: Any,
) -> SqlRelation | None:
    """Return the nodes of this task's shard, and add its report to the accumulator `reports`.

    A LimitExceededError is reported instead of raised, because Spark would retry the task.
    """
    shard = TaskContext.get().partitionId()
    space = SearchSpace(**space_fields)
    limit = limit.copy_for_shard()
    try:
        result = search_itemsets(SupportCounter(db, tuning, space.items, baskets), space, limit, rank_ranges[shard])
    except LimitExceededError as error:
        report = ShardReport(
            limit.itemset_count, limit.node_count, error.group_ids, limit_error=(error.cause, error.remedy)
        )
        reports.add({shard: report})
        return None
    group_rows = db.fetch_all("mining/search/largest_groups", relation=result.nodes, log2_weight="len(perfect_codes)")
    largest_groups = tuple(row[0] for row in group_rows)
    reports.add({shard: ShardReport(limit.itemset_count, limit.node_count, largest_groups, result.levels)})
    return result.nodes
